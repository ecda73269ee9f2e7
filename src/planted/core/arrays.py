"""Type names for arrays, and small array helpers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Seed = int | np.random.Generator | np.random.SeedSequence | None


def inverse_permutation(order: Array) -> Array:
    """Return the position of each item in `order`."""
    positions = np.empty_like(order)
    positions[order] = np.arange(len(order), dtype=order.dtype)
    return positions


def compact(labels: Array) -> Array:
    """Renumber non-negative labels as 0, 1, 2, ... in the same order, with none unused."""
    return (np.cumsum(np.bincount(labels) > 0, dtype=np.int32) - 1)[labels]


def regrouping(finer: Array, coarser: Array) -> Array:
    """Return the coarser group of each finer one, for two nested labellings."""
    grouping = np.empty(finer.max() + 1, np.int32)
    grouping[finer] = coarser
    return grouping
