"""Partitions from the eigenvectors of the Bethe Hessian."""

from planted.communities.fit import Fit, refine
from planted.communities.outliers import Eigenpairs
from planted.communities.problem import Problem
from planted.communities.sized import cut_to
from planted.core.arrays import Array
from planted.core.errors import InputError
from planted.numerics.directions import group_by_direction
from planted.numerics.lanes import MOST_LANES


def split(problem: Problem, vectors: Array, k: int) -> Array:
    """Turn an embedding into exactly k groups."""
    partition = problem.partition(group_by_direction(vectors, k, problem.run.rng))
    return (partition if partition.k == k else cut_to(problem, partition, k)).labels


def starts(problem: Problem, k: int | None, *, across: bool) -> list[tuple[Array, bool]]:
    """Return partitions to refine, each with whether it needs a full affinity matrix. The last uses every outlier.

    Groups may link inwards or, with `across`, also form two sides, link only across, or mix the two.
    """
    outliers = problem.spectrum.outliers().counted()
    above, below = outliers.pick(outliers.values > 0), outliers.pick(outliers.values < 0)
    choices: list[tuple[Eigenpairs, int]] = [(above, 1)] if len(above) or not across else []
    if across and len(below):
        if len(below) > 1 and k is None:
            choices.append((below.pick(slice(1)), -1))
        choices.append((below, -1))
        if len(above) and k != 2:
            choices.append((outliers, 0))
    found = []
    for pairs, side in choices:
        count = min(len(pairs), MOST_LANES - 1) if k is None else k - 1
        pairs = pairs.pick(slice(count)) if len(pairs) >= count else problem.spectrum.leading(count, side)
        if count:
            found.append((split(problem, pairs.vectors, count + 1), side < 1))
    return found


def bethe_hessian(problem: Problem, k: int | None) -> Fit:
    """Group the nodes by the outliers' eigenvectors, with no refinement."""
    spectrum = problem.spectrum
    check_lanes(k, "bethe-hessian")
    labels, general = starts(problem, k, across=-spectrum.bottom > spectrum.top)[-1]
    return refine(problem, labels, general=general, hold=True)


def check_lanes(k: int | None, method: str) -> None:
    if k is not None and k > MOST_LANES:
        raise InputError(f"the {method} method finds at most {MOST_LANES} groups, not {k:,}. Use the auto method.")
