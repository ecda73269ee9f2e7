"""Parities, cuts and MAP."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import optimize, sparse

import planted
from benchmarks.harness import THREADS, Rows, apart, benchmark, known, once, timed, times, with_peak
from benchmarks.robustness import with_scs
from planted.numerics.sdp import Program
from planted.parities import models, recover
from planted.parities.observations import Observations


def _plain_mip(graph: planted.Graph) -> dict[str, Any]:
    """Each edge's flag is at least whether its ends disagree with it."""
    rows = Observations.of(graph, signs=True)
    edges = rows.signed
    flags, ends = sparse.eye_array(edges.n_edges), sparse.eye_array(edges.n_nodes, format="csr")
    link = ends[edges.first] - sparse.diags_array(np.sign(edges.weights)) @ ends[edges.second]
    limits = np.append(edges.weights < 0, -1.0 * (edges.weights < 0))
    constraints = optimize.LinearConstraint(sparse.block_array([[link, flags], [-link, flags]]), limits)
    cost, binary = (
        np.append(np.zeros(edges.n_nodes), np.abs(edges.weights)),
        np.arange(edges.n_nodes + edges.n_edges) < edges.n_nodes,
    )
    options = {"integrality": binary, "bounds": (0, 1), "constraints": constraints, "options": {"time_limit": 20}}
    seconds, found = once(partial(optimize.milp, cost, **options))
    value = "none" if found.fun is None else round(found.fun + rows.constant)
    return {"HiGHS": seconds, "Its value": value, "It proved": found.status == 0}


def _large_grid() -> dict[str, Any]:
    recover(models.grid(30, noise=0.1).graph.adjacency)
    seconds, peak, result = with_peak(partial(recover, models.grid(1000, noise=0.05).graph.adjacency))
    return {
        "Grid": "1000², p = 0.05",
        "Value": int(result.value),
        "Proved": result.certificate.optimal,
        "Seconds": seconds,
        "Gigabytes": peak / 1e9,
    }


@benchmark
def planar() -> Rows:
    graph = models.grid(100, noise=0.1).graph
    (seconds, result), peer = timed(partial(recover, graph.adjacency), warm=True), _plain_mip(graph)
    ours = {
        "Grid": "100², p = 0.1",
        "Value": int(result.value),
        "Proved": result.certificate.optimal,
        "Seconds": seconds,
    }
    yield ours | peer | {"Faster by": times(peer["HiGHS"], seconds)}
    yield apart(_large_grid)


@benchmark
def signed_networks(data: Path) -> Rows:
    for row in (row for row in known(data, "signed") if row["k"]):
        graph = planted.read_graph(data / row["file"])
        seconds, result = timed(partial(recover, graph, signs=True, prove=True, workers=THREADS), warm=True)
        ours = {
            "Known": row["value"],
            "Value": int(result.value),
            "Proved": result.certificate.optimal,
            "Seconds": seconds,
        }
        peer = _plain_mip(graph)
        yield {"Network": Path(row["file"]).stem} | ours | peer | {"Faster by": times(peer["HiGHS"], seconds)}


def _bioimage(graph: Any, weights: np.ndarray) -> np.ndarray:
    from bioimage_cpp.graph import multicut

    solver = multicut.ChainedMulticutSolvers([multicut.GreedyAdditiveMulticut(), multicut.KernighanLinMulticut()])
    return solver.optimize(multicut.MulticutObjective(graph, weights))


@benchmark
def free_labels(data: Path) -> Rows:
    from bioimage_cpp.graph import UndirectedGraph

    graphs = {name: planted.read_graph(data / "signed" / f"{name}.csv") for name in ("bitcoin-alpha", "macrophage")}
    graphs["Expander of 5,000"] = models.expander(5000, degree=20, noise=0.1, labels=10).graph
    graphs["Grid of 200²"] = models.grid(200, noise=0.15).graph
    for name, graph in graphs.items():
        rows = Observations.of(graph, signs=False)
        ends = np.column_stack([rows.signed.first, rows.signed.second]).astype(np.uint64)
        peer, labels = timed(partial(_bioimage, UndirectedGraph.from_edges(graph.n_nodes, ends), rows.signed.weights))
        solve = partial(recover, graph, None, workers=THREADS)
        (seconds, result), limited = timed(solve, warm=True), solve(time_limit=peer * 0.8)
        ours = {
            "Cost": int(result.value),
            "Seconds": seconds,
            "Cost in its time": int(limited.value),
            "Taking": limited.seconds,
        }
        yield {"Graph": name, **ours, "bioimage-cpp's cost": int(rows.cost(labels)), "Its seconds": peer}


@benchmark
def gset(data: Path) -> Rows:
    rows = known(data, "maxcut")
    for record, relaxed in zip(rows[::2], rows[1::2], strict=True):
        graph = planted.read_graph(data / record["file"])
        solve = partial(planted.cuts.max_cut, graph, workers=THREADS)
        (seconds, result), (ours, plain) = timed(solve, warm=True), timed(partial(solve, method="sdp"))
        row = {"Graph": Path(record["file"]).stem, "Record": int(record["value"]), "Cut": int(result.value)}
        row |= {"Bound": int(result.certificate.bound), "Seconds": seconds, "SDP's seconds": ours}
        row["SDP's error"] = f"{plain.certificate.bound / float(relaxed['value']) - 1:.0e}"
        if row["Graph"] == "G1":
            peer = once(partial(with_scs, Program(-graph.adjacency, np.zeros(graph.n_nodes), 0.0), 30))[0]
            row |= {"SCS": peer, "Faster by": times(peer, ours)}
        yield row


def _toulbar2(path: Path, tuned: bool) -> tuple[float, bool]:
    import pytoulbar2

    problem, limit = pytoulbar2.CFN(resolution=7), 5
    for option, value in {"pwc": 1, "hve": 32, "elimDegree": 3, "elimDegree_preprocessing": 8}.items() if tuned else ():
        setattr(problem.Option, option, value)
    problem.Read(str(path))
    seconds = once(partial(problem.Solve, timeLimit=limit))[0]
    return seconds, seconds < 0.95 * limit


@benchmark
def uai(data: Path) -> Rows:
    for row in known(data, "map")[:15]:
        path = data / row["file"]
        observed = planted.read_evidence(path.with_suffix(".evid")) if "given" in row["quantity"] else None
        solve = partial(planted.markov.most_likely, planted.read_uai(path), observed, prove=True, workers=THREADS)
        (seconds, result), (peer, proved) = timed(solve, warm=True), apart(_toulbar2, path, False)
        if peer > seconds / 4:
            peer, proved = min((peer, proved), apart(_toulbar2, path, True), key=lambda run: (not run[1], run[0]))
        right = result.certificate.optimal and abs(result.value - float(row["value"])) < 1e-4
        ours = {"Model": path.stem, "Right and proved": right, "Stage": result.stage, "Seconds": seconds}
        yield ours | {"toulbar2": peer, "It proved": proved, "Faster by": times(peer, seconds)}
