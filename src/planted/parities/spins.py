"""The best two labels, as spins of ±1, and a bound on their cost. Each method is a route through the same steps."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from planted.core.arrays import Array
from planted.core.errors import InputError
from planted.core.jit import kernel
from planted.core.run import Run
from planted.numerics.branching import MOST_NODES, Incumbent
from planted.numerics.eigenvalue_bounds import Bound
from planted.numerics.lp import Proof
from planted.parities import cycles, flows, matching, relaxation
from planted.parities.embedding import Embedding
from planted.parities.packing import packed_weight
from planted.parities.planarity import planar_embedding
from planted.parities.reductions import reduce
from planted.parities.search import descend, improve
from planted.parities.signed import Signed

MOST_ENUMERATED = 20
# Up to this many nodes a relaxation with cuts is cheap enough for the default.
MOST_TIGHTENED = 60
MOST_DENSE = 500
# The stages, from the cheapest.
STAGES = (
    "propagation",
    "reductions",
    "minimum cut",
    "matching",
    "enumeration",
    "packing",
    "sdp",
    "relaxation",
    "cycles",
    "triangles",
    "branching",
)


@dataclass(frozen=True, eq=False)
class Goal:
    """What a caller wants. The fields after `prove` are those of `Incumbent`."""

    prove: bool = False
    gap: float = 1e-6
    whole: bool = False
    offset: float = 0.0
    embedding: Embedding | None = None

    def incumbent(self, graph: Signed, labels: Array) -> Incumbent:
        return Incumbent(graph.cost(labels), labels, self.gap, self.whole, self.offset)

    @property
    def most_nodes(self) -> int:
        return MOST_NODES if self.prove else 1


@dataclass(frozen=True, eq=False)
class Solved:
    """Labels, a lower bound on the cost of any, and the last `stage` that was needed."""

    labels: Array
    bound: Bound
    stage: str


Method = Callable[[Signed, Goal, Run], Solved]


def by_propagation(graph: Signed, goal: Goal, run: Run) -> Solved:
    return Solved(graph.follow(np.argsort(-np.abs(graph.weights), kind="stable"))[1], Bound(0.0), "propagation")


def _settles(solved: Solved, graph: Signed, goal: Goal) -> bool:
    return solved.bound.value >= goal.incumbent(graph, solved.labels).cutoff


def _matched(graph: Signed, embedding: Embedding, goal: Goal) -> Solved:
    spins, bound = matching.solve(graph, embedding)
    if bound < goal.incumbent(graph, spins).cutoff and np.abs(graph.weights).max() > graph.cost(spins):
        spins, bound = matching.solve(
            graph, embedding, graph.cost(spins)
        )  # Huge weights had cost the rest their digits.
    return Solved(spins, Bound(bound), "matching")


def by_matching(graph: Signed, goal: Goal, run: Run) -> Solved:
    if not graph.n_edges:
        return by_propagation(graph, goal, run)
    if (embedding := goal.embedding or planar_embedding(graph)) is None:
        raise InputError("the graph is not planar. Give its embedding on another surface, or choose another method.")
    return _matched(graph, embedding, goal)


def choose(graph: Signed, goal: Goal, run: Run) -> Solved:
    if not graph.cost(spins := graph.follow(np.arange(graph.n_edges))[1]):
        return Solved(spins, Bound(0.0), "propagation")
    if (cut := flows.solve(graph)) and _settles(solved := Solved(cut[0], Bound(cut[1]), "minimum cut"), graph, goal):
        return solved
    if (embedding := goal.embedding or planar_embedding(graph)) is None:
        return _reduced(graph, goal, run, _general)
    if _settles(solved := _matched(graph, embedding, goal), graph, goal):
        return solved
    # An exact answer was promised, so cycle inequalities finish what the matching began.
    exact = _reduced(graph, replace(goal, prove=True), run, by_cycles)
    return replace(exact, bound=max(exact.bound, solved.bound, key=lambda bound: bound.value))


def _reduced(graph: Signed, goal: Goal, run: Run, method: Method) -> Solved:
    """Reduce the graph, and solve each component that is left. Their gaps must add up to no more than the goal's."""
    smaller, lift = reduce(graph)
    spins = np.ones(smaller.n_nodes, np.int8)
    constant = graph.cost(lift(spins)) - smaller.cost(spins)
    parts, bound, failure, stages = smaller.parts(), constant, 0.0, ["reductions"]
    large = sum(part.n_nodes > MOST_ENUMERATED for _, part in parts)
    for nodes, part in parts:
        if part.n_nodes <= MOST_ENUMERATED:
            best = _enumerate(part.matrix.toarray())
            solved = Solved(best, Bound(part.cost(best)), "enumeration")
        else:
            # With several parts, the sign of the whole value is not known from any one of them.
            share = replace(goal, offset=goal.offset + constant) if len(parts) == 1 else replace(goal, offset=0.0)
            solved = method(
                part, replace(share, gap=goal.gap / (large if goal.offset >= 0 else 100 * large), embedding=None), run
            )
        spins[nodes], bound, failure = (
            solved.labels,
            bound + solved.bound.value,
            failure + solved.bound.failure_probability,
        )
        stages.append(solved.stage)
    return Solved(lift(spins), Bound(bound, failure), max(stages, key=STAGES.index))


@kernel
def _enumerate(matrix: Array) -> Array:
    """Try every labelling, in an order that flips one node at a time."""
    spins = np.ones(len(matrix), np.int8)
    best, fields, cost, least = spins.copy(), matrix.sum(axis=1), 0.0, 0.0
    for step in range(1, 1 << (len(matrix) - 1)):
        node = 0
        while not step >> node & 1:
            node += 1
        cost, spins[node] = cost + spins[node] * fields[node], -spins[node]
        for other in range(len(matrix)):
            fields[other] += 2.0 * spins[node] * matrix[node, other]
        if cost < least:
            least, best = cost, spins.copy()
    return best


def _general(graph: Signed, goal: Goal, run: Run) -> Solved:
    relaxed = by_sdp(graph, replace(goal, prove=False), run)
    packed = Solved(relaxed.labels, Bound(packed_weight(graph, relaxed.labels, run, two_labels=True)), "packing")
    solved = max(packed, relaxed, key=lambda each: each.bound.value)
    if _settles(solved, graph, goal) or not (goal.prove or graph.n_nodes <= MOST_TIGHTENED):
        return solved
    # Where the plain SDP beats a packing of cycles, its tightened form will beat theirs.
    dense = solved is relaxed and graph.n_nodes <= MOST_DENSE and graph.n_edges > 4 * graph.n_nodes
    return (by_triangles if dense else by_cycles)(graph, goal, run, solved)


def by_sdp(graph: Signed, goal: Goal, run: Run) -> Solved:
    if not graph.n_edges:
        return by_propagation(graph, goal, run)
    spins, bound = relaxation.low_rank(graph, run)
    solved = Solved(spins, bound, "sdp")
    solved = solved if _settles(solved, graph, goal) else replace(solved, labels=improve(graph, spins, run))
    return by_triangles(graph, goal, run, solved) if goal.prove and not _settles(solved, graph, goal) else solved


def _tightened(
    prover: Callable[[Incumbent], Proof], graph: Signed, goal: Goal, run: Run, start: Solved | None
) -> Solved:
    start = start or by_propagation(graph, goal, run)
    best = goal.incumbent(graph, start.labels)
    if not best.value:
        return start
    proof = prover(best)
    if proof.bound < start.bound.value:
        return replace(start, labels=best.solution)
    return Solved(best.solution, Bound(proof.bound), proof.stage)


def by_cycles(graph: Signed, goal: Goal, run: Run, start: Solved | None = None) -> Solved:
    return _tightened(lambda best: cycles.prove(graph, best, run, goal.most_nodes), graph, goal, run, start)


def by_triangles(graph: Signed, goal: Goal, run: Run, start: Solved | None = None) -> Solved:
    def polish(axis: Array) -> Array:
        return descend(graph, np.where(axis < 0, np.int8(-1), np.int8(1)))

    def prover(best: Incumbent) -> Proof:
        return relaxation.with_triangles(graph, best, polish, run, 0.0, goal.most_nodes)

    return _tightened(prover, graph, goal, run, start or by_sdp(graph, replace(goal, prove=False), run))
