"""The HTML report of a graph's groups."""

from typing import Any

import numpy as np
from matplotlib.colors import to_hex
from scipy import sparse

from planted.communities.result import Communities
from planted.graph.conversion import as_graph
from planted.report import figures
from planted.report.style import colours, data_url

MOST_LISTED_GROUPS = 200
MOST_LISTED_NODES = 10_000
CENTRAL_MEMBERS = 5
LONGEST_NAME = 80


def contents(graph: Any, result: Communities) -> dict[str, Any]:
    """Return what the page's template shows."""
    graph = as_graph(graph)
    adjacency = figures.adjacency_of(graph, result)
    images = {
        "graph": figures.plot_graph(graph, result),
        "adjacency": figures.plot_adjacency(graph, result),
        "spectrum": figures.plot_spectrum(graph),
    } | ({"sizes": figures.plot_sizes(result)} if result.k > 1 else {})
    return {
        "images": {name: data_url(figure) for name, figure in images.items()},
        "evidence": result.evidence,
        "summarised": figures.is_summarised(result),
        "most_discs": figures.MOST_DRAWN_GROUPS,
        "groups": _groups(adjacency, result),
        "nodes": _least_certain(result) if result.k > 1 else [],
    }


def _name(result: Communities, node: int) -> str:
    name = str(result.nodes[node])
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"


def _groups(adjacency: sparse.csr_array, result: Communities) -> list[dict[str, Any]]:
    """Describe the largest groups. Central members are sure ones with the most edges inside, and then in all."""
    labels, degrees = result.labels, np.diff(adjacency.indptr)
    same = np.repeat(labels, degrees) == labels[adjacency.indices]
    inside = np.diff(np.concatenate([[0], np.cumsum(same, dtype=np.int64)])[adjacency.indptr])
    listed = np.flatnonzero((labels >= 0) & (labels < MOST_LISTED_GROUPS))
    centrality = (inside + degrees / (degrees.max() + 1)) * result.confidence
    listed = listed[np.argsort(labels[listed], kind="stable")]
    groups = []
    for group, members in enumerate(np.split(listed, np.cumsum(result.sizes[:MOST_LISTED_GROUPS])[:-1])):
        central = members[np.argsort(-centrality[members], kind="stable")[:CENTRAL_MEMBERS]]
        groups.append(
            {
                "number": group,
                "colour": to_hex(tuple(colours(np.array([group]))[0])),
                "size": len(members),
                "inside": inside[members].sum() / degrees[members].sum(),
                "confidence": result.confidence[members].mean(),
                "central": [_name(result, node) for node in central],
            }
        )
    return groups


def _least_certain(result: Communities) -> list[list[Any]]:
    """Return rows of name, group, confidence and next likeliest group. Nodes without edges come last."""
    doubt = np.where(result.labels < 0, 2, result.confidence)
    listed = np.argsort(doubt, kind="stable")[:MOST_LISTED_NODES]
    chances = result.probabilities[listed].tocoo()
    others = np.flatnonzero(chances.col != result.labels[listed][chances.row])
    others = others[np.argsort(chances.data[others], kind="stable")]
    runners_up = dict(zip(chances.row[others].tolist(), chances.col[others].tolist(), strict=True))
    return [
        [_name(result, node), int(result.labels[node]), round(float(result.confidence[node]), 3), runners_up.get(at)]
        for at, node in enumerate(listed)
    ]
