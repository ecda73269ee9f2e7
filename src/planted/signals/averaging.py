"""Estimates of a signal from shifted, noisy copies. Each method returns the signal and the shifts."""

import numpy as np
from scipy import fft, linalg

from planted.core.arrays import Array
from planted.core.run import Run
from planted.numerics import em

# Up to this length, a product with all the shifts beats the Fourier transform.
MOST_DIRECT, MOST_BISPECTRUM, BLOCK = 256, 1024, 1 << 17
SAMPLE, MOST_ROUNDS = 4000, 40


def correlations(copies: Array, signal: Array) -> Array:
    """Return each copy's inner product with each shift of the signal."""
    if len(signal) <= MOST_DIRECT:
        return copies @ linalg.circulant(signal.astype(copies.dtype))
    return fft.irfft(fft.rfft(copies) * fft.rfft(signal).conj(), len(signal))


def unshifted(copies: Array, shifts: Array) -> Array:
    return np.take_along_axis(copies, (np.arange(copies.shape[1]) + shifts[:, None]) % copies.shape[1], axis=1)


def settled(copies: Array, template: Array, turns: int) -> tuple[Array, Array]:
    """Align to a template, and then to the mean of the aligned copies."""
    for _ in range(turns):
        shifts = correlations(copies, template).argmax(axis=1)
        template = unshifted(copies, shifts).mean(axis=0)
    return template, shifts


def by_first(copies: Array, run: Run) -> tuple[Array, Array]:
    return settled(copies, copies[0], 1)


def by_spectrum(copies: Array, run: Run) -> tuple[Array, Array]:
    """That matrix splits by frequency. Each top eigenvector gives the shifts' phases at its own, up to one turn.

    The turns are tied together through the copy that agrees best with the rest.
    """
    spectra = fft.rfft(copies)
    sizes = np.abs(spectra).mean(axis=0)
    anchors = spectra[np.argsort(-(np.abs(spectra) @ sizes), kind="stable")[:5]]
    found = (
        settled(copies, fft.irfft(sizes * np.exp(1j * np.angle(anchor)), copies.shape[1]), 3) for anchor in anchors
    )
    return max(found, key=lambda each: each[0] @ each[0])


def from_invariants(copies: Array, noise: float) -> Array:
    """The mean, the power spectrum and the bispectrum ignore shifts. The last holds the phases in an eigenvector."""
    length, spectra = copies.shape[1], fft.fft(copies - copies.mean())
    spectra[:, 0] = 0
    power = np.maximum((np.abs(spectra) ** 2).mean(axis=0) - length * noise, 0)
    spectra = spectra.astype(np.complex64)
    steps, bispectrum = np.arange(length), np.zeros((length, length), complex)
    for lag in range(1, length // 2 + 1):
        lagged = spectra[:, lag] @ (spectra * np.roll(spectra, -lag, axis=1).conj())
        bispectrum[steps, (steps + lag) % length] = lagged
    phases = np.exp(1j * np.angle(bispectrum)) * np.sqrt(np.abs(bispectrum))
    vector = np.linalg.eigh(phases + phases.conj().T)[1][:, -1]
    # An eigenvector has a free turn, and a real signal's phases at k and −k must cancel.
    vector *= np.exp(-0.5j * np.angle(vector[1:] @ vector[:0:-1]))
    signal = fft.ifft(np.sqrt(power) * np.exp(1j * np.angle(vector))).real
    skew = np.mean((copies - copies.mean()) ** 3)
    return copies.mean() + signal * (1 if skew * np.mean(signal**3) >= 0 else -1)


def by_em(copies: Array, run: Run) -> tuple[Array, Array]:
    """Weigh each shift of each copy by its posterior. At high noise, the best shift alone would echo the start."""
    count, length = copies.shape
    few = copies[np.sort(run.rng.permutation(count)[:SAMPLE])]
    aligned, shifts = by_spectrum(few, run)
    noise = np.mean((unshifted(few, shifts) - aligned) ** 2) * len(few) / max(len(few) - 1, 1)
    # Where every shift is certain, EM would return the same.
    if length == 1 or (np.diff(np.sort(correlations(few, aligned))[:, -2:]) >= 30 * noise).all():
        return settled(copies, aligned, 2)
    starts = [(aligned, np.array([noise]))]
    if length <= MOST_BISPECTRUM:
        # No shift changes a copy's mean, so only noise spreads those.
        variance = length * copies.mean(axis=1).var() if count > 500 else noise
        starts.append((from_invariants(copies[: (1 << 28) // length**2], variance), np.array([max(variance, noise)])))
    start = em.best_of(_stepper(few, run), starts, run, gain=0.01, rounds=8)
    signal = em.climb(_stepper(copies, run), start, run, gain=0.3, most_rounds=MOST_ROUNDS)[1][0]
    return signal, correlations(copies, signal).argmax(axis=1)


def _stepper(copies: Array, run: Run) -> em.Step:
    length, squares = copies.shape[1], float(np.vdot(copies, copies))
    blocks = np.array_split(copies.astype(np.float32), copies.size // BLOCK + 1)
    wrapped = (np.arange(length)[:, None] + np.arange(length)) % length if length <= MOST_DIRECT else None

    def step(parameters: em.Parameters) -> tuple[float, em.Parameters]:
        signal, noise = parameters[0], max(float(parameters[1][0]), 1e-9)

        def weigh(block: Array) -> tuple[float, Array]:
            chances = correlations(block, signal / noise)
            top = chances.max(axis=1, keepdims=True)
            np.exp((chances - top).clip(-60), out=chances)
            chances /= (totals := chances.sum(axis=1, keepdims=True))
            value = np.sum(top + np.log(totals), dtype=np.float64)
            if wrapped is None:
                return value, fft.irfft((fft.rfft(block) * fft.rfft(chances).conj()).sum(axis=0), length)
            return value, np.take_along_axis(chances.T @ block, wrapped, axis=1).sum(axis=0, dtype=np.float64)

        values, sums = zip(*run.map(weigh, blocks), strict=True)
        value = (
            sum(values) - (squares + len(copies) * (signal @ signal)) / (2 * noise) - copies.size / 2 * np.log(noise)
        )
        mean = np.sum(sums, axis=0) / len(copies)
        return value, (mean, np.array([max(squares / copies.size - mean @ mean / length, 1e-9)]))

    return step
