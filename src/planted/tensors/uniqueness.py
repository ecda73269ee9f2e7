"""Kruskal's condition, which proves that no other components of this number give the same tensor."""

import math
from functools import reduce
from itertools import combinations

import numpy as np

from planted.core.arrays import Array
from planted.tensors.algebra import Factors
from planted.tensors.starts import groupings

# Columns count as independent only if their least singular value is above this, which makes the ranks robust.
MARGIN = 1e-3
MOST_SUBSETS = 20_000


def kruskal_rank(gram: Array, most_subsets: int = MOST_SUBSETS) -> int:
    """Return the largest k such that every k columns are independent, or a lower bound where that is too costly."""
    size = len(gram)
    if np.linalg.eigvalsh(gram)[0] > MARGIN**2:
        return size
    # Gershgorin's theorem, on each column's nearest others.
    nearest = np.cumsum(np.sort(np.abs(gram - np.diag(gram.diagonal())), axis=1)[:, :0:-1], axis=1).max(axis=0)
    known = int(gram.diagonal().min() > MARGIN**2) * (1 + int(np.count_nonzero(nearest < 1 - MARGIN**2)))
    for count in range(min(np.linalg.matrix_rank(gram, MARGIN**2, hermitian=True), size - 1), known, -1):
        if math.comb(size, count) <= most_subsets:
            subsets = np.array(list(combinations(range(size), count)))
            if np.linalg.eigvalsh(gram[subsets[:, :, None], subsets[:, None]])[:, 0].min() > MARGIN**2:
                return count
    return known


def assess(factors: Factors) -> tuple[bool | None, list[int], list[float]]:
    """For unit columns, return whether they are proved unique, their Kruskal ranks and conditioning."""
    grams, rank = [factor.T @ factor for factor in factors], factors[0].shape[1]
    ranks = [kruskal_rank(gram) for gram in grams]
    conditioning = [float(np.linalg.cond(factor)) if len(factor) >= rank else np.inf for factor in factors]
    if rank == 1 or sum(ranks) >= 2 * rank + len(factors) - 1:
        return True, ranks, conditioning
    # Merged modes have Khatri–Rao products as factors. Their Kruskal ranks add up, at the least.
    merged: dict[tuple[int, ...], int] = {}
    for groups in groupings(len(factors)) if len(factors) > 3 and min(ranks) else []:
        for group in {tuple(group) for group in groups} - merged.keys():
            own = kruskal_rank(reduce(np.multiply, (grams[mode] for mode in group)), 0)
            merged[group] = max(own, min(sum(ranks[mode] - 1 for mode in group) + 1, rank))
        if sum(merged[tuple(group)] for group in groups) >= 2 * rank + 2:
            return True, ranks, conditioning
    return None, ranks, conditioning
