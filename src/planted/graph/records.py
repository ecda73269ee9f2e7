"""Graphs from named nodes, and edges that each carry a dictionary of attributes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from planted.core.arrays import Array
from planted.core.errors import InputError
from planted.core.words import counted, quoted
from planted.graph.columns import Wanted, plain
from planted.graph.graph import Edges, Graph

Record = tuple[Any, Any, Mapping[Any, Any]]


def from_records(
    ids: Iterable[Any],
    records: Sequence[Record],
    wanted: Wanted,
    *,
    directed: bool,
    names: Sequence[Any] | None = None,
    sides: Sequence[Any] | None = None,
) -> Graph:
    """Convert edges that refer to nodes by id. `names` replaces the ids, and `sides` marks two kinds of node."""
    ids = list(ids)
    positions = {node: at for at, node in enumerate(ids)}
    if len(positions) < len(ids):
        repeated = next(node for at, node in enumerate(ids) if positions[node] != at)
        raise InputError(f"the node {quoted(repeated)} is declared twice.")
    try:
        ends = np.array([[positions[record[end]] for record in records] for end in (0, 1)], np.int32).T
    except KeyError as error:
        raise InputError(f"an edge refers to the node {quoted(error.args[0])}, which is not declared.") from None
    keys = {key for record in records for key in record[2]}
    used = {_weight_key(keys, wanted), _attribute(keys, wanted.label)} - {None}
    attributes = {key: [record[2].get(key) for record in records] for key in used}
    return from_attributes(names or ids, ends, attributes, wanted, directed=directed, sides=sides)


def from_attributes(
    nodes: Sequence[Any] | Array,
    ends: Array,
    attributes: Mapping[Any, Sequence[Any]],
    wanted: Wanted,
    *,
    directed: bool,
    sides: Sequence[Any] | None = None,
) -> Graph:
    """Convert a row of two positions for each edge, with a column of values for each attribute."""
    weight = label = None
    notices = []
    if (key := _weight_key(set(attributes), wanted)) is not None:
        weights = [1.0 if value is None else value for value in attributes[key]]
        try:
            weight = np.fromiter(weights, np.float64)
        except (TypeError, ValueError, OverflowError):
            row = next(row for row, value in enumerate(weights) if not _is_number(value))
            raise InputError(
                f"the edge from {quoted(nodes[ends[row, 0]])} to {quoted(nodes[ends[row, 1]])}: "
                f"the weight {quoted(weights[row])} is not a number. Fix it, or pass --unweighted."
            ) from None
        notices.append(f"Weighted the edges by their attribute {quoted(key)}.")
        if lacking := sum(value is None for value in attributes[key]):
            notices.append(f"Gave weight 1 to {counted(lacking, 'edge')} without one.")
    if (key := _attribute(set(attributes), wanted.label)) is not None:
        label = np.array(["" if value is None else str(value) for value in attributes[key]], object)
    edges = Edges(ends[:, 0], ends[:, 1], weight, label)
    marked = _sides(sides, len(nodes), edges, wanted)
    return Graph(nodes, edges, directed=directed or wanted.directed, sides=marked, notices=notices)


def _weight_key(keys: set[Any], wanted: Wanted) -> Any:
    return None if wanted.unweighted else _attribute(keys, wanted.weight, "weight", "value")


def _attribute(keys: set[Any], chosen: str | int | None, *usual: str) -> Any:
    if chosen is not None and chosen in keys:
        return chosen
    for name in usual if chosen is None else [plain(str(chosen))]:
        if matches := sorted((key for key in keys if plain(str(key)) == name), key=str):
            return matches[-1]
    if chosen is not None:
        have = ", ".join(sorted(map(quoted, keys))[:12]) or "none"
        raise InputError(f"the edges have no attribute {quoted(chosen)}. They have: {have}.")
    return None


def _is_number(value: Any) -> bool:
    try:
        float(value)
    except (TypeError, ValueError, OverflowError):
        return False
    return True


def _sides(marks: Sequence[Any] | None, n_nodes: int, edges: Edges, wanted: Wanted) -> Array | None:
    if marks is not None and len(kinds := sorted(set(marks), key=str)) == 2:
        sides = np.array([mark == kinds[1] for mark in marks], np.int8)
    elif wanted.bipartite:
        sides = np.zeros(n_nodes, np.int8)
        sides[edges.target] = 1
    else:
        return None
    if (sides[edges.source] != sides[edges.target]).all():
        return sides
    if wanted.bipartite:
        raise InputError("the graph is not bipartite as given: some nodes are on both sides. Leave out --bipartite.")
    return None
