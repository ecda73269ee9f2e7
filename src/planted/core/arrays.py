"""Type names for arrays, and small array helpers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.core.errors import InputError

Array = NDArray[Any]
Seed = int | np.random.Generator | np.random.SeedSequence | None


def generator(rng: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InputError(f"rng must be a seed of 0 or more, or a NumPy Generator, not {rng!r}.") from None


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
