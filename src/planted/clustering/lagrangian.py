"""The k-median LP through its Lagrangian dual, and branching on which points are medoids.

Given a price for serving each point, a medoid earns whatever it saves its customers. The prices, less the earnings of
the k best, bound the cost from below.
"""

from contextlib import nullcontext

import numpy as np

from planted.clustering.medoids import by_swaps, cost_of, offer_swapped
from planted.core.arrays import Array
from planted.core.jit import kernel
from planted.core.run import Run
from planted.numerics.branching import MOST_NODES, Incumbent, branch_and_bound

FREE, OPEN, CLOSED = 0, 1, 2
STEPS_PER_ROUND, ROOT_ROUNDS, NODE_ROUNDS = 50, 100, 8
# By default the ascent stops after reading this many costs.
BUDGET = 4_000_000_000
# Up to this many points, the default also branches a little.
MOST_BRANCHED, DEFAULT_NODES = 1000, 20

# Each point's state as a medoid, and the parent's prices.
Node = tuple[Array, Array]


def earnings(costs: Array, prices: Array) -> Array:
    return _earnings(costs, prices, np.arange(len(costs)))


def dual_value(prices: Array, earned: Array) -> float:
    return float(prices.sum() - earned.sum() - 1e-13 * (np.abs(prices).sum() + earned.sum()))


def solve(
    costs: Array, k: int, best: Incumbent, prove: bool, run: Run, budget: float = BUDGET
) -> tuple[float, bool | None]:
    """Return a bound, and whether the LP alone proved the answer."""
    by_swaps(costs, k, best, prove, run)
    rounds = ROOT_ROUNDS if prove else int(np.clip(budget / costs.size / STEPS_PER_ROUND, 1, ROOT_ROUNDS))
    tried, root_bound = set[bytes](), -np.inf

    def explore(node: Node) -> tuple[float, list[Node]]:
        nonlocal root_bound
        at_root, states, prices = node is root, node[0].copy(), node[1].copy()
        bound, dropped, usage = -np.inf, np.inf, np.zeros(len(costs))
        direction, step, history = np.zeros(len(costs)), np.array([0.3, 0.0]), [-np.inf] * 4
        for turn in run.steps("raising the bound", rounds if at_root else NODE_ROUNDS):
            opened, free = np.flatnonzero(states == OPEN), np.flatnonzero(states == FREE)
            if not 0 < (wanted := k - len(opened)) < len(free):
                medoids = np.append(opened, free[:wanted])
                best.offer(bound := cost_of(costs, medoids), np.sort(medoids))
                break
            _ascend(costs, opened, free, wanted, best.value, prices, direction, usage, step, STEPS_PER_ROUND)
            earned = _earnings(costs, prices, free)
            order = np.argsort(-earned, kind="stable")
            value = dual_value(prices, np.append(_earnings(costs, prices, opened), earned[order[:wanted]]))
            bound = max(bound, value)
            for medoids in free[order[:wanted]], free[np.argsort(-usage[free], kind="stable")[:wanted]]:
                medoids = np.sort(np.append(opened, medoids))
                promising = at_root or cost_of(costs, medoids) < 1.002 * best.value
                if bound < best.cutoff and promising and medoids.tobytes() not in tried and (turn < 4 or turn % 2):
                    tried.add(medoids.tobytes())
                    offer_swapped(costs, medoids, best, run)
            history.append(bound)
            if bound >= best.cutoff or bound - history[-5 if at_root else -2] < (0.02 if at_root else 0.15) * (
                best.cutoff - bound
            ):
                break
            # Forcing a point in or out costs at least its distance from the margin.
            inside = np.isin(np.arange(len(free)), order[:wanted])
            forced = value + np.where(inside, earned - earned[order[wanted]], earned[order[wanted - 1]] - earned)
            settled = forced >= best.cutoff
            states[free[settled]], dropped = (
                np.where(inside, OPEN, CLOSED)[settled],
                forced[settled].min(initial=dropped),
            )
        root_bound, free = min(bound, dropped) if at_root else root_bound, np.flatnonzero(states == FREE)
        if bound >= best.cutoff or not len(free):
            return min(bound if len(free) else cost_of(costs, np.flatnonzero(states == OPEN)), dropped), []
        floors.append(dropped)
        choice = np.arange(len(states)) == free[np.abs(usage[free] - 0.5).argmin()]
        wanted = k - int(np.count_nonzero(states == OPEN))
        options = [CLOSED] * (len(free) > wanted) + [OPEN] * (wanted > 0)
        return bound, [(np.where(choice, state, states), prices) for state in options]

    floors: list[float] = []  # The bounds of the parts that fixing set aside.
    root = np.full(len(costs), FREE), costs[best.solution].min(axis=0)
    with nullcontext() if prove else run.optional():
        most_nodes = MOST_NODES if prove else DEFAULT_NODES if len(costs) <= MOST_BRANCHED else 1
        bound = branch_and_bound(root, explore, best, run, floor=0.0, most_nodes=most_nodes)[0]
    return best.rounded(min([bound, *floors])), root_bound >= best.cutoff or not best.value


def solve_fully(costs: Array, k: int, best: Incumbent, prove: bool, run: Run) -> tuple[float, bool | None]:
    return solve(costs, k, best, prove, run, np.inf)


@kernel
def _earnings(costs: Array, prices: Array, medoids: Array) -> Array:
    earned = np.empty(len(medoids))
    for at in range(len(medoids)):
        row, total = costs[medoids[at]], 0.0
        for point in range(len(prices)):
            saving = prices[point] - row[point]
            total += saving + abs(saving)
        earned[at] = total / 2
    return earned


@kernel
def _ascend(
    costs: Array,
    opened: Array,
    free: Array,
    wanted: int,
    goal: float,
    prices: Array,
    direction: Array,
    usage: Array,
    step: Array,
    count: int,
) -> None:
    """The volume algorithm: step from the best prices along averaged subgradients. `usage` averages the medoids."""
    trial, slope, value = prices.copy(), np.empty(len(prices)), -np.inf
    for _ in range(count):
        earned = _earnings(costs, trial, free)
        top = np.argsort(-earned)[:wanted]
        reached = trial.sum() - earned[top].sum() - _earnings(costs, trial, opened).sum()
        blend = 0.1 if step[1] else 1.0
        slope[:], step[1] = 1, 1
        usage *= 1 - blend
        for medoid in np.concatenate((opened, free[top])):
            usage[medoid] += blend
            for point in range(len(prices)):
                slope[point] -= costs[medoid, point] < trial[point]
        if reached > value:
            step[0] = min(step[0] * (1.1 if np.dot(slope, direction) >= 0 else 1.0), 2)
            value, prices[:] = reached, trial
        else:
            step[0] *= 0.97
        direction += blend * (slope - direction)
        length = np.dot(direction, direction)
        if length < 1e-18 or value >= goal:
            break
        trial = prices + step[0] * (goal - value) / length * direction
