"""The methods: each goes through the stages until one proves its answer, or it is told to stop."""

import numpy as np

from planted.core.run import Run
from planted.markov import polytope
from planted.markov.binary import as_signed
from planted.markov.energy import Energy
from planted.markov.messages import anneal, tighten
from planted.numerics.branching import MOST_NODES, Incumbent
from planted.numerics.eigenvalue_bounds import Bound
from planted.numerics.lp import Proof
from planted.parities import spins
from planted.parities.search import improve

# Up to this many entries and states, the LP is cheap enough for the default.
MOST_BY_DEFAULT = 5000


def choose(energy: Energy, best: Incumbent, prove: bool, run: Run) -> Proof:
    binary = as_signed(energy)
    left, bound = tighten(energy, best, run)
    if bound >= best.cutoff:
        return Proof(bound, "relaxation")
    if binary:
        graph, choices = binary
        start = np.append(np.where(best.solution == choices[:, 0], 1, -1), 1).astype(np.int8)
        constant = best.value - graph.cost(start)
        goal = spins.Goal(prove, best.gap, offset=best.offset + constant)
        solved = spins.Solved(improve(graph, start, run), Bound(bound - constant), "relaxation")
        if prove or graph.n_nodes <= spins.MOST_TIGHTENED:
            dense = graph.n_nodes <= spins.MOST_DENSE and graph.n_edges > 8 * graph.n_nodes
            solved = (spins.by_triangles if dense else spins.by_cycles)(graph, goal, run, solved)
        chosen = np.where(solved.labels[:-1] == solved.labels[-1], choices[:, 0], choices[:, 1])
        best.offer(energy.cost(chosen), chosen)
        return Proof(solved.bound.value + constant, solved.stage)
    anneal(left, best, run)
    if prove or best.solution is None or len(left.costs) + len(left.unary) <= MOST_BY_DEFAULT:
        return _by_program(left, best, prove, run, bound, cycles=True)
    return Proof(bound, "relaxation")


def _by_program(energy: Energy, best: Incumbent, prove: bool, run: Run, floor: float, *, cycles: bool) -> Proof:
    proof = polytope.prove(energy, best, run, floor, MOST_NODES if prove else 1, cycles=cycles)
    if best.solution is None and not prove and proof.bound < np.inf:
        best.gap = np.inf  # Branch only until there is an assignment that is possible.
        return polytope.prove(energy, best, run, proof.bound, MOST_NODES, cycles=cycles)
    return proof


def by_lp(energy: Energy, best: Incumbent, prove: bool, run: Run) -> Proof:
    return _by_program(energy, best, prove, run, -np.inf, cycles=False)


def by_cycles(energy: Energy, best: Incumbent, prove: bool, run: Run) -> Proof:
    return _by_program(energy, best, prove, run, -np.inf, cycles=True)
