"""Community detection in the laboratory."""

from typing import Any

import numpy as np

from planted.communities import models, theory
from planted.communities.adversaries import ADVERSARIES
from planted.communities.methods import METHODS
from planted.communities.recovery import recover
from planted.communities.sample import Sample
from planted.communities.spiked import SPIKE_METHODS, Spiked, find_spike
from planted.core.arrays import Array
from planted.core.experiment import Content, Experiment
from planted.graph.graph import labelled_files
from planted.numerics.agreement import label_scores


def _score(sample: Sample, labels: Any) -> dict[str, float]:
    linked = np.diff(sample.graph.adjacency.indptr) > 0
    return label_scores(sample.truth[linked], np.asarray(labels)[linked])


def _files(sample: Sample) -> tuple[Content, Content]:
    edges, truth = labelled_files(sample.graph, sample.truth)
    if sample.memberships is not None:
        truth["groups"] = np.array([" ".join(map(str, np.flatnonzero(row))) for row in sample.memberships], object)
    return edges, truth


def _theory(model: str, parameters: dict[str, Any]) -> dict[str, float]:
    blocks = {name: value for name, value in parameters.items() if name not in ("nodes", "share")}
    if model == "degree-corrected":
        return {"margin": parameters["snr"] - 1}
    if model == "unbalanced":
        blocks["sizes"] = [parameters["share"], 1 - parameters["share"]]
    elif model != "sbm":
        return {}
    return {"best": theory.best_overlap(**blocks), "margin": theory.kesten_stigum(**blocks) - 1}


def _spike_score(sample: Spiked, vector: Array) -> dict[str, float]:
    return {"overlap": float((vector @ sample.truth) ** 2 / (vector @ vector) / len(vector))}


EXPERIMENTS = [
    Experiment(
        models={
            "sbm": models.sbm,
            "degree-corrected": models.degree_corrected,
            "unbalanced": models.unbalanced,
            "labelled": models.labelled,
            "overlapping": models.overlapping,
            "erdos-renyi": models.erdos_renyi,
            "regular": models.regular,
            "barabasi-albert": models.barabasi_albert,
        },
        solver=recover,
        methods=METHODS,
        inputs=lambda sample: (sample.graph,),
        answer="labels",
        score=_score,
        files=_files,
        adversaries=ADVERSARIES,
        theory=_theory,
    ),
    Experiment(
        models={"spiked-wigner": models.spiked_wigner},
        solver=find_spike,
        methods=SPIKE_METHODS,
        inputs=lambda sample: (sample.matrix,),
        answer="vector",
        score=_spike_score,
        files=lambda sample: (sample.matrix, {"node": np.arange(len(sample.truth)), "sign": sample.truth}),
        theory=lambda _, given: {"best": theory.spike(given["strength"])[1], "margin": given["strength"] - 1},
    ),
]
