"""Formats that declare a number of nodes and refer to them by number: DIMACS, Gset and Pajek."""

import re

import numpy as np
import pyarrow as pa

from planted.core.arrays import Array
from planted.core.errors import InputError
from planted.core.limits import check_graph_size
from planted.core.words import quoted
from planted.graph.columns import Wanted
from planted.graph.graph import Edges, Graph
from planted.graph.matrices import two_sides
from planted.graph.names import numbered
from planted.io.delimited import read_delimited
from planted.io.edge_tables import WEIGHT_ADVICE
from planted.io.sources import FileError
from planted.io.table import Table, text_columns

DIMACS = re.compile(rb"(?:[ \t]*(?:c\b[^\n]*)?\n)*+[ \t]*p[ \t]+([a-z]+)[ \t]+(\d{1,30})[ \t]+(\d{1,30})\s*?(?:\n|$)")
GSET = re.compile(rb"\s*(\d{1,30})[ \t]+(\d{1,30})[ \t]*\n(?=\s*\d+[ \t]+\d+[ \t]+[-+.\d])")
PAJEK = re.compile(
    rb"(?:[ \t]*(?:%[^\n]*|\*network[^\n]*)?\n)*+[ \t]*\*vertices[ \t]+(\d{1,30})(?:[ \t]+(\d{1,30}))?", re.I
)
_PAJEK_SECTION = re.compile(rb"^[ \t]*\*([a-z]+)[^\n]*\n?", re.I | re.M)
_PAJEK_NODE = re.compile(r'\s*(\d{1,30})(?:\s+(?:"(.*?)"(?=\s|$)|(\S+)))?')


def read_dimacs(text: bytes, match: re.Match[bytes], wanted: Wanted, notices: list[str]) -> Graph:
    n_nodes = int(match[2])
    check_graph_size(n_nodes)
    # Comments and nodes' weights go, and their lines stay, to keep the numbering.
    body = re.sub(rb"(?m)^[ \t]*[cn]\b.*", b"", text[match.end() :])
    table = read_delimited(body, first_line=match[0].count(b"\n") + 1, separator=" ")
    edges = _edges(table, 1, n_nodes, wanted)
    # Published files count an edge that they list in both directions as one or as two.
    if len(edges) < int(match[3]) != 2 * len(edges):
        raise InputError(f"it declares {int(match[3]):,} edges and has {len(edges):,}. It may be truncated.")
    return Graph(numbered(n_nodes, 1), edges, directed=wanted.directed or match[1] == b"sp", notices=notices)


def read_gset(text: bytes, match: re.Match[bytes], wanted: Wanted, notices: list[str]) -> Graph:
    n_nodes, n_edges = int(match[1]), int(match[2])
    check_graph_size(n_nodes)
    line = match[0].count(b"\n")
    table = read_delimited(text[match.end() :], first_line=line + 1, separator=" ")
    if table.n_rows != n_edges:
        cause = f"this is either an edge without a weight, or counts that declare {n_edges:,} edges"
        raise FileError(f"line {line}", f"{cause}, where {table.n_rows:,} follow.")
    notices = [*notices, f"Read line {line} as the numbers of nodes and edges."]
    first = 0 if any(table.numbers(at, "node").min() == 0 for at in (0, 1)) else 1
    edges = _edges(table, 0, n_nodes, wanted, first)
    return Graph(numbered(n_nodes, first), edges, directed=wanted.directed, notices=notices)


def read_pajek(text: bytes, match: re.Match[bytes], wanted: Wanted, notices: list[str]) -> Graph:
    n_nodes = int(match[1])
    check_graph_size(n_nodes)
    nodes, parts, directed = numbered(n_nodes, 1), [], wanted.directed
    sections = list(_PAJEK_SECTION.finditer(text))
    for section, end in zip(sections, [*(each.start() for each in sections[1:]), len(text)], strict=True):
        kind, line = section[1].lower().decode(), text.count(b"\n", 0, section.end()) + 1
        body = re.sub(rb"(?m)^[ \t]*%.*", b"", text[section.end() : end])
        if kind == "vertices" and section.start() < match.end():
            _name_nodes(nodes, body.decode(), line, notices)
        elif kind in ("edges", "arcs", "edgeslist", "arcslist", "matrix") and body.strip():
            directed |= kind.startswith("arcs")
            table = _pajek_rows(kind, body, line, int(match[2] or 0))
            parts.append(_edges(table, 0, n_nodes, wanted))
    if not parts:
        raise InputError("there are no edges: no *Edges or *Arcs section has any.")
    source, target = (np.concatenate([getattr(part, end) for part in parts]) for end in ("source", "target"))
    weight = np.concatenate([np.ones(len(part)) if part.weight is None else part.weight for part in parts])
    sides = two_sides(int(match[2]), n_nodes - int(match[2])) if match[2] and int(match[2]) < n_nodes else None
    return Graph(nodes, Edges(source, target, weight), directed=directed, sides=sides, notices=notices)


def _name_nodes(nodes: Array, body: str, first_line: int, notices: list[str]) -> None:
    names = nodes.copy()
    for line, text in enumerate(body.split("\n"), first_line):
        if text.strip():
            node = _PAJEK_NODE.match(text)
            if not node or not 1 <= int(node[1]) <= len(nodes):
                raise FileError(f"line {line}", f"{quoted(text)} does not start with a node from 1 to {len(nodes):,}.")
            names[int(node[1]) - 1] = node[2] or node[3] or node[1]
    if body.strip() and len(set(names.tolist())) < len(names):
        notices.append("Named the nodes by their numbers, because their labels repeat.")
    else:
        nodes[:] = names


def _pajek_rows(kind: str, body: bytes, first_line: int, first_side: int) -> Table:
    """Rewrite any section as rows of source, target and weight."""
    rows: list[tuple[int, list[str]]] = []
    lines = [(line, text.split()) for line, text in enumerate(body.decode().split("\n"), first_line) if text.strip()]
    for at, (line, cells) in enumerate(lines, 1):
        if kind == "matrix":
            entries = enumerate(cells, first_side + 1)
            rows += [(line, [str(at), str(other), cell]) for other, cell in entries if cell.strip("0.")]
        elif kind.endswith("list"):
            rows += [(line, [cells[0], other, "1"]) for other in cells[1:]]
        else:
            # Drawing attributes, such as "c Blue", may follow the weight or stand in its place.
            weighted = len(cells) == 3 or (len(cells) > 3 and not cells[2].isalpha())
            rows.append((line, [*cells[:2], cells[2] if weighted else "1"] if len(cells) > 1 else cells))
    columns = [pa.chunked_array([column]) for column in text_columns([cells for _, cells in rows], 3)]
    return Table(columns, lambda row: f"line {rows[row][0]}")


def _edges(table: Table, column: int, n_nodes: int, wanted: Wanted, first: int = 1) -> Edges:
    """Read two columns of node numbers, starting at `column`, and the weights after them."""
    if not table.n_rows:
        raise InputError("there are no edges.")
    if table.width < column + 2:
        raise table.refusal(0, "an edge needs two nodes.")
    ends = [table.numbers(at, "node") - first for at in (column, column + 1)]
    for numbers in ends:
        if (wrong := (numbers < 0) | (numbers >= n_nodes) | (numbers % 1 != 0)).any():
            row = int(wrong.argmax())
            raise table.refusal(row, f"there is no node {numbers[row] + first:g}: {n_nodes:,} are declared.")
    weighted = table.width > column + 2 and not wanted.unweighted
    weight = table.numbers(column + 2, "weight", WEIGHT_ADVICE) if weighted else None
    return Edges(ends[0].astype(np.int32), ends[1].astype(np.int32), weight)
