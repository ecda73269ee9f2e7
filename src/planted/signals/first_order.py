"""Basis pursuit by an augmented Lagrangian, with least squares on the support to finish."""

import numpy as np
from scipy.sparse.linalg import LinearOperator, lsqr

from planted.core.arrays import Array
from planted.core.result import Stop
from planted.core.run import Run
from planted.numerics.singular import leading_triplets
from planted.signals.sensing import FEASIBLE, Sensing

MOST_ROUNDS, STEPS_PER_ROUND = 400, 20


def solve(problem: Sensing, run: Run) -> tuple[Array, Array]:
    """Return a signal and a dual point."""
    matrix, target = problem.matrix, problem.measurements
    curvature = 1.1 * leading_triplets(matrix, 1, run.rng, 3)[1][0] ** 2
    penalty = 0.1 * np.abs(matrix.T @ target).max() or 1.0
    signal, dual, support = np.zeros(matrix.shape[1]), np.zeros(len(target)), -1

    def pressure(point: Array) -> Array:
        rest = target - matrix @ point + penalty * dual
        return rest * max(1 - problem.noise / max(float(np.linalg.norm(rest)), 1e-300), 0)

    for turn in run.steps("basis pursuit", MOST_ROUNDS):
        ahead, age = signal, 0
        for _ in range(STEPS_PER_ROUND):
            moved = ahead + matrix.T @ pressure(ahead) / curvature
            moved -= moved.clip(-penalty / curvature, penalty / curvature)
            age = 0 if (ahead - moved) @ (moved - signal) > 0 else age + 1
            ahead, signal = moved + age / (age + 3) * (moved - signal), moved
        dual, before, support = pressure(signal) / penalty, support, int(np.count_nonzero(signal))
        if problem.is_solved(signal, dual):
            return signal, dual
        if not problem.noise and abs(support - before) <= 0.01 * support < 0.009 * len(target) and turn % 2:
            exact = _on_support(problem, signal, dual)
            if problem.is_solved(*exact):
                return exact
        penalty *= 0.6 if turn < 6 else 1
    run.reached(Stop.ITERATION_LIMIT)
    return signal, dual


def _on_support(problem: Sensing, signal: Array, dual: Array) -> tuple[Array, Array]:
    """Fit the measurements on the support, and move the dual until it meets the signs there."""

    def restricted(kept: Array) -> LinearOperator:
        shape = problem.matrix.shape
        return LinearOperator(
            shape, lambda x: problem.matrix @ (x * kept), lambda y: kept * (problem.matrix.T @ y), dtype=float
        )

    options = {"atol": 1e-12, "btol": 1e-12, "iter_lim": 100}
    signal = lsqr(restricted(signal != 0), problem.measurements, x0=signal, **options)[0]
    if problem.excess(signal) > FEASIBLE:
        return signal, dual
    signal[np.abs(signal) < 1e-9 * np.abs(signal).max()] = 0
    wanted = np.sign(signal)
    for _ in range(6):
        pulls = problem.matrix.T @ dual
        wanted = np.where((wanted == 0) & (np.abs(pulls) > 0.98), 0.97 * np.sign(pulls), wanted)
        dual = (
            dual
            + lsqr(
                restricted(wanted != 0).T, (wanted - pulls) * (wanted != 0), **options | {"atol": 1e-9, "btol": 1e-9}
            )[0]
        )
        if problem.is_solved(signal, dual):
            break
    return signal, dual
