"""Multilevel moves that end with a given number of groups."""

import numpy as np

from planted.communities.fit import Fit, refine
from planted.communities.hierarchy import ladder
from planted.communities.merges import merge_down
from planted.communities.moves import move_nodes
from planted.communities.multilevel import fine_groups
from planted.communities.partition import Partition
from planted.communities.problem import Problem


def cut_to(problem: Problem, partition: Partition, k: int) -> Partition:
    """Turn a partition into one of exactly k groups: split it by higher resolutions, or merge it."""
    if partition.k < k:
        partition = _just_enough_groups(problem, k)
    fine = partition
    for grouping in ladder(problem.between(fine), problem.run):
        # Specks do not count, or they would crowd out the real groups.
        sizes = np.bincount(grouping, fine.sizes)
        if (sizes > sizes.sum() / (20 * k)).sum() < k:
            break
        partition = problem.merged(fine, grouping)
    return merge_down(problem, partition, k)


def _just_enough_groups(problem: Problem, k: int) -> Partition:
    """Search for the lowest resolution that gives k groups. A high enough one leaves every node alone."""
    low, high, best = 0.5, np.inf, np.arange(problem.network.n_nodes)
    while high > 1.1 * low and best.max() >= k and low < problem.network.n_slots:
        resolution = min(2 * low, np.sqrt(low * high))
        labels = move_nodes(problem.quotient, np.arange(len(best)), resolution, problem.run)
        low, high, best = (low, resolution, labels) if labels.max() + 1 >= k else (resolution, high, best)
        if problem.run.out_of_time():
            break
    return problem.partition(best)


def exactly(problem: Problem, k: int) -> Fit:
    """Find exactly k groups by multilevel moves and belief propagation."""
    raw = problem.partition(fine_groups(problem))
    fine = refine(problem, raw.labels).partition
    start = cut_to(problem, fine if fine.k >= k else raw, k)
    fit = refine(problem, start.labels)
    return fit if fit.k == k else refine(problem, start.labels, hold=True)
