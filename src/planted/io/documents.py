"""Formats that list nodes and edges with attributes: GML, GraphML, GEXF and node-link JSON."""

import json
import re
from collections.abc import Mapping
from typing import Any
from xml.etree import ElementTree

from planted.core.errors import InputError
from planted.graph.columns import Wanted
from planted.graph.graph import Graph
from planted.graph.records import Record, from_records
from planted.io.sources import FileError

GML = re.compile(rb'(?:\s*+(?:#[^\n]*|(?!graph\b)[a-z]\w*[ \t]+(?:"[^"]*"|[\d.]+))){0,50}+\s*graph\s*\[', re.I)
XML = re.compile(rb"\s*(?:<[?!][^>]*>\s*|<!--.*?-->\s*){0,20}<(?:\w+:)?(graphml|gexf)\b", re.S)
JSON = re.compile(rb'\s*\{\s*"')

Nodes = list[tuple[str, Mapping[str, Any]]]


def _assemble(nodes: Nodes, records: list[Record], wanted: Wanted, directed: bool, notices: list[str]) -> Graph:
    """Name the nodes by their ids or, where the ids only count them, by their labels."""
    ids, names = [node for node, _ in nodes], None
    if all(re.fullmatch(r"n?\d+", node) for node in ids):
        for key in "label", "name":
            labels = [str(values[key]) for _, values in nodes if values.get(key) not in (None, "")]
            if len(set(labels)) == len(ids):
                names = labels
            elif labels and names is None:
                notices.append(f"Did not name the nodes by their {key}s, because some are missing or repeat.")
    sides = [str(values.get("bipartite")) for _, values in nodes]
    graph = from_records(ids, records, wanted, directed=directed, names=names, sides=sides)
    graph.notices = (*notices, *graph.notices)
    return graph


def read_gml(text: bytes, match: re.Match[bytes], wanted: Wanted, notices: list[str]) -> Graph:
    import networkx

    # NetworkX takes only ASCII, refuses repeated edges, and forgets the direction of undirected ones.
    body = text[match.end() :].decode().encode("ascii", "xmlcharrefreplace").decode()
    flag = re.compile(r'("[^"]*")|\b(directed|multigraph)\s+(\d)')
    directed = any(found[2] == "directed" and found[3] == "1" for found in flag.finditer(body))
    opening = "\n" * match[0].count(b"\n") + "graph [ directed 1 multigraph 1 "
    try:
        graph = networkx.parse_gml(opening + flag.sub(lambda found: found[1] or "", body), label=None)
    except (networkx.NetworkXError, AttributeError, IndexError, TypeError, RecursionError) as error:
        raise InputError(f"it is not valid GML ({error}).") from None
    nodes = [(str(node), values) for node, values in graph.nodes(data=True)]
    records = [(str(source), str(target), values) for source, target, values in graph.edges(data=True)]
    return _assemble(nodes, records, wanted, directed, notices)


def read_xml(text: bytes, match: re.Match[bytes], wanted: Wanted, notices: list[str]) -> Graph:
    """Read GraphML or GEXF. NetworkX refuses mixed directions in them, and forgets the order of an edge's ends."""
    try:
        root = ElementTree.fromstring(text.decode().lstrip())
    except ElementTree.ParseError as error:
        raise FileError(f"line {error.position[0]}", f"the XML is not valid ({error.msg.partition(':')[0]}).") from None
    graphs = root.findall("{*}graph")
    if len(graphs) != 1:
        raise InputError(f"it holds {len(graphs)} graphs. Save one to a file.")
    if root.find(".//{*}hyperedge") is not None:
        raise InputError("it has hyperedges, and only edges between two nodes can be read.")
    read = _graphml_values if match[1] == b"graphml" else _gexf_values
    node_values, edge_values = (read(root, kind) for kind in ("node", "edge"))
    nodes: Nodes = [(node.get("id", ""), values) for node, values in node_values]
    records: list[Record] = [(edge.get("source"), edge.get("target"), values) for edge, values in edge_values]
    marks = [graphs[0].get("edgedefault"), graphs[0].get("defaultedgetype")]
    marks += [edge.get("type") or edge.get("directed") for edge, _ in edge_values]
    return _assemble(nodes, records, wanted, "directed" in marks or "true" in marks, notices)


Valued = list[tuple[ElementTree.Element, dict[str, Any]]]


def _graphml_values(root: ElementTree.Element, kind: str) -> Valued:
    keys = [key for key in root.iterfind("{*}key") if key.get("for", "all") in (kind, "all")]
    titles = {key.get("id"): key.get("attr.name") or key.get("id", "") for key in keys}
    defaults = {titles[key.get("id")]: each.text for key in keys for each in key.iterfind("{*}default")}
    found = []
    for element in root.iterfind(f".//{{*}}{kind}"):
        values = {titles.get(data.get("key"), data.get("key", "")): data.text for data in element.iterfind("{*}data")}
        if (drawn := element.find("{*}data//{*}NodeLabel")) is not None:  # yEd
            values["label"] = drawn.text
        found.append((element, defaults | values))
    return found


def _gexf_values(root: ElementTree.Element, kind: str) -> Valued:
    keys = root.findall(f".//{{*}}attributes[@class='{kind}']/{{*}}attribute")
    titles = {key.get("id"): key.get("title", "") for key in keys}
    defaults = {titles[key.get("id")]: each.text for key in keys for each in key.iterfind("{*}default")}
    found = []
    for element in root.iterfind(f".//{{*}}{kind}"):
        pairs = ((each.get("for", ""), each.get("value")) for each in element.iterfind("{*}attvalues/{*}attvalue"))
        own = {key: element.get(key) for key in ("label", "weight") if key in element.attrib}
        found.append((element, defaults | {titles.get(key, key): value for key, value in pairs} | own))
    return found


def read_json(text: bytes, _: re.Match[bytes], wanted: Wanted, notices: list[str]) -> Graph:
    try:
        # Numbers stay as they were typed, because they may be names.
        document = json.loads(text, parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        raise FileError(f"line {error.lineno}", f"the JSON is not valid ({error.msg}).") from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply to be a graph.") from None
    try:
        links = document["links" if "links" in document else "edges"]
        records: list[Record] = [(_json_id(link["source"]), _json_id(link["target"]), link) for link in links]
        listed = document.get("nodes") or list(dict.fromkeys(end for record in records for end in record[:2]))
        values = [node if isinstance(node, dict) else {"id": node} for node in listed]
        ends = {end for record in records for end in record[:2]}
        # D3 may leave out the ids, and refer to nodes by name or by position.
        choices = [[_json_id(node.get(key)) for node in values] for key in ("id", "name")]
        choices.append([str(at) for at in range(len(values))])
    except (KeyError, TypeError, AttributeError):
        raise InputError(
            'it is not node-link JSON, which has "edges" or "links" with a "source" and a "target".'
        ) from None
    ids = next((choice for choice in choices if ends <= set(choice)), choices[0])
    if ids is choices[2]:
        values = [{"label": node.get("id")} | node for node in values]
    return _assemble(list(zip(ids, values, strict=True)), records, wanted, document.get("directed") is True, notices)


def _json_id(value: Any) -> str:
    return str(value["id"] if isinstance(value, dict) else value)
