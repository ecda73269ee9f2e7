"""Samplers, and sweeps on more than one process."""

from functools import partial

import igraph
import networkit
import numpy as np

from benchmarks.harness import THREADS, Rows, benchmark, once, timed, times
from planted import lab
from planted.communities import models

NODES = 1_000_000


@benchmark
def samplers() -> Rows:
    networkit.setNumberOfThreads(THREADS)
    chances, generators = np.array([[30, 10], [10, 30]]) / NODES, networkit.generators
    cases = {
        "Block model": (
            lambda: models.sbm(NODES, a=30, b=10),
            {"igraph": lambda: igraph.Graph.SBM(chances.tolist(), [NODES // 2] * 2)},
        ),
        "Erdős–Rényi": (
            lambda: models.erdos_renyi(NODES, degree=20),
            {
                "igraph": lambda: igraph.Graph.Erdos_Renyi(NODES, 20 / NODES),
                "NetworKit": lambda: generators.ErdosRenyiGenerator(NODES, 20 / NODES).generate(),
            },
        ),
        "Regular": (lambda: models.regular(NODES, degree=20), {"igraph": lambda: igraph.Graph.K_Regular(NODES, 20)}),
        "Barabási–Albert": (
            lambda: models.barabasi_albert(NODES, links=10),
            {
                "igraph": lambda: igraph.Graph.Barabasi(NODES, 10),
                "NetworKit": lambda: generators.BarabasiAlbertGenerator(10, NODES, sequential=False).generate(),
            },
        ),
    }
    for name, (ours, peers) in cases.items():
        seconds = timed(ours, warm=True)[0]
        peer, fastest = min((timed(call)[0], peer) for peer, call in peers.items())
        yield {
            "Model": name,
            "Seconds": seconds,
            "Fastest peer": fastest,
            "Its seconds": peer,
            "Faster by": times(peer, seconds),
        }


@benchmark
def sweep_workers() -> Rows:
    spec = {"model": "sbm", "parameters": {"nodes": 100_000, "degree": 5}, "grid": {"snr": [1.5, 2, 3]}, "seeds": 30}
    lab.sweep(spec | {"seeds": 1})
    one, two = (once(partial(lab.sweep, spec, workers=workers))[0] for workers in (1, 2))
    yield {"Cells": 90, "One process": one, "Two": two, "Faster by": times(one, two)}
