"""Clustering in the laboratory. The solvers are told the true number of clusters."""

from functools import wraps
from typing import Any

import numpy as np

from planted.clustering import models
from planted.clustering.means import kmeans
from planted.clustering.medians import kmedian
from planted.clustering.methods import MEDIAN_METHODS, METHODS
from planted.core.experiment import Experiment
from planted.numerics.agreement import label_scores


@wraps(models.stochastic_balls)
def _median_balls(**parameters: Any) -> models.Cloud:
    return models.stochastic_balls(**parameters)


_median_balls.__doc__ = "The stochastic balls, to be solved by k-median."

_ROWS: list[tuple[Any, Any, Any]] = [
    ({"balls": models.stochastic_balls, "lloyd-traps": models.lloyd_traps}, kmeans, METHODS),
    ({"median-balls": _median_balls}, kmedian, MEDIAN_METHODS),
]
EXPERIMENTS = [
    Experiment(
        models=named,
        solver=solver,
        methods=methods,
        inputs=lambda sample: (sample.points, int(sample.truth.max()) + 1),
        answer="labels",
        score=lambda sample, labels: label_scores(sample.truth, labels),
        files=lambda sample: (sample.points, {"point": np.arange(len(sample.truth)), "cluster": sample.truth}),
    )
    for named, solver, methods in _ROWS
]
