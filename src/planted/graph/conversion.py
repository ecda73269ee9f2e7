"""Graphs from the objects that people hold in memory."""

import os
from typing import Any

import numpy as np
from scipy import sparse

from planted.core.errors import InputError
from planted.graph.columns import Wanted
from planted.graph.graph import Graph
from planted.graph.matrices import from_matrix
from planted.graph.records import from_attributes, from_records


def as_graph(
    graph: Any,
    *,
    source: str | int | None = None,
    target: str | int | None = None,
    weight: str | int | None = None,
    label: str | int | None = None,
    unweighted: bool = False,
    bipartite: bool = False,
) -> Graph:
    """Convert a matrix, a NetworkX or igraph graph, or a data frame of edges. A `Graph` is returned as it is.

    Every call that takes a graph does this itself. Call it to choose columns or attributes, or to convert only once.
    The options are those of `read_graph`.
    """
    wanted = Wanted(
        source=source, target=target, weight=weight, label=label, unweighted=unweighted, bipartite=bipartite
    )
    if isinstance(graph, Graph):
        if wanted != Wanted():
            raise InputError("a Graph is already converted. Give the options where it is read or made.")
        return graph
    if sparse.issparse(graph) or isinstance(graph, np.ndarray):
        return from_matrix(graph, wanted)
    # No optional library is imported to ask whether the object is one of its own.
    libraries = {kind.__module__.partition(".")[0] for kind in type(graph).__mro__}
    if "networkx" in libraries:
        sides = [side for _, side in graph.nodes(data="bipartite")]
        return from_records(graph, list(graph.edges(data=True)), wanted, directed=graph.is_directed(), sides=sides)
    if "igraph" in libraries:
        return _from_igraph(graph, wanted)
    if hasattr(graph, "columns"):
        from planted.graph.frames import from_frame

        return from_frame(graph, wanted)
    hint = " To read a file, call planted.read_graph." if isinstance(graph, str | os.PathLike) else ""
    raise InputError(
        "graph must be a Graph, a SciPy or NumPy adjacency matrix, a NetworkX or igraph graph, or a data frame of "
        f"edges, not {type(graph).__name__}.{hint}"
    )


def _from_igraph(graph: Any, wanted: Wanted) -> Graph:
    ends = np.fromiter(graph.get_edgelist(), np.dtype((np.int32, 2)), graph.ecount())
    names, sides = (graph.vs[key] if key in graph.vs.attributes() else None for key in ("name", "type"))
    nodes = np.arange(graph.vcount()) if names is None else names
    attributes = {key: graph.es[key] for key in graph.es.attributes()}
    return from_attributes(nodes, ends, attributes, wanted, directed=graph.is_directed(), sides=sides)
