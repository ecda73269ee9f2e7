"""How often community detection is right, with default options."""

from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import planted
from benchmarks import graphs
from benchmarks.harness import THREADS, Rows, benchmark, timed
from planted.communities import models, recover

PEERS = {"leiden": "Leiden", "plm": "PLM", "infomap": "Infomap", "gt_pp": "graph-tool PP", "gt_dc": "graph-tool DC"}


@benchmark
def real_graphs(data: Path) -> Rows:
    recorded = pd.read_csv(data / "graphs" / "peers.csv").pivot(index="graph", columns="peer", values="AMI")
    rows = []
    for name, sample in graphs.real(data):
        ours, result = timed(partial(recover, sample.graph, workers=THREADS), warm=True)
        peer = timed(partial(graphs.leiden, graphs.as_igraph(sample.graph)))[0]
        row = {"Graph": name, "Edges": sample.graph.n_edges, "k": result.k, "AMI": graphs.ami(sample, result.labels)}
        row |= {title: float(recorded.loc[name, key]) for key, title in PEERS.items()}
        rows.append(row | {"Seconds": ours, "Leiden's seconds": peer})
    yield from rows
    frame = pd.DataFrame(rows)
    means, totals = frame[["AMI", *PEERS.values()]].mean(), frame[["Seconds", "Leiden's seconds"]].sum()
    yield {"Graph": "**Mean AMI, total time**", **means, **totals}


@benchmark
def two_groups() -> Rows:
    for snr in 1.2, 1.5, 2:
        rows = []
        for seed in range(10):
            sample = models.sbm(100_000, degree=3, snr=snr, rng=seed)
            result = recover(sample.graph)
            error = abs(result.evidence.expected_accuracy - graphs.accuracy(sample, result.labels))
            rows.append((result.k == 2, graphs.overlap(sample, result.labels), error))
        right, overlaps, errors = np.array(rows).T
        yield {
            "τ": str(snr),
            "k = 2": f"{right.sum():.0f} of 10",
            "Overlap": overlaps.mean(),
            "Error of `expected_accuracy`, mean": errors.mean(),
            "and worst": errors.max(),
            "AMI": graphs.ami(sample, result.labels),
            "Leiden's AMI": graphs.ami(sample, graphs.leiden(graphs.as_igraph(sample.graph))),
        }


@benchmark
def lfr() -> Rows:
    for mixing in 0.3, 0.5, 0.6, 0.7, 0.75:
        samples = [graphs.lfr(5000, mixing, seed) for seed in range(3)]
        yield {
            "Mixing": str(mixing),
            "AMI": np.mean([graphs.ami(each, recover(each.graph).labels) for each in samples]),
            "Leiden": np.mean([graphs.ami(each, graphs.leiden(graphs.as_igraph(each.graph))) for each in samples]),
        }


def _random_graph(nodes: int, degree: int, heavy: bool, weighted: bool, rng: np.random.Generator) -> planted.Graph:
    degree = min(degree, nodes // 3)
    if heavy:
        graph = models.degree_corrected(nodes, degree=degree, snr=0, exponent=rng.uniform(2.1, 3.5), rng=rng).graph
    else:
        graph = models.erdos_renyi(nodes, degree=degree, rng=rng).graph
    weights = rng.lognormal(0, 1, len(graph.edges)) if weighted else None
    return planted.Graph(graph.nodes, planted.Edges(graph.edges.source, graph.edges.target, weights))


@benchmark
def noise() -> Rows:
    rng, both = np.random.default_rng(0), (False, True)
    for nodes, repeats in (50, 15), (200, 15), (1000, 15), (10_000, 5), (100_000, 1):
        kinds = product((2, 4, 10, 50), both, both, range(repeats))
        found = [recover(_random_graph(nodes, *kind[:3], rng)).k > 1 for kind in kinds]
        yield {"Nodes": nodes, "Graphs": len(found), "With groups": sum(found)}
