"""Equal halves with the least weight between them, by a semidefinite relaxation that penalises imbalance."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from planted.core.arrays import Array
from planted.core.result import Stop
from planted.core.run import Run
from planted.numerics import sdp
from planted.numerics.eigenvalue_bounds import Bound
from planted.numerics.random_bits import seeded
from planted.parities.relaxation import with_triangles
from planted.parities.search import tabu
from planted.parities.signed import Signed
from planted.parities.spins import MOST_DENSE, MOST_TIGHTENED, Goal, Solved, by_propagation

BOUNDING_TOLERANCE, BOUND_ACCURACY = 1e-8, 1e-4
# The weight of the penalty on imbalance, as a multiple of the mean weight between two nodes.
BALANCE = 4
# Tabu search starts from this many roundings. Each visits up to this many slots, as do the relaxation's sweeps.
STARTS, SEARCH_BUDGET, SWEEP_BUDGET = 8, 3_000_000, 1_000_000_000


def bisection_program(matrix: sparse.csr_array) -> sdp.Program:
    size = matrix.shape[0]
    return sdp.Program(matrix, np.ones(size), BALANCE * float(np.abs(matrix.data).sum()) / size**2)


def solve(graph: Signed, goal: Goal, run: Run, tighten: bool = False) -> Solved:
    if not graph.n_edges:
        return replace(by_propagation(graph, goal, run), labels=_at_median(np.arange(graph.n_nodes)))
    program = bisection_program(graph.matrix)
    with run.optional():
        sweeps = int(np.clip(SWEEP_BUDGET // (2 * graph.n_edges), 60, 1000))
        vectors = sdp.solve(program, run, rank=32, tolerance=BOUNDING_TOLERANCE, most_sweeps=sweeps)
    axis = sdp.leading_axes(vectors, 1)[:, 0]
    spins = halves(graph, axis)
    if (bound := exact_bound(graph, spins, run)).value >= goal.incumbent(graph, spins).cutoff:
        return Solved(spins, bound, "sdp")
    moves = min(200 * graph.n_nodes, max(SEARCH_BUDGET * graph.n_nodes // (2 * graph.n_edges), graph.n_nodes))
    axes = [axis, *(run.rng.standard_normal((STARTS - 1, vectors.shape[1])) @ vectors.T)]

    def search(task: tuple[Array, Array]) -> Array:
        return spins if run.out_of_time() else tabu(graph, halves(graph, task[0]), moves, task[1], balanced=True)

    spins = min(run.map(search, [(each, seeded(run.rng)) for each in axes]), key=graph.cost)
    energy = program.upper_bound(program.multipliers(vectors), run, accuracy=BOUND_ACCURACY * graph.strengths.sum())
    solved = Solved(spins, _cost_bound(graph, program, energy), "sdp")
    wanted = tighten or goal.prove or graph.n_nodes <= MOST_TIGHTENED
    if not wanted or solved.bound.value >= goal.incumbent(graph, spins).cutoff:
        return solved
    if graph.n_nodes > MOST_DENSE and not tighten:
        run.notices.append(f"Proofs by branching are tried for up to {MOST_DENSE} nodes.")
        run.reached(Stop.NODE_LIMIT)
        return solved
    return _tightened(graph, goal, run, solved)


def by_triangles(graph: Signed, goal: Goal, run: Run) -> Solved:
    return solve(graph, goal, run, tighten=True)


def _padded(graph: Signed) -> Signed:
    """With an odd number of nodes, an extra one without edges lets either half be the larger."""
    return replace(graph, n_nodes=graph.n_nodes + 1) if graph.n_nodes % 2 else graph


def _tightened(graph: Signed, goal: Goal, run: Run, start: Solved) -> Solved:
    even = _padded(graph)
    best = goal.incumbent(even, np.append(start.labels, -start.labels.sum()).astype(np.int8)[: even.n_nodes])

    def polish(axis: Array) -> Array:
        return tabu(even, _at_median(axis), 5 * even.n_nodes, seeded(run.rng), balanced=True)

    proof = with_triangles(even, best, polish, run, max(start.bound.value, 0), goal.most_nodes, balanced=True)
    return Solved(best.solution[: graph.n_nodes], replace(start.bound, value=proof.bound), proof.stage)


def _at_median(axis: Array) -> Array:
    spins = np.ones(len(axis), np.int8)
    spins[np.argsort(axis, kind="stable")[: len(axis) // 2]] = -1
    return spins


def halves(graph: Signed, axis: Array) -> Array:
    """Split at the median of an axis, then swap batches of nodes while the cut falls."""
    matrix = _padded(graph).matrix
    spins = _at_median(np.append(axis, 0)[: matrix.shape[0]])
    batch = len(spins) // 2
    while batch:
        loyalty = spins * (matrix @ spins)
        sides = [np.flatnonzero((spins == spin) & (loyalty < -loyalty.min())) for spin in (-1, 1)]
        batch = min(batch, *map(len, sides))
        left, right = (side[np.argsort(loyalty[side], kind="stable")[:batch]] for side in sides)
        worth = loyalty[left] + loyalty[right] < 0
        trial = spins.copy()
        trial[np.concatenate([left[worth], right[worth]])] *= -1
        if trial @ (matrix @ trial) > loyalty.sum() + 1e-12 * np.abs(loyalty).sum():  # More than rounding.
            spins = trial
        else:
            batch = int(worth.sum()) // 2
    return spins[: graph.n_nodes]


def exact_bound(graph: Signed, spins: Array, run: Run) -> Bound:
    """Try the dual point that makes these halves optimal. It needs every node to lean to its own half."""
    signs = spins.astype(np.float64)
    if not graph.cost(spins) or (signs * (graph.matrix @ signs)).min() < 0:
        return Bound(0.0)
    program, accuracy = bisection_program(graph.matrix), 1e-7 * graph.cost(spins)
    energy = program.upper_bound(program.multipliers(signs), run, accuracy=accuracy, null_vector=signs)
    return _cost_bound(graph, program, energy)


def _cost_bound(graph: Signed, program: sdp.Program, energy: Bound) -> Bound:
    """Halves x cost (Σ|A| − xᵀAx)/4, and pay the penalty only for an odd node."""
    least = (float(graph.strengths.sum()) - energy.value - program.weight * (graph.n_nodes % 2)) / 4
    return Bound(max(least, 0.0), energy.failure_probability)
