"""A quick lower bound: frustrated cycles that share out the edges' weights. Each holds a disagreement."""

import numpy as np

from planted.core.arrays import Array
from planted.core.jit import kernel
from planted.core.run import Run
from planted.parities.signed import Signed

LENGTHS = (3, 4, 5, 7, 12, 1 << 30)
# For each length, the searches stop after visiting this many slots, and this many more for each edge.
BUDGET, BUDGET_PER_EDGE = 20_000_000, 30


def packed_weight(graph: Signed, labels: Array, run: Run, *, two_labels: bool) -> float:
    """Pack short cycles first, each through one edge that `labels` gets wrong and others that they get right.

    With two labels any such cycle is frustrated. With more, it must have exactly one negative edge.
    """
    spare, total = np.abs(graph.weights), 0.0
    wrong = graph.disagreeing(labels) if two_labels else graph.weights < 0
    ends, budget = (graph.first, graph.second, np.flatnonzero(wrong)), BUDGET + BUDGET_PER_EDGE * graph.n_edges
    for step in run.steps("packing cycles", len(LENGTHS)):
        total += _pack(*graph.slots, *ends, ~wrong, spare, LENGTHS[step], budget)
    return total * (1 - 1e-12)


@kernel
def _pack(
    indptr: Array,
    neighbours: Array,
    edges: Array,
    first: Array,
    second: Array,
    starts: Array,
    usable: Array,
    spare: Array,
    length: int,
    budget: int,
) -> float:
    size, total, search = len(indptr) - 1, 0.0, 0
    seen, queue = np.zeros(size, np.int64), np.empty(size, np.int32)
    depths, arrivals = np.empty(size, np.int32), np.empty(size, np.int32)
    for edge in starts:
        while spare[edge] > 0 and budget > 0:
            source, goal, search = first[edge], second[edge], search + 1
            if indptr[source + 1] - indptr[source] > indptr[goal + 1] - indptr[goal]:
                source, goal = goal, source
            seen[source], queue[0], depths[source], head, tail = search, source, 0, 0, 1
            while head < tail and seen[goal] != search and depths[queue[head]] < length - 1:
                node, head = queue[head], head + 1
                budget -= indptr[node + 1] - indptr[node]
                for slot in range(indptr[node], indptr[node + 1]):
                    other = neighbours[slot]
                    if seen[other] != search and usable[edges[slot]] and spare[edges[slot]] > 0:
                        seen[other], depths[other], arrivals[other] = search, depths[node] + 1, edges[slot]
                        queue[tail], tail = other, tail + 1
            if seen[goal] != search:
                break
            amount = spare[edge]
            for taking in range(2):
                node = goal
                while node != source:
                    step = arrivals[node]
                    amount = amount if taking else min(amount, spare[step])
                    spare[step] -= amount * taking
                    node = first[step] + second[step] - node
            spare[edge] -= amount
            total += amount
    return total
