"""Groups from degrees alone."""

import numpy as np

from planted.communities.network import Network
from planted.core.arrays import Array, compact

MOST_ROUNDS = 50


def split_by_degree(network: Network, k: int) -> Array:
    """Cut the degrees into at most k ranges, by k-means on their square roots, which have equal variance."""
    degrees = np.diff(network.indptr)
    counts = np.bincount(degrees)
    present = np.flatnonzero(counts)
    roots, counts = np.sqrt(present), counts[present]
    centres = np.linspace(roots[0], roots[-1], 2 * k + 1)[1::2]
    for _ in range(MOST_ROUNDS):
        groups = compact(np.searchsorted((centres[1:] + centres[:-1]) / 2, roots))
        before, centres = centres, np.bincount(groups, counts * roots) / np.bincount(groups, counts)
        if np.array_equal(before, centres):
            break
    by_degree = np.zeros(present[-1] + 1, np.int32)
    by_degree[present] = groups
    return by_degree[degrees]
