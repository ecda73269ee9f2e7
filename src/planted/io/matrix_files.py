"""Graphs from files of arrays."""

import re
from functools import partial
from typing import Any

from planted.graph.columns import Wanted
from planted.graph.graph import Graph
from planted.graph.matrices import check_shape, from_matrix
from planted.graph.names import numbered
from planted.io import array_files


def read_matrix_market(text: bytes, match: re.Match[bytes], wanted: Wanted, notices: list[str]) -> Graph:
    return _numbered(
        array_files.read_matrix_market(text, match, partial(check_shape, wanted=wanted)), 1, wanted, notices
    )


def read_numpy(data: bytes, wanted: Wanted, notices: list[str]) -> Graph:
    return _numbered(array_files.read_array(data), 0, wanted, notices)


def _numbered(matrix: Any, first: int, wanted: Wanted, notices: list[str]) -> Graph:
    check_shape(matrix.shape, wanted)
    rows, columns = matrix.shape
    return from_matrix(matrix, wanted, numbered(rows, first), numbered(columns * wanted.bipartite, first), notices)
