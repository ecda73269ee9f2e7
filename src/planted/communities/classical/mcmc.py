"""The Metropolis chain of Jerrum and Sorkin: swap two nodes of equal groups, at one temperature."""

import numpy as np

from planted.communities import spectral
from planted.communities.fit import Fit, refine
from planted.communities.problem import Problem
from planted.core.arrays import Array
from planted.core.jit import inlined, kernel, signed, unsigned

SWEEPS = 400
# The chain starts as if the signal were this many times the threshold, or it would never leave the noise.
LEAST_SIGNAL = 1.3


def solve(problem: Problem, k: int | None) -> Fit:
    """Return each node's commonest group over the second half of the run.

    The temperature is the one at which the chain samples the posterior, refitted from the edges inside groups.
    """
    network, rng, count = problem.network, problem.run.rng, spectral.group_count(problem, k, "mcmc")
    size, nodes = network.n_nodes, np.arange(network.n_nodes)
    labels = (rng.permutation(size) % count).astype(np.int32)
    visits = np.zeros((size, count), np.float32)
    branching = max(network.degrees @ (network.degrees - 1) / network.n_slots, 1)
    least = contrast = min((LEAST_SIGNAL / branching) ** 0.5, 0.9)
    for sweep in problem.run.steps("sampling", SWEEPS):
        coldness = np.log1p(count * contrast / (1 - contrast))
        thresholds = -rng.standard_exponential(size) / coldness
        _swap(network.indptr, network.indices, labels, rng.permutation(size).astype(np.int32), thresholds)
        contrast = float(np.clip((count * problem.partition(labels).inside - 1) / (count - 1), least, 0.99))
        visits[nodes, labels] += 1 if sweep >= SWEEPS // 2 else 1e-6 * (sweep + 1)
    commonest = visits.argmax(axis=1)
    # In a cold chain, the last two misplaced nodes take about n sweeps to meet.
    found = problem.partition(commonest if len(np.unique(commonest)) == count else labels)
    return refine(problem, spectral.mended(problem, found).labels, hold=True)


@inlined
def _gain(indptr: Array, indices: Array, labels: Array, node: int, partner: int) -> int:
    """Count the edges that come inside, less those that leave, if a node takes its partner's group."""
    gain = 0
    for slot in range(unsigned(indptr[node]), unsigned(indptr[node + 1])):
        group = labels[indices[slot]]
        gain += signed((group == labels[partner]) & (indices[slot] != partner)) - signed(group == labels[node])
    return gain


@kernel
def _swap(indptr: Array, indices: Array, labels: Array, partners: Array, thresholds: Array) -> None:
    for node in range(len(labels)):
        partner = partners[node]
        if labels[node] != labels[partner]:
            gain = _gain(indptr, indices, labels, node, partner) + _gain(indptr, indices, labels, partner, node)
            if gain >= thresholds[node]:
                labels[node], labels[partner] = labels[partner], labels[node]
