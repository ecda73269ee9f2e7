"""Cliques and bicliques."""

from functools import partial
from pathlib import Path

import cvxpy
import networkx
import numpy as np
from sklearn.cluster import SpectralCoclustering

import planted
from benchmarks import graphs
from benchmarks.harness import THREADS, Rows, benchmark, beside, capped, known, once, timed
from planted.cliques import biclique, clique, models


def _nuclear_by_scs(links: np.ndarray, size: int) -> None:
    matrix = cvxpy.Variable(links.shape, PSD=True)
    rules = [cvxpy.sum(matrix) >= size**2, matrix[links + np.eye(len(links)) == 0] == 0]
    cvxpy.Problem(cvxpy.Minimize(cvxpy.trace(matrix)), rules).solve(cvxpy.SCS, time_limit_secs=15)


@benchmark
def planted_cliques() -> Rows:
    for nodes in 2000, 10_000:
        samples = (models.planted_clique(nodes, size=round(nodes**0.5), rng=seed) for seed in range(10))
        runs = [(each.truth, clique(each.graph, workers=THREADS)) for each in samples]
        right, seconds = (
            sum(np.array_equal(truth, run.members) for truth, run in runs),
            np.median([run.seconds for _, run in runs]),
        )
        yield {"Task": f"Recover √N in {nodes:,}", "Outcome": f"{right} of 10", "Seconds": seconds}
    for nodes, size in (200, 30), (500, 45):
        graph = models.planted_clique(nodes, size=size).graph
        seconds, result = timed(partial(clique, graph, method="nuclear"), warm=True)
        peer = once(partial(_nuclear_by_scs, graph.adjacency.toarray(), size))[0]
        yield {"Task": f"Certify {size} in {nodes}", "Outcome": result.certificate.optimal} | beside(
            seconds, "SCS", peer
        )
    seconds, result = once(partial(clique, models.planted_clique(1_000_000, size=12, density=1e-5).graph, prove=True))
    yield {"Task": "Prove among five million edges", "Outcome": result.certificate.optimal, "Seconds": seconds}
    sample = models.planted_biclique(2000, 2000, height=40, width=40, noise=0.1)
    dense = sample.matrix.toarray().astype(float)
    (seconds, result), peer = (
        timed(partial(biclique, dense), warm=True),
        timed(partial(SpectralCoclustering(2).fit, dense))[0],
    )
    right = np.array_equal(result.rows, sample.rows) and np.array_equal(result.columns, sample.columns)
    yield {"Task": "40 × 40 in 2000², 10% flipped", "Outcome": right} | beside(seconds, "Spectral co-clustering", peer)
    sample = models.planted_biclique(1_000_000, 10_000, height=300, width=20, noise=5e-4)
    seconds, result = once(partial(biclique, sample.matrix))
    yield {
        "Task": "300 × 20 in a million rows",
        "Outcome": np.array_equal(result.rows, sample.rows),
        "Seconds": seconds,
    }


@benchmark
def dimacs(data: Path) -> Rows:
    for row in known(data, "clique"):
        graph = planted.read_graph(data / row["file"])
        found = {"Graph": Path(row["file"]).stem, "Optimum": int(row["value"]), "Default": clique(graph).value}
        if graph.n_nodes <= 300:
            seconds, result = timed(partial(clique, graph, prove=True, workers=THREADS))
            peers = {
                "igraph": graphs.as_igraph(graph).clique_number,
                "NetworkX": partial(networkx.max_weight_clique, networkx.Graph(graph.adjacency), None),
            }
            found |= {"Proved": result.certificate.optimal, "Seconds": seconds} | {
                name: capped(call, 2) for name, call in peers.items()
            }
        yield found
