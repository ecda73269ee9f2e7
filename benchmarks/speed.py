"""The time and memory of community detection."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import networkit
from sklearn.metrics import normalized_mutual_info_score as nmi

import planted
from benchmarks import graphs
from benchmarks.harness import THREADS, Rows, apart, benchmark, once, timed, times, with_peak
from planted.communities import models, recover

LARGE = {
    "2 groups, τ = 2": lambda: models.sbm(300_000, degree=10, snr=2),
    "2 groups, τ = 2, larger": lambda: models.sbm(1_000_000, degree=10, snr=2),
    "16 groups, τ = 3": lambda: models.sbm(200_000, 16, degree=16, snr=3),
    "LFR, mixing 0.5": lambda: graphs.lfr(200_000, 0.5),
    "Noise": lambda: models.erdos_renyi(300_000, degree=10),
}


def _networkit(algorithm: Any, graph: networkit.Graph) -> list[int]:
    return algorithm(graph).run().getPartition().getVector()


@benchmark
def large_graphs() -> Rows:
    for name, make in LARGE.items():
        sample = make()
        ours, result = timed(partial(recover, sample.graph, workers=THREADS), warm=True)
        theirs = graphs.as_networkit(sample.graph)
        algorithms = networkit.community.PLM, networkit.community.ParallelLeiden
        (plm, _), (leiden, labels) = (timed(partial(_networkit, each, theirs)) for each in algorithms)
        linked = result.labels >= 0
        yield {
            "Graph": name,
            "Edges": sample.graph.n_edges,
            "Seconds": ours,
            "PLM": plm,
            "ParallelLeiden": leiden,
            "Faster by": times(min(plm, leiden), ours),
            "k (NMI)": f"{result.k:,} ({nmi(sample.truth[linked], result.labels[linked]):.2f})",
            "Leiden's k (NMI)": f"{len(set(labels)):,} ({nmi(sample.truth, labels):.2f})",
        }


def _measured(nodes: int, groups: int, snr: float) -> dict[str, Any]:
    recover(models.sbm(20_000, groups, degree=10, snr=snr).graph)
    sample = models.sbm(nodes, groups, degree=10, snr=snr)
    graph, linked = sample.graph, sample.graph.adjacency
    seconds, peak, result = with_peak(partial(recover, graph, workers=THREADS))
    held = linked.data.nbytes + linked.indices.nbytes + linked.indptr.nbytes
    return {
        "Groups": groups,
        "Edges": graph.n_edges,
        "Found": result.k,
        "NMI": float(nmi(sample.truth[result.labels >= 0], result.labels[result.labels >= 0])),
        "Seconds": seconds,
        "Peak bytes an edge": (peak + held) // graph.n_edges,
    }


@benchmark
def scaling() -> Rows:
    for nodes in 200_000, 2_000_000, 20_000_000:
        yield apart(_measured, nodes, 2, 2)
    for groups in 200, 2000:
        yield apart(_measured, 400_000, groups, 5)


def _command(*arguments: object, **environment: str) -> None:
    call = [sys.executable, "-m", "planted", *map(str, arguments)]
    subprocess.run(call, check=True, capture_output=True, env=os.environ | environment)


@benchmark
def command(data: Path) -> Rows:
    yield {"Command": "`planted --help`", "Seconds": timed(partial(_command, "--help"))[0]}
    with tempfile.TemporaryDirectory() as cache:
        polblogs = partial(_command, "communities", data / "graphs" / "polblogs" / "edges.csv", NUMBA_CACHE_DIR=cache)
        yield {"Command": "`planted communities` on polblogs, first run, which compiles", "Seconds": once(polblogs)[0]}
        yield {"Command": "The same, later runs", "Seconds": timed(polblogs)[0]}


@benchmark
def report() -> Rows:
    for nodes in 2000, 1_000_000:
        graph = models.sbm(nodes, 4, degree=10, snr=4).graph
        seconds, page = timed(partial(planted.report.page, graph, recover(graph)), warm=True)
        yield {"Nodes": nodes, "Seconds": seconds, "Megabytes": len(page.encode()) / 1e6}
