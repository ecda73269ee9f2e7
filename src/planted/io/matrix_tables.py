"""Graphs from tables that are adjacency matrices."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from planted.core.arrays import Array
from planted.graph.columns import Content, Wanted, named_ends
from planted.graph.graph import Graph
from planted.graph.matrices import from_labelled_matrix, from_matrix
from planted.graph.names import numbered
from planted.io.numbers import is_number
from planted.io.table import Table

# A table of numbers with this many columns is no list of edges.
WIDE = 6
BLANK_DIAGONAL = ("-", "–", "x", "na", "nan", "n/a")


def from_matrix_table(table: Table, wanted: Wanted, notices: list[str]) -> Graph | None:
    """Read a table as a matrix, with or without names. Return None if it does not look like one."""
    if wanted.columns or table.width < 3 or table.n_rows < 2:
        return None
    top = table.header or table.row(0)
    body = table if table.header else table.below()
    probed = range(1, min(table.width, 3 * WIDE))
    if named_ends(top) or any(body.content(at) == Content.TEXT for at in probed):
        return None
    if not top[-1] and top[0] and set(top[:-1]) == set(_names(body)):
        top = ["", *top[:-1]]  # R leaves out the corner.
    notices = [*notices, "Read the table as an adjacency matrix."]
    if not is_number(top[0]) and _has_row_names(top, body, wanted):
        values = _values(replace(body, columns=body.columns[1:]))
        return from_labelled_matrix(values, _names(body), np.array(top[1:], object), wanted, notices)
    if body.content(0) == Content.TEXT:
        return None
    named = table.header is not None or not all(map(is_number, top)) or table.n_rows == table.width + 1
    body = body if named else table
    square = body.n_rows == table.width
    if not (table.width >= WIDE or (square and (table.width > 3 or _is_hollow(body)))):
        return None
    if named and not square and not wanted.bipartite:
        return None
    columns = np.array(top, object) if named else numbered(table.width, 0)
    rows = columns if square and not wanted.bipartite else numbered(body.n_rows, 0)
    return from_matrix(_values(body), wanted, rows, columns, notices)


def _names(table: Table) -> Array:
    return table.trimmed(0).to_numpy()


def _has_row_names(top: list[str], body: Table, wanted: Wanted) -> bool:
    content = body.content(0)
    if not top[0] and (content == Content.TEXT or all(map(is_number, top[1:]))) and len(top) > 4:
        return True
    if (len(top) >= WIDE and content == Content.TEXT) or (wanted.bipartite and not top[0] and content == Content.TEXT):
        return True
    # With few columns, only names shared by the rows and the columns tell a matrix from a list of edges.
    plausible = body.n_rows < 2 * len(top) and (not top[0] or not all(map(is_number, top[1:])) or len(top) > 4)
    return plausible and 2 * len(set(top[1:]) & set(_names(body))) > len(top) - 1


def _is_hollow(table: Table) -> bool:
    rows = [table.row(at) for at in range(table.width)]
    return all(rows[i][i] == "0" and rows[i][j] == rows[j][i] for i in range(len(rows)) for j in range(i))


def _values(table: Table) -> Array:
    """Parse the cells. An empty one is 0, and so is a dash on the diagonal."""
    values = np.empty((table.n_rows, table.width), order="F")
    for at in range(table.width):
        column = table.text(at)
        if column.null_count:
            raise table.refusal(pc.index(column.is_null(), True).as_py(), "the matrix is not whole.")
        blank = np.array(pc.equal(pc.utf8_trim_whitespace(column), ""))
        if at < table.n_rows and column[at].as_py().strip().lower() in BLANK_DIAGONAL:
            blank[at] = True
        column = pc.if_else(blank, "0", column) if blank.any() else column
        values[:, at] = replace(table, columns=[column]).numbers(0, "entry")
    return values
