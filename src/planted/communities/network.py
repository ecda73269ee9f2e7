"""The form of a graph that the kernels work on."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from planted.core.arrays import Array, compact
from planted.numerics.chunks import Chunk, row_chunks

# The kinds of a directed edge, as its row sees it.
OUT, IN, BOTH = range(3)


@dataclass(frozen=True, eq=False)
class Network:
    """A simple undirected graph in CSR form, in which every node has an edge.

    Each edge fills two slots, one in the row of each end. An edge's kind is its label in the labelled block model.
    Weights become kinds by rank, lightest first, so their unit cannot matter.
    """

    indptr: Array  # int64
    indices: Array  # uint32, which spares the kernels a test for negative indices
    kinds: Array  # uint8, one for each slot
    n_kinds: int = 1
    ranked: bool = True  # Whether the kinds are ranks of weight, and not categories.
    reverse: Array | None = None  # Where kinds are directions: each kind as the edge's other end sees it.
    sides: Array | None = None  # For a bipartite graph, 0 or 1 for each node.
    strata: Array | None = None  # Classes of nodes whose mixing is known in advance, and so is no group.

    @classmethod
    def of(cls, matrix: sparse.csr_array) -> "Network":
        """Take the edges of a symmetric matrix, all as one kind."""
        return cls(matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), np.zeros(matrix.nnz, np.uint8))

    @property
    def n_nodes(self) -> int:
        return len(self.indptr) - 1

    @property
    def n_slots(self) -> int:
        return len(self.indices)

    @property
    def n_edges(self) -> int:
        return self.n_slots // 2

    @property
    def arrays(self) -> tuple[Array, Array, Array]:
        return self.indptr, self.indices, self.kinds

    @cached_property
    def degrees(self) -> Array:
        return np.diff(self.indptr).astype(np.float64)

    @cached_property
    def kind_shares(self) -> Array:
        """The share of the edges that each kind has."""
        if self.n_kinds == 1:
            return np.ones(1)
        return np.bincount(self.kinds, minlength=self.n_kinds) / self.n_slots

    @cached_property
    def chunks(self) -> list[Chunk]:
        return row_chunks(self.indptr)

    def sources(self) -> Array:
        """Return the row of each slot."""
        return np.repeat(np.arange(self.n_nodes, dtype=np.uint32), np.diff(self.indptr))

    def slots_of(self, sources: Array, targets: Array) -> Array:
        """Find the slots of edges that exist."""
        keys = self.sources().astype(np.int64) << 32 | self.indices
        return np.searchsorted(keys, sources.astype(np.int64) << 32 | targets)

    def matrix(self, values: Array) -> sparse.csr_array:
        """Return the adjacency matrix with these values in its slots."""
        return sparse.csr_array((values, self.indices.view(np.int32), self.indptr), shape=(self.n_nodes,) * 2)

    def with_kinds(self, kinds: Array, n_kinds: int, *, ranked: bool = True) -> "Network":
        return replace(self, kinds=kinds, n_kinds=n_kinds, ranked=ranked)

    def keeping(self, slots: Array) -> "Network":
        """Return the network of the edges that a symmetric mask keeps, without the nodes that lose all theirs."""
        degrees = np.add.reduceat(slots, self.indptr[:-1], dtype=np.int64)
        nodes = degrees > 0
        ranks = (np.cumsum(nodes) - 1).astype(np.uint32)
        kinds = compact(self.kinds[slots]).astype(np.uint8)
        return replace(
            self,
            indptr=np.concatenate([[0], np.cumsum(degrees[nodes])]),
            indices=ranks[self.indices[slots]],
            kinds=kinds,
            n_kinds=int(kinds.max()) + 1,
            sides=None if self.sides is None else self.sides[nodes],
            strata=None if self.strata is None else self.strata[nodes],
        )

    def degree_shares(self, labels: Array) -> Array:
        """Return the share of all the edges' ends that each group holds."""
        return np.bincount(labels, self.degrees) / self.n_slots
