"""Leading singular vectors, by subspace iteration from a random start."""

from typing import Any

import numpy as np
from scipy import linalg

from planted.core.arrays import Array


def leading_triplets(matrix: Any, count: int, rng: np.random.Generator, steps: int = 6) -> tuple[Array, Array, Array]:
    """Return left vectors, values and right vectors of anything with `@` and `.T`. They are fit only for a start."""
    right = rng.standard_normal((matrix.shape[1], min(count + 6, *matrix.shape)))
    for _ in range(steps):
        left = linalg.qr(matrix @ right, mode="economic", check_finite=False)[0]
        right = matrix.T @ left
        right /= max(np.abs(right).max(), 1e-300)
    right, values, turn = np.linalg.svd(matrix.T @ left, full_matrices=False)
    return (left @ turn.T)[:, :count], values[:count], right[:, :count]
