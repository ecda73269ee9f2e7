"""The forms of a tensor. Each can give its leading subspaces, and refit the factors to itself."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from scipy import sparse

from planted.core.arrays import Array, spans
from planted.core.limits import check_memory
from planted.core.run import Run
from planted.numerics.row_solves import solve_rows
from planted.numerics.singular import leading_triplets
from planted.tensors.algebra import Factors, congruence, khatri_rao, to_dense

# From the normal equations of a factor, and its present value, to a better one.
Update = Callable[[Array, Array, Array], Array]

IMPUTATIONS = 4
MOST_GRAM = 600


@dataclass(frozen=True, eq=False)
class Coordinates:
    """A tensor as a list of entries: a row of `positions` for each of the `values`.

    The other entries are 0 or, with `missing`, unknown.
    """

    positions: Array
    values: Array
    shape: tuple[int, ...]
    missing: bool = False


def _sweep(
    pull: Callable[[Factors, int], Array], squares: float, factors: Factors, update: Update
) -> tuple[Factors, float]:
    factors, grams = list(factors), [factor.T @ factor for factor in factors]
    for mode in range(len(factors)):
        others, target = reduce(np.multiply, grams[:mode] + grams[mode + 1 :]), pull(factors, mode)
        factors[mode] = update(others, target, factors[mode])
        grams[mode] = factors[mode].T @ factors[mode]
    return factors, float(squares - 2 * np.vdot(target, factors[-1]) + np.vdot(others, grams[-1]))


@dataclass(frozen=True, eq=False)
class Dense:
    """`gaps` lists the flat positions of any missing entries, at which `values` is 0."""

    values: Array
    gaps: Array

    @classmethod
    def whole(cls, values: Array) -> "Dense":
        return cls(np.ascontiguousarray(values), np.zeros(0, np.int64))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    @property
    def count(self) -> int:
        return self.values.size - len(self.gaps)

    @cached_property
    def squares(self) -> float:
        return float(np.vdot(self.values, self.values))

    def filled(self, guess: Array) -> Array:
        """Write the known values over a guess, and return it."""
        guess *= self._unknown
        guess += self.values
        return guess

    @cached_property
    def _unknown(self) -> Array:
        return np.bincount(self.gaps, minlength=self.values.size).reshape(self.shape) > 0

    def loss(self, factors: Factors) -> float:
        rest = to_dense(factors)
        rest -= self.values
        if len(self.gaps):
            rest *= ~self._unknown
        return float(np.vdot(rest, rest))

    def sweep(self, factors: Factors, update: Update, run: Run) -> tuple[Factors, float]:
        """Refit each factor in turn. Return them, and a bound on their squared error."""
        values = self.filled(to_dense(factors)) if len(self.gaps) else self.values
        squares, half = float(np.vdot(values, values)) if len(self.gaps) else self.squares, (len(factors) + 1) // 2
        parts: dict[bool, Array] = {}

        def pull(current: Factors, mode: int) -> Array:
            """Each half of the modes shares one product with the whole tensor."""
            matrix, early = values.reshape(math.prod(self.shape[:half]), -1), mode < half
            own = range(half) if early else range(half, len(current))
            if early not in parts:
                parts[early] = matrix @ khatri_rao(current[half:]) if early else matrix.T @ khatri_rao(current[:half])
            part = parts[early].reshape(-1, *self.shape[mode : own.stop], current[0].shape[1])
            if mode > own.start:
                part = np.einsum("l...r,lr->...r", part, khatri_rao(current[own.start : mode]))
            part = part.reshape(self.shape[mode], -1, part.shape[-1])
            return (
                np.einsum("ilr,lr->ir", part, khatri_rao(current[mode + 1 : own.stop]))
                if mode + 1 < own.stop
                else part[:, 0]
            )

        return _sweep(pull, squares, factors, update)

    def compressed(self, sizes: Sequence[int], run: Run) -> tuple[Array, Factors]:
        """Return a core and a basis for each mode. Gaps are filled in from the core a few times."""
        values = self.values * (self.values.size / self.count) if len(self.gaps) else self.values
        for turn in range(IMPUTATIONS if len(self.gaps) else 1):
            core, bases = values, []
            for size in sizes:  # Each product sends its mode to the back.
                matrix = core.reshape(len(core), -1)
                bases.append(_leading(matrix, size, run))
                core = (matrix.T @ bases[-1]).reshape(*core.shape[1:], -1)
            if len(self.gaps) and turn < IMPUTATIONS - 1:
                guess = reduce(lambda part, basis: np.tensordot(part, basis, (0, 1)), bases, core)
                values = self.filled(guess if guess.size > 4 * core.size else guess + self.values.sum() / self.count)
        return core, bases


def _leading(matrix: Array, size: int, run: Run) -> Array:
    if size >= len(matrix):
        return np.eye(len(matrix))
    if len(matrix) > min(MOST_GRAM, matrix.shape[1]):
        return leading_triplets(matrix, size, run.rng, 3)[0]
    halves = np.array_split(matrix, 2, axis=1) if matrix.size > 200_000 else [matrix]
    return np.linalg.eigh(sum(run.map(lambda half: half @ half.T, halves)))[1][:, : -size - 1 : -1].copy()


@dataclass(frozen=True, eq=False)
class Listed:
    """A large tensor that is mostly zeros, or mostly missing."""

    entries: Coordinates

    @property
    def shape(self) -> tuple[int, ...]:
        return self.entries.shape

    @property
    def count(self) -> int:
        return len(self.entries.values) if self.entries.missing else math.prod(self.shape)

    @cached_property
    def squares(self) -> float:
        return float(self.entries.values @ self.entries.values)

    @cached_property
    def _slices(self) -> list[sparse.csr_array]:
        """For each mode, a matrix with a row for each slice and a column for each entry."""
        orders = [np.argsort(lines, kind="stable") for lines in self.entries.positions.T]
        return [
            sparse.csr_array(
                (self.entries.values[order], order, spans(np.bincount(lines, minlength=size))), shape=(size, len(order))
            )
            for order, lines, size in zip(orders, self.entries.positions.T, self.shape, strict=True)
        ]

    def _features(self, factors: Factors, skipped: int) -> Array:
        check_memory(24 * len(self.entries.values) * factors[0].shape[1], "a fit of this rank")
        rows = (factor[self.entries.positions[:, mode]] for mode, factor in enumerate(factors) if mode != skipped)
        return reduce(np.multiply, rows)

    def loss(self, factors: Factors) -> float:
        fitted = self._features(factors, -1).sum(axis=1)
        elsewhere = 0 if self.entries.missing else max(congruence(factors, factors).sum() - fitted @ fitted, 0)
        return float(np.sum((fitted - self.entries.values) ** 2) + elsewhere)

    def sweep(self, factors: Factors, update: Update, run: Run) -> tuple[Factors, float]:
        if not self.entries.missing:
            return _sweep(
                lambda current, mode: self._slices[mode] @ self._features(current, mode), self.squares, factors, update
            )
        factors, share = list(factors), self.loss(factors) / self.squares
        for mode, slices in enumerate(self._slices):
            features = self._features(factors, mode)
            # The ridge fades with the error. Without it, slices with few entries run wild at the start.
            ridge = np.diag((min(share, 1) + 1e-12) * (features**2).mean(axis=0) + 1e-300)
            factors[mode] = solve_rows(slices, features, ridge, run)
        return factors, self.loss(factors)

    def compressed(self, sizes: Sequence[int], run: Run) -> tuple[Array, Factors]:
        positions, bases = self.entries.positions, []
        values = self.entries.values * (math.prod(self.shape) / self.count)
        for mode, size in enumerate(sizes):
            fibres = np.unique(np.delete(positions, mode, axis=1), axis=0, return_inverse=True)[1].ravel()
            matrix = sparse.csr_array(
                (values, (positions[:, mode], fibres)), shape=(self.shape[mode], max(fibres.max() + 1, size))
            )
            bases.append(leading_triplets(matrix, size, run.rng)[0])
        core = np.zeros((bases[0].shape[1], math.prod(basis.shape[1] for basis in bases[1:])))
        for rows in np.array_split(np.arange(len(values)), len(values) * core.shape[1] // 5_000_000 + 1):
            parts = [basis[positions[rows, mode]].T for mode, basis in enumerate(bases)]
            core += (parts[0] * values[rows]) @ khatri_rao(parts[1:]).T
        return core.reshape([basis.shape[1] for basis in bases]), bases


Tensor = Dense | Listed
