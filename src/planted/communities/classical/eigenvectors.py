"""Spectral methods on the adjacency matrix and the Laplacian.

In a sparse graph the adjacency matrix's leading eigenvectors rest on the hubs, and the Laplacian's on dangling trees.
"""

from contextlib import suppress

import numpy as np
from scipy.cluster.vq import ClusterError, kmeans2
from scipy.sparse.csgraph import connected_components

from planted.communities import spectral
from planted.communities.fit import Fit, refine
from planted.communities.moves import move_nodes
from planted.communities.problem import Problem
from planted.communities.sized import cut_to
from planted.core.arrays import Array
from planted.numerics.lanczos import Lanczos
from planted.numerics.operator import Operator
from planted.numerics.subspace import leading_pairs

PROBING_STEPS = 24
RESTARTS = 5
# Trimming removes the nodes with more than this many times the mean degree.
TRIMMED_ABOVE = 2


def _leading(problem: Problem, scales: Array, count: int, side: int) -> tuple[Array, Array]:
    """Return eigenpairs of the weighted adjacency matrix, with each row and column multiplied by its scale."""
    network = problem.network
    values = problem.weighted_matrix.data * scales[network.sources()] * scales[network.indices]
    operator = Operator.plain(network.indptr, network.indices, values / max(values.max(), 1e-300))
    lanczos = Lanczos(operator, problem.run)
    lanczos.advance(PROBING_STEPS)
    low, high = lanczos.density()[0][[0, -1]]
    return leading_pairs(operator, count, (low, high), problem.run, side, lambda sizes: 1e-3 * max(high, 1e-9))


def _nearest_means(problem: Problem, rows: Array, count: int) -> Array:
    rows = rows.astype(np.float64) + problem.run.rng.normal(0, 1e-9, rows.shape)  # Equal rows would stall the seeding.
    fits = []
    for _ in range(RESTARTS):
        with suppress(ClusterError):
            centres, labels = kmeans2(rows, count, 20, 1e-5, "++", "raise", False, seed=problem.run.rng)
            fits.append((np.square(rows - centres[labels]).sum(), labels))
    labels = min(fits, key=lambda fit: fit[0])[1] if fits else np.zeros(len(rows), np.int32)
    partition = problem.partition(labels)
    return (partition if partition.k == count else cut_to(problem, partition, count)).labels


def adjacency(problem: Problem, k: int | None) -> Fit:
    """McSherry's method: cluster the columns of the adjacency matrix's best approximation of rank k."""
    count = spectral.group_count(problem, k, "spectral")
    values, vectors = _leading(problem, np.ones(problem.network.n_nodes), count, 0)
    return refine(problem, _nearest_means(problem, vectors * values, count), general=values.min() < 0, hold=True)


def laplacian(problem: Problem, k: int | None) -> Fit:
    """Ng, Jordan and Weiss's method, on the normalised Laplacian of the components large enough to be groups."""
    count, matrix = spectral.group_count(problem, k, "laplacian"), problem.weighted_matrix
    components = connected_components(matrix, directed=False)[1]
    sizes = np.bincount(components)
    large = (sizes >= sizes.max() / (10 * count))[components]
    vectors = _leading(problem, large / np.sqrt(matrix.sum(axis=1)), count, 1)[1]
    return refine(problem, spectral.split(problem, vectors, count, beside_degrees=False), hold=True)


def trimmed(problem: Problem, k: int | None) -> Fit:
    """After Coja-Oghlan: drop the nodes of high degree, take eigenvectors, then improve greedily on the whole graph."""
    count, degrees = spectral.group_count(problem, k, "trimmed"), problem.network.degrees
    kept = degrees <= TRIMMED_ABOVE * degrees.mean()
    vectors = _leading(problem, kept.astype(np.float64), count, 1)[1]
    # One product gives the dropped nodes the votes of their neighbours.
    labels = spectral.split(problem, problem.weighted_matrix @ vectors, count, beside_degrees=False)
    moved = move_nodes(problem.quotient, labels, 1.0, problem.run)
    return refine(problem, moved if moved.max() + 1 == count else labels, hold=True)
