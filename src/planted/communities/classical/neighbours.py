"""Counting common neighbours: in a dense random graph, two nodes of one group share more of them.

It relies on those counts being typical, so extra edges inside one group draw every node into it.
"""

import numpy as np

from planted.communities import spectral
from planted.communities.fit import Fit, refine
from planted.communities.problem import Problem
from planted.core.arrays import Array

MOST_ROUNDS = 10


def solve(problem: Problem, k: int | None) -> Fit:
    """Seed each group with a pivot's closest nodes. Then each node joins the group that it shares most with."""
    network, count = problem.network, spectral.group_count(problem, k, "common-neighbours")
    matrix, size = network.matrix(np.ones(network.n_slots, np.float32)), network.n_nodes

    def shared(members: Array) -> Array:
        """Return each node's mean number of common neighbours with the other members of each column."""
        totals = matrix @ (matrix @ members) - network.degrees[:, None] * members
        return totals / np.maximum(members.sum(axis=0) - members, 1)

    labels, pivots = np.full(size, -1), []
    for group in range(count):
        free = problem.run.rng.permutation(np.flatnonzero(labels < 0))
        pivots.append(free[0])
        counts = shared((np.arange(size) == free[0])[:, None].astype(np.float32))[free[1:], 0]
        closest = free[1:][np.argsort(-counts, kind="stable")[: len(free) // (count - group) - 1]]
        labels[closest] = labels[free[0]] = group
    for _ in problem.run.steps("counting common neighbours", MOST_ROUNDS):
        before, labels = labels, shared(np.eye(count, dtype=np.float32)[labels]).argmax(axis=1)
        if np.bincount(labels, minlength=count).min() == 0:
            labels[pivots] = np.arange(count)
        if (labels == before).all():
            break
    return refine(problem, labels, hold=True)
