"""Overlapping groups: each node belongs to a set of them, and spreads its edges evenly over that set.

An edge between nodes with shares u and v of the groups has the rate μ + (1 − μ) Σ_r u_r v_r / q_r. A node weighs
every subset of its four likeliest groups, given its neighbours' expected shares. How common each size of set is, for
each degree, is learned along with μ.
"""

import numpy as np
from scipy import sparse, special

from planted.communities.fit import Fit
from planted.communities.priors import in_proportion
from planted.communities.problem import Problem
from planted.core.arrays import Array, compact
from planted.core.jit import kernel
from planted.numerics.chunks import Chunk

CANDIDATES = 4
SUBSETS = 1 << CANDIDATES
# Row c says which subsets hold candidate c.
HOLDS = (np.arange(SUBSETS) >> np.arange(CANDIDATES)[:, None] & 1).astype(np.float32)
SET_SIZES = HOLDS.sum(axis=0).astype(np.int64)
MOST_SWEEPS = 60
TOLERANCE = 1e-3
FIRST_PRIOR = np.array([0.8, 0.15, 0.04, 0.01])
DEGREE_STEP = 1.25


def memberships(problem: Problem, fit: Fit) -> sparse.csr_array:
    """Return nodes by groups: the probability of a node's own group, and of others likelier than not."""
    network, run, size = problem.network, problem.run, problem.network.n_nodes
    groups = np.repeat(fit.labels.astype(np.uint32)[:, None], CANDIDATES, axis=1)
    shares, chances = np.zeros((2, size, CANDIDATES), np.float32)
    shares[:, 0] = chances[:, 0] = 1
    classes = compact((np.log(network.degrees) / np.log(DEGREE_STEP)).astype(np.int32))
    priors, rate = np.tile(FIRST_PRIOR, (classes.max() + 1, 1)), min(fit.partition.mixing.rate, 0.9)
    for _ in run.steps("finding overlaps", MOST_SWEEPS if fit.k > 1 else 0):
        totals = np.bincount(groups.ravel(), (shares * network.degrees[:, None]).ravel(), fit.k) / network.n_slots
        # A set's prior is its size's, shared among the sets of that size in proportion to their groups.
        by_subset = np.column_stack([np.zeros(len(priors)), priors * special.factorial([1, 2, 3, 4])])[:, SET_SIZES]
        by_subset /= _distinct_draws(totals)[SET_SIZES]
        model = np.maximum(totals, 1 / network.n_slots).astype(np.float32), by_subset.astype(np.float32), classes, rate
        new_groups, new_shares = np.empty_like(groups), np.empty_like(shares)

        def update(rows: Chunk) -> tuple[Array, float]:
            sizes = np.zeros((classes.max() + 1, SUBSETS))
            state = fit.labels, groups, shares, new_groups, new_shares, chances  # noqa: B023
            return sizes, _sweep(network.indptr, network.indices, *state, *model, sizes, *rows)  # noqa: B023

        sizes, outside = (sum(each) for each in zip(*run.map(update, network.chunks), strict=True))
        change = np.abs(new_shares[:, 0] - shares[:, 0]).mean()
        groups, shares, rate = new_groups, new_shares, float(np.clip(outside / network.n_slots, 1e-3, 0.99))
        priors = in_proportion(sizes @ (SET_SIZES[:, None] == np.arange(1, CANDIDATES + 1)))
        if change < TOLERANCE:
            break
    kept = chances > 0.5
    kept[:, 0] = True
    return sparse.csr_array((np.maximum(chances[kept], 1e-6), (np.nonzero(kept)[0], groups[kept])), (size, fit.k))


def _distinct_draws(shares: Array) -> Array:
    """Return the chances that 0 to 4 groups, drawn by their shares, all differ (Newton's identities)."""
    sums, symmetric = [np.sum(shares**power) for power in range(CANDIDATES + 1)], [1.0]
    for size in range(1, CANDIDATES + 1):
        symmetric.append(sum((-1) ** (at - 1) * symmetric[size - at] * sums[at] for at in range(1, size + 1)) / size)
    return np.maximum(np.array(symmetric) * special.factorial(np.arange(CANDIDATES + 1)), 1e-9)


@kernel
def _sweep(
    indptr: Array,
    indices: Array,
    labels: Array,
    groups: Array,
    shares: Array,
    new_groups: Array,
    new_shares: Array,
    chances: Array,
    totals: Array,
    priors: Array,
    classes: Array,
    rate: float,
    sizes: Array,
    first: int,
    last: int,
) -> float:
    """Update a chunk's nodes. Return how many of their edges' ends the model expects to be outside any group."""
    pull = np.zeros(len(totals), np.float32)
    links, weights = np.empty(CANDIDATES, np.float32), np.empty(SUBSETS)
    outside, strays = 0.0, np.empty(SUBSETS)
    for node in range(first, last):
        neighbours = indices[indptr[node] : indptr[node + 1]]
        for other in neighbours:
            for at in range(CANDIDATES):
                pull[groups[other, at]] += shares[other, at]
        # The node's own group comes first, then those that hold most of its neighbours beyond chance.
        mine, count = new_groups[node], 1
        mine[:] = labels[node]
        pull[mine[0]] = 0
        for _ in range(CANDIDATES - 1):
            best = -np.inf
            for other in neighbours:
                for group in groups[other]:
                    if pull[group] > 0 and pull[group] - len(neighbours) * totals[group] > best:
                        best, mine[count] = pull[group] - len(neighbours) * totals[group], group
            pull[mine[count]] = 0
            count += best > -np.inf
        weights[:], strays[:] = priors[classes[node]], 0
        weights[1 << count :] = 0
        for at in range(count):
            for subset in range(SUBSETS):
                weights[subset] *= totals[mine[at]] if HOLDS[at, subset] else 1
        for other in neighbours:
            links[:] = 0
            for theirs in range(CANDIDATES):
                pull[groups[other, theirs]] = 0
                for at in range(count):
                    links[at] += (groups[other, theirs] == mine[at]) * shares[other, theirs] / totals[mine[at]]
            largest = 0.0
            for subset in range(1, 1 << count):
                inside = 0.0
                for at in range(count):
                    inside += HOLDS[at, subset] * links[at]
                factor = rate + (1 - rate) * inside / SET_SIZES[subset]
                weights[subset] *= factor
                strays[subset] += rate / factor
                largest = max(largest, weights[subset])
            for subset in range(1, 1 << count):
                weights[subset] = max(weights[subset] / largest, 1e-250)
        norm = weights.sum()
        new_shares[node], chances[node] = 0, 0
        for subset in range(1, 1 << count):
            chance = weights[subset] / norm
            sizes[classes[node], subset] += chance
            outside += chance * strays[subset]
            for at in range(count):
                chances[node, at] += HOLDS[at, subset] * chance
                new_shares[node, at] += HOLDS[at, subset] * chance / SET_SIZES[subset]
    return outside
