"""The entry points: from a graph to its two sides, with a bound."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from planted.core.arrays import Array, Seed, inverse_permutation, is_whole, largest_first
from planted.core.errors import InputError
from planted.core.methods import MethodTable
from planted.core.result import Certificate, Result
from planted.core.run import Run
from planted.core.words import figure
from planted.cuts.methods import BISECTION_METHODS, METHODS
from planted.graph.conversion import as_graph
from planted.numerics.branching import checked_gap
from planted.parities.signed import Signed
from planted.parities.spins import Goal, Solved


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Cut(Result):
    """Attributes:
    nodes: The nodes' names.
    labels: Each node's side, 0 or 1. Side 0 is the larger.
    value: The weight between the sides.
    balanced: Whether this is a minimum bisection, and not a maximum cut.
    stage: The step that gave the bound.
    """

    nodes: Array
    labels: Array
    value: float
    balanced: bool
    stage: str
    certificate: Certificate

    def columns(self) -> dict[str, Array]:
        return {"node": self.nodes, "group": self.labels}

    def summary(self) -> str:
        second = int(self.labels.sum())
        sides = f"Sides of {len(self.labels) - second:,} and {second:,} nodes cut a weight of {figure(self.value)}."
        proof = self.certificate.sentence(*(("bisection", "less") if self.balanced else ("cut", "more")))
        return f"{sides}\n{proof}\n{self.stop.advice}".strip()


def max_cut(
    graph: Any,
    *,
    prove: bool = False,
    gap: float = 1e-6,
    method: str = "auto",
    rng: Seed = 0,
    workers: int | None = None,
    time_limit: float | None = None,
) -> Cut:
    """Split a graph's nodes into two sides with the most weight between them. Weights may be negative.

    `prove` tightens the bound by cuts and branching, until the relative `gap` is reached.
    """
    with Run(rng, workers, time_limit) as run:
        return _cut(graph, METHODS, method, prove, gap, run)


def bisect(
    graph: Any,
    *,
    prove: bool = False,
    gap: float = 1e-6,
    method: str = "auto",
    rng: Seed = 0,
    workers: int | None = None,
    time_limit: float | None = None,
) -> Cut:
    """Split a graph's nodes into equal halves with the least weight between them. Options are as for `max_cut`."""
    with Run(rng, workers, time_limit) as run:
        return _cut(graph, BISECTION_METHODS, method, prove, gap, run)


def _cut(data: Any, methods: MethodTable, method: str, prove: bool, gap: float, run: Run) -> Cut:
    chosen, graph, sense = methods.find(method), as_graph(data), 1 if methods is BISECTION_METHODS else -1
    if graph.n_nodes < 2:
        raise InputError("a cut needs at least 2 nodes.")
    edges, ranks = graph.merged_edges(), inverse_permutation(graph.name_order)
    assert edges.weight is not None
    signed = Signed.of(graph.n_nodes, ranks[edges.source], ranks[edges.target], sense * edges.weight)
    solved = methods.load(chosen)(signed, goal := cutting_goal(signed, prove, checked_gap(gap)), run)
    value, certificate = certified(signed, solved, goal, sense)
    return Cut(
        nodes=graph.nodes,
        labels=largest_first((solved.labels > 0).astype(np.int32))[ranks],
        value=value,
        balanced=sense > 0,
        stage=solved.stage,
        certificate=certificate,
        **run.report(chosen.name, graph.notices),
    )


def cutting_goal(graph: Signed, prove: bool = False, gap: float = 1e-6) -> Goal:
    """The weight cut is the cost of the disagreements, plus that of all the negative edges."""
    return Goal(prove, gap, is_whole(graph.weights), float(graph.weights.clip(max=0).sum()))


def certified(graph: Signed, solved: Solved, goal: Goal, sense: int = 1) -> tuple[float, Certificate]:
    """Return the weight cut, and its certificate. A `sense` of −1 says that the weights were negated."""
    value = float(graph.weights @ (solved.labels[graph.first] != solved.labels[graph.second]))
    best = goal.incumbent(graph, solved.labels)
    bound = value - (best.value - best.closing(max(solved.bound.value, 0)))
    failure = solved.bound.failure_probability
    return sense * value + 0.0, Certificate.of(
        sense * value, sense * bound + 0.0, whole=goal.whole, failure_probability=failure
    )
