"""The semidefinite relaxation of alignment (Bandeira, Charikar, Singer and Zhu), by ADMM.

For each two copies there is a distribution over their relative shift. At each frequency, the Fourier coefficients of
those distributions form a positive semidefinite matrix.
"""

import numpy as np
from scipy import fft

from planted.core.arrays import Array
from planted.core.errors import InputError
from planted.core.run import Run
from planted.numerics.branching import Incumbent
from planted.signals.averaging import by_spectrum, settled, unshifted

MOST_COPIES, MOST_ROUNDS, STEPS_PER_ROUND = 200, 200, 10


def scatter(copies: Array, shifts: Array) -> float:
    """Return the sum of the squared distances from the aligned copies to their mean."""
    return float(unshifted(copies, shifts).var(axis=0).sum() * len(copies))


def by_frequency(copies: Array) -> float:
    """Bound the scatter by letting each frequency align on its own."""
    sizes = np.abs(fft.fft(copies))
    sizes[:, 0] = copies.sum(axis=1)
    return float(sizes.var(axis=0).sum() * len(copies) / copies.shape[1] * (1 - 1e-10))


def solve(copies: Array, best: Incumbent, run: Run) -> float:
    """Offer shifts to `best`, and return a bound on the scatter."""
    (count, length), bound = copies.shape, by_frequency(copies)
    if count > MOST_COPIES or count * count * length > 2e7:
        raise InputError(
            f"the semidefinite program takes up to {MOST_COPIES} copies, and count² × length up to 20 million."
        )
    best.offer(scatter(copies, shifts := by_spectrum(copies, run)[1]), shifts)
    spectra, squares, same = fft.rfft(copies).T, float(np.vdot(copies, copies)), np.eye(count, dtype=np.bool_)
    gains = fft.irfft(spectra[:, :, None] * spectra[:, None].conj(), length, axis=0) / count
    point = 1.0 * (np.arange(length)[:, None, None] == (best.solution[:, None] - best.solution) % length)
    dual, penalty = np.zeros_like(point), float(np.linalg.norm(gains - gains.mean(axis=0))) / count + 1e-300
    for _ in run.steps("solving the semidefinite program", MOST_ROUNDS):
        if bound >= best.cutoff:
            break
        for _ in range(STEPS_PER_ROUND):
            values, vectors = np.linalg.eigh(fft.rfft(point - dual + gains / penalty, axis=0))
            positive = fft.irfft(
                (vectors * values.clip(0)[:, None]) @ vectors.conj().transpose(0, 2, 1), length, axis=0
            )
            target, before = dual + 1.6 * positive - 0.6 * point, point
            point = _on_simplex(target)
            point[:, same] = np.eye(length, 1)
            dual = target - point
        # Each frequency's matrix has trace `count`, and each distribution does best at one shift.
        tops = np.linalg.eigvalsh(fft.rfft(gains - penalty * dual, axis=0))[:, -1]
        most = count * fft.irfft(tops, length)[0] + penalty * np.where(same, dual[0], dual.max(axis=0)).sum()
        bound = max(bound, squares * (1 - 1e-12) - most)
        best.offer(
            scatter(
                copies, shifts := settled(copies, unshifted(copies, point[:, :, 0].argmax(axis=0)).mean(axis=0), 2)[1]
            ),
            shifts,
        )
        apart, moved = np.linalg.norm(positive - point), np.linalg.norm(point - before)
        if max(apart, moved) < 1e-3 * count and abs(squares - np.vdot(gains, point) - bound) < min(
            1e-4 * bound, 0.1 * (best.cutoff - bound)
        ):
            break
        factor = np.clip(np.sqrt((apart + 1e-12) / (moved + 1e-12)), 0.5, 2)
        penalty, dual = penalty * factor, dual / factor
    return bound


def _on_simplex(values: Array) -> Array:
    """Project along the first axis."""
    levels = (np.cumsum(np.sort(values, axis=0)[::-1], axis=0) - 1) / np.arange(1, len(values) + 1)[:, None, None]
    return (values - levels.max(axis=0)).clip(0)
