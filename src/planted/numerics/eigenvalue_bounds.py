"""Proven lower bounds on the smallest eigenvalue of S + zzᵀ, for sparse symmetric S, in float64.

A Ritz value bounds it only from above. Small matrices are factorised, and large ones get a test that fails with a
stated, tiny probability.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from planted.core.arrays import Array
from planted.core.run import Run

MOST_FACTORISED = 2500
FAILURE = 1e-9
ESTIMATING_STEPS = 200
MOST_STEPS = 2000
EPSILON = float(np.finfo(np.float64).eps)


@dataclass(frozen=True)
class Bound:
    value: float
    failure_probability: float = 0.0


def lowest_eigenvalue_bound(
    matrix: sparse.csr_array, extra: Array, accuracy: float, run: Run, null_vector: Array | None = None
) -> Bound:
    """Aim to come within `accuracy` of the eigenvalue. The bound holds even where that fails, or time runs out.

    A `null_vector` is set apart, so that a clear gap above it makes the proof short. Its error is allowed for.
    """
    size, radii = len(extra), abs(matrix).sum(axis=1)
    floor, ceiling = float((matrix.diagonal() + abs(matrix.diagonal()) - radii).min()), radii.max() + extra @ extra
    if ceiling == 0:
        return Bound(0.0)
    updates, error = extra[None], 4 * size * EPSILON * ceiling
    if null_vector is not None:
        unit = null_vector / np.linalg.norm(null_vector)
        error += 3 * float(np.linalg.norm(matrix @ unit + extra * (extra @ unit)))
        updates = np.array([extra, unit * (ceiling / 4) ** 0.5])
        ceiling *= 1.25

    def times(vector: Array) -> Array:
        return matrix @ vector + (updates @ vector) @ updates

    estimate = _estimate(times, size, run)
    if null_vector is not None and estimate > 0:
        accuracy = max(accuracy, estimate / 2)
    if size <= MOST_FACTORISED:
        bound = Bound(_by_factorising(matrix.toarray() + updates.T @ updates, estimate, accuracy, floor))
    else:
        bound = Bound(_by_growth(times, size, estimate, accuracy, ceiling, run), FAILURE)
    value = bound.value if null_vector is None else min(bound.value, 0)
    return Bound(value - error, bound.failure_probability) if value > floor else Bound(floor - error)


def _estimate(times: Callable[[Array], Array], size: int, run: Run) -> float:
    """Return the lowest Ritz value. It only guides the proof."""
    current, previous = run.rng.standard_normal(size), np.zeros(size)
    current /= np.linalg.norm(current)
    diagonal, beside = [], [0.0]
    for _ in run.steps("estimating the bound", min(ESTIMATING_STEPS, size)):
        following = times(current) - beside[-1] * previous
        diagonal.append(following @ current)
        following -= diagonal[-1] * current
        beside.append(float(np.linalg.norm(following)))
        if beside[-1] <= 1e-10 * max(map(abs, diagonal)):
            break
        previous, current = current, following / beside[-1]
    return float(linalg.eigvalsh_tridiagonal(diagonal, beside[1:-1])[0])


def _by_factorising(matrix: Array, estimate: float, margin: float, floor: float) -> float:
    """A Cholesky factor exists only above the shift, up to a rounding error of n·ε·trace (Rump, 2006)."""
    diagonal, margin = matrix.diagonal().copy(), max(margin, 1e-12 * abs(matrix).max())
    while (shift := estimate - margin) > floor:
        np.fill_diagonal(matrix, diagonal - shift)
        if linalg.lapack.dpotrf(matrix.T, lower=True, clean=False)[1] == 0:
            return shift - (len(matrix) + 2) * EPSILON * float(matrix.trace())
        margin *= 8
    return floor


def _by_growth(
    times: Callable[[Array], Array], size: int, estimate: float, accuracy: float, ceiling: float, run: Run
) -> float:
    """Apply a Chebyshev polynomial T, small on [low, ceiling], to a Gaussian vector g.

    The result is at least |T(λ)|·|g₁| long, where g₁ is g's part along the lowest eigenvector, and |g₁| < t has
    probability below t. So a short result rules out any λ far below `low`.
    """
    low = min(estimate - accuracy / 2, ceiling / 2)
    centre, half = (ceiling + low) / 2, (ceiling - low) / 2
    previous = run.rng.standard_normal(size)
    current, log_scale, best = (times(previous) - centre * previous) / half, 0.0, -np.inf
    for step in run.steps("proving the bound", MOST_STEPS):
        length = max(float(np.linalg.norm(current)), 1.0)
        # T of degree k at 1 + x is above exp(k·arccosh(1 + x))/2. The factor 4 leaves room for rounding.
        angle = (np.log(4 * length / FAILURE) + log_scale) / (step + 1)
        best = max(best, low - half * (np.cosh(min(angle, 50)) - 1))
        if best >= estimate - accuracy:
            break
        if length > 1e100:
            current, previous, log_scale = current / length, previous / length, log_scale + np.log(length)
        previous, current = current, 2 * (times(current) - centre * current) / half - previous
    return float(best)
