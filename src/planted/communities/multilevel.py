"""Multilevel moves: nodes move between groups, then groups between larger groups, and so on."""

import numpy as np

from planted.communities.moves import fitted_resolution, move_nodes
from planted.communities.problem import Problem
from planted.communities.quotient import Quotient
from planted.core.arrays import Array
from planted.core.run import Run

# Nodes that start alone can share a group by accident. Belief propagation merges groups but never splits them,
# so the first groups are made finer than the likelihood asks.
FINER = 2.0


def coarsen(graph: Quotient, resolution: float, run: Run) -> tuple[Array, Quotient]:
    """Merge a graph's nodes, level by level, while modularity rises. Return their labels and the merged graph."""
    labels = np.arange(graph.n_nodes, dtype=np.int32)
    while True:
        merged = move_nodes(graph, np.arange(graph.n_nodes), resolution, run)
        if merged.max() + 1 == graph.n_nodes:
            return labels, graph
        labels, graph = merged[labels], graph.contract(merged, run)


def own_resolution(graph: Quotient) -> float:
    """Return the resolution that fits the groups that a graph's nodes stand for."""
    return fitted_resolution(graph.loops.sum() / graph.total, float(graph.shares @ graph.shares))


def fine_groups(problem: Problem) -> Array:
    """Group the nodes at a resolution that is refitted as the groups grow."""
    graph, run = problem.quotient, problem.run
    labels = move_nodes(graph, np.arange(graph.n_nodes), 1.0, run, finer=FINER)
    graph = graph.contract(labels, run)
    return move_nodes(graph, np.arange(graph.n_nodes), FINER * own_resolution(graph), run)[labels]


def at_resolution(problem: Problem, resolution: float, start: Array | None = None) -> Array:
    """Maximise modularity at a fixed resolution, from `start` or from single nodes."""
    graph, run = problem.quotient, problem.run
    labels = np.arange(graph.n_nodes) if start is None else start
    for _ in range(2):
        labels = move_nodes(graph, labels, resolution, run)
        labels = coarsen(graph.contract(labels, run), resolution, run)[0][labels]
    return move_nodes(graph, labels, resolution, run)
