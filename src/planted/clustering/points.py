"""Points in the form that is solved: distinct, weighted, centred, and in an order that the input's does not affect."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from planted.core.arrays import Array, numbers
from planted.core.errors import InputError
from planted.core.jit import kernel
from planted.core.limits import check_memory
from planted.core.words import counted


class TooFewPoints(InputError):
    """k is above the number of distinct points."""

    distinct: int


def as_points(points: Any) -> Array:
    """Take an array, a SciPy matrix or a data frame with a row for each point. A flat list is points on a line."""
    if sparse.issparse(points):
        check_memory(24 * points.shape[0] * points.shape[1], "the dense form of these points")
        points = points.toarray()
    values = numbers("points", points, keep=True)
    if values.ndim not in (1, 2):
        raise InputError(f"points must have a row for each point, and it has shape {values.shape}.")
    return values.reshape(len(values), -1)


def as_weights(weights: Any, count: int) -> Array:
    given = np.ones(count) if weights is None else numbers("weights", weights)
    if given.shape not in ((), (count,)) or given.min() < 0 or not given.any():
        raise InputError(f"weights must be {count:,} numbers of 0 or more, one for each point, and not all zero.")
    return np.broadcast_to(given, count).copy()


@dataclass(frozen=True, eq=False)
class Points:
    values: Array
    weights: Array

    def __len__(self) -> int:
        return len(self.weights)

    def means(self, labels: Array, k: int) -> tuple[Array, Array]:
        """Return the clusters' centres and weights."""
        sums, sizes = cluster_sums(self.values, self.weights, labels, k)
        return sums / np.maximum(sizes, 1e-300)[:, None], sizes

    def cost(self, labels: Array) -> float:
        return float(self.weights @ own_distances(self.values, self.means(labels, int(labels.max()) + 1)[0], labels))

    def take(self, rows: Array) -> "Points":
        return Points(self.values[rows], self.weights[rows])


@dataclass(frozen=True, eq=False)
class Prepared:
    """The input is `origin` + `unit` × `points`. `places` has each row's point, or −1 for a row of no weight."""

    points: Points
    places: Array
    origin: Array
    unit: float

    @classmethod
    def of(cls, values: Array, weights: Array, k: int) -> "Prepared":
        values = np.ascontiguousarray(values)
        mixture = np.random.default_rng(0).random(int(values.shape[1])) + 0.5
        kept = np.flatnonzero(weights)
        # Sorting by a random mixture of the coordinates brings equal points together.
        order = kept[np.argsort(_keys(values, mixture)[kept])]
        origin = values[order[len(order) // 2]].astype(np.float64)
        distinct, merged, places = _distinct(values, weights, order, origin)
        if k > len(merged):
            error = TooFewPoints(f"k is {k:,}, and the data has only {counted(len(merged), 'distinct point')}.")
            error.distinct = len(merged)
            raise error
        reach = max(float(distinct.max()), -float(distinct.min())) or 1.0
        if not 1e-150 < reach < 1e150:
            raise InputError(f"the points span {reach:.3g}, whose square cannot be held. Rescale them.")
        unit = 2.0 ** np.ceil(np.log2(reach))
        distinct /= unit
        return cls(Points(distinct, merged), places, origin, unit)


@kernel
def _keys(values: Array, mixture: Array) -> Array:
    keys = np.zeros(len(values))
    for row in range(len(values)):
        for axis in range(len(mixture)):
            keys[row] += values[row, axis] * mixture[axis]
    return keys


@kernel
def _distinct(values: Array, weights: Array, order: Array, origin: Array) -> tuple[Array, Array, Array]:
    distinct, merged = np.empty((len(order), len(origin))), np.zeros(len(order))
    places, count = np.full(len(values), -1, np.int32), 0
    for row in order:
        same = count > 0
        for axis in range(len(origin)):
            distinct[count, axis] = values[row, axis] - origin[axis]
            same &= distinct[count, axis] == distinct[max(count - 1, 0), axis]
        count += not same
        places[row] = count - 1
        merged[count - 1] += weights[row]
    return distinct[:count], merged[:count], places


@kernel
def cluster_sums(values: Array, weights: Array, labels: Array, k: int) -> tuple[Array, Array]:
    sums, sizes = np.zeros((k, values.shape[1])), np.zeros(k)
    for row in range(len(values)):
        sizes[labels[row]] += weights[row]
        for axis in range(values.shape[1]):
            sums[labels[row], axis] += weights[row] * values[row, axis]
    return sums, sizes


@kernel
def own_distances(values: Array, centres: Array, labels: Array) -> Array:
    """Return each point's squared distance to its centre."""
    distances = np.empty(len(values))
    for row in range(len(values)):
        total = 0.0
        for axis in range(values.shape[1]):
            total += (values[row, axis] - centres[labels[row], axis]) ** 2
        distances[row] = total
    return distances
