"""Graphs for the benchmarks, and the same graphs in the peers' forms."""

from collections.abc import Iterator
from pathlib import Path

import igraph
import networkit
import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score

import planted
from benchmarks.harness import THREADS
from planted.communities import Sample
from planted.core.arrays import Array

networkit.setNumberOfThreads(THREADS)


def real(data: Path) -> Iterator[tuple[str, Sample]]:
    """Yield each labelled graph. A node without a label has −1."""
    for folder in sorted(path for path in (data / "graphs").iterdir() if path.is_dir()):
        graph = planted.read_graph(folder / "edges.csv")
        labels = pd.read_csv(folder / "labels.csv", dtype=str, keep_default_na=False).set_index("node").label
        yield folder.name, Sample(graph, pd.factorize(labels.reindex(list(map(str, graph.nodes))))[0])


def lfr(nodes: int, mixing: float, seed: int = 0) -> Sample:
    """An LFR graph with mean degree 20, degrees up to 50 and groups of 20 to 100 nodes."""
    networkit.setSeed(seed, False)
    generator = networkit.generators.LFRGenerator(nodes)
    generator.generatePowerlawDegreeSequence(20, 50, -2)
    generator.generatePowerlawCommunitySizeSequence(20, 100, -1)
    generator.setMu(mixing)
    ends = np.array(list(generator.generate().iterEdges()))
    graph = planted.Graph(np.arange(nodes), planted.Edges(ends[:, 0], ends[:, 1]))
    return Sample(graph, np.array(generator.getPartition().getVector()))


def as_igraph(graph: planted.Graph) -> igraph.Graph:
    edges = graph.merged_edges()
    weights = {"weight": edges.weight} if np.ptp(edges.weight) else {}
    return igraph.Graph(graph.n_nodes, np.column_stack([edges.source, edges.target]), edge_attrs=weights)


def as_networkit(graph: planted.Graph) -> networkit.Graph:
    edges = graph.merged_edges()
    return networkit.GraphFromCoo((edges.source.astype(np.uint64), edges.target.astype(np.uint64)), graph.n_nodes)


def leiden(graph: igraph.Graph) -> Array:
    """igraph's Leiden on modularity, with its default of two iterations."""
    weights = "weight" if graph.is_weighted() else None
    return np.array(graph.community_leiden("modularity", weights).membership)


def ami(sample: Sample, labels: Array) -> float:
    kept = (sample.truth >= 0) & (np.diff(sample.graph.adjacency.indptr) > 0)
    return float(adjusted_mutual_info_score(sample.truth[kept], labels[kept]))


def accuracy(sample: Sample, labels: Array) -> float:
    """The share of the nodes with edges that are in the right one of two groups."""
    same = np.mean((sample.truth == labels)[labels >= 0])
    swapped = np.mean((1 - sample.truth == labels)[labels >= 0])
    return float(max(same, swapped))


def overlap(sample: Sample, labels: Array) -> float:
    return max(2 * accuracy(sample, labels) - 1, 0.0)
