"""Sorting by degree, which works only where the groups differ in density."""

import numpy as np

from planted.communities import spectral
from planted.communities.degrees import split_by_degree
from planted.communities.fit import Fit, refine
from planted.communities.problem import Problem
from planted.core.arrays import inverse_permutation


def solve(problem: Problem, k: int | None) -> Fit:
    network, count = problem.network, spectral.group_count(problem, k, "degree")
    labels = split_by_degree(network, count)
    if labels.max() + 1 < count:  # Too few degrees occur, so ties are cut at random.
        order = np.lexsort((problem.run.rng.random(network.n_nodes), network.degrees))
        labels = inverse_permutation(order) * count // network.n_nodes
    return refine(problem, labels, general=True, hold=True)
