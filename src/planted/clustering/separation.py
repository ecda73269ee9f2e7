"""Lower bounds on the k-means cost that take time linear in the points."""

import numpy as np
from scipy import linalg
from scipy.spatial.distance import cdist

from planted.clustering.points import Points
from planted.core.arrays import Array

MOST_RANK, MOST_AXES, BLOCK = 2500, 1000, 20_000
ROUNDING = 1e-11


def _factor(points: Points, centre: Array) -> Array:
    """Return F with no more rows than are needed, such that FᵀF is the scatter about the centre."""
    if len(points) <= len(centre):
        return (points.values - centre) * np.sqrt(points.weights)[:, None]
    scatter = np.zeros((len(centre),) * 2)
    for start in range(0, len(points), BLOCK):
        block = (points.values[start : start + BLOCK] - centre) * np.sqrt(points.weights[start : start + BLOCK])[
            :, None
        ]
        scatter += block.T @ block
    values, vectors = np.linalg.eigh(scatter)
    return (vectors * np.sqrt(values.clip(0))).T


def by_principal_axes(points: Points, k: int) -> float:
    """The centres span k − 1 dimensions, so the variance outside the leading ones cannot be explained."""
    if not k <= min(points.values.shape) <= MOST_AXES:
        return 0.0
    factor = _factor(points, np.average(points.values, axis=0, weights=points.weights))
    values = linalg.eigvalsh(factor @ factor.T)[::-1]
    return max(float(values[k - 1 :].sum() - ROUNDING * values.sum()), 0.0)


def by_separation(points: Points, labels: Array, cost: float) -> float:
    """The dual point of the SDP that makes this clustering optimal, if any does (Iguchi, Mixon, Peterson and Villar).

    It needs an operator of low rank to stay below a level z, which the margins between the clusters set. Whatever its
    leading k − 1 eigenvalues exceed z by is taken off the bound.
    """
    k, width = int(labels.max()) + 1, points.values.shape[1]
    counts = np.bincount(labels)
    if k in (1, len(points)):
        return cost
    if (rank := np.minimum(counts, width).sum()) > MOST_RANK:
        return 0.0
    centres, sizes = points.means(labels, k)
    spans, level = np.add.outer(1 / sizes, 1 / sizes), np.inf
    stride = -(-len(points) // 2000)
    for rows in (
        slice(0, None, stride),
        *(slice(start, start + BLOCK) for start in range(0, len(points) * (stride > 1), BLOCK)),
    ):
        distances, own = cdist(points.values[rows], centres, "sqeuclidean"), labels[rows]
        margins = distances * (1 - ROUNDING) - distances[np.arange(len(own)), own][:, None] * (1 + ROUNDING)
        level = min(level, float(np.where(own[:, None] == np.arange(k), np.inf, margins / spans[own]).min()))
        if level < cost / rank / 2:  # That is under the mean eigenvalue, so little or nothing would be left.
            return 0.0
    level *= 0.999
    groups = np.split(np.argsort(labels, kind="stable"), np.cumsum(counts)[:-1])
    factors = [_factor(points.take(members), centre) for members, centre in zip(groups, centres, strict=True)]
    stacked, owners = np.vstack(factors), np.repeat(np.arange(k), [*map(len, factors)])
    leaning = np.vstack([factor @ (centre - centres).T for factor, centre in zip(factors, centres, strict=True)])[
        :, owners
    ]
    room = cdist(centres, centres, "sqeuclidean") - level * spans
    np.fill_diagonal(room, np.inf)
    operator = stacked @ stacked.T + 2 * leaning * leaning.T / room[np.ix_(owners, owners)]
    values = linalg.eigvalsh(operator)[::-1][: k - 1] + ROUNDING * np.linalg.norm(operator)
    return cost - float((values - level).clip(0).sum())
