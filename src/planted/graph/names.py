"""Turning columns of names into positions.

Arrow's dictionary encoding waits on a cache miss for every name. Hashing first lets the misses overlap, which is
several times faster.
"""

import itertools

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from planted.core.arrays import Array, inverse_permutation
from planted.core.jit import inlined, kernel
from planted.core.run import Run
from planted.numerics import lanes

BATCH = 1 << 16
LOOK_AHEAD = 16
GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def encode_ends(
    source: pa.ChunkedArray, target: pa.ChunkedArray, *, apart: bool = False, trim: bool = False
) -> tuple[pa.Array, Array, Array]:
    """Return the names in order of first appearance, row by row, and the positions of each row's two ends.

    The columns hold text or integers, with no nulls. With `apart`, they name different things even where they use
    the same name, and the sources come first.
    """
    with Run() as run:
        if not apart:
            names, codes = _encode([source, target], trim, run)
            return names, codes[0], codes[1]
        (left, sources), (right, targets) = (_encode([column], trim, run) for column in (source, target))
        return pa.concat_arrays([left, right]), sources[0], len(left) + targets[0]


def _encode(columns: list[pa.ChunkedArray], trim: bool, run: Run) -> tuple[pa.Array, Array]:
    is_text = not pa.types.is_integer(columns[0].type)
    pieces = [piece for side, column in enumerate(columns) for piece in _pieces(side, column)]
    keys = np.empty((len(columns), len(columns[0])), np.uint64)
    for seed in itertools.count():

        def fill(piece: tuple[int, slice, pa.Array], seed: int = seed) -> None:
            side, rows, values = piece
            if is_text:
                _hash(*_buffers(values), seed, keys[side, rows])
            else:
                keys[side, rows] = values.to_numpy()

        run.map(fill, pieces)
        codes, firsts = _intern(keys)
        names = _at(columns, firsts)

        def matches(piece: tuple[int, slice, pa.Array], names: pa.Array = names, codes: Array = codes) -> bool:
            return _same_text(*_buffers(piece[2]), *_buffers(names), codes[piece[0], piece[1]])

        # If two names share a hash, which takes billions of names to become likely, another seed parts them.
        if not is_text or all(run.map(matches, pieces)):
            break
    if trim and not (trimmed := pc.utf8_trim_whitespace(names)).equals(names):
        names, merged = _encode([pa.chunked_array([trimmed])], False, run)
        codes = merged[0][codes]
    return names, codes


def _pieces(side: int, column: pa.ChunkedArray) -> list[tuple[int, slice, pa.Array]]:
    pieces, row = [], 0
    for chunk in column.chunks:
        for start in range(0, len(chunk), BATCH):
            values = chunk[start : start + BATCH]
            pieces.append((side, slice(row, row := row + len(values)), values))
    return pieces


def _buffers(texts: pa.Array) -> tuple[Array, Array]:
    _, offsets, letters = texts.buffers()
    bounds = np.frombuffer(offsets, np.int32)[texts.offset : texts.offset + len(texts) + 1]
    return _read_only(bounds), _read_only(np.frombuffer(letters or b"", np.uint8))


def _read_only(values: Array) -> Array:
    """Give a kernel one type of array, so that it compiles once."""
    values.flags.writeable = False
    return values


def _at(columns: list[pa.ChunkedArray], cells: Array) -> pa.Array:
    """Take cells, numbered row by row. Taking from a whole chunked column would copy all of it first."""
    rows, sides = np.divmod(cells, len(columns))
    parts = []
    for side, column in enumerate(columns):
        wanted = rows[sides == side]
        for _, span, values in _pieces(side, column):
            low, high = np.searchsorted(wanted, [span.start, span.stop])
            parts.append(values.take(wanted[low:high] - span.start))
    return pa.concat_arrays(parts).take(inverse_permutation(np.argsort(sides.astype(np.int8), kind="stable")))


def _intern(keys: Array) -> tuple[Array, Array]:
    """Number the distinct keys row by row. Return each cell's number, and the cell where each number first appears."""
    codes = np.empty(keys.shape, np.int32)
    table, firsts, known = np.zeros((1, 2), np.uint64), np.empty(keys.size, np.int64), 0
    for start in range(0, keys.shape[1], BATCH):
        stop = min(start + BATCH, keys.shape[1])
        if len(table) < (needed := 3 * (known + len(keys) * (stop - start)) // 2):
            old, table = table, np.zeros((2 << needed.bit_length(), 2), np.uint64)
            _rehash(old, table)
        known = _look_up(keys, start, stop, table, codes, firsts, known)
    return codes, firsts[:known]


@kernel
def _hash(bounds: Array, letters: Array, seed: int, hashes: Array) -> None:
    for row in range(len(hashes)):
        state = np.uint64(seed + 1) * GOLDEN
        for at in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
            state = (state ^ (state >> np.uint64(29)) ^ np.uint64(letters[at])) * GOLDEN
        hashes[row] = state


@inlined
def _home(key: np.uint64, size: int) -> np.uint64:
    return ((key ^ (key >> np.uint64(32))) * GOLDEN >> np.uint64(32)) & np.uint64(size - 1)


@inlined
def _slot(table: Array, key: np.uint64) -> np.uint64:
    """Find a key's row, or the free row where it belongs. A row holds a key and its number plus 1."""
    slot = _home(key, len(table))
    while table[slot, 1] and table[slot, 0] != key:
        slot = (slot + np.uint64(1)) & np.uint64(len(table) - 1)
    return slot


@kernel
def _rehash(old: Array, table: Array) -> None:
    for row in range(len(old)):
        if old[row, 1]:
            slot = _slot(table, old[row, 0])
            table[slot, 0], table[slot, 1] = old[row, 0], old[row, 1]


@kernel
def _look_up(keys: Array, start: int, stop: int, table: Array, codes: Array, firsts: Array, known: int) -> int:
    for row in range(start, stop):
        for side in range(len(keys)):
            lanes.prefetch(table, _home(keys[side, min(row + LOOK_AHEAD, stop - 1)], len(table)))
            slot = _slot(table, keys[side, row])
            if not table[slot, 1]:
                firsts[known] = row * len(keys) + side
                known += 1
                table[slot, 0], table[slot, 1] = keys[side, row], known
            codes[side, row] = table[slot, 1] - np.uint64(1)
    return known


@kernel
def _same_text(bounds: Array, letters: Array, name_bounds: Array, name_letters: Array, codes: Array) -> bool:
    last, differ = len(codes) - 1, 0
    for row in range(len(codes)):
        lanes.prefetch(name_bounds, codes[min(row + 2 * LOOK_AHEAD, last)])
        lanes.prefetch(name_letters, name_bounds[codes[min(row + LOOK_AHEAD, last)]])
        start, name = np.uint64(bounds[row]), np.uint64(name_bounds[codes[row]])
        length = bounds[row + 1] - bounds[row]
        if length != name_bounds[codes[row] + 1] - name_bounds[codes[row]]:
            return False
        for at in range(np.uint64(length)):
            differ |= letters[start + at] ^ name_letters[name + at]
    return not differ


def text_order(names: list[str]) -> Array:
    """Sort names by length, then as text, which puts numbers in their usual order."""
    texts = pa.array(names, pa.large_string())
    table = pa.table({"length": pc.binary_length(texts), "text": texts})
    order = pc.sort_indices(table, [("length", "ascending"), ("text", "ascending")])
    return order.to_numpy().astype(np.int32)


def numbered(count: int, first: int) -> Array:
    """Name nodes by number, as text."""
    return np.arange(first, first + count).astype(np.dtypes.StringDType())
