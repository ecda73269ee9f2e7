"""A graph of signed weights, in the form that the solvers take."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from planted.core.arrays import Array
from planted.core.jit import inlined, kernel, signed


@dataclass(frozen=True, eq=False)
class Signed:
    """Each edge once, in sorted order, with first < second. A positive weight says "same", a negative "different"."""

    n_nodes: int
    first: Array
    second: Array
    weights: Array

    @classmethod
    def of(cls, n_nodes: int, source: Array, target: Array, weights: Array) -> "Signed":
        """Add up the rows of each pair. Loops, and pairs that cancel, are dropped."""
        place = np.minimum(source, target), np.maximum(source, target)
        upper = sparse.csr_array((np.where(source == target, 0.0, weights), place), shape=(n_nodes, n_nodes))
        upper.eliminate_zeros()
        first = np.repeat(np.arange(n_nodes, dtype=np.int32), np.diff(upper.indptr))
        return cls(n_nodes, first, upper.indices.astype(np.int32, copy=False), upper.data)

    @classmethod
    def of_matrix(cls, matrix: sparse.csr_array) -> "Signed":
        upper = sparse.triu(matrix).tocoo()
        return cls.of(matrix.shape[0], upper.row, upper.col, upper.data.astype(np.float64))

    @property
    def n_edges(self) -> int:
        return len(self.weights)

    @cached_property
    def slots(self) -> tuple[Array, Array, Array]:
        """Each node's start among the slots, and each slot's neighbour and edge."""
        return incidence(self.n_nodes, self.first, self.second)

    @cached_property
    def arrays(self) -> tuple[Array, Array, Array]:
        """The symmetric matrix in CSR form."""
        return *self.slots[:2], self.weights[self.slots[2]]

    @cached_property
    def matrix(self) -> sparse.csr_array:
        return sparse.csr_array(self.arrays[::-1], shape=(self.n_nodes,) * 2)

    @cached_property
    def strengths(self) -> Array:
        sizes = np.abs(self.weights)
        return np.bincount(self.first, sizes, self.n_nodes) + np.bincount(self.second, sizes, self.n_nodes)

    @cached_property
    def components(self) -> Array:
        return csgraph.connected_components(self.matrix, directed=False)[1]

    def disagreeing(self, labels: Array) -> Array:
        return (labels[self.first] == labels[self.second]) != (self.weights > 0)

    def cost(self, labels: Array) -> float:
        """Return the weight of the edges that labels, or spins, disagree with."""
        return float(np.abs(self.weights) @ self.disagreeing(labels))

    def merged(self, groups: Array, signs: Array | None = None) -> "Signed":
        """Contract each group to a node. A member with sign −1 takes the opposite spin."""
        weights = self.weights if signs is None else self.weights * signs[self.first] * signs[self.second]
        return Signed.of(int(groups.max()) + 1, groups[self.first], groups[self.second], weights)

    def keeping(self, edges: Array) -> "Signed":
        return Signed(self.n_nodes, self.first[edges], self.second[edges], self.weights[edges])

    def parts(self) -> list[tuple[Array, "Signed"]]:
        """Return the nodes and the graph of each component that has edges."""
        nodes, owners = np.argsort(self.components, kind="stable"), self.components[self.first]
        edges, starts = np.argsort(owners, kind="stable"), np.append(0, np.cumsum(np.bincount(self.components)))
        ranks = np.empty(self.n_nodes, np.int32)
        ranks[nodes] = np.arange(self.n_nodes) - starts[self.components[nodes]]
        parts = []
        for own in np.split(edges, np.flatnonzero(np.diff(owners[edges])) + 1) if self.n_edges else []:
            members = nodes[starts[owners[own[0]]] : starts[owners[own[0]] + 1]]
            parts.append(
                (members, Signed(len(members), ranks[self.first[own]], ranks[self.second[own]], self.weights[own]))
            )
        return parts

    def follow(self, edges: Array, flipped: Array | None = None) -> tuple[Array, Array]:
        """Join nodes along these edges in turn, by their signs unless `flipped`. Return each one's root and spin."""
        opposite = self.weights < 0 if flipped is None else (self.weights < 0) != flipped
        return _follow(self.n_nodes, self.first[edges], self.second[edges], opposite[edges])


@kernel
def incidence(n_nodes: int, first: Array, second: Array) -> tuple[Array, Array, Array]:
    indptr = np.zeros(n_nodes + 2, np.int64)
    for edge in range(len(first)):
        indptr[first[edge] + 2] += 1
        indptr[second[edge] + 2] += 1
    for node in range(n_nodes):
        indptr[node + 2] += indptr[node + 1]
    neighbours, edges = np.empty(2 * len(first), np.int32), np.empty(2 * len(first), np.int32)
    for edge in range(len(first)):
        for node, other in (first[edge], second[edge]), (second[edge], first[edge]):
            neighbours[indptr[node + 1]], edges[indptr[node + 1]] = other, edge
            indptr[node + 1] += 1
    return indptr[:-1], neighbours, edges


@inlined
def _root(parents: Array, spins: Array, node: int) -> tuple[int, int]:
    spin = 1
    while parents[node] != node:
        spins[node] *= spins[parents[node]]
        parents[node] = parents[parents[node]]
        spin *= spins[node]
        node = parents[node]
    return node, spin


@kernel
def _follow(n_nodes: int, first: Array, second: Array, opposite: Array) -> tuple[Array, Array]:
    """Union and find, where each node holds its spin relative to its parent. The lowest node is the root."""
    parents, spins = np.arange(n_nodes), np.ones(n_nodes, np.int8)
    for edge in range(len(first)):
        one, spin = _root(parents, spins, signed(first[edge]))
        other, other_spin = _root(parents, spins, signed(second[edge]))
        if one != other:
            parents[max(one, other)] = min(one, other)
            spins[max(one, other)] = spin * other_spin * (-1 if opposite[edge] else 1)
    for node in range(n_nodes):
        spins[node] *= spins[parents[node]]
        parents[node] = parents[parents[node]]
    return parents, spins
