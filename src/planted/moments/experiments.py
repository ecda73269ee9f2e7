"""Latent-variable models in the laboratory. The solvers are told the true number of classes."""

from typing import Any

import numpy as np

from planted.core.experiment import Content, Experiment
from planted.moments import models
from planted.moments.chains import hmm
from planted.moments.documents import topics
from planted.moments.methods import METHODS, MIXTURE_METHODS
from planted.moments.mixtures import mixture
from planted.moments.views import multiview
from planted.numerics.agreement import label_scores


def _texts(counts: Any) -> Content:
    rows = np.split(np.repeat(counts.indices, counts.data.astype(int)), np.cumsum(counts.sum(axis=1), dtype=int)[:-1])
    return {"text": np.array([" ".join(f"w{word}" for word in row) for row in rows], object)}


def _steps(sequences: list[Any]) -> Content:
    steps = np.concatenate(sequences).reshape(sum(map(len, sequences)), -1)
    owners = np.repeat(np.arange(len(sequences)), [*map(len, sequences)])
    return {"sequence": owners} | {f"x{at}": column for at, column in enumerate(steps.T, 1)}


def _experiment(name: str, model: Any, solver: Any, methods: Any, answer: str, content: Any) -> Experiment:
    return Experiment(
        models={name: model},
        solver=solver,
        methods=methods,
        inputs=lambda sample: (sample.data, sample.k),
        answer=answer,
        score=lambda sample, labels: label_scores(
            sample.truth, np.hstack(labels) if isinstance(labels, list) else labels
        ),
        files=lambda sample: (content(sample.data), {"class": sample.truth}),
    )


EXPERIMENTS = [
    _experiment("corpus", models.corpus, topics, METHODS, "labels", _texts),
    _experiment("gaussians", models.gaussians, mixture, MIXTURE_METHODS, "labels", np.asarray),
    _experiment("many-views", models.many_views, multiview, METHODS, "labels", np.hstack),
    _experiment("hidden-chain", models.hidden_chain, hmm, METHODS, "states", _steps),
]
