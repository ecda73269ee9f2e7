import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from planted import InputError, as_graph

COLUMNS = {"source": ["b", "a"], "target": ["a", "c"], "weight": [2.0, 3.0]}
MATRIX = np.array([[0, 2, 0], [2, 0, 3], [0, 3, 0]])
ROWS = list(zip(*COLUMNS.values(), strict=True))


@pytest.mark.parametrize(
    "graph",
    [
        pd.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS).astype({"source": "category", "target": "string"}),
        pd.DataFrame(ROWS),
        pl.DataFrame(COLUMNS),
        pa.table(COLUMNS),
        pd.DataFrame(MATRIX, index=list("bac"), columns=list("bac"))[list("abc")],
        nx.Graph([(a, b, {"weight": w}) for a, b, w in ROWS]),
        nx.MultiDiGraph([("b", "a"), ("b", "a"), ("a", "c", {"weight": 3}), ("c", "a")]),
        igraph.Graph.TupleList(ROWS, weights=True),
    ],
    ids=lambda graph: type(graph).__module__,
)
def test_named_graphs_keep_their_names_order_and_weights(graph):
    converted = as_graph(graph)
    assert converted.nodes.tolist() == list("bac")
    assert np.array_equal(converted.adjacency.toarray(), MATRIX)


@pytest.mark.parametrize(
    "form", [np.array, np.asfortranarray, np.triu, np.float16, sparse.csr_matrix, sparse.coo_array, sparse.lil_array]
)
def test_matrices(form):
    assert np.array_equal(as_graph(form(MATRIX)).adjacency.toarray(), MATRIX)


def test_a_callers_unsorted_matrix_is_left_alone():
    matrix = sparse.csr_array(([2.0, 3.0, 2.0, 3.0], [1, 2, 0, 1], [0, 1, 3, 4]))
    assert np.array_equal(as_graph(matrix).adjacency.toarray(), MATRIX)
    assert matrix.indices.tolist() == [1, 2, 0, 1]


def test_names_keep_their_types():
    assert as_graph(pd.DataFrame({"u": [7, -3], "v": [5, 7]})).nodes.tolist() == [7, 5, -3]
    assert as_graph(pd.DataFrame({"u": [7, "7"], "v": [(0, 1), 7]})).nodes.tolist() == [7, (0, 1), "7"]
    assert as_graph(nx.grid_2d_graph(1, 2)).nodes.tolist() == [(0, 0), (0, 1)]


def test_the_sides_of_a_bipartite_table_may_share_names():
    graph = as_graph(pd.DataFrame({"user": [1, 2], "film": [1, 1]}), bipartite=True)
    assert (graph.nodes.tolist(), graph.sides.tolist(), graph.n_edges) == ([1, 2, 1], [0, 0, 1], 2)


def test_a_missing_name_is_refused():
    with pytest.raises(InputError, match="row 1"):
        as_graph(pd.DataFrame({"source": ["a", None], "target": ["b", "c"]}))
