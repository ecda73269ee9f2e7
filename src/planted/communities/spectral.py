"""Partitions from the eigenvectors of the Bethe Hessian."""

import numpy as np

from planted.communities.fit import Fit, refine
from planted.communities.moves import move_nodes
from planted.communities.outliers import Eigenpairs, Spectrum, probed
from planted.communities.partition import Partition
from planted.communities.problem import Problem
from planted.communities.sized import cut_to
from planted.core.arrays import Array
from planted.core.errors import InputError
from planted.numerics.directions import group_by_direction
from planted.numerics.lanes import MOST_LANES


def split(problem: Problem, vectors: Array, k: int, *, beside_degrees: bool = True) -> Array:
    """Turn unit eigenvectors into exactly k groups.

    Beside the degrees' own vector, a large group that the others leave near 0 has a direction too.
    """
    if beside_degrees:
        degrees = problem.network.degrees
        vectors = np.column_stack([vectors, (degrees / np.linalg.norm(degrees)).astype(np.float32)])
    partition = problem.partition(group_by_direction(vectors, k, problem.run.rng))
    return (partition if partition.k == k else cut_to(problem, partition, k)).labels


def mended(problem: Problem, found: Partition) -> Partition:
    """Mend the few errors of a strong signal by local moves. They would overfit a weak one, which is left alone."""
    if found.gain <= 0:
        return found
    moved = problem.partition(move_nodes(problem.quotient, found.labels, 1.0, problem.run))
    return moved if moved.k == found.k else found


def starts(problem: Problem, k: int | None, *, across: bool) -> list[tuple[Array, bool]]:
    """Return partitions to refine, each with whether it needs a full affinity matrix. The last uses every outlier.

    Groups may link inwards or, with `across`, also form two sides, link only across, or mix the two.
    """
    outliers = problem.spectrum.outliers().counted()
    above, below = outliers.pick(outliers.values > 0), outliers.pick(outliers.values < 0)
    found = [_start(problem, above, k, 1)] if len(above) or not across else []
    if across:
        if k in (None, 2):
            found.append(_start(problem, problem.two_sides, 2, -1))
        if k != 2 and len(below) > (k is None):
            found.append(_start(problem, below, k, -1))
        if k != 2 and len(below) and len(above):
            found.append(_start(problem, outliers, k, 0))
    return found or [_start(problem, below, k, -1)]


def _start(problem: Problem, pairs: Eigenpairs, k: int | None, side: int) -> tuple[Array, bool]:
    count = int(np.clip(len(pairs), 1, MOST_LANES - 1)) if k is None else k - 1
    pairs = pairs.pick(slice(count)) if len(pairs) >= count else problem.spectrum.leading(count, side)
    return split(problem, pairs.vectors, count + 1), side < 1


def single_start(problem: Problem, k: int | None, method: str) -> tuple[Array, bool]:
    """Return the partition from every outlier, and whether it needs a full affinity matrix."""
    spectrum = problem.spectrum
    group_count(problem, k, method)
    across = -spectrum.bottom > spectrum.top or (
        spectrum.is_block_model and spectrum.outliers().counted().values.min() < 0
    )
    return starts(problem, k, across=across and problem.network.sides is None)[-1]


def bethe_hessian(problem: Problem, k: int | None) -> Fit:
    """Group the nodes by the outliers' eigenvectors, with no refinement."""
    labels, general = single_start(problem, k, "bethe-hessian")
    return refine(problem, labels, general=general, hold=True)


def clique_aware(problem: Problem, k: int | None) -> Fit:
    """Group the nodes by the walk that never returns through the clique it came by, so that no clique is an outlier.

    As for edges, its real eigenvalues are found through its Bethe Hessian (Angelini and others, 2015).
    """
    network, run = problem.network, problem.run
    spectrum = Spectrum(network, np.ones(network.n_kinds), problem.classes, run, problem.clique_triangles)
    pairs = probed([spectrum], run).leading(group_count(problem, k, "nonbacktracking-cliques") - 1, 1)
    vectors = pairs.vectors if k else pairs.counted().vectors
    return refine(problem, split(problem, vectors, vectors.shape[1] + 1), hold=True)


def group_count(problem: Problem, k: int | None, method: str) -> int:
    """Return the number of groups for a method that works with at most 32: k, or one more than the outliers."""
    if k is not None and k > MOST_LANES:
        raise InputError(f"the {method} method finds at most {MOST_LANES} groups, not {k:,}. Use the auto method.")
    return k or min(len(problem.spectrum.outliers().counted()) + 1, MOST_LANES, problem.network.n_nodes)
