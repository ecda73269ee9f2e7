"""The Lanczos recurrence, kept to two vectors: the ends of a spectrum, and its density."""

import numpy as np

from planted.core.arrays import Array
from planted.core.jit import kernel
from planted.core.run import Run
from planted.numerics.operator import Operator


class Lanczos:
    """The recurrence from a random start, for each copy of an operator.

    Nothing is reorthogonalised. Converged Ritz values then repeat, which moves neither the ends of the spectrum
    nor the total weight near each eigenvalue.
    """

    def __init__(self, operator: Operator, run: Run) -> None:
        self._operator = operator
        self._run = run
        self._current = operator.random_vectors(1, run.rng)
        starts = self._current.reshape(operator.copies, -1)
        starts /= np.linalg.norm(starts, axis=1, keepdims=True)
        self._previous = np.zeros_like(self._current)
        self._diagonal: list[Array] = []
        self._beside: list[Array] = []

    def advance(self, steps: int) -> None:
        copies = self._operator.copies
        for _ in range(steps):
            # The previous vector goes through the operator's projection too, or rounding errors there would grow.
            self._operator.multiply(self._current, self._previous, self._run, keep=-1)
            diagonal, beside = np.empty((2, copies))
            _orthonormalise(self._previous.reshape(copies, -1), self._current.reshape(copies, -1), diagonal, beside)
            self._diagonal.append(diagonal)
            self._beside.append(beside)
            self._previous, self._current = self._current, self._previous

    def count_above(self, threshold: float) -> Array:
        """Count each copy's Ritz values above a threshold, by the signs of the pivots (Sturm's sequence)."""
        pivots, counts = np.ones(self._operator.copies), np.zeros(self._operator.copies, np.int64)
        for diagonal, beside in zip(self._diagonal, [np.zeros(1), *self._beside[:-1]], strict=True):
            pivots = diagonal - threshold - beside**2 / pivots
            pivots[pivots == 0] = 1e-30
            counts += pivots > 0
        return counts

    def density(self) -> tuple[Array, Array]:
        """Return the first copy's Ritz values, and an unbiased guess of how many eigenvalues each stands for."""
        diagonal, beside = (np.array(steps)[:, 0] for steps in (self._diagonal, self._beside))
        values, vectors = np.linalg.eigh(np.diag(diagonal) + np.diag(beside[:-1], -1))
        return values, vectors[0] ** 2 * (self._operator.size / self._operator.copies)


@kernel
def _orthonormalise(products: Array, currents: Array, diagonal: Array, beside: Array) -> None:
    """Make each product the next unit vector, and scale each current vector for its part in the next product."""
    for copy in range(len(products)):
        product, current = products[copy], currents[copy]
        along = squares = 0.0
        for row in range(len(product)):
            along += product[row] * current[row]
        for row in range(len(product)):
            product[row] -= np.float32(along) * current[row]
            squares += product[row] * product[row]
        # Once the Krylov space is exhausted, only rounding error is left.
        length = np.float32(np.sqrt(squares) if squares > 1e-8 else 0.0)
        diagonal[copy], beside[copy] = along, length
        scale = np.float32(1 / length if length else 0.0)
        for row in range(len(product)):
            product[row] *= scale
            current[row] *= length
