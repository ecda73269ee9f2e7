"""Fits of a given rank, with no more regularisation than keeps them finite."""

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from planted.completion.observed import Factors, Observed, balanced
from planted.core.arrays import Array
from planted.core.result import Stop
from planted.core.run import Run
from planted.numerics.row_solves import solve_rows

MOST_SWEEPS, MOST_NEWTON_STEPS, MOST_INNER_STEPS = 300, 60, 200
PATH_STEPS = 30
# The values have a mean square of 1, so this error is exact for all purposes.
EXACT = 1e-22


def sweep(
    data: Observed,
    factors: Factors,
    ridge: float,
    run: Run,
    *,
    values: Array | None = None,
    weights: Array | None = None,
) -> Factors:
    """Refit the left factor, and then the right."""
    fitted = list(factors)
    for side in 0, 1:
        targets = data.sides[side] if values is None else data.matrix(values, side)
        own = None if weights is None else data.matrix(weights, side).data
        fitted[side] = solve_rows(targets, fitted[1 - side], ridge * np.eye(factors[0].shape[1]), run, weights=own)
    return fitted[0], fitted[1]


def alternating(data: Observed, rank: int, run: Run) -> Factors:
    return _alternated(data, data.directions(data.values, rank, run), None, run)


def _alternated(data: Observed, factors: Factors, weights: Array | None, run: Run) -> Factors:
    error = np.inf
    for _ in run.steps("alternating least squares", MOST_SWEEPS):
        factors = balanced(sweep(data, factors, 1e-10, run, weights=weights))
        before, error = error, data.error(factors)
        if error < EXACT or abs(before - error) < 1e-6 * error:
            return factors
    run.reached(Stop.ITERATION_LIMIT)
    return factors


def reweighted(data: Observed, rank: int, run: Run) -> Factors:
    """Weights undo a lumpy pattern. A start along the nuclear-norm path, with spare components, undoes a biased one."""
    weights = data.even_weights(run)
    factors = data.directions(data.values * weights, min(2 * rank + 2, *data.shape), run)
    ridge = float(np.sum(factors[0][:, 0] ** 2)) * len(data) / data.shape[0] / data.shape[1]
    for step in run.steps("following the nuclear-norm path", PATH_STEPS):
        factors = sweep(data, factors, 0.1 * ridge * 0.85**step, run, weights=weights)
    left, right = balanced(factors)
    return _alternated(data, (left[:, :rank], right[:, :rank]), weights, run)


def gauss_newton(data: Observed, rank: int, run: Run) -> Factors:
    return polish(data, data.directions(data.values, rank, run), run)


def polish(data: Observed, factors: Factors, run: Run) -> Factors:
    """Take damped Gauss–Newton steps. The damping falls with the error, so they converge fast to an exact fit."""
    error, caution = data.error(factors), 1.0
    for _ in run.steps("Gauss–Newton steps", MOST_NEWTON_STEPS):
        factors = balanced(factors)
        trial = _newton_step(data, factors, caution * max(error**0.5, 1e-9), run)
        if (reached := data.error(trial)) >= error:
            caution *= 10
            continue
        before, factors, error, caution = error, trial, reached, caution / 3
        if error < EXACT or before - error < 1e-6 * error:
            return factors
    if error > EXACT**0.75 and caution < 1e6:
        run.reached(Stop.ITERATION_LIMIT)
    return factors


def _newton_step(data: Observed, factors: Factors, damping: float, run: Run) -> Factors:
    """Solve the normal equations by conjugate gradients. Each row's own system is the preconditioner."""
    (height, rank), size = factors[0].shape, sum(data.shape) * factors[0].shape[1]
    inverses = np.empty((sum(data.shape), rank, rank))
    for side, own in enumerate((inverses[:height], inverses[height:])):
        solve_rows(data.sides[side], factors[1 - side], damping * np.eye(rank), run, inverses=own)

    def pulled_back(values: Array) -> Array:
        matrix = data.matrix(values)
        return np.append(matrix @ factors[1], matrix.T @ factors[0])

    def normal(flat: Array) -> Array:
        move = flat.reshape(-1, rank)
        return (
            pulled_back(data.sampled((move[:height], factors[1])) + data.sampled((factors[0], move[height:])))
            + damping * flat
        )

    rough = LinearOperator((size, size), lambda flat: (inverses @ flat.reshape(-1, rank, 1)).ravel(), dtype=float)
    system = LinearOperator((size, size), normal, dtype=float)
    move = cg(system, pulled_back(data.residuals(factors)), rtol=1e-3, maxiter=MOST_INNER_STEPS, M=rough)[0].reshape(
        -1, rank
    )
    return factors[0] + move[:height], factors[1] + move[height:]
