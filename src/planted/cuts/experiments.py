"""Cuts in the laboratory."""

from planted.core.experiment import Experiment
from planted.cuts import models
from planted.cuts.cutting import bisect, max_cut
from planted.cuts.methods import BISECTION_METHODS, METHODS
from planted.graph.graph import labelled_files
from planted.numerics.agreement import label_scores

EXPERIMENTS = [
    Experiment(
        models={name: model},
        solver=solver,
        methods=methods,
        inputs=lambda sample: (sample.graph,),
        answer="labels",
        score=lambda sample, labels: label_scores(sample.truth, labels),
        files=lambda sample: labelled_files(sample.graph, sample.truth),
    )
    for name, model, solver, methods in (
        ("planted-bisection", models.planted_bisection, bisect, BISECTION_METHODS),
        ("stable-cut", models.stable_cut, max_cut, METHODS),
    )
]
