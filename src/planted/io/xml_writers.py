"""GraphML and GEXF, streamed: building a tree first, as NetworkX does, takes a kilobyte an edge."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, BinaryIO
from xml.sax.saxutils import escape

import numpy as np
import pyarrow as pa

from planted.core.errors import InputError
from planted.core.words import quoted
from planted.graph.graph import Graph

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
BATCH = 1 << 16


def _escaped(value: Any) -> str:
    if not isinstance(value, str):
        return str(value)
    if _NOT_XML.search(value):
        raise InputError(f"XML cannot hold a character in {quoted(value)}. Use CSV or Parquet.")
    return escape(value, {'"': "&quot;", "\n": "&#10;", "\t": "&#9;", "\r": "&#13;"})


def _contents(table: pa.Table) -> tuple[list[str], dict[str, str], Iterator[tuple[Any, ...]]]:
    """Return the nodes' ids, the attributes' types, and each node's id, name and values."""
    names, *values = ([_escaped(value) for value in column.to_pylist()] for column in table.columns)
    # The two sides of a bipartite graph may use the same name.
    ids = names if len(set(names)) == len(names) else [f"n{at}" for at in range(len(names))]
    types = {field.name: "double" if pa.types.is_floating(field.type) else "string" for field in list(table.schema)[1:]}
    types |= {field.name: "long" for field in list(table.schema)[1:] if pa.types.is_integer(field.type)}
    return ids, types, zip(ids, names, *values, strict=True)


def _edges(graph: Graph, ids: list[str]) -> Iterator[tuple[str, str, float]]:
    """Yield a directed graph's rows as given, and otherwise the merged edges."""
    edges = graph.edges if graph.directed else graph.merged_edges()
    weights = np.ones(len(edges)) if edges.weight is None else edges.weight
    for start in range(0, len(edges), BATCH):
        batch = (column[start : start + BATCH].tolist() for column in (edges.source, edges.target, weights))
        yield from ((ids[source], ids[target], weight) for source, target, weight in zip(*batch, strict=True))


def _stream(file: BinaryIO, *parts: Iterable[str]) -> None:
    for part in map(iter, parts):
        while batch := "".join(islice(part, BATCH)):
            file.write(batch.encode())


def write_graphml(file: BinaryIO, graph: Graph, table: pa.Table) -> None:
    ids, types, nodes = _contents(table)
    keys = [("node", "name", "string"), *(("node", *each) for each in types.items()), ("edge", "weight", "double")]

    def node(node_id: str, *values: str) -> str:
        data = "".join(f'<data key="{key}">{value}</data>' for key, value in zip(["name", *types], values, strict=True))
        return f'<node id="{node_id}">{data}</node>\n'

    _stream(
        file,
        [_DECLARATION, '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'],
        (f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>\n' for owner, name, kind in keys),
        [f'<graph edgedefault="{"directed" if graph.directed else "undirected"}">\n'],
        (node(*row) for row in nodes),
        (f'<edge source="{s}" target="{t}"><data key="weight">{w}</data></edge>\n' for s, t, w in _edges(graph, ids)),
        ["</graph>\n</graphml>\n"],
    )


def write_gexf(file: BinaryIO, graph: Graph, table: pa.Table) -> None:
    ids, types, nodes = _contents(table)

    def node(node_id: str, name: str, *values: str) -> str:
        data = "".join(f'<attvalue for="{key}" value="{value}"/>' for key, value in zip(types, values, strict=True))
        return f'<node id="{node_id}" label="{name}"><attvalues>{data}</attvalues></node>\n'

    edges = enumerate(_edges(graph, ids))
    _stream(
        file,
        [_DECLARATION, '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n'],
        [f'<graph defaultedgetype="{"directed" if graph.directed else "undirected"}">\n<attributes class="node">\n'],
        (f'<attribute id="{name}" title="{name}" type="{kind}"/>\n' for name, kind in types.items()),
        ["</attributes>\n<nodes>\n"],
        (node(*row) for row in nodes),
        ["</nodes>\n<edges>\n"],
        (f'<edge id="{at}" source="{s}" target="{t}" weight="{w}"/>\n' for at, (s, t, w) in edges),
        ["</edges>\n</graph>\n</gexf>\n"],
    )
