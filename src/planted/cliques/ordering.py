"""A graph in degeneracy order, in which each node has few later neighbours."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from planted.core.arrays import Array, inverse_permutation, spans
from planted.core.jit import kernel
from planted.numerics.bitsets import bit

MOST_DENSE = 20_000


@dataclass(frozen=True, eq=False)
class Ordered:
    """Node 0 is the last that peeling by least degree removes. Each row lists only the neighbours numbered below it."""

    nodes: Array  # The position of each in the user's graph.
    indptr: Array
    below: Array
    degrees: Array

    @classmethod
    def of(cls, adjacency: sparse.csr_array, by_name: Array) -> "Ordered":
        if (np.diff(by_name) < 0).any():
            adjacency = adjacency[by_name][:, by_name].sorted_indices()
        indptr, indices = adjacency.indptr.astype(np.int64), adjacency.indices.astype(np.int32, copy=False)
        order, counts = _peel(indptr, indices)
        starts = spans(counts)
        below = _oriented(indptr, indices, order, inverse_permutation(order), starts)
        return cls(by_name[order], starts, below, np.diff(indptr)[order])

    @property
    def size(self) -> int:
        return len(self.nodes)

    @cached_property
    def matrix(self) -> sparse.csr_array:
        """The lower triangle."""
        return sparse.csr_array((np.ones(len(self.below), np.float32), self.below, self.indptr), shape=(self.size,) * 2)

    def times(self, vectors: Array) -> Array:
        return self.matrix @ vectors + self.matrix.T @ vectors

    @property
    def density(self) -> float:
        return 2 * len(self.below) / max(self.size * (self.size - 1), 1)

    def core_size(self, members: int) -> int:
        """Return how many of the first nodes hold every clique of this many members."""
        able = np.flatnonzero(np.diff(self.indptr) >= members - 1)
        return int(able[-1]) + 1 if len(able) else 0

    def bits(self, nodes: Array) -> Array:
        """Return the adjacency among some nodes, as bitsets."""
        places = np.full(self.size, -1, np.int32)
        places[nodes] = np.arange(len(nodes))
        return _bits(self.indptr, self.below, nodes.astype(np.int64), places)

    def colours(self) -> int:
        """Colour greedily. No clique has more members than there are colours."""
        return _colours(self.indptr, self.below)


@kernel
def _peel(indptr: Array, indices: Array) -> tuple[Array, Array]:
    """Return the nodes from the last removed to the first, and the degree of each when it went."""
    size = len(indptr) - 1
    degrees, starts = (indptr[1:] - indptr[:-1]).astype(np.int32), np.zeros(size + 2, np.int64)
    for degree in degrees:
        starts[degree + 2] += 1
    for degree in range(size):
        starts[degree + 2] += starts[degree + 1]
    queue, places = np.empty(size, np.int32), np.empty(size, np.int32)
    for node in range(size):
        places[node], queue[starts[degrees[node] + 1]] = starts[degrees[node] + 1], node
        starts[degrees[node] + 1] += 1
    for at in range(size):
        for slot in range(indptr[queue[at]], indptr[queue[at] + 1]):
            other = indices[slot]
            if places[other] > at:  # It moves to the front of its degree's run, which then starts after it.
                front = max(starts[degrees[other]], at + 1)
                queue[places[other]], places[queue[front]] = queue[front], places[other]
                queue[front], places[other], starts[degrees[other]] = other, front, front + 1
                degrees[other] -= 1
    order = queue[::-1].copy()
    return order, degrees[order]


@kernel
def _oriented(indptr: Array, indices: Array, order: Array, ranks: Array, starts: Array) -> Array:
    below, cursors = np.empty(starts[-1], np.int32), starts.copy()
    for rank in range(len(order)):
        for slot in range(indptr[order[rank]], indptr[order[rank] + 1]):
            other = ranks[indices[slot]]
            if other > rank:
                below[cursors[other]] = rank
                cursors[other] += 1
    return below


@kernel
def _bits(indptr: Array, below: Array, nodes: Array, places: Array) -> Array:
    rows = np.zeros((len(nodes), (len(nodes) + 63) // 64), np.uint64)
    for at in range(len(nodes)):
        for slot in range(indptr[nodes[at]], indptr[nodes[at] + 1]):
            other = places[below[slot]]
            if other >= 0:
                rows[at, other >> 6] |= bit(other)
                rows[other, at >> 6] |= bit(at)
    return rows


@kernel
def _colours(indptr: Array, below: Array) -> int:
    size, most = len(indptr) - 1, 0
    colours, taken = np.zeros(size, np.int32), np.full(size + 1, -1, np.int32)
    for node in range(size):
        for slot in range(indptr[node], indptr[node + 1]):
            taken[colours[below[slot]]] = node
        while taken[colours[node]] == node:
            colours[node] += 1
        most = max(most, colours[node] + 1)
    return most
