"""From a user's graph to the network that is solved, and back."""

from dataclasses import dataclass, replace

import numpy as np

from planted.communities.categories import with_categories
from planted.communities.network import BOTH, IN, OUT, Network
from planted.communities.weights import with_weights
from planted.core.arrays import Array
from planted.core.errors import InputError
from planted.core.run import Run
from planted.graph.graph import Graph
from planted.numerics.chunks import Chunk, row_chunks


@dataclass(frozen=True, eq=False)
class Prepared:
    """A graph's nodes with edges, in sorted-name order."""

    graph: Graph
    network: Network
    positions: Array  # Where each of the network's nodes is in `graph.nodes`.
    weights: Array | None  # Each slot's weight, unless all are 1.

    def rows(self) -> tuple[Array, Array, Array]:
        """Return the slot of each row that became an edge, the slot of its reverse, and which rows those are."""
        edges, ranks = self.graph.edges, self.restore(np.arange(self.network.n_nodes), -1)
        used = (edges.source != edges.target) & (True if edges.weight is None else edges.weight != 0)
        sources, targets = ranks[edges.source[used]], ranks[edges.target[used]]
        return self.network.slots_of(sources, targets), self.network.slots_of(targets, sources), used

    def directions(self) -> Array:
        """Return each slot's direction, as its row sees it."""
        if self.graph.symmetric:
            return np.full(self.network.n_slots, BOTH, np.uint8)
        forward, backward, _ = self.rows()
        leaves, enters = np.zeros((2, self.network.n_slots), np.bool_)
        leaves[forward] = enters[backward] = True
        return np.where(leaves & enters, BOTH, np.where(leaves, OUT, IN)).astype(np.uint8)

    def restore(self, values: Array, fill: float) -> Array:
        """Put values for the network's nodes in the input's order, with `fill` for nodes without edges."""
        restored = np.full(self.graph.n_nodes, fill, values.dtype)
        restored[self.positions] = values
        return restored


def prepare(graph: Graph, run: Run, *, sided: bool = True) -> Prepared:
    """Check that a graph suits community detection, and put it in the kernels' form.

    Without `sided`, a bipartite graph is treated like any other.
    """
    if graph.first_negative:
        raise InputError(
            f"{graph.first_negative}: the weight is negative, and communities need weights of 0 or more. "
            "Signed edges are a job for `planted parities`. To ignore the weights, pass --unweighted."
        )
    if not graph.n_edges:
        raise InputError("the graph has no edges between different nodes, so there are no groups to look for.")
    adjacency = graph.adjacency
    degrees = np.diff(adjacency.indptr)
    positions = graph.name_order[degrees[graph.name_order] > 0]
    indptr = np.concatenate([[0], np.cumsum(degrees[positions], dtype=np.int64)])
    weights = adjacency.data if adjacency.data.min() < adjacency.data.max() else None
    indices = adjacency.indices.astype(np.int32, copy=False).view(np.uint32)
    if len(positions) < graph.n_nodes or (np.diff(positions) < 0).any():
        indices, weights = _reordered(adjacency.indptr, indices, weights, positions, indptr, run)
    sides = graph.sides[positions] if sided and graph.sides is not None else None
    network = Network(
        indptr, np.require(indices, requirements=["C", "W"]), np.zeros(len(indices), np.uint8), sides=sides
    )
    given = np.full(len(indices), adjacency.data[0]) if weights is None and adjacency.data[0] != 1 else weights
    prepared = Prepared(graph, network, positions, given)
    if graph.edge_labels is None:
        return prepared if weights is None else replace(prepared, network=with_weights(network, weights))
    if weights is not None:
        run.notices.append("The edges' labels take the place of their weights.")
    forward, backward, used = prepared.rows()
    labels = np.tile(np.asarray(graph.edge_labels)[used], 2)
    return replace(prepared, network=with_categories(network, np.concatenate([forward, backward]), labels))


def _reordered(
    old_indptr: Array, old_indices: Array, old_weights: Array | None, positions: Array, indptr: Array, run: Run
) -> tuple[Array, Array | None]:
    ranks = np.empty(len(old_indptr) - 1, np.uint32)
    ranks[positions] = np.arange(len(positions))
    in_order = not (np.diff(positions) < 0).any()
    indices = np.empty_like(old_indices)
    weights = old_weights if in_order or old_weights is None else np.empty_like(old_weights)

    def reorder(rows: Chunk) -> None:
        starts, slots = indptr[rows[0] : rows[1] + 1], slice(indptr[rows[0]], indptr[rows[1]])
        if in_order:
            np.take(ranks, old_indices[slots], out=indices[slots], mode="clip")
            return
        lengths = np.diff(starts)
        old_slots = np.repeat(old_indptr[positions[slice(*rows)]] - starts[:-1], lengths)
        old_slots += np.arange(slots.start, slots.stop)
        keys = np.repeat(np.arange(len(lengths), dtype=np.int64) << 32, lengths) | ranks[old_indices[old_slots]]
        if weights is None or old_weights is None:
            keys.sort()
            indices[slots] = keys
        else:
            order = keys.argsort()
            indices[slots], weights[slots] = keys[order], old_weights[old_slots[order]]

    run.map(reorder, row_chunks(indptr))
    return indices, weights
