"""Swaps of medoids. Throughout, `costs[j, i]` is what point i pays if it is served by j."""

import numpy as np

from planted.core.arrays import Array
from planted.core.jit import kernel, signed
from planted.core.run import Run
from planted.numerics.branching import Incumbent


def cost_of(costs: Array, medoids: Array) -> float:
    return float(costs[medoids].min(axis=0).sum())


def offer_swapped(costs: Array, medoids: Array, best: Incumbent, run: Run) -> None:
    """Swap medoids for other points while that gains, and offer the outcome."""
    medoids = medoids.astype(np.int64)
    for _ in run.steps("swapping medoids", 100):
        if not _sweep(costs, medoids):
            break
    best.offer(cost_of(costs, medoids), np.sort(medoids))


def by_swaps(costs: Array, k: int, best: Incumbent, prove: bool, run: Run) -> tuple[float, bool | None]:
    offer_swapped(costs, run.rng.choice(len(costs), k, replace=False), best, run)
    return 0.0, None


@kernel
def _sweep(costs: Array, medoids: Array) -> bool:
    """Try each point against all the medoids at once, and swap at the first gain, as FasterPAM does."""
    size, k = len(costs), len(medoids)
    first, second, owners = np.empty(size), np.empty(size), np.empty(size, np.int64)
    losses, changes, taken = np.empty(k), np.empty(k), np.zeros(size, np.bool_)
    stale, swapped, total = np.ones(size, np.bool_), False, 0.0
    taken[medoids], dirty = True, True
    for candidate in range(size):
        if taken[candidate]:
            continue
        if dirty:
            losses[:], total, dirty = 0, 0.0, False
            for point in range(size):
                if stale[point]:
                    first[point] = second[point] = np.inf
                    for at in range(k):
                        cost = costs[medoids[at], point]
                        owners[point] = at if cost < first[point] else owners[point]
                        first[point], second[point] = (
                            min(first[point], cost),
                            min(second[point], max(first[point], cost)),
                        )
                    if k == 1:
                        second[point] = costs[:, point].max()
                losses[owners[point]] += second[point] - first[point]
                total += first[point]
        changes[:], shared = losses, 0.0
        for point in range(size):
            cost = costs[candidate, point]
            if cost < second[point]:
                shared += min(cost - first[point], 0)
                changes[owners[point]] += max(cost, first[point]) - second[point]
        at = signed(changes.argmin())
        if changes[at] + shared < -1e-12 * total:
            for point in range(size):
                stale[point] = min(costs[medoids[at], point], costs[candidate, point]) <= second[point]
            taken[medoids[at]], taken[candidate], medoids[at], dirty, swapped = False, True, candidate, True, True
    return swapped
