"""Basis pursuit by following the lasso's path, on a working set of columns that grows until the dual is feasible."""

import numpy as np
from scipy import linalg

from planted.core.arrays import Array
from planted.core.jit import kernel, signed
from planted.core.run import Run
from planted.signals.sensing import FEASIBLE, Sensing

MOST_ROUNDS = 100


def solve(problem: Sensing, run: Run) -> tuple[Array, Array]:
    """Return a signal and a dual point."""
    (height, width), target = problem.matrix.shape, problem.measurements
    working, columns, gram = np.zeros(0, np.int64), np.zeros((height, 0)), np.zeros((0, 0))
    signal, dual, fits = np.zeros(width), target, False
    for _ in run.steps("following the lasso's path", MOST_ROUNDS):
        pulls = np.abs(problem.matrix.T @ dual)
        pulls[working] = 0
        new = np.argsort(-pulls, kind="stable")[: max(height // 6, len(working) // 3, 10)]
        if not len(new := new[pulls[new] > (1 + 1e-10 if fits else 1e-11 * np.abs(gram).max(initial=0) ** 0.5)]):
            break
        extra = problem.columns(new)
        across = columns.T @ extra
        gram = np.block([[gram, across], [across.T, extra.T @ extra]])
        working, columns = np.append(working, new), np.hstack([columns, extra])
        if (
            not problem.noise
            and not fits
            and len(working) < 0.9 * height
            and (rest := _unexplained(columns, gram, target)) is not None
        ):
            dual = rest
            continue
        active, signs, level, lower = _path(gram, target @ columns, problem.noise**2, min(height, len(working)))
        chosen, factor = columns[:, active], (lower, True)
        direction = linalg.cho_solve(factor, signs, check_finite=False)
        fitted = linalg.cho_solve(factor, target @ chosen, check_finite=False)
        fitted += linalg.cho_solve(factor, (target - chosen @ fitted) @ chosen, check_finite=False)
        rest, dual = target - chosen @ fitted, chosen @ direction
        if fits := bool(np.linalg.norm(rest) <= problem.noise + FEASIBLE):
            level = np.sqrt(max(problem.noise**2 - rest @ rest, 0) / (dual @ dual))
            fitted -= level * direction
        signal[:] = 0
        signal[working[active]] = np.where(np.abs(fitted) > 1e-11 * np.abs(fitted).max(initial=0), fitted, 0)
        dual = rest if not fits else dual + rest / level if level else dual
    return signal, dual


def _unexplained(columns: Array, gram: Array, target: Array) -> Array | None:
    """Return what least squares leaves, unless it is nothing. Until then, the path's end is known without the path."""
    try:
        rest = target - columns @ linalg.cho_solve(linalg.cho_factor(gram, check_finite=False), target @ columns)
    except linalg.LinAlgError:
        return None
    return rest if np.linalg.norm(rest) > 1e-6 else None


@kernel
def _path(gram: Array, pulls: Array, allowed: float, most: int) -> tuple[Array, Array, float, Array]:
    """Lower the penalty until the squared residual is down to `allowed`, or the penalty to 0.

    Return the active columns, their signs, the penalty, and the Cholesky factor of their Gram matrix.
    """
    size, count, squares = len(pulls), 0, 1.0
    active, signs, values = np.zeros(most, np.int64), np.zeros(most), np.zeros(most)
    lower, direction, rates = np.zeros((most, most)), np.zeros(most), np.zeros(size)
    barred, entering = np.zeros(size, np.bool_), signed(np.abs(pulls).argmax())
    level = first = abs(pulls[entering])
    for _ in range(30 * size + 100):
        if entering >= 0:
            barred[entering], rest = True, gram[entering, entering]
            for row in range(count if count < most else 0):
                total = gram[entering, active[row]]
                for column in range(row):
                    total -= lower[row, column] * lower[count, column]
                lower[count, row] = total / lower[row, row]
                rest -= lower[count, row] ** 2
            if count < most and rest > 1e-12 * gram[entering, entering]:  # Otherwise the others already span it.
                lower[count, count], active[count] = np.sqrt(rest), entering
                signs[count], values[count], count = np.sign(pulls[entering]), 0, count + 1
        for row in range(count):
            total = signs[row]
            for column in range(row):
                total -= lower[row, column] * direction[column]
            direction[row] = total / lower[row, row]
        speed, rates[:] = 0.0, 0
        for row in range(count - 1, -1, -1):
            share = direction[row] = direction[row] / lower[row, row]
            for column in range(row):
                direction[column] -= lower[row, column] * share
            own, speed = gram[active[row]], speed + signs[row] * share
            for other in range(size):
                rates[other] += own[other] * share
        step, entering, leaving = level, -1, -1
        for other in range(size):
            for sign in -1, 1:
                closing = 1 - sign * rates[other]
                if not barred[other] and closing > 1e-10 and level - sign * pulls[other] < step * closing:
                    step, entering = max(level - sign * pulls[other], 0) / closing, other
        for row in range(count):
            if signs[row] * direction[row] < 0 and -values[row] / direction[row] < step:
                step, entering, leaving = max(-values[row] / direction[row], 0), -1, row
        squares -= speed * (level**2 - (level - step) ** 2)
        if (allowed and squares <= allowed) or level - step <= 1e-10 * first:
            break
        level, pulls = level - step, pulls - step * rates
        for row in range(count):
            values[row] += step * direction[row]
        if leaving >= 0:
            count, barred[:] = count - 1, False
            for row in range(leaving, count):
                active[row], signs[row], values[row] = active[row + 1], signs[row + 1], values[row + 1]
                lower[row] = lower[row + 1]
            for row in range(leaving, count):  # Rotations make the factor triangular again.
                length = np.hypot(lower[row, row], lower[row, row + 1])
                cosine, sine = lower[row, row] / length, lower[row, row + 1] / length
                for below in range(row, count):
                    one, two = lower[below, row], lower[below, row + 1]
                    lower[below, row], lower[below, row + 1] = cosine * one + sine * two, cosine * two - sine * one
            for row in range(count):
                barred[active[row]] = True
    return active[:count], signs[:count], level, lower[:count, :count].copy()
