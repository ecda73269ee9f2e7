"""Graphs from tables with a row for each edge."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from planted.core.arrays import Array
from planted.core.errors import InputError
from planted.core.words import quoted
from planted.graph.columns import (
    AMOUNT_WORDS,
    WEIGHT_WORDS,
    Content,
    Roles,
    Wanted,
    choose_roles,
    named_ends,
    paired_ends,
    plain,
)
from planted.graph.graph import Edges, Graph
from planted.graph.matrices import two_sides
from planted.graph.names import encode_ends
from planted.io.numbers import is_number
from planted.io.table import Table

WEIGHT_ADVICE = "Fix it, or pass --unweighted."
# Words that head columns of nodes. A first row made of them is a header, unless they come again as names.
NODE_WORDS = {
    "account", "actor", "author", "character", "city", "company", "contact", "country", "customer", "document",
    "employee", "follower", "friend", "gene", "group", "id", "item", "left", "manager", "member", "movie", "name",
    "neighbor", "neighbour", "node", "page", "paper", "partner", "person", "player", "product", "protein", "right",
    "student", "team", "term", "user", "vertex", "word", "first", "second",
}  # fmt: skip


def from_edge_table(table: Table, wanted: Wanted, header: bool | None, notices: list[str]) -> Callable[[], Graph]:
    """Read a table of edges. `header` says whether its first row is one, or is None to decide.

    Returns the step that merges the rows, to be called once the table, which is far larger than the graph, is freed.
    """
    if table.header is None and table.n_rows:
        if table.width == 1:
            raise table.refusal(0, "there is only one column, and an edge needs two: a source and a target.")
        if _has_header(table, wanted, notices) if header is None else header:
            table = table.with_header()
    if not table.n_rows:
        raise InputError("there are no edges: the file has no rows below its header or title.")
    table = _without_attribute_syntax(table)
    form = table.above[0].split()[:2] if table.above else []  # KONECT's first line.
    bipartite = wanted.bipartite or form == ["%", "bip"]
    roles = choose_roles(table.header, table.width, table.content, wanted)
    nodes, source, target = _ends(table, roles, bipartite)
    weight = None if roles.weight is None else table.numbers(roles.weight, "weight", WEIGHT_ADVICE)
    label = None
    if roles.label is not None:
        label = table.trimmed(roles.label).to_numpy()
    sides = two_sides(source.max() + 1, len(nodes) - source.max() - 1) if bipartite else None
    directed = wanted.directed or form == ["%", "asym"] or _says_directed(table)
    negative = table.place(int((weight < 0).argmax())) if weight is not None and weight.min() < 0 else None

    def merge() -> Graph:
        pa.default_memory_pool().release_unused()
        edges = Edges(source, target, weight, label)
        graph = Graph(nodes, edges, directed=directed, sides=sides, notices=[*notices, roles.notice])
        graph.first_negative = negative
        return graph

    return merge


def _has_header(table: Table, wanted: Wanted, notices: list[str]) -> bool:
    """Decide on the first row. When in doubt it is an edge, so that none is ever lost."""
    first, body = table.row(0), table.below()
    if any(isinstance(column, str) and not column.isdecimal() for column in wanted.columns):
        return True
    ends = named_ends(first)
    if table.width == 2 and plain(first[1]) == "weight" and body.content(1) != Content.TEXT:
        return True
    if ends and len(plain(first[ends[0]])) > 1 and plain(first[ends[0]]) in ("source", "from", "src"):
        return True
    if any(map(is_number, first[:2])) or _comes_again(table):
        return False
    numeric = [body.content(at) not in (Content.TEXT, Content.EMPTY) for at in range(table.width)]
    words = [plain(cell) for cell in first]
    stems = [re.sub(r"(ids?|names?|\d+)$", "", word) or word for word in words]
    # In "node1,node2" over "node3,node4", or "a,b" over "c,d", the first row is like the rest.
    alike = any(plain(cell)[:-1].rstrip("0123456789") == words[0][:-1] for cell in body.sample(0)[:5] if not numeric[0])
    if (
        not first[0]
        or all(numeric[:2])
        or any(number and cell and not is_number(cell) for number, cell in list(zip(numeric, first, strict=True))[2:])
        or bool(set(words[2:]) & (WEIGHT_WORDS | AMOUNT_WORDS))
        or (not alike and (ends or paired_ends(first) or set(stems[:2]) <= NODE_WORDS))
    ):
        return not any(map(is_number, first))
    if body.n_rows and not any(map(is_number, first)):
        edge = f"Read {table.place(0)} as an edge from {quoted(first[0])} to {quoted(first[1])}."
        notices.append(f"{edge} If it is a header, pass --header.")
    return False


def _comes_again(table: Table) -> bool:
    """Say whether a name in the first row is also a node of a different row."""
    ends = table.columns[:2]
    for rows in slice(1, 10_000), slice(10_000, None):
        parts = [pc.utf8_trim_whitespace(column[rows]) for column in ends]
        names = [cell for cell in table.row(0)[:2] if cell]
        seen = pc.or_(*(pc.is_in(part, pa.array(names, pa.string())) for part in parts))
        repeat = pc.and_(*(pc.equal(part, name) for part, name in zip(parts, table.row(0), strict=False)))
        if pc.any(pc.and_not(seen, repeat)).as_py():
            return True
    return False


def _without_attribute_syntax(table: Table) -> Table:
    """NetworkX's write_edgelist gives rows like: a b {'weight': 1.5}"""
    if table.width != 4 or table.row(0)[2] != "{'weight':":
        return table
    return replace(table, columns=[*table.columns[:2], pc.utf8_rtrim(table.columns[3], "}")])


def _says_directed(table: Table) -> bool:
    """Gephi has a column Type, and SNAP a comment."""
    typed = [at for at, name in enumerate(table.header or []) if plain(name) == "type"]
    by_column = any(plain(cell) == "directed" for at in typed for cell in table.sample(at))
    return by_column or any(line.lower().startswith("# directed graph") for line in table.above)


def _ends(table: Table, roles: Roles, bipartite: bool) -> tuple[Array, Array, Array]:
    columns = [table.text(roles.source), table.text(roles.target)]
    columns = [column.fill_null("") if column.null_count else column for column in columns]
    names, source, target = encode_ends(*columns, apart=bipartite, trim=True)
    faults = {
        "the source or the target is missing.": pc.equal(pc.binary_length(names), 0),
        "a name runs over several lines. A quote may be left open.": pc.match_substring(names, "\n"),
    }
    for cause, faulty in faults.items():
        if pc.any(faulty).as_py():
            marks = np.asarray(faulty)
            raise table.refusal(int((marks[source] | marks[target]).argmax()), cause)
    return names.to_numpy(zero_copy_only=False), source, target
