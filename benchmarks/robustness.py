"""Community detection under monotone adversaries, and the semidefinite solver."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import cvxpy
import numpy as np

from benchmarks import graphs
from benchmarks.harness import THREADS, Rows, apart, benchmark, once, timed, times, with_peak
from planted.communities import Sample, adversaries, models, recover
from planted.core.run import Run
from planted.cuts.bisection import bisection_program
from planted.numerics import sdp

ATTACKS: dict[str, Callable[[Sample], Sample]] = {
    "None": lambda sample: sample,
    "20 cliques of 10": adversaries.add_cliques,
    "20 hubs of degree 100": adversaries.add_hubs,
    "30% of edges across deleted": adversaries.delete_across,
    "All three": lambda sample: adversaries.delete_across(adversaries.add_hubs(adversaries.add_cliques(sample))),
    "Moitra, Perry and Wein": adversaries.moitra_perry_wein,
}
METHODS = "sdp", "nonbacktracking-cliques", "bethe-hessian", "nonbacktracking", "spectral"
SEEDS = 3
SCS_TOLERANCE = 1e-3


@benchmark
def adversary() -> Rows:
    for snr, (name, attack) in product((1.5, 2), ATTACKS.items()):
        rows = []
        for seed in range(SEEDS):
            sample = attack(models.sbm(20_000, degree=4, snr=snr, rng=seed))
            score = partial(graphs.overlap, sample)
            row = [score(recover(sample.graph, 2).labels), max(map(score, recover(sample.graph).levels))]
            rows.append(row + [score(recover(sample.graph, 2, method=method).labels) for method in METHODS])
        columns = ["Default, k = 2", "Default, k unknown", *(f"`{method}`" for method in METHODS)]
        yield {"τ": str(snr), "Adversary": name, **dict(zip(columns, np.mean(rows, axis=0), strict=True))}


def _value(program: sdp.Program, tolerance: float) -> float:
    with Run(workers=THREADS) as run:
        return float(program.multipliers(sdp.solve(program, run, rank=32, tolerance=tolerance)).sum())


def with_scs(program: sdp.Program, seconds: float = 60) -> float:
    size = len(program.direction)
    matrix = cvxpy.Variable((size, size), PSD=True)
    objective = cvxpy.sum(cvxpy.multiply(program.matrix.toarray() - program.weight, matrix))
    problem = cvxpy.Problem(cvxpy.Maximize(objective), [cvxpy.diag(matrix) == 1])
    return float(problem.solve(cvxpy.SCS, eps=SCS_TOLERANCE, time_limit_secs=seconds))


@benchmark
def sdp_solver() -> Rows:
    for nodes in 300, 2000:
        program = bisection_program(models.sbm(nodes, degree=10, snr=2).graph.adjacency)
        best = _value(program, 1e-10)
        (ours, value), (peer, theirs) = timed(partial(_value, program, 1e-6)), once(partial(with_scs, program))
        errors = {"Error": f"{abs(value / best - 1):.0e}", "SCS's error": f"{abs(theirs / best - 1):.0e}"}
        yield {"Nodes": nodes, "Seconds": ours, "CVXPY with SCS": peer, "Faster by": times(peer, ours), **errors}


def _million_nodes() -> dict[str, Any]:
    recover(models.sbm(5000, degree=10, snr=2).graph, 2, method="sdp")
    sample = models.sbm(1_000_000, degree=10, snr=2)
    seconds, peak, result = with_peak(partial(recover, sample.graph, 2, method="sdp", workers=THREADS))
    figures = {"Seconds": seconds, "Gigabytes": peak / 1e9, "Overlap": graphs.overlap(sample, result.labels)}
    return {"Nodes": sample.graph.n_nodes, "Edges": sample.graph.n_edges, **figures}


@benchmark
def sdp_large() -> Rows:
    yield apart(_million_nodes)
