"""Turning columns of names into positions."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from planted.core.arrays import Array


def distinct(column: pa.ChunkedArray) -> tuple[pa.Array, Array]:
    """Return a column's distinct values, and the position of each entry among them."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    chunks = column.dictionary_encode().chunks
    if not chunks:
        return pa.array([], column.type), np.zeros(0, np.int32)
    return chunks[-1].dictionary, np.concatenate([chunk.indices.to_numpy() for chunk in chunks])


def encode_ends(
    source: pa.ChunkedArray, target: pa.ChunkedArray, *, apart: bool = False, trim: bool = False
) -> tuple[pa.Array, Array, Array]:
    """Return the names in order of first appearance, row by row, and the positions of each row's two ends.

    With `apart`, the columns name different things even where they use the same name, and the sources come first.
    """
    with ThreadPoolExecutor(2) as pool:
        (left, sources), (right, targets) = pool.map(distinct, [source, target])
    if trim:
        left, right = pc.utf8_trim_whitespace(left), pc.utf8_trim_whitespace(right)
    if apart:
        (left, left_codes), (right, right_codes) = (distinct(pa.chunked_array([side])) for side in (left, right))
        return pa.concat_arrays([left, right]), left_codes[sources], len(left) + right_codes[targets]
    names, codes = distinct(pa.chunked_array([left, right]))
    left_codes, right_codes = codes[: len(left)], codes[len(left) :]
    first_seen = np.full(len(names), 2 * len(sources))
    for side, (ends, merged) in enumerate([(sources, left_codes), (targets, right_codes)]):
        # A column's codes count up as new values appear, so their running maximum marks the first appearances.
        rows = np.flatnonzero(np.diff(np.maximum.accumulate(ends), prepend=np.int32(-1)))
        np.minimum.at(first_seen, merged, 2 * rows + side)
    order = np.argsort(first_seen, kind="stable")
    positions = np.empty(len(names), np.int32)
    positions[order] = np.arange(len(names))
    return names.take(order), positions[left_codes][sources], positions[right_codes][targets]


def text_order(names: list[str]) -> Array:
    """Sort names by length, then as text, which puts numbers in their usual order."""
    texts = pa.array(names, pa.large_string())
    table = pa.table({"length": pc.binary_length(texts), "text": texts})
    order = pc.sort_indices(table, [("length", "ascending"), ("text", "ascending")])
    return order.to_numpy().astype(np.int32)


def numbered(count: int, first: int) -> Array:
    """Name nodes by number, as text."""
    return np.arange(first, first + count).astype(np.dtypes.StringDType())
