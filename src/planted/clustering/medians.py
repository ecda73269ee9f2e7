"""The entry point for k-median: choose k of the points, so that the rest are near them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from planted.clustering.methods import MEDIAN_METHODS
from planted.clustering.points import Prepared, as_points, as_weights
from planted.core.arrays import Array, Seed, inverse_permutation, is_whole
from planted.core.errors import InputError, whole_number
from planted.core.limits import check_memory
from planted.core.result import Certificate, Result
from planted.core.run import Run
from planted.core.words import counted, figure
from planted.numerics.branching import Incumbent, checked_gap

# scikit-learn's names for SciPy's metrics.
METRICS = {"manhattan": "cityblock", "l1": "cityblock", "l2": "euclidean"}


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Medoids(Result):
    """Attributes:
    labels: Each point's cluster, from 0, largest first.
    medoids: The position of each cluster's central point.
    value: The sum of the distances to the medoids.
    integral: Whether the LP, without branching, proved the answer. None if it was not solved.
    """

    labels: Array
    medoids: Array
    k: int
    value: float
    integral: bool | None
    certificate: Certificate

    def summary(self) -> str:
        found = f"{len(self.labels):,} points lie a total of {figure(self.value)} from {counted(self.k, 'medoid')}."
        return f"{found}\n{self.certificate.sentence('choice of medoids', 'less')}\n{self.stop.advice}".strip()


def distances(first: Array, second: Array, metric: Any) -> Array:
    try:
        found = cdist(first, second, METRICS.get(metric.lower(), metric.lower()) if isinstance(metric, str) else metric)
    except (ValueError, TypeError) as error:
        raise InputError(f'metric must be "precomputed" or one of SciPy\'s, and {metric!r} fails: {error}') from None
    if not np.isfinite(found).all():
        raise InputError(f"the {metric} distance is undefined between some of the points.")
    return found


def kmedian(
    points: Any,
    k: int,
    metric: Any = "euclidean",
    *,
    weights: Any = None,
    prove: bool = False,
    gap: float = 1e-6,
    method: str = "auto",
    rng: Seed = 0,
    workers: int | None = None,
    time_limit: float | None = None,
) -> Medoids:
    """Choose k points as medoids, with the least sum of each point's distance to its nearest.

    Args:
        points: A row for each point. With the metric "precomputed", the distance from each row to each column.
        metric: A name that `scipy.spatial.distance.cdist` knows, or a function of two points.
        weights: A weight for each point. A point of no weight is never a medoid.
        prove: Branch until the relative `gap` is reached.
    """
    chosen, values, k = MEDIAN_METHODS.find(method), as_points(points), whole_number("k", k, least=1)
    if prove and chosen.name not in ("auto", "lp"):
        raise InputError(f"prove works with the auto and lp methods, not with {chosen.name}.")
    given, masses = isinstance(metric, str) and metric.lower() == "precomputed", as_weights(weights, len(values))
    if given and (values.shape[0] != values.shape[1] or values.min() < 0):
        raise InputError(
            f"distances must be square and not negative. These have shape {values.shape} and minimum {values.min():g}."
        )
    with Run(rng, workers, time_limit) as run:
        # Points that are the same have the same row and the same column.
        data = Prepared.of(_summary(values) if given else values, masses, k)
        check_memory(
            (26 if chosen.name == "primal-dual" else 10) * len(data.points) ** 2,
            f"the distance matrix of {len(data.points):,} points",
        )
        rows = np.unique(data.places, return_index=True)[1][-len(data.points) :]
        costs = (
            np.ascontiguousarray(values.T[np.ix_(rows, rows)], np.float64)
            if given
            else distances(values[rows], values[rows], metric)
        )
        costs *= data.points.weights
        best = Incumbent(gap=checked_gap(gap), whole=is_whole(costs[0]) and is_whole(costs))
        bound, integral = MEDIAN_METHODS.load(chosen)(costs, k, best, prove, run)
        medoids = rows[best.solution]
        labels = (values[:, medoids] if given else distances(values, values[medoids], metric)).argmin(axis=1)
        own = np.flatnonzero(np.bincount(labels, minlength=k) == 0)
        labels[medoids[own]] = own  # A medoid that ties with another still serves itself.
        order = np.argsort(-np.bincount(labels, masses, k), kind="stable")
        return Medoids(
            labels=inverse_permutation(order)[labels],
            medoids=medoids[order],
            k=k,
            value=best.value,
            integral=integral,
            certificate=Certificate.of(best.value, min(bound, best.value), whole=best.whole),
            **run.report(chosen.name),
        )


def _summary(matrix: Array) -> Array:
    """Return a few random mixtures of each point's row and column, which differ unless those are the same."""
    mixtures = np.random.default_rng(0).random((2, len(matrix)))
    return np.column_stack(
        [np.einsum(f"{axes},j->i", matrix, mixture) for axes in ("ij", "ji") for mixture in mixtures]
    )
