"""The primal-dual algorithm of Jain and Vazirani, which on a metric is within a factor of 6 on average."""

import numpy as np

from planted.clustering.lagrangian import dual_value, earnings
from planted.clustering.medoids import cost_of
from planted.core.arrays import Array
from planted.core.jit import kernel
from planted.core.run import Run
from planted.numerics.branching import Incumbent

BISECTIONS, ROUNDINGS = 40, 50


def solve(costs: Array, k: int, best: Incumbent, prove: bool, run: Run) -> tuple[float, bool | None]:
    """Search for the fee at which k medoids open. If none gives exactly k, mix the answers on either side."""
    order, bound = np.argsort(costs, axis=None, kind="stable"), 0.0
    low, high = costs.sum() * 1e-15, float(costs.sum(axis=1).max())
    few, many = np.array([costs.sum(axis=1).argmin()]), np.arange(len(costs))
    for _ in run.steps("searching for the fee", BISECTIONS * (1 < k < len(costs) and high > 0)):
        prices, opened = _grow(costs, order, fee := np.sqrt(low * high))
        bound = max(bound, dual_value(prices, np.sort(earnings(costs, prices))[-k:]))
        few, many, low, high = (opened, many, low, fee) if len(opened) <= k else (few, opened, fee, high)
        if len(few) == k:
            break
    partners = np.unique(many[costs[np.ix_(many, few)].argmin(axis=0)])
    for at in range(ROUNDINGS):
        base = partners if at % 2 else few
        medoids = np.append(base, run.rng.permutation(np.setdiff1d(many, base))[: k - len(base)])
        best.offer(cost_of(costs, medoids), np.sort(medoids))
    return bound, None


@kernel
def _grow(costs: Array, order: Array, fee: float) -> tuple[Array, Array]:
    """Raise every unserved point's price together. A medoid opens once what it would save them covers the fee.

    Return the prices, and those medoids of which no two were paid for by the same point.
    """
    size, edge, unserved = len(costs), 0, len(costs)
    prices, paid, payers = np.full(size, np.inf), np.zeros(size), np.zeros(size)
    is_open, opened, reached = np.zeros(size, np.bool_), [0][:0], np.zeros((size, size), np.bool_)
    due, next_open = np.inf, 0
    while unserved:
        medoid, point = divmod(order[min(edge, len(order) - 1)], size)
        if edge < len(order) and costs[medoid, point] <= due:
            edge, now, first, last = edge + 1, costs[medoid, point], point, point + 1
            if prices[point] < np.inf:
                continue
            reached[medoid, point] = True
            paid[medoid], payers[medoid] = paid[medoid] - now, payers[medoid] + 1
            if not is_open[medoid]:
                if (fee - paid[medoid]) / payers[medoid] < due:
                    due, next_open = (fee - paid[medoid]) / payers[medoid], medoid
                continue
        else:
            now, medoid, first, last, is_open[next_open] = due, next_open, 0, size, True
            opened.append(medoid)
        for point in range(first, last):
            if reached[medoid, point] and prices[point] == np.inf:
                prices[point], unserved = now, unserved - 1
                for other in range(size):
                    paid[other] += now * reached[other, point]
                    payers[other] -= reached[other, point]
        due = np.inf
        for other in range(size):
            if payers[other] and not is_open[other] and (fee - paid[other]) / payers[other] < due:
                due, next_open = (fee - paid[other]) / payers[other], other
    claimed, kept = np.zeros(size, np.bool_), [0][:0]
    for medoid in opened:
        customers = prices > costs[medoid]
        if not (customers & claimed).any():
            claimed |= customers
            kept.append(medoid)
    return prices, np.array(kept)
