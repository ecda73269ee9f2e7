"""The observed entries of a matrix, and what every method does with them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import aslinearoperator

from planted.core.arrays import Array, spans
from planted.core.run import Run
from planted.numerics.row_solves import sampled_product
from planted.numerics.singular import leading_triplets

# The matrix is left·rightᵀ.
Factors = tuple[Array, Array]

REWEIGHTINGS = 8


@dataclass(frozen=True, eq=False)
class Observed:
    """Entries in row order. Side 0 is the rows, and side 1 the columns."""

    rows: Array
    columns: Array
    values: Array
    shape: tuple[int, int]

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def counts(self) -> tuple[Array, Array]:
        return np.bincount(self.rows, minlength=self.shape[0]), np.bincount(self.columns, minlength=self.shape[1])

    @cached_property
    def _layouts(self) -> list[sparse.csr_array]:
        places = sparse.csr_array(
            (np.arange(len(self), dtype=np.int32), self.columns, spans(self.counts[0])), shape=self.shape
        )
        return [places, places.T.tocsr()]

    def matrix(self, values: Array, side: int = 0) -> sparse.csr_array:
        """Put values at the entries. Side 1 gives the transpose."""
        layout = self._layouts[side]
        return sparse.csr_array(
            (values[layout.data] if side else values, layout.indices, layout.indptr), shape=layout.shape
        )

    @cached_property
    def sides(self) -> list[sparse.csr_array]:
        return [self.matrix(self.values, side) for side in (0, 1)]

    def take(self, kept: Array) -> "Observed":
        return Observed(self.rows[kept], self.columns[kept], self.values[kept], self.shape)

    def sampled(self, factors: Factors) -> Array:
        return sampled_product(
            np.ascontiguousarray(factors[0]), np.ascontiguousarray(factors[1]), self.rows, self.columns
        )

    def residuals(self, factors: Factors) -> Array:
        return self.values - self.sampled(factors)

    def error(self, factors: Factors) -> float:
        """Return the mean squared error."""
        return float(np.mean(self.residuals(factors) ** 2))

    def directions(self, values: Array, count: int, run: Run) -> Factors:
        """Return the leading part of the matrix that has these entries, scaled as if all had been seen."""
        left, sizes, right = leading_triplets(self.matrix(values), count, run.rng)
        roots = np.sqrt(sizes * self.shape[0] * self.shape[1] / len(self))
        return left * roots, right * roots

    def even_weights(self, run: Run) -> Array:
        """Weight the entries so that their pattern is spectrally near all ones, as a random one is (Cheng and Ge)."""
        weights, area = np.ones(len(self)), self.shape[0] * self.shape[1]
        ones = aslinearoperator(np.ones((self.shape[0], 1))) @ aslinearoperator(np.ones((1, self.shape[1])))
        for _ in run.steps("reweighting", REWEIGHTINGS):
            for lines, size in [(self.rows, self.shape[0]), (self.columns, self.shape[1])] * 2:
                weights *= area / size / np.bincount(lines, weights)[lines]
            left, sizes, right = leading_triplets(aslinearoperator(self.matrix(weights)) - ones, 4, run.rng, 4)
            noise = sum(np.sqrt(np.bincount(lines, weights**2).max()) for lines in (self.rows, self.columns))
            if not (lumps := sizes > noise).any():
                break
            weights /= np.maximum(1 + self.sampled((left * sizes * lumps, right)), 0.2)
        return weights / weights.mean()


def principal(factors: Factors) -> tuple[Array, Array, Array]:
    """Return the singular values of a product, and the changes of basis that make each factor U√Σ."""
    triangles: list[Any] = [np.linalg.qr(factor, "r") for factor in factors]
    left, sizes, right = np.linalg.svd(triangles[0] @ triangles[1].T, full_matrices=False)
    roots = np.sqrt(np.maximum(sizes, 1e-300 + 1e-30 * sizes[0]))
    return sizes, triangles[1].T @ right.T / roots, triangles[0].T @ left / roots


def balanced(factors: Factors, least: float = 0.0) -> Factors:
    """Return the same product in its singular basis, without the values below `least` of the largest."""
    sizes, *changes = principal(factors)
    kept = sizes >= least * sizes[0]
    return factors[0] @ changes[0][:, kept], factors[1] @ changes[1][:, kept]
