"""Coarser levels: groups of groups, where the edges between groups are not random."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from planted.communities.multilevel import coarsen, own_resolution
from planted.communities.partition import Partition, divergence, partition_cost
from planted.communities.problem import Problem
from planted.communities.quotient import Quotient
from planted.communities.significance import by_description
from planted.core.arrays import Array, regrouping
from planted.core.jit import kernel
from planted.core.run import Run

STEP = 1.5
# Misplaced nodes leave faint patterns between groups. A level must explain this many nats for each edge between them.
LEAST_EFFECT = 0.01
FITTING_ROUNDS = 30


@dataclass(frozen=True, eq=False)
class Between:
    """The edges between groups, and a model in which they are random: groups r and s share them as θ_r θ_s."""

    graph: Quotient
    pull: Array  # θ, scaled so that θ_r θ_s over all r ≠ s adds up to 1.
    slots: float

    @classmethod
    def of(cls, graph: Quotient) -> "Between":
        degrees = np.asarray(graph.matrix().sum(axis=1), np.float64) + 1e-9
        wanted = degrees / degrees.sum()
        pull = wanted
        for _ in range(FITTING_ROUNDS):
            pull = np.sqrt(pull * wanted / np.maximum(pull.sum() - pull, 1e-12))
        return cls(graph, pull / np.sqrt(max(pull.sum() ** 2 - pull @ pull, 1e-12)), float(degrees.sum()))

    def is_patterned(self) -> bool:
        """Say whether the counts vary more than chance allows, which any coarser level would make them do."""
        pairs = self.graph.n_nodes * (self.graph.n_nodes - 1) / 2
        # Ordered pairs of edges that join the same two groups: with no pattern, as many as the edges squared.
        excess = _repeats(*self.graph.arrays, self.pull) / self.slots**2 - 1
        return bool(excess > max(2 * LEAST_EFFECT, 3 * np.sqrt(2 * pairs) / (self.slots / 2)))

    def gain(self, grouping: Array) -> float:
        """Return the nats that a grouping of the groups saves in describing these edges."""
        graph = self.graph
        same = np.repeat(grouping, np.diff(graph.indptr)) == grouping[graph.indices]
        inside = float(graph.weights.sum(where=same, dtype=np.float64)) / self.slots
        pulls = np.bincount(grouping, self.pull)
        by_chance = pulls @ pulls - self.pull @ self.pull
        effect = divergence(inside, by_chance)
        if inside < by_chance or effect < LEAST_EFFECT:
            return -np.inf
        return self.slots / 2 * effect - np.log(self.slots) - partition_cost(np.bincount(grouping))

    def supports(self, grouping: Array) -> bool:
        return by_description(self.gain(grouping)).significant


@kernel
def _repeats(indptr: Array, indices: Array, weights: Array, pull: Array) -> float:
    total = 0.0
    for group in range(len(pull)):
        for slot in range(np.uint64(indptr[group]), np.uint64(indptr[group + 1])):
            total += weights[slot] * (weights[slot] - 1) / (pull[group] * pull[indices[slot]])
    return total


def ladder(graph: Quotient, run: Run) -> Iterator[Array]:
    """Yield ever coarser groupings of a graph's nodes, while the edges between them have a pattern.

    The first is at the graph's own resolution, so it only mends groups that were split, and may change nothing.
    """
    resolution, grouping = own_resolution(graph), np.arange(graph.n_nodes)
    first = patterned = True
    while patterned and len(graph.indices) and graph.n_nodes > 2 and not run.out_of_time():
        merged, coarser = coarsen(graph, resolution, run)
        if coarser.n_nodes == 1:
            return
        if first or coarser is not graph:
            grouping = merged[grouping]
            yield grouping
            patterned = Between.of(coarser).is_patterned()
        graph, resolution, first = coarser, resolution / STEP, False


def coarser_levels(problem: Problem, partition: Partition) -> list[Array]:
    """Return groupings of a partition's groups, fine to coarse. Each best explains the edges left by the one before."""
    levels: list[Array] = []
    if partition.k < 4:
        return levels
    graph, level = problem.between(partition), np.arange(partition.k)
    if not Between.of(graph).is_patterned():
        return levels
    rungs = list(ladder(graph, problem.run))
    while rungs:
        between = Between.of(graph)
        groupings = [regrouping(level, rung) for rung in rungs]
        best = int(np.argmax([between.gain(grouping) for grouping in groupings]))
        if not between.supports(groupings[best]):
            break
        level, graph, rungs = rungs[best], graph.contract(groupings[best], problem.run), rungs[best + 1 :]
        levels.append(level)
    return levels
