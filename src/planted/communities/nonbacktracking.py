"""The non-backtracking spectrum, through the Ihara–Bass identity.

The eigenvalues of the non-backtracking matrix, apart from ±1, are those of the 2n × 2n matrix [[A, I − D], [I, 0]].
Noise fills a disc whose radius is the square root of the largest. Real eigenvalues outside that disc are groups.
"""

import numpy as np

from planted.communities.fit import Fit, refine
from planted.communities.network import Network
from planted.communities.outliers import Eigenpairs
from planted.communities.problem import Problem
from planted.communities.spectral import group_count, split
from planted.core.arrays import Array
from planted.core.run import Run
from planted.numerics import lanes
from planted.numerics.operator import Operator
from planted.numerics.subspace import whitening

STEPS_PER_ROUND = 4
MOST_ROUNDS = 100


def leading_pairs(network: Network, count: int, run: Run, tolerance: float = 0.01) -> Eigenpairs:
    """Return up to `count` eigenvalues of largest size, the largest first, with their vectors over the nodes.

    Powers are the best filter for a bulk that is a disc, so this is plain subspace iteration.
    """
    n_nodes = network.n_nodes
    adjacency = Operator.plain(network.indptr, network.indices, np.ones(network.n_slots, np.float32))
    returns = (1 - network.degrees).astype(np.float32)[:, None]
    block = lanes.zeros(2 * n_nodes, lanes.width(min(count + 2, lanes.MOST_LANES)))
    run.rng.standard_normal(dtype=np.float32, out=block)

    def step(pair: Array) -> Array:
        image = lanes.zeros(2 * n_nodes, lanes.width(pair.shape[1]))
        np.multiply(pair[n_nodes:], returns, out=image[:n_nodes])
        adjacency.multiply(pair[:n_nodes], image[:n_nodes], run, keep=1)
        image[n_nodes:] = pair[:n_nodes]
        return image

    for _ in run.steps("finding non-backtracking eigenvectors", MOST_ROUNDS):
        for _ in range(STEPS_PER_ROUND):
            block = step(block)
            block = block @ whitening(block)
        block = block @ whitening(block)
        image = step(block)
        values, rotation = np.linalg.eig((block.T @ image).astype(np.float64))
        order = np.argsort(-np.abs(values), kind="stable")[:count]
        values, rotation = values[order], rotation[:, order]
        squares = np.einsum("ij,ik,kj->j", rotation.conj(), image.T @ image, rotation).real
        if (squares - np.abs(values) ** 2 <= (tolerance * np.abs(values)) ** 2).all():
            break
    # A complex pair spans the same plane as the real and imaginary parts of either of its vectors.
    vectors = block[:n_nodes] @ np.where(values.imag < 0, rotation.imag, rotation.real).astype(np.float32)
    return Eigenpairs(values, vectors / np.maximum(np.linalg.norm(vectors, axis=0), 1e-30))


def solve(problem: Problem, k: int | None) -> Fit:
    """Group the nodes by the eigenvectors that follow the first, with no refinement."""
    if problem.network.n_kinds > 1:
        problem.run.notices.append("The nonbacktracking method ignores weights and labels.")
    # The Bethe Hessian has the same outliers, and counts them faster.
    count = group_count(problem, k, "nonbacktracking")
    pairs = leading_pairs(problem.network, count, problem.run)
    # A bipartite graph's largest eigenvalue comes with both signs. The positive one holds only the degrees.
    groups = pairs.pick(np.arange(len(pairs)) != pairs.values.real.argmax())
    labels = split(problem, groups.vectors, count)
    return refine(problem, labels, general=bool(groups.values.real.min() < 0), hold=True)
