"""A graph with named nodes."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse

from planted.core.arrays import Array
from planted.core.errors import InputError
from planted.core.limits import check_graph_size
from planted.core.words import counted, quoted
from planted.graph.merging import is_simple_and_symmetric, merge_rows


@dataclass(frozen=True, eq=False)
class Edges:
    """The rows of a graph as given, with their direction and sign. The ends are positions in `Graph.nodes`."""

    source: Array
    target: Array
    weight: Array | None = None
    label: Array | None = None

    def __len__(self) -> int:
        return len(self.source)


class Graph:
    """Named nodes, the rows that join them, and the undirected view that those rows merge into.

    Attributes:
        nodes: The names, in the input's order.
        adjacency: The undirected view, as a symmetric SciPy CSR array.
        directed: Whether the input said that its edges have a direction.
        symmetric: Whether the input was a symmetric matrix, whose rows stand for both directions.
        edge_labels: The category of each row, or None.
        sides: For a bipartite graph, 0 or 1 for each node. Otherwise None.
        notices: What reading and merging chose or changed.
        first_negative: Where the first negative weight is, for families that refuse one. Otherwise None.
    """

    __module__ = "planted"

    def __init__(
        self,
        nodes: Iterable[Any],
        edges: Edges | sparse.csr_array,
        *,
        directed: bool = False,
        sides: Array | None = None,
        notices: Iterable[str] = (),
    ) -> None:
        """`edges` is rows, or a canonical float64 CSR array whose entries are the rows."""
        self.nodes = nodes if isinstance(nodes, np.ndarray) else np.fromiter(nodes, object)
        self.directed = directed
        self.sides = sides
        self.notices = tuple(notices)
        self.first_negative: str | None = None
        self.symmetric = False
        self.edge_labels = edges.label if isinstance(edges, Edges) else None
        if isinstance(edges, Edges):
            self._merge(edges)
            return
        check_graph_size(self.n_nodes, edges.nnz // 2)
        if _all_positive(edges.data) and is_simple_and_symmetric(edges.indptr, edges.indices, edges.data):
            self.adjacency, self.symmetric = edges, True
        elif (edges != edges.T).nnz:
            self.directed = True
            self._merge(_entries(edges))
        else:
            self.symmetric = True
            self._merge(_entries(sparse.triu(edges)))

    def _merge(self, edges: Edges) -> None:
        check_graph_size(self.n_nodes, len(edges))
        source, target = (np.asarray(ends) for ends in (edges.source, edges.target))
        weight = None if edges.weight is None else np.asarray(edges.weight, np.float64)
        if len(source) != len(target) or any(
            each is not None and len(each) != len(source) for each in (weight, edges.label)
        ):
            raise InputError("the sources, targets, weights and labels of the edges differ in length.")
        for ends in source, target:
            if len(ends) and (ends.dtype.kind not in "iu" or ends.min() < 0 or ends.max() >= self.n_nodes):
                raise InputError(f"the ends of the edges must be positions among the {self.n_nodes:,} nodes.")
        self.edges = Edges(
            source.astype(np.int32, copy=False), target.astype(np.int32, copy=False), weight, edges.label
        )
        if weight is not None and not _all_positive(weight):
            if not (finite := np.isfinite(weight)).all():
                row = int(finite.argmin())
                raise InputError(f"{self._name_row(row)}: the weight is {weight[row]}, not a finite number.")
            if (weight < 0).any():
                self.first_negative = self._name_row(int((weight < 0).argmax()))
        self.adjacency, merged = merge_rows(self.n_nodes, self.edges.source, self.edges.target, weight)
        self.notices += tuple(merged)

    def _name_row(self, row: int) -> str:
        ends = self.nodes[self.edges.source[row]], self.nodes[self.edges.target[row]]
        return f"the edge from {quoted(ends[0])} to {quoted(ends[1])}"

    @cached_property
    def edges(self) -> Edges:
        """The rows as given. A symmetric matrix gives each pair once."""
        return self.merged_edges()

    def merged_edges(self) -> Edges:
        """Return each edge of the undirected view once."""
        return _entries(sparse.triu(self.adjacency))

    @property
    def n_nodes(self) -> int:
        return len(self.nodes)

    @property
    def n_edges(self) -> int:
        return int(self.adjacency.nnz) // 2

    @property
    def total_weight(self) -> float:
        return float(self.adjacency.data.sum()) / 2

    @cached_property
    def name_order(self) -> Array:
        """The nodes' positions, sorted by name. Solving in this order makes answers independent of row order."""
        return name_order(self.nodes)

    def __repr__(self) -> str:
        return f"<Graph: {counted(self.n_nodes, 'node')}, {counted(self.n_edges, 'edge')}>"


def name_order(names: Array) -> Array:
    if names.dtype.kind in "iuf" or all(isinstance(name, Integral) for name in names):
        return np.argsort(names, kind="stable").astype(np.int32)
    from planted.graph.names import text_order  # Arrow loads only where names are text.

    return text_order([name if type(name) is str else repr(name) for name in names.tolist()])


def edge_columns(graph: Graph) -> dict[str, Array]:
    """Return the rows as a table that reads back as the same edges."""
    edges = graph.edges
    columns = {"source": graph.nodes[edges.source], "target": graph.nodes[edges.target]}
    return columns | {
        name: each for name, each in (("weight", edges.weight), ("label", edges.label)) if each is not None
    }


def labelled_files(graph: Graph, labels: Array) -> tuple[dict[str, Array], dict[str, Array]]:
    """Return the tables of a graph's edges, and of its nodes' groups."""
    return edge_columns(graph), {"node": graph.nodes, "group": labels}


def _all_positive(weights: Array) -> bool:
    return bool(weights.min(initial=1) > 0 and weights.max(initial=1) < np.inf)


def _entries(matrix: sparse.sparray) -> Edges:
    entries = matrix.tocoo()
    return Edges(entries.row, entries.col, entries.data)
