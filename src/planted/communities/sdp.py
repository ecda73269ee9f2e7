"""Communities by semidefinite relaxation, which no monotone adversary can mislead, and proofs of minimum bisection."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from planted.communities import spectral
from planted.communities.fit import Fit, refine
from planted.communities.problem import Problem
from planted.core.arrays import Array
from planted.core.result import Certificate
from planted.core.run import Run
from planted.numerics import sdp
from planted.numerics.eigenvalue_bounds import Bound

# Rounding needs far less accuracy than a bound does.
ROUNDING_TOLERANCE, BOUNDING_TOLERANCE = 2e-5, 1e-8
BOUND_ACCURACY = 1e-4
# The weight of the penalty on imbalance, as a multiple of the mean weight between two nodes.
BALANCE = 4


def solve(problem: Problem, k: int | None) -> Fit:
    """Relax modularity, and group the nodes by the leading axes of the solution.

    Two groups are first sought as equal halves, which are returned if they are proved to be the minimum bisection.
    """
    count = spectral.group_count(problem, k, "sdp")
    run, matrix = problem.run, problem.weighted_matrix
    inward = problem.spectrum.top >= -problem.spectrum.bottom or problem.spectrum.bottom > -1
    candidates, start = [], None
    if count == 2 and inward:
        start = sdp.solve(bisection_program(matrix), run, tolerance=ROUNDING_TOLERANCE)
        halves = _halves(matrix, start)
        if (certificate := _exact_certificate(matrix, halves, run)) and certificate.optimal:
            return _certified(problem, halves, certificate)
        candidates.append(problem.partition(halves))
    strengths = matrix.sum(axis=1)
    program = sdp.Program(matrix, strengths, 1 / strengths.sum()) if inward else sdp.Program(-matrix, strengths, 0.0)
    vectors = sdp.solve(program, run, rank=max(16, 2 * count), tolerance=ROUNDING_TOLERANCE, start=start)
    axes = _leading_axes(vectors, count - 1)
    found = problem.partition(spectral.split(problem, axes, count, beside_degrees=False))
    found = spectral.mended(problem, found) if inward else found
    best = max([found, *candidates], key=lambda partition: partition.score)
    return refine(problem, best.labels, general=not inward, hold=True)


def bisect(problem: Problem) -> Fit:
    """Split the nodes into equal halves with little weight between them, and bound how little is possible."""
    run, matrix = problem.run, problem.weighted_matrix
    program = bisection_program(matrix)
    vectors = sdp.solve(program, run, rank=32, tolerance=BOUNDING_TOLERANCE)
    halves = _halves(matrix, vectors)
    certificate = _exact_certificate(matrix, halves, run)
    if not (certificate and certificate.optimal):
        bound = program.upper_bound(program.multipliers(vectors), run, accuracy=BOUND_ACCURACY * matrix.sum())
        certificate = _certificate(program, halves, bound)
    return _certified(problem, halves, certificate)


def _certified(problem: Problem, halves: Array, certificate: Certificate) -> Fit:
    fit = refine(problem, halves, hold=True)
    return replace(fit, certificate=certificate, cut=_cut(problem.weighted_matrix, halves))


def bisection_program(matrix: sparse.csr_array, balance: float = BALANCE) -> sdp.Program:
    size = matrix.shape[0]
    return sdp.Program(matrix, np.ones(size), balance * float(matrix.sum()) / size**2)


def _leading_axes(vectors: Array, count: int) -> Array:
    centred = vectors - vectors.mean(axis=0)
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :count]


def _cut(matrix: sparse.csr_array, halves: Array) -> float:
    return float((1 - halves) @ (matrix @ halves.astype(np.float64)))


def _halves(matrix: sparse.csr_array, vectors: Array) -> Array:
    """Split at the median of the leading axis, then swap pairs of nodes while the cut falls."""
    axis, size = _leading_axes(vectors, 1)[:, 0], len(vectors) + len(vectors) % 2
    if size > len(vectors):  # An extra node without edges lets either half be the larger.
        axis, matrix = np.append(axis, 0), sparse.csr_array(sparse.block_diag([matrix, sparse.csr_array((1, 1))]))
    signs = np.ones(size)
    signs[np.argsort(axis, kind="stable")[: size // 2]] = -1
    batch = size // 2
    while batch:
        loyalty = signs * (matrix @ signs)
        sides = [np.flatnonzero(signs == sign) for sign in (-1, 1)]
        left, right = (side[np.argsort(loyalty[side], kind="stable")[:batch]] for side in sides)
        worth = loyalty[left] + loyalty[right] < 0
        trial = signs.copy()
        trial[np.concatenate([left[worth], right[worth]])] *= -1
        if trial @ (matrix @ trial) > loyalty.sum() + 1e-12 * np.abs(loyalty).sum():  # More than rounding.
            signs = trial
        else:
            batch = int(worth.sum()) // 2
    return (signs[: len(vectors)] > 0).astype(np.int32)


def _exact_certificate(matrix: sparse.csr_array, halves: Array, run: Run) -> Certificate | None:
    """Try the dual point that makes these halves optimal. It needs every node to lean to its own half."""
    signs = 2.0 * halves - 1
    if (signs * (matrix @ signs)).min() < 0:
        return None
    program = bisection_program(matrix)
    accuracy = 1e-7 * max(_cut(matrix, halves), float(matrix.data.min()))
    bound = program.upper_bound(program.multipliers(signs), run, accuracy=accuracy, null_vector=signs)
    return _certificate(program, halves, bound)


def _certificate(program: sdp.Program, halves: Array, bound: Bound) -> Certificate:
    """A bisection x cuts (ΣA − xᵀAx)/4, and pays the penalty only for an odd node."""
    matrix = program.matrix
    cut = _cut(matrix, halves)
    least = (float(matrix.sum()) - bound.value - program.weight * (len(halves) % 2)) / 4
    whole = bool((matrix.data % 1 == 0).all())
    return Certificate.of(cut, min(max(least, 0.0), cut), whole=whole, failure_probability=bound.failure_probability)
