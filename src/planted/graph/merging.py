"""From rows of edges to a symmetric adjacency matrix."""

import numpy as np
from scipy import sparse

from planted.core.arrays import Array
from planted.core.jit import kernel, unsigned
from planted.core.words import counted

# How the notices of the rules that merge rows begin.
MERGING = ("Added ", "Made one edge", "Set aside ")


def merge_rows(n_nodes: int, source: Array, target: Array, weight: Array | None) -> tuple[sparse.csr_array, list[str]]:
    """Return the undirected view of the rows, and a notice for each rule that changed something.

    Rows repeated in one direction add up. A pair given in both directions keeps the weight of larger size.
    Self-loops and zero weights are set aside.
    """
    weight = np.ones(len(source)) if weight is None else weight
    loops = source == target
    zeros = (weight == 0) & ~loops
    if not (kept := ~(loops | zeros)).all():
        source, target, weight = source[kept], target[kept], weight[kept]
    # The last bit of a column holds the direction, so the two directions of a pair end up side by side.
    place = np.minimum(source, target), 2 * np.maximum(source, target) + (source > target)
    upper = sparse.coo_array((weight, place), shape=(n_nodes, 2 * n_nodes)).tocsr()
    repeats = len(weight) - upper.nnz
    del weight, place
    upper.eliminate_zeros()
    starts, columns = upper.indptr.astype(np.int64), upper.indices.astype(np.int32, copy=False)
    indptr = np.zeros(n_nodes + 1, np.int32)
    mutual = _fold_directions(starts, columns, upper.data, indptr[1:])
    np.cumsum(indptr, out=indptr)
    indices, data = np.empty(indptr[-1], np.int32), np.empty(indptr[-1])
    _mirror(starts, columns, upper.data, indptr[:-1].copy(), indices, data)
    adjacency = sparse.csr_array((data, indices, indptr), shape=(n_nodes, n_nodes))
    adjacency.has_canonical_format = True
    notices = [
        (repeats, "Added {} to the earlier edge in the same direction.", "repeated row"),
        (mutual, "Made one edge, with the larger weight, of {} given in both directions.", "pair"),
        (int(loops.sum()), "Set aside {}, and kept the nodes.", "self-loop"),
        (int(zeros.sum()), "Set aside {} of weight 0, and kept the nodes.", "row"),
    ]
    return adjacency, [text.format(counted(count, noun)) for count, text, noun in notices if count]


@kernel
def _fold_directions(starts: Array, columns: Array, weights: Array, degrees: Array) -> int:
    """Zero the lighter direction of each pair, count the degrees, and return the number of such pairs."""
    mutual = 0
    for row in range(len(degrees)):
        for entry in range(starts[row], starts[row + 1]):
            if entry > starts[row] and columns[entry] >> 1 == columns[entry - 1] >> 1:
                this, other = weights[entry], weights[entry - 1]
                weights[entry - 1] = this if (abs(this), this) > (abs(other), other) else other
                weights[entry] = 0
                mutual += 1
            else:
                degrees[row] += 1
                degrees[columns[entry] >> 1] += 1
    return mutual


@kernel
def _mirror(starts: Array, columns: Array, weights: Array, cursors: Array, indices: Array, data: Array) -> None:
    for row in range(len(cursors)):
        for entry in range(starts[row], starts[row + 1]):
            if weights[entry] != 0:
                column = columns[entry] >> 1
                indices[cursors[row]], data[cursors[row]] = column, weights[entry]
                indices[cursors[column]], data[cursors[column]] = row, weights[entry]
                cursors[row] += 1
                cursors[column] += 1


@kernel
def is_simple_and_symmetric(indptr: Array, indices: Array, data: Array) -> bool:
    """Say whether a canonical CSR matrix is already an undirected view.

    Each entry adds or subtracts a 64-bit hash of its pair and weight, which needs no random reads.
    """
    bits = data.view(np.uint64)
    balance, spoiled = unsigned(0), False
    for row in range(len(indptr) - 1):
        for entry in range(unsigned(indptr[row]), unsigned(indptr[row + 1])):
            column = indices[entry]
            spoiled |= (column == row) | (data[entry] == 0)
            code = unsigned(min(row, column) << 32 | max(row, column)) * unsigned(0x9E3779B97F4A7C15)
            code = (code ^ code >> unsigned(32) ^ bits[entry]) * unsigned(0xBF58476D1CE4E5B9)
            code = (code ^ code >> unsigned(31)) * unsigned(0x94D049BB133111EB)
            code ^= code >> unsigned(29)
            balance += code if column > row else -code
    return bool(balance == 0) and not spoiled
