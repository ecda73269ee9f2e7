"""Type names for arrays, and small array helpers."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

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


def largest_first(labels: Array) -> Array:
    """Renumber labels by the size of their groups. Equal sizes go by their first member."""
    _, firsts, groups, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    return inverse_permutation(np.lexsort([firsts, -sizes])).astype(np.int32)[groups]


def spans(counts: ArrayLike) -> Array:
    """Return where each of some runs starts, given their lengths, and then where the last ends."""
    return np.append(0, np.cumsum(counts, dtype=np.int64))


def is_whole(values: Array) -> bool:
    """Say whether these are whole numbers, small enough that rounding cannot blur their sums."""
    return bool(np.abs(values).sum() < 2**36 and (values == np.rint(values)).all())


def numbers(
    name: str,
    values: Any,
    dimensions: int | None = None,
    *,
    gaps: bool = False,
    empty: bool = False,
    keep: bool = False,
) -> Array:
    """Return an argument as finite float64 numbers, or refuse it. The result may be the caller's own array.

    `gaps` allows NaN, and makes masked entries NaN. `keep` leaves float32 as it is.
    """
    try:
        given = np.ma.filled(values.astype(np.float64), np.nan) if np.ma.isMaskedArray(values) else np.asarray(values)
        if given.dtype.kind in "cmM":
            raise TypeError
        array = given if keep and given.dtype == np.float32 else given.astype(np.float64, copy=False)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be an array of real numbers.") from None
    if dimensions not in (None, array.ndim) or not (array.size or empty):
        wanted = "" if dimensions is None else f" with {dimensions} dimension{'s' * (dimensions > 1)}"
        raise InputError(f"{name} must be a non-empty array{wanted}, and it has shape {array.shape}.")
    if (bad := np.isinf(array) if gaps else ~np.isfinite(array)).any():
        place = [int(at) for at in np.unravel_index(bad.argmax(), array.shape)]
        raise InputError(f"{name} has {'NaN' if np.isnan(array[tuple(place)]) else 'an infinite value'} at {place}.")
    return array
