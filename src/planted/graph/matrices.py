"""Graphs from adjacency matrices."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse

from planted.core.arrays import Array
from planted.core.errors import InputError
from planted.core.limits import check_graph_size
from planted.graph.columns import Wanted
from planted.graph.graph import Edges, Graph


def check_shape(shape: tuple[int, ...], wanted: Wanted) -> None:
    """Refuse a shape that is no graph, before its entries are read."""
    if len(shape) != 2:
        raise InputError(f"an adjacency matrix has two dimensions, and this array has shape {shape}.")
    if shape[0] != shape[1] and not wanted.bipartite:
        hint = " If its rows are edges, give them as a data frame or a file." if shape[1] in (2, 3) else ""
        raise InputError(
            f"the matrix is not square: it has {shape[0]:,} rows and {shape[1]:,} columns. "
            f"If they are two kinds of node, pass --bipartite.{hint}"
        )
    check_graph_size(sum(shape) if wanted.bipartite else shape[0])


def from_matrix(
    matrix: Any, wanted: Wanted, rows: Array | None = None, columns: Array | None = None, notices: Iterable[str] = ()
) -> Graph:
    """Convert a dense or sparse matrix, whose rows and columns may have names. It is never changed."""
    check_shape(matrix.shape, wanted)
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"an adjacency matrix holds real numbers, and this one holds {matrix.dtype}.")
    entries = sparse.csr_array(matrix.astype(np.float32) if matrix.dtype == np.float16 else matrix, dtype=np.float64)
    if not entries.has_canonical_format:
        entries = entries.copy()
        entries.sum_duplicates()
    if wanted.unweighted:
        entries = sparse.csr_array(((entries.data != 0) * 1.0, entries.indices, entries.indptr), shape=entries.shape)
    n_rows, n_columns = entries.shape
    rows = np.arange(n_rows) if rows is None else rows
    if not wanted.bipartite:
        return Graph(rows, entries, directed=wanted.directed, notices=notices)
    cells = entries.tocoo()
    nodes = np.concatenate([rows, np.arange(n_rows, n_rows + n_columns) if columns is None else columns])
    edges = Edges(cells.row, cells.col + n_rows, cells.data)
    return Graph(nodes, edges, sides=two_sides(n_rows, n_columns), notices=notices)


def from_labelled_matrix(
    matrix: Array, rows: Array, columns: Array, wanted: Wanted, notices: Iterable[str] = ()
) -> Graph:
    """Convert a matrix whose columns may be in another order than its rows."""
    check_shape(matrix.shape, wanted)
    if not wanted.bipartite:
        places = {name: at for at, name in enumerate(columns.tolist())}
        if len(places) < len(columns) or places.keys() != set(rows.tolist()):
            raise InputError(
                "the matrix's rows and columns must have the same names, once each. "
                "If they are two kinds of node, pass --bipartite."
            )
        matrix = matrix[:, [places[name] for name in rows.tolist()]]
    return from_matrix(matrix, wanted, rows, columns, notices)


def two_sides(first: int, second: int) -> Array:
    return np.repeat(np.array([0, 1], np.int8), [first, second])
