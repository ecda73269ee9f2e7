"""Communities by semidefinite relaxation, which no monotone adversary can mislead, and proofs of minimum bisection."""

from dataclasses import replace

import numpy as np

from planted.communities import spectral
from planted.communities.fit import Fit, refine
from planted.communities.problem import Problem
from planted.cuts import bisection
from planted.cuts.cutting import certified, cutting_goal
from planted.numerics import sdp
from planted.parities.signed import Signed
from planted.parities.spins import Solved

# Rounding needs far less accuracy than a bound does.
ROUNDING_TOLERANCE = 2e-5


def solve(problem: Problem, k: int | None) -> Fit:
    """Relax modularity, and group the nodes by the leading axes of the solution.

    Two groups are first sought as equal halves, which are returned if they are proved to be the minimum bisection.
    """
    count = spectral.group_count(problem, k, "sdp")
    run, matrix = problem.run, problem.weighted_matrix
    inward = problem.spectrum.top >= -problem.spectrum.bottom or problem.spectrum.bottom > -1
    candidates, start = [], None
    if count == 2 and inward:
        start = sdp.solve(bisection.bisection_program(matrix), run, tolerance=ROUNDING_TOLERANCE)
        halves = bisection.halves(graph := Signed.of_matrix(matrix), sdp.leading_axes(start, 1)[:, 0])
        bound = bisection.exact_bound(graph, halves, run)
        if bound.value >= cutting_goal(graph).incumbent(graph, halves).cutoff:
            return _certified(problem, graph, Solved(halves, bound, "sdp"))
        candidates.append(problem.partition((halves > 0).astype(np.int32)))
    strengths = matrix.sum(axis=1)
    program = sdp.Program(matrix, strengths, 1 / strengths.sum()) if inward else sdp.Program(-matrix, strengths, 0.0)
    vectors = sdp.solve(program, run, rank=max(16, 2 * count), tolerance=ROUNDING_TOLERANCE, start=start)
    axes = sdp.leading_axes(vectors, count - 1)
    found = problem.partition(spectral.split(problem, axes, count, beside_degrees=False))
    found = spectral.mended(problem, found) if inward else found
    best = max([found, *candidates], key=lambda partition: partition.score)
    return refine(problem, best.labels, general=not inward, hold=True)


def bisect(problem: Problem) -> Fit:
    """Split the nodes into equal halves with little weight between them, and bound how little is possible."""
    graph = Signed.of_matrix(problem.weighted_matrix)
    return _certified(problem, graph, bisection.solve(graph, cutting_goal(graph), problem.run))


def _certified(problem: Problem, graph: Signed, solved: Solved) -> Fit:
    cut, certificate = certified(graph, solved, cutting_goal(graph))
    return replace(refine(problem, (solved.labels > 0).astype(np.int32), hold=True), certificate=certificate, cut=cut)
