"""Best-first branch and bound, for any minimisation that can bound a part of its search space."""

import heapq
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, TypeVar

import numpy as np

from planted.core.errors import InputError, probability
from planted.core.result import Stop
from planted.core.run import Run

Node = TypeVar("Node")

MOST_NODES = 100_000


def checked_gap(gap: float) -> float:
    if probability("gap", gap) == 1:
        raise InputError("gap must be below 1.")
    return float(gap)


@dataclass(eq=False)
class Incumbent:
    """The best solution so far, and the rule for when a bound is near enough to it.

    Attributes:
        gap: The relative gap that is good enough.
        whole: Whether all values differ by whole numbers.
        offset: What the caller adds to a value, which the relative gap must allow for.
    """

    value: float = np.inf
    solution: Any = None
    gap: float = 1e-6
    whole: bool = False
    offset: float = 0.0

    def offer(self, value: float, solution: Any) -> None:
        if value < self.value:
            self.value, self.solution = float(value), solution

    @property
    def cutoff(self) -> float:
        """A bound this high ends the search."""
        if self.value == np.inf:
            return np.inf
        return self.value - max(0.9 * self.gap * abs(self.value + self.offset), (1 - 1e-6) * self.whole)

    def rounded(self, bound: float) -> float:
        """Return a bound, raised to the next possible value."""
        if self.whole and np.isfinite(bound - self.value):
            bound = self.value - np.floor(self.value - bound + 1e-7)
        return float(min(bound, self.value))

    def closing(self, bound: float) -> float:
        """Return a bound as it is, unless rounding it proves the value."""
        return self.value if self.rounded(bound) == self.value else bound


def branch_and_bound(
    root: Node,
    explore: Callable[[Node], tuple[float, Sequence[Node]]],
    best: Incumbent,
    run: Run,
    *,
    floor: float = -np.inf,
    most_nodes: int = MOST_NODES,
) -> tuple[float, int]:
    """Return a lower bound on every solution, and the number of nodes explored.

    `explore` returns a node's bound and the children that divide it, and offers any solutions that it meets to `best`.
    `floor` is a bound that is already known.
    """
    order, closed, explored = count(0, -1), np.inf, 0
    waiting = [(floor, floor, next(order), root)]
    for _ in run.steps("proving", most_nodes):
        if not waiting or waiting[0][0] >= best.cutoff:
            break
        _, inherited, _, node = heapq.heappop(waiting)
        bound, children = explore(node)
        bound, explored = max(bound, inherited), explored + 1
        if bound >= best.cutoff or not children:
            closed = min(closed, bound)
            continue
        for child in children:  # Without a solution to prune by, go deep to find one.
            heapq.heappush(waiting, (bound if best.value < np.inf else -np.inf, bound, next(order), child))
    bound = min([closed, *(entry[1] for entry in waiting)])
    if bound < best.cutoff and most_nodes > 1:
        run.reached(Stop.NODE_LIMIT if waiting else Stop.ITERATION_LIMIT)
    return best.rounded(bound), explored
