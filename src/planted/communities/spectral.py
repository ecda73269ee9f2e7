"""Partitions from the eigenvectors of the Bethe Hessian."""

import numpy as np

from planted.communities.fit import Fit, refine
from planted.communities.outliers import Eigenpairs
from planted.communities.problem import Problem
from planted.communities.sized import cut_to
from planted.core.arrays import Array
from planted.core.errors import InputError
from planted.numerics.directions import group_by_direction
from planted.numerics.lanes import MOST_LANES


def split(problem: Problem, vectors: Array, k: int) -> Array:
    """Turn unit eigenvectors into exactly k groups."""
    # Beside the degrees' own vector, a large group that the others leave near 0 has a direction too.
    degrees = problem.network.degrees
    embedding = np.column_stack([vectors, (degrees / np.linalg.norm(degrees)).astype(np.float32)])
    partition = problem.partition(group_by_direction(embedding, k, problem.run.rng))
    return (partition if partition.k == k else cut_to(problem, partition, k)).labels


def starts(problem: Problem, k: int | None, *, across: bool) -> list[tuple[Array, bool]]:
    """Return partitions to refine, each with whether it needs a full affinity matrix. The last uses every outlier.

    Groups may link inwards or, with `across`, also form two sides, link only across, or mix the two.
    """
    outliers = problem.spectrum.outliers().counted()
    above, below = outliers.pick(outliers.values > 0), outliers.pick(outliers.values < 0)
    found = [_start(problem, above, k, 1)] if len(above) or not across else []
    if across:
        if k in (None, 2):
            found.append(_start(problem, problem.sides, 2, -1))
        if k != 2 and len(below) > (k is None):
            found.append(_start(problem, below, k, -1))
        if k != 2 and len(below) and len(above):
            found.append(_start(problem, outliers, k, 0))
    return found or [_start(problem, below, k, -1)]


def _start(problem: Problem, pairs: Eigenpairs, k: int | None, side: int) -> tuple[Array, bool]:
    count = int(np.clip(len(pairs), 1, MOST_LANES - 1)) if k is None else k - 1
    pairs = pairs.pick(slice(count)) if len(pairs) >= count else problem.spectrum.leading(count, side)
    return split(problem, pairs.vectors, count + 1), side < 1


def bethe_hessian(problem: Problem, k: int | None) -> Fit:
    """Group the nodes by the outliers' eigenvectors, with no refinement."""
    spectrum = problem.spectrum
    check_lanes(k, "bethe-hessian")
    labels, general = starts(problem, k, across=-spectrum.bottom > spectrum.top)[-1]
    return refine(problem, labels, general=general, hold=True)


def check_lanes(k: int | None, method: str) -> None:
    if k is not None and k > MOST_LANES:
        raise InputError(f"the {method} method finds at most {MOST_LANES} groups, not {k:,}. Use the auto method.")
