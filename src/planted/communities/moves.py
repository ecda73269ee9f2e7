"""Local moves: each node in turn joins the neighbouring group that raises modularity most."""

import numpy as np

from planted.communities.quotient import Quotient
from planted.core.arrays import Array, compact
from planted.core.jit import kernel, signed, single, unsigned
from planted.core.run import Run
from planted.numerics import lanes
from planted.numerics.chunks import within

MOST_SWEEPS = 24
# Sweeps end when fewer nodes than this move. Belief propagation or a coarser level settles the last ones.
SETTLED = 0.02


def fitted_resolution(inside: float, by_chance: float) -> float:
    """Return the resolution at which modularity is the likelihood of a partition (Newman, 2016).

    `inside` is the share of the weight inside its groups, and `by_chance` the share in a random graph.
    """
    inside = min(inside, 0.999)
    if not 0 < by_chance * 1.001 < inside:
        return 1.0
    rate_inside, rate_across = inside / by_chance, (1 - inside) / (1 - by_chance)
    return (rate_inside - rate_across) / np.log(rate_inside / rate_across)


def move_nodes(graph: Quotient, labels: Array, resolution: float, run: Run, *, finer: float = 0) -> Array:
    """Improve a partition until it settles. Given `finer`, the resolution stays that many times the fitted one."""
    n_nodes = graph.n_nodes
    shares = graph.shares.astype(np.float32)
    # The second half takes a phase's new labels, while its other chunks still read the first.
    both = np.empty(2 * n_nodes, np.uint32)
    tallies = np.zeros((len(graph.phases[0]), int(labels.max()) + 1, 2), np.float32)
    longest = int(np.diff(graph.indptr).max())
    for _ in run.steps("moving nodes", MOST_SWEEPS):
        both[:n_nodes] = labels
        totals = np.bincount(labels, graph.shares).astype(np.float32)
        moved, inside = _sweep(graph, shares, both, totals, tallies, resolution * graph.total, longest, run)
        labels = compact(both[:n_nodes])
        if moved <= SETTLED * n_nodes:
            break
        if finer:
            resolution = finer * fitted_resolution((inside + graph.loops.sum()) / graph.total, float(totals @ totals))
    return labels


def _sweep(
    graph: Quotient, shares: Array, both: Array, totals: Array, tallies: Array, penalty: float, longest: int, run: Run
) -> Array:
    def move(task: tuple[Array, tuple[int, int]]) -> tuple[int, float]:
        return _move(*graph.arrays, shares, both, totals, task[0], float(penalty), longest, *task[1])

    counts, sizes = [], np.bincount(both[: graph.n_nodes])
    for phase in graph.phases:
        counts += run.map(move, list(zip(tallies, phase, strict=True)))
        _settle(shares, both, totals, sizes, phase[0][0], phase[-1][1])
    return np.sum(counts, axis=0)


@kernel
def _move(
    indptr: Array,
    indices: Array,
    weights: Array,
    shares: Array,
    labels: Array,
    totals: Array,
    tally: Array,
    penalty: float,
    longest: int,
    first: int,
    last: int,
) -> tuple[int, float]:
    """Move a chunk's nodes. `tally` holds each group's links to the current node, and its share, side by side."""
    n_nodes, final = len(shares), unsigned(len(indices) - 1)
    for group in range(len(totals)):
        tally[group, 1] = totals[group]
    groups = np.empty(longest, np.uint32)
    moved, inside = 0, 0.0
    for node in range(first, last):
        start, stop = unsigned(indptr[node]), unsigned(indptr[node + 1])
        for slot in range(start, stop):
            lanes.prefetch(labels, indices[min(slot + unsigned(32), final)])
            other = signed(indices[slot])
            group = labels[unsigned(other + n_nodes * within(other, (first, node)))]
            groups[slot - start] = group
            tally[group, 0] += weights[slot]
        best = home = labels[node]
        tally[home, 1] -= shares[node]
        cost = single(penalty) * shares[node]
        best_links = tally[home, 0]
        best_gain = best_links - cost * tally[home, 1] + single(1e-5)
        for position in range(stop - start):
            group = groups[position]
            gain = tally[group, 0] - cost * tally[group, 1]
            best = lanes.choose(gain > best_gain, group, best)
            best_gain = max(gain, best_gain)
        inside += tally[best, 0]
        for position in range(stop - start):
            tally[groups[position], 0] = 0
        tally[best, 1] += shares[node]
        labels[n_nodes + node] = best
        moved += best != home
    return moved, inside


@kernel
def _settle(shares: Array, labels: Array, totals: Array, sizes: Array, first: int, last: int) -> None:
    """Apply a phase's moves, except those into a group that has emptied: two chunks would swap nodes for ever."""
    for node in range(first, last):
        home, chosen = labels[node], labels[len(shares) + node]
        if sizes[chosen]:
            labels[node] = chosen
            totals[home] -= shares[node]
            totals[chosen] += shares[node]
            sizes[home] -= 1
            sizes[chosen] += 1
