"""Eigenvectors outside a known bulk, by Chebyshev-filtered subspace iteration."""

from collections.abc import Callable

import numpy as np

from planted.core.arrays import Array
from planted.core.run import Run
from planted.numerics import lanes
from planted.numerics.operator import Operator

# One filter may stretch the block this much before float32 loses its weaker directions.
MOST_STRETCH = 1e3
MOST_DEGREE = 40
MOST_PRODUCTS = 400


class Subspace:
    """A block of vectors that turns towards the eigenvectors with the largest eigenvalues in size.

    Chebyshev polynomials stay within ±1 on the bulk and grow fastest outside it, so the block converges as quickly
    as Lanczos would. It stores no basis, and each product serves all its vectors in one pass over the matrix.
    """

    def __init__(self, operator: Operator, count: int, ends: tuple[float, float], run: Run, side: int = 0) -> None:
        """`ends` are the extreme eigenvalues. A `side` of 1 or −1 seeks only the top or the bottom."""
        self._operator = operator
        self._run = run
        self._ends = ends
        self._side = side
        self.vectors = operator.random_vectors(count, run.rng)
        self._spare = lanes.zeros(operator.size, lanes.width(count))
        self.values = np.zeros(self.vectors.shape[1])
        self.residuals = np.full(self.vectors.shape[1], np.inf)
        self.products = 0

    def filter(self, low: float, high: float, most_degree: int = MOST_DEGREE) -> None:
        """Damp the eigenvalues from `low` to `high`, then update the Ritz vectors, values and residuals."""
        centre, half = (high + low) / 2, (high - low) / 2
        reach = max(abs(end - centre) for end in self._ends) / half
        degree = int(np.clip(np.arccosh(MOST_STRETCH) / np.arccosh(max(reach, 1 + 1e-6)), 1, most_degree))
        current, previous = self.vectors, self._spare
        for step in range(degree):
            scale, keep = (2 / half, -1) if step else (1 / half, 0)
            self._operator.multiply(current, previous, self._run, scale=scale, shift=centre, keep=keep)
            current, previous = previous, current
        self.vectors, self._spare = current, previous
        self.products += degree + 1
        self._rayleigh_ritz()

    def _rayleigh_ritz(self) -> None:
        block, image = self.vectors, self._spare
        # The second pass repairs what float32 lost in the first.
        np.matmul(block, whitening(block), out=image)
        np.matmul(image, whitening(image), out=block)
        self._operator.multiply(block, image, self._run)
        values, rotation = np.linalg.eigh((block.T @ image).astype(np.float64))
        order = np.argsort(-self._side * values if self._side else -np.abs(values), kind="stable")
        self.values, rotation = values[order], rotation[:, order]
        squares = np.einsum("ij,ik,kj->j", rotation, image.T @ image, rotation)
        self.residuals = np.sqrt(np.maximum(squares - self.values**2, 0))
        np.matmul(block, rotation.astype(np.float32), out=image)
        self.vectors, self._spare = image, block


def leading_pairs(
    operator: Operator,
    count: int,
    ends: tuple[float, float],
    run: Run,
    side: int,
    tolerance: Callable[[Array], Array | float],
) -> tuple[Array, Array]:
    """Return `count` eigenvalues and their vectors from the top (1), the bottom (−1) or both ends (0).

    `ends` estimate the extreme eigenvalues. `tolerance` gives the residual to accept at each size of eigenvalue.
    """
    radius = max(abs(ends[0]), abs(ends[1]), 1e-9)
    ends = ends[0] - 0.02 * radius, ends[1] + 0.02 * radius
    block = Subspace(operator, min(max(count + 1, 4), lanes.MOST_LANES), ends, run, side)
    edge = 0.5 * (ends[1] if side > 0 else -ends[0] if side else radius)
    for _ in run.steps("finding eigenvectors", MOST_PRODUCTS):
        low, high = (ends[0], edge) if side > 0 else (-edge, ends[1]) if side else (-edge, edge)
        block.filter(min(low, high - 0.01 * radius), high, 16)
        sizes = side * block.values if side else np.abs(block.values)
        edge = max(min(sizes[-1], sizes[count - 1] - 0.002 * radius), -np.inf if side else 0.01 * radius)
        if (block.residuals <= tolerance(sizes))[:count].all() or block.products >= MOST_PRODUCTS:
            break
    return block.values[:count], block.vectors[:, :count]


def whitening(block: Array) -> Array:
    """Return the map that makes a block orthonormal. Directions that it does not span become zero."""
    squares, axes = np.linalg.eigh((block.T @ block).astype(np.float64))
    floor = max(squares[-1] * 1e-7, 1e-30)
    scales = 1 / np.sqrt(np.maximum(squares, floor))
    return (axes * np.where(np.arange(len(squares))[::-1] < len(block), scales, 0)).astype(np.float32)
