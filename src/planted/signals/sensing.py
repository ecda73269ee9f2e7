"""A sparse recovery problem, and what a pair of primal and dual points proves about it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

from planted.core.arrays import Array

# Measurements count as met to within this part of their length.
FEASIBLE = 1e-9


@dataclass(frozen=True, eq=False)
class Sensing:
    """Minimise ‖x‖₁ subject to ‖matrix·x − measurements‖ ≤ noise. The measurements have length 1."""

    matrix: Any
    measurements: Array
    noise: float
    gap: float

    def columns(self, chosen: Array) -> Array:
        if isinstance(self.matrix, np.ndarray):
            return self.matrix.take(chosen, axis=1)
        if sparse.issparse(self.matrix):
            return self.matrix[:, chosen].toarray()
        columns = np.empty((self.matrix.shape[0], len(chosen)))
        for at, column in enumerate(chosen):
            columns[:, at] = self.matrix @ np.eye(1, self.matrix.shape[1], column)[0]
        return columns

    def excess(self, signal: Array) -> float:
        """Return how far a signal is from fitting."""
        return float(np.linalg.norm(self.matrix @ signal - self.measurements)) - self.noise

    def mended(self, signal: Array) -> Array:
        """Move a signal the least way to where it fits, or as near as any does."""
        rest = self.measurements - self.matrix @ signal
        if (length := np.linalg.norm(rest)) <= self.noise + FEASIBLE:
            return signal
        return signal + lsqr(self.matrix, rest * (1 - self.noise / length), atol=1e-14, btol=1e-12, iter_lim=5000)[0]

    def bound(self, dual: Array) -> float:
        """Scale any dual point until it is feasible, and return its value."""
        reach = np.abs(self.matrix.T @ dual).max() * (1 + 1e-12)
        return max(float(dual @ self.measurements - self.noise * np.linalg.norm(dual)) / reach, 0.0) if reach else 0.0

    def is_solved(self, signal: Array, dual: Array) -> bool:
        return self.excess(signal) <= FEASIBLE and self.bound(dual) >= np.abs(signal).sum() * (1 - 0.9 * self.gap)
