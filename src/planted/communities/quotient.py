"""The graph of groups: one node for each, joined by the total weight between them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse, special

from planted.communities.network import Network
from planted.core.arrays import Array
from planted.core.jit import kernel, signed, unsigned
from planted.core.run import Run
from planted.numerics.chunks import Chunk, row_chunks, row_phases


@dataclass(frozen=True, eq=False)
class Quotient:
    """A weighted graph in CSR form whose nodes stand for groups of a network's nodes."""

    indptr: Array
    indices: Array
    weights: Array  # float32
    shares: Array  # Each node's share of the ends of the network's edges.
    loops: Array  # The weight of the slots inside each node.
    total: float  # The weight of all the network's slots.

    @classmethod
    def of(cls, network: Network, weights: Array) -> "Quotient":
        """Give each node a group of its own. `weights` has a value for each slot, and a mean of 1."""
        shares = network.degrees / network.n_slots
        return cls(network.indptr, network.indices, weights, shares, np.zeros(network.n_nodes), network.n_slots)

    @property
    def n_nodes(self) -> int:
        return len(self.indptr) - 1

    @property
    def arrays(self) -> tuple[Array, Array, Array]:
        return self.indptr, self.indices, self.weights

    @cached_property
    def phases(self) -> list[list[Chunk]]:
        return row_phases(self.indptr)

    def matrix(self) -> sparse.csr_array:
        return sparse.csr_array((self.weights, self.indices.view(np.int32), self.indptr), shape=(self.n_nodes,) * 2)

    def information(self) -> float:
        """Return the mutual information between the nodes at the two ends of an edge, in nats."""
        ends = np.repeat(self.shares, np.diff(self.indptr)) * self.shares[self.indices]
        between = special.rel_entr(np.maximum(self.weights, 0) / self.total, ends).sum()
        return float(between + special.rel_entr(self.loops / self.total, self.shares**2).sum())

    def contract(self, labels: Array, run: Run) -> "Quotient":
        """Merge the nodes that share a label. Labels must leave no number unused."""
        sizes = np.bincount(labels)
        members = np.empty(self.n_nodes, np.int64)
        bounds = np.concatenate([[0], np.cumsum(sizes)])
        _list_members(labels, bounds[:-1].copy(), members)
        work = np.concatenate([[0], np.cumsum(np.bincount(labels, np.diff(self.indptr)))])
        lengths, loops = np.zeros(len(sizes) + 1, np.int64), np.bincount(labels, self.loops)

        def merge(groups: Chunk) -> tuple[Array, Array]:
            room = int(min(work[groups[1]] - work[groups[0]], (groups[1] - groups[0]) * len(sizes))) + 1
            indices, weights = np.empty(room, np.uint32), np.empty(room, np.float32)
            used = _merge_rows(*self.arrays, labels, members, bounds, indices, weights, lengths[1:], loops, *groups)
            return indices[:used], weights[:used]

        indices, weights = (np.concatenate(each) for each in zip(*run.map(merge, row_chunks(work)), strict=True))
        return Quotient(np.cumsum(lengths), indices, weights, np.bincount(labels, self.shares), loops, self.total)


@kernel
def _list_members(labels: Array, cursors: Array, members: Array) -> None:
    for node in range(len(labels)):
        members[cursors[labels[node]]] = node
        cursors[labels[node]] += 1


@kernel
def _merge_rows(
    indptr: Array,
    indices: Array,
    weights: Array,
    labels: Array,
    members: Array,
    bounds: Array,
    new_indices: Array,
    new_weights: Array,
    lengths: Array,
    loops: Array,
    first: int,
    last: int,
) -> int:
    links = np.zeros(len(loops))
    seen = np.zeros(len(loops), np.uint8)
    used = 0
    for group in range(first, last):
        start = used
        seen[group] = 1
        for node in members[bounds[group] : bounds[group + 1]]:
            for slot in range(unsigned(indptr[node]), unsigned(indptr[node + 1])):
                other = np.uint32(labels[indices[slot]])
                links[other] += weights[slot]
                new_indices[used] = other
                used += 1 - signed(seen[other])
                seen[other] = 1
        for slot in range(start, used):
            other = new_indices[slot]
            new_weights[slot] = links[other]
            links[other], seen[other] = 0, 0
        loops[group] += links[group]
        links[group], seen[group] = 0, 0
        lengths[group] = used - start
    return used
