"""Sparse signals, noisy frames and shifted copies, each with its truth."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from planted.core.arrays import Array, Seed, generator
from planted.core.errors import InputError, number_from, whole_number
from planted.core.limits import check_memory
from planted.signals.averaging import correlations, unshifted


@dataclass(frozen=True, eq=False)
class Measured:
    matrix: Any
    measurements: Array
    truth: Array


@dataclass(frozen=True, eq=False)
class Shifted:
    copies: Array
    signal: Array
    shifts: Array

    def error(self, estimate: Array) -> float:
        """Return the relative error of an estimate of the signal, at its best shift."""
        turned = unshifted(estimate[None], correlations(estimate[None], self.signal).argmax(axis=1))[0]
        return float(np.linalg.norm(turned - self.signal) / np.linalg.norm(self.signal))


def sparse_signal(length: int, *, measurements: int, nonzeros: int, noise: float = 0.0, rng: Seed = 0) -> Measured:
    """Gaussian measurements of a signal with this many Gaussian entries. `noise` is each one's standard deviation."""
    random, shape = (
        generator(rng),
        (whole_number("measurements", measurements, least=1), whole_number("length", length, least=1)),
    )
    check_memory(16 * length * measurements, "this matrix")
    truth = random.standard_normal(length) * (random.permutation(length) < whole_number("nonzeros", nonzeros, least=0))
    matrix = random.standard_normal(shape) / measurements**0.5
    return Measured(
        matrix, matrix @ truth + number_from("noise", noise, 0) * random.standard_normal(measurements), truth
    )


def awgn(bits: Array, rate: float, snr: float, rng: Seed = 0) -> Array:
    """Return the LLRs of bits sent as ±1 through Gaussian noise, at an Eb/N0 of `snr` decibels."""
    variance = 1 / (2 * rate * 10 ** (number_from("snr", snr, -100) / 10))
    return 2 * (1 - 2.0 * bits + generator(rng).normal(0, variance**0.5, np.shape(bits))) / variance


def ldpc(bits: int, *, snr: float, frames: int = 100, degree: int = 3, width: int = 6, rng: Seed = 0) -> Measured:
    """A Gallager code with `degree` checks on each bit and `width` bits in each check. The zero word is sent."""
    random, degree = generator(rng), whole_number("degree", degree, least=1)
    if whole_number("bits", bits, least=2) % whole_number("width", width, least=degree + 1):
        raise InputError(f"bits must be a multiple of width, which is {width}.")
    check_memory(bits * (40 * degree + 32 * whole_number("frames", frames, least=1)), "this many frames")
    members = np.concatenate([random.permutation(bits) for _ in range(degree)])
    checks = sparse.csr_array((np.ones(len(members), np.int8), (np.arange(len(members)) // width, members)))
    sent = np.zeros((frames, bits), np.int8)
    return Measured(checks, awgn(sent, 1 - degree / width, snr, random), sent)


def shifted_copies(copies: int, *, length: int, noise: float, rng: Seed = 0) -> Shifted:
    """Copies of a standard Gaussian signal, each shifted at random, with Gaussian noise of this standard deviation."""
    check_memory(
        40 * whole_number("copies", copies, least=1) * whole_number("length", length, least=1), "this many copies"
    )
    random = generator(rng)
    signal, shifts = random.standard_normal(length), random.integers(length, size=copies)
    clean = signal[(np.arange(length) - shifts[:, None]) % length]
    return Shifted(clean + number_from("noise", noise, 0) * random.standard_normal(clean.shape), signal, shifts)
