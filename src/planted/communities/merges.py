"""Merging groups by likelihood: to reach a number of groups, or to be rid of small ones."""

import numpy as np
from scipy import special

from planted.communities.partition import Partition
from planted.communities.problem import Problem
from planted.core.arrays import Array

# A stray group has under this part of the mean size, and is worth under this many times ln(n) nats.
STRAY_SIZE = 0.05
STRAY_WORTH = 10


def merge_down(problem: Problem, partition: Partition, k: int) -> Partition:
    """Merge the groups that the likelihood misses least, until k are left."""
    while partition.k > k:
        groups = np.arange(partition.k)
        partners, losses = _best_partners(problem, partition, groups)
        order = np.argsort(losses, kind="stable")
        partition = _merged(problem, partition, groups[order], partners[order], -(-(partition.k - k) // 4))
    return partition


def merge_small(problem: Problem, partition: Partition, min_size: int) -> Partition:
    """Merge groups, smallest first, until all have `min_size` nodes."""
    while partition.k > 1 and len(small := np.flatnonzero(partition.sizes < min_size)):
        small = small[np.argsort(partition.sizes[small], kind="stable")]
        partition = _merged(problem, partition, small, _best_partners(problem, partition, small)[0], len(small))
    return partition


def merge_strays(problem: Problem, partition: Partition) -> Partition:
    """Merge the specks: a tiny group that is worth next to nothing beside the others, or less than nothing."""
    log_nodes = np.log(problem.network.n_nodes)
    tiny = partition.sizes < STRAY_SIZE * partition.sizes.mean()
    small = np.flatnonzero(tiny | (partition.sizes <= log_nodes))
    if partition.k == 1 or not len(small):
        return partition
    partners, losses = _best_partners(problem, partition, small)
    stray = losses < np.where(tiny[small], STRAY_WORTH * log_nodes, 0)
    return _merged(problem, partition, small[stray], partners[stray], len(small)) if stray.any() else partition


def _best_partners(problem: Problem, partition: Partition, groups: Array) -> tuple[Array, Array]:
    """Return, for each of these groups, the best one to merge with, and the nats that the merge would lose.

    A group without neighbours joins the largest, which is where the prior puts nodes without evidence.
    """
    graph, sizes, rate = problem.between(partition), partition.sizes, partition.mixing.rate
    links = graph.matrix()[groups].tocoo()
    second, largest = np.argsort(sizes, kind="stable")[-2:]
    alone = np.flatnonzero(np.diff(graph.indptr)[groups] == 0)
    rows = np.concatenate([links.row, alone])
    others = np.concatenate([links.col, np.where(groups[alone] == largest, second, largest)])
    between, ones = np.concatenate([links.data, np.zeros(len(alone))]), groups[rows]

    def worth(slots: Array, share: Array, size: Array) -> Array:
        return slots / 2 * np.log1p((1 - rate) / (rate * share)) + special.gammaln(size + 1)

    apart = worth(graph.loops, graph.shares, sizes)
    loops, shares, size = (each[ones] + each[others] for each in (graph.loops, graph.shares, sizes))
    # One group fewer also changes the cost of the sizes, and of the groups' order, in `partition_cost`.
    fewer = np.log(partition.k * (partition.k - 1) / (sizes.sum() - partition.k + 1))
    losses = apart[ones] + apart[others] - worth(loops + 2 * between, shares, size) + fewer
    order = np.lexsort((losses, rows))
    best = order[np.searchsorted(rows[order], np.arange(len(groups)))]
    return others[best], losses[best]


def _merged(problem: Problem, partition: Partition, groups: Array, partners: Array, most: int) -> Partition:
    """Make up to `most` of these merges in order, skipping those that an earlier one has outdated."""
    targets, grown = np.arange(partition.k), set()
    for group, partner in zip(groups.tolist(), partners.tolist(), strict=True):
        if most and group not in grown and targets[partner] == partner:
            targets[group] = partner
            grown.add(partner)
            most -= 1
    return problem.merged(partition, targets)
