"""Fixed divisions of a sparse matrix's rows among threads.

They depend on the matrix alone, never on the number of workers, so neither does any answer.
"""

from itertools import pairwise

import numpy as np

from planted.core.arrays import Array
from planted.core.jit import inlined, unsigned

Chunk = tuple[int, int]

# Below this many entries, handing a chunk to a thread costs more than doing it.
LEAST_ENTRIES = 1 << 15
PHASES = 8
MOST_CHUNKS_AT_ONCE = 16


def _split(indptr: Array, count: int) -> list[Chunk]:
    inner = np.searchsorted(indptr, np.arange(1, count) * (int(indptr[-1]) / count))
    return list(pairwise([0, *inner.tolist(), len(indptr) - 1]))


def _power_of_two_below(count: int, most: int) -> int:
    return 1 << (min(max(count, 1), most).bit_length() - 1)


def row_chunks(indptr: Array) -> list[Chunk]:
    """Split the rows into ranges of about equal work, for kernels whose rows are independent."""
    return _split(indptr, _power_of_two_below(int(indptr[-1]) // (4 * LEAST_ENTRIES), 4 * MOST_CHUNKS_AT_ONCE))


def row_phases(indptr: Array, cost: int = 1) -> list[list[Chunk]]:
    """Split the rows for a sweep in which each row reads its neighbours' latest values.

    Phases run in turn. The chunks of one phase run together, and see each other's values only once it ends.
    `cost` is the work for an entry, against that of a plain product.
    """
    width = _power_of_two_below(int(indptr[-1]) // (PHASES * LEAST_ENTRIES), MOST_CHUNKS_AT_ONCE)
    width = max(width, _power_of_two_below(cost * int(indptr[-1]) // (PHASES * LEAST_ENTRIES), 2))
    if width == 1:
        return [_split(indptr, 1)]
    chunks = _split(indptr, PHASES * width)
    return [chunks[start : start + width] for start in range(0, len(chunks), width)]


@inlined
def within(row: int, chunk: Chunk) -> bool:
    """Say whether a row is in a chunk, by one comparison and no branch."""
    return unsigned(row - chunk[0]) < unsigned(chunk[1] - chunk[0])
