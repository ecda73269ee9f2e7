"""A 0/1 matrix, and a block of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from planted.cliques.evidence import block_surprise, naming_cost
from planted.core.arrays import Array
from planted.core.errors import InputError, number_from
from planted.core.jit import kernel
from planted.core.words import quoted
from planted.graph.labelled import Labelled

# Rows, and then columns.
Block = tuple[Array, Array]


@dataclass(frozen=True, eq=False)
class Binary:
    """Side 0 is the rows, and side 1 the columns."""

    matrix: sparse.csr_array

    @classmethod
    def of(cls, data: Labelled, threshold: float | None) -> "Binary":
        given: Any = data.values
        values = given.data if (listed := sparse.issparse(given)) else given
        ones = values == 1 if threshold is None else values >= number_from("threshold", threshold, -np.inf)
        if (odd := ~(ones | (values == 0)) if threshold is None else np.isnan(values)).any():
            at = int(odd.argmax())
            row, column = (each[at] for each in given.coords) if listed else divmod(at, values.shape[1])
            place, value = f"row {quoted(data.rows[row])}, column {quoted(data.columns[column])}", np.ravel(values)[at]
            advice = "Fill it in." if np.isnan(value) else "Pass --threshold T to count values of T or more as 1."
            raise InputError(f"the matrix must hold 0 and 1, and {place} has {value:g}. {advice}")
        shape = data.values.shape
        places = tuple(each[ones] for each in given.coords) if listed else np.divmod(np.flatnonzero(ones), shape[1])
        matrix = sparse.csr_array(
            (np.ones(len(places[0]), np.float32), tuple(each.astype(np.int32) for each in places)), shape=shape
        )
        if not matrix.nnz:
            raise InputError("the matrix has no ones.")
        matrix.data[:] = 1
        return cls(matrix)

    @cached_property
    def sides(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        return self.matrix, self.matrix.T.tocsr()

    @cached_property
    def degrees(self) -> list[Array]:
        return [np.diff(side.indptr).astype(np.float64) for side in self.sides]

    def links(self, side: int, others: Array) -> tuple[Array, Array]:
        """Return the lines of a side that have ones among some of the other side's, and how many each has."""
        across = self.sides[1 - side]
        return _links(across.indptr, across.indices, others.astype(np.int64), across.shape[1])

    def ones_in(self, block: Block) -> int:
        rows, counts = self.links(0, block[1])
        return int(counts[np.isin(rows, block[0])].sum())

    def excess(self, block: Block) -> int:
        """Return the block's ones less its zeros."""
        return 2 * self.ones_in(block) - len(block[0]) * len(block[1])

    def surprise(self, block: Block) -> float:
        """Return minus the log of a block's p-value."""
        if not (area := len(block[0]) * len(block[1])):
            return -np.inf
        expected = self.degrees[0][block[0]].sum() * self.degrees[1][block[1]].sum() / self.matrix.nnz
        cost = sum(naming_cost(self.matrix.shape[side], len(block[side])) for side in (0, 1))
        return float(block_surprise(np.array(self.ones_in(block)), expected, np.array(area)) - cost)

    def without(self, block: Block) -> "Binary":
        entries = self.matrix.tocoo()
        kept = ~(np.isin(entries.row, block[0]) & np.isin(entries.col, block[1]))
        return Binary(
            sparse.csr_array((entries.data[kept], (entries.row[kept], entries.col[kept])), shape=entries.shape)
        )


@kernel
def _links(indptr: Array, indices: Array, lines: Array, size: int) -> tuple[Array, Array]:
    counts, touched, found = np.zeros(size, np.int32), np.empty(size, np.int64), 0
    for line in lines:
        for slot in range(indptr[line], indptr[line + 1]):
            if counts[indices[slot]] == 0:
                touched[found], found = indices[slot], found + 1
            counts[indices[slot]] += 1
    return touched[:found].copy(), counts[touched[:found]]
