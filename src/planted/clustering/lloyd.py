"""Lloyd's iteration, with Hamerly's bounds to skip the points that cannot have changed cluster."""

import numpy as np

from planted.clustering.points import Points, own_distances
from planted.core.arrays import Array
from planted.core.jit import kernel, signed
from planted.core.result import Stop
from planted.core.run import Run

MOST_STEPS, BLOCK, CHUNK = 300, 128, 1 << 20


def iterate(
    points: Points,
    centres: Array,
    run: Run,
    *,
    tolerance: float = 0.0,
    stride: float = 1.0,
    most_steps: int = MOST_STEPS,
) -> Array:
    """Return labels, with no cluster empty.

    It ends when a step gains under `tolerance` of the cost. A `stride` between 1 and 2 overshoots the means, which
    still lowers the cost, and crosses flat stretches sooner.
    """
    size, k = len(points), len(centres)
    labels, slack, drift = np.full(size, -1, np.int32), np.full(size, -1.0), np.zeros(k)
    pieces = int(np.clip(points.values.size * k // CHUNK, 1, 16))
    chunks = [slice(size * at // pieces, size * (at + 1) // pieces) for at in range(pieces)]
    sums, sizes, cost = np.zeros_like(centres), np.zeros(k), 0.0

    def assign(rows: slice) -> tuple[Array, Array]:
        return _assign(points.values[rows], points.weights[rows], centres, drift, labels[rows], slack[rows])

    for step in run.steps("Lloyd's iteration", most_steps):
        changes = run.map(assign, chunks)
        sums, sizes = sums + sum(each[0] for each in changes), sizes + sum(each[1] for each in changes)
        if not (counts := sizes > 1e-9 * points.weights.min()).all() or (
            step % 20 == 0 and not np.bincount(labels, minlength=k).all()
        ):
            _fill_empty(points, centres, labels)
            means, sizes = points.means(labels, k)
            sums, slack[:] = means * sizes[:, None], -1
        moves = sums / sizes[:, None] - centres
        cost = cost or float(points.weights @ own_distances(points.values, centres, labels))
        if counts.all() and sizes @ (moves**2).sum(axis=1) <= max(tolerance, 1e-20) * cost:
            break
        centres, lengths = centres + stride * moves, stride * np.linalg.norm(moves, axis=1)
        drift = lengths + lengths.max()
    else:
        run.reached(Stop.ITERATION_LIMIT)
    _fill_empty(points, centres, labels)
    return labels


def _fill_empty(points: Points, centres: Array, labels: Array) -> None:
    """Give each empty cluster the farthest point that its own cluster can spare."""
    counts = np.bincount(labels, minlength=len(centres))
    for empty in np.flatnonzero(counts == 0):
        farthest = np.where(counts[labels] > 1, own_distances(points.values, centres, labels), -1).argmax()
        counts[labels[farthest]] -= 1
        labels[farthest], counts[empty] = empty, 1


@kernel
def _assign(
    values: Array, weights: Array, centres: Array, drift: Array, labels: Array, slack: Array
) -> tuple[Array, Array]:
    """`slack` is how much nearer each point is to its centre than to any other. Return the changes in the sums."""
    k, width = centres.shape
    sums, sizes, block = np.zeros((k, width)), np.zeros(k), np.zeros((BLOCK, width))
    rows, products, row = np.empty(BLOCK, np.int64), np.empty((k, BLOCK)), 0
    nearest, norms = np.empty(BLOCK, np.int64), np.zeros(k)
    first, second, own = np.empty(BLOCK), np.empty(BLOCK), np.empty(BLOCK)
    for label in range(k):
        for axis in range(width):
            norms[label] += centres[label, axis] ** 2
    while row < len(values):
        count = 0
        while count < BLOCK and row < len(values):
            slack[row] -= drift[labels[row]]
            rows[count] = row
            count, row = count + (slack[row] <= 0), row + 1
        for at in range(count):
            total = 0.0
            for axis in range(width):
                block[at, axis] = values[rows[at], axis]
                total += block[at, axis] ** 2
            own[at] = total
        np.dot(centres, block.T, products)
        first[:], second[:] = np.inf, np.inf
        for label in range(k):
            for at in range(BLOCK):
                distance = norms[label] - 2 * products[label, at]
                nearer = distance < first[at]
                runner = first[at] if nearer else distance
                second[at] = runner if runner < second[at] else second[at]
                nearest[at], first[at] = label if nearer else nearest[at], distance if nearer else first[at]
        for at in range(count):
            point, new = rows[at], nearest[at]
            slack[point] = np.sqrt(max(second[at] + own[at], 0)) - np.sqrt(max(first[at] + own[at], 0))
            if second[at] - first[at] < 1e-12 * own[at]:  # Far from the origin, the products lose the difference.
                new, least, slack[point] = 0, np.inf, 0
                for label in range(k):
                    total = 0.0
                    for axis in range(width):
                        total += (block[at, axis] - centres[label, axis]) ** 2
                    new, least = (label, total) if total < least else (new, least)
            if new != labels[point]:
                for label, weight in (
                    (new, weights[point]),
                    (signed(labels[point]), -weights[point] * (labels[point] >= 0)),
                ):
                    sizes[label] += weight
                    for axis in range(width):
                        sums[label, axis] += weight * block[at, axis]
                labels[point] = new
    return sums, sizes


def nearest(values: Array, centres: Array) -> Array:
    """Return the nearest centre of each point."""
    origin, labels = centres.mean(axis=0, dtype=np.float64), np.full(len(values), -1, np.int32)
    shifted = np.ascontiguousarray(values - origin), np.ones(len(values)), np.ascontiguousarray(centres - origin)
    _assign(*shifted, np.zeros(len(centres)), labels, np.full(len(values), -1.0))
    return labels


def spread_points(points: Points, k: int, rng: np.random.Generator, trials: int = 1) -> Array:
    """Draw each centre in proportion to the squared distance from those before it, keeping the best of some trials."""
    return points.values[_spread(points.values, points.weights, rng.random((k, trials)))]


@kernel
def _spread(values: Array, weights: Array, draws: Array) -> Array:
    chosen, distances = np.zeros(len(draws), np.int64), np.full(len(values), 1e100)
    trial, kept, totals = np.empty(len(values)), np.empty(len(values)), np.cumsum(weights)
    for at in range(len(draws)):
        least = np.inf
        for draw in draws[at]:
            centre, cost = min(np.searchsorted(totals, draw * totals[-1]), len(values) - 1), 0.0
            for row in range(len(values)):
                total = 0.0
                for axis in range(values.shape[1]):
                    total += (values[row, axis] - values[centre, axis]) ** 2
                trial[row] = min(total, distances[row])
                cost += weights[row] * trial[row]
            if cost < least:
                chosen[at], least, trial, kept = centre, cost, kept, trial
        distances[:] = kept
        totals = np.cumsum(weights * distances)
    return chosen


def from_random_points(points: Points, k: int, run: Run) -> Array:
    return iterate(
        points, points.values[run.rng.choice(len(points), k, False, points.weights / points.weights.sum())], run
    )


def from_spread_points(points: Points, k: int, run: Run) -> Array:
    return iterate(points, spread_points(points, k, run.rng), run)
