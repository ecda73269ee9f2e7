"""The default search for k-means: move a centre to where one is lacking, settle by Hartigan's moves, keep gains."""

import numpy as np

from planted.clustering.lloyd import iterate, spread_points
from planted.clustering.points import Points, cluster_sums, own_distances
from planted.core.arrays import Array
from planted.core.jit import inlined, kernel
from planted.core.run import Run
from planted.numerics.random_bits import below, seeded, uniform

CHAINS = 2
# Up to this many points, and this many a cluster, the search runs on them all.
MOST_SEARCHED, SAMPLE_PER_CLUSTER = 5000, 80
# A chain's work, counted in coordinates compared. On a sample it gets about what a pass over all the data would.
BUDGET, PASSES = 1_500_000_000, 0.3
# A chain ends after this many swaps a cluster without a new best.
PATIENCE = 40
# A swap that costs up to this part of a cluster's share may be kept, which lets a chain cross low ridges.
LENIENCE = 0.02
TOLERANCE, STRIDE, GROWTH = 4e-7, 1.7, 6


def search(points: Points, k: int, run: Run, patience: int = PATIENCE) -> Array:
    """Search a sample, and refine its centres on ever more of the data."""
    if k in (1, len(points)):
        return np.arange(len(points), dtype=np.int32) % k
    size = max(MOST_SEARCHED, SAMPLE_PER_CLUSTER * k)
    if len(points) <= size:
        return iterate(points, points.means(_swapped(points, k, run, BUDGET, patience), k)[0], run)
    sample = _sample(points, size, k, run)
    centres = sample.means(_swapped(sample, k, run, PASSES * points.values.size * k + 3e7, patience), k)[0]
    with run.optional():
        while (size := GROWTH * size) < len(points) / 3:
            sample = _sample(points, size, k, run)
            centres = sample.means(iterate(sample, centres, run, tolerance=TOLERANCE, stride=STRIDE), k)[0]
    return iterate(points, centres, run, tolerance=TOLERANCE, stride=STRIDE)


def _sample(points: Points, size: int, k: int, run: Run) -> Points:
    """Favour far points, and weight them down to match, so that a small and distant cluster is not missed."""
    far = points.weights * own_distances(
        points.values, points.values[[len(points) // 2]], np.zeros(len(points), np.int32)
    )
    chances = np.minimum(
        size * (0.7 * points.weights / points.weights.sum() + 0.3 * far / far.sum()) + 4 * k / len(points), 1
    )
    rows = np.flatnonzero(run.rng.random(len(points)) < chances)
    return Points(points.values[rows], points.weights[rows] / chances[rows])


def _swapped(points: Points, k: int, run: Run, budget: float, patience: int) -> Array:
    def start(rng: np.random.Generator) -> tuple[Array, ...]:
        centres = spread_points(points, k, rng, 2 + int(np.log(k)))
        labels = _start(points.values, points.weights, centres)
        # The current labels and the best, and then their costs, the work done and the swaps since the best.
        return labels, labels.copy(), np.array([*[points.cost(labels)] * 2, 0, 0]), seeded(rng)

    def advance(chain: tuple[Array, ...]) -> None:
        _swap(points.values, points.weights, k, chain[2][2] + stretch, patience * k, *chain)

    chains, stretch = run.map(start, run.rng.spawn(CHAINS)), 2e5
    for _ in run.steps("swapping centres", 1 << 30):
        if not (live := [chain for chain in chains if chain[2][2] < budget and chain[2][3] < patience * k]):
            break
        # Two chains that agree need less patience, the more so where each swap is costly.
        figures = np.array([chain[2] for chain in chains])
        if np.ptp(figures[:, 1]) <= 1e-9 * figures[0, 1] and figures[:, 3].min() >= k * 1e5 / points.values.size:
            break
        stretch = min(1.5 * stretch, 5e7)
        run.map(advance, live)
    return min(chains, key=lambda chain: chain[2][1])[1]


@inlined
def _distance(first: Array, one: int, second: Array, other: int) -> float:
    total = 0.0
    for axis in range(first.shape[1]):
        total += (first[one, axis] - second[other, axis]) ** 2
    return total


@kernel
def _start(values: Array, weights: Array, centres: Array) -> Array:
    labels = np.zeros(len(values), np.int32)
    for row in range(len(values)):
        least = np.inf
        for label in range(len(centres)):
            distance = _distance(values, row, centres, label)
            if distance < least:
                labels[row], least = label, distance
    _settle(values, weights, labels, np.ones(len(centres), np.bool_), np.inf)
    return labels


@kernel
def _settle(values: Array, weights: Array, labels: Array, changed: Array, goal: float) -> tuple[float, int]:
    """Move single points while that lowers the cost, or until `goal` is out of reach. Return the cost and work.

    A point is tried only against clusters near its own, and only if one of the two has changed.
    """
    k, width = len(changed), values.shape[1]
    centres, sizes = cluster_sums(values, weights, labels, k)
    counts, reach = np.bincount(labels, minlength=k), np.zeros(k)
    if counts.min() == 0:
        return np.inf, values.size
    centres /= sizes.reshape(k, 1)
    distances = own_distances(values, centres, labels)
    cost, work = np.dot(weights, distances), 4 * values.size
    for row in range(len(values)):
        reach[labels[row]] = max(reach[labels[row]], distances[row])
    rivals, n_rivals, gaps = np.empty((k, k), np.int32), np.zeros(k, np.int64), np.empty((k, k))
    for turn in range(100):
        n_rivals[:] = 0
        for one in range(k):
            for other in range(k if changed[one] else 0):
                if other > one or not changed[other]:
                    gap = _distance(centres, one, centres, other) / 4.5
                    for own, rival in (one, other), (other, one):
                        if gap < reach[own] or sizes[rival] < 0.2 * sizes[own] or counts[own] < 20:
                            rivals[own, n_rivals[own]], gaps[own, n_rivals[own]] = (
                                rival,
                                gap * (counts[rival] >= 20 and counts[own] >= 20),
                            )
                            n_rivals[own] += 1
            work += k * width * changed[one]
        changed[:], gained = False, 0.0
        for row in range(len(values)):
            own, weight = labels[row], weights[row]
            if n_rivals[own] == 0 or counts[own] == 1:
                continue
            distance = _distance(values, row, centres, own)
            saving = least = distance * sizes[own] / max(sizes[own] - weight, 1e-300)
            best = own
            for at in range(n_rivals[own]):
                if gaps[own, at] < distance:
                    rival = rivals[own, at]
                    added = _distance(values, row, centres, rival) * sizes[rival] / (sizes[rival] + weight)
                    best, least, work = rival if added < least else best, min(added, least), work + width + 4
            work += width + 4 + n_rivals[own]
            if least < saving * (1 - 1e-12):
                gained += weight * (saving - least)
                for label, sign in (own, -1), (best, 1):
                    sizes[label] += sign * weight
                    counts[label], changed[label] = counts[label] + sign, True
                    for axis in range(width):
                        centres[label, axis] += (
                            sign * weight / sizes[label] * (values[row, axis] - centres[label, axis])
                        )
                labels[row], reach[best] = best, max(reach[best], least)
        cost, work = cost - gained, work + len(values)
        if gained <= 1e-7 * cost or (turn >= 2 and cost - 12 * gained > goal):
            break
    return cost, work


@kernel
def _swap(
    values: Array,
    weights: Array,
    k: int,
    until: float,
    patience: int,
    current: Array,
    best: Array,
    figures: Array,
    state: Array,
) -> None:
    size, stale = len(values), True
    distances, others, fallback = np.empty(size), np.empty(size), np.empty(size, np.int32)
    totals, to_new, losses = np.empty(size), np.empty(size), np.empty(k)
    while figures[2] < until and figures[3] < patience:
        if stale:
            centres, sizes = cluster_sums(values, weights, current, k)
            centres /= sizes.reshape(k, 1)
            distances, others[:] = own_distances(values, centres, current), np.inf
            for row in range(size):
                for label in range(k):
                    distance = _distance(values, row, centres, label)
                    if distance < others[row] and label != current[row]:
                        others[row], fallback[row] = distance, label
            totals, stale = np.cumsum(weights * distances), False
            figures[2] += values.size * k
        new, losses[:] = min(np.searchsorted(totals, uniform(state) * totals[-1]), size - 1), 0
        for row in range(size):
            to_new[row] = _distance(values, row, values, new)
            losses[current[row]] += weights[row] * (min(others[row], to_new[row]) - min(distances[row], to_new[row]))
        # The centre that goes is the least missed of a few.
        gone = below(state, k)
        for _ in range(below(state, 1 + k // 2) if figures[3] % 2 else below(state, 3)):
            other = below(state, k)
            gone = other if losses[other] < losses[gone] else gone
        trial, changed = current.copy(), np.zeros(k, np.bool_)
        for row in range(size):
            label, distance = (fallback[row], others[row]) if current[row] == gone else (current[row], distances[row])
            trial[row] = gone if to_new[row] <= distance else label
            if trial[row] != current[row]:
                changed[trial[row]] = changed[current[row]] = True
        goal = max(figures[0], figures[1] * (1 + LENIENCE / k * uniform(state)))
        cost, work = _settle(values, weights, trial, changed, goal)
        figures[2], figures[3] = figures[2] + work + 3 * values.size, figures[3] + 1
        if cost < goal and abs(cost - figures[0]) > 1e-10 * cost:
            current[:], figures[0], stale = trial, cost, True
            if cost < figures[1] * (1 - 1e-10):
                figures[3] *= cost > figures[1] * (1 - 1e-5)
                best[:], figures[1] = trial, cost
