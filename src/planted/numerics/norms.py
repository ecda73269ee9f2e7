"""Schatten norms, and a proven bound on the spectral one."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from planted.core.arrays import Array, numbers
from planted.core.errors import InputError


def schatten_norm(matrix: ArrayLike, p: float) -> float:
    """Return the p-norm of the singular values: nuclear at 1, Frobenius at 2 and spectral at infinity."""
    if not p > 0:
        raise InputError(f"p must be above 0, not {p!r}.")
    values = linalg.svdvals(numbers("matrix", matrix, 2))
    return float(values[0] * np.linalg.norm(values / values[0], p)) if values[0] else 0.0


def top_eigenvalue_bound(symmetric: Array) -> float:
    """LAPACK's eigenvalues are exact for a matrix within a small multiple of n·ε·‖A‖ of this one."""
    size = len(symmetric)
    top = linalg.eigvalsh(symmetric, subset_by_index=[size - 1, size - 1], check_finite=False)[0]
    return float(top + 8 * size * np.finfo(np.float64).eps * np.linalg.norm(symmetric))


def spectral_norm_bound(matrix: Array) -> float:
    wide = matrix if matrix.shape[0] <= matrix.shape[1] else matrix.T
    return float(np.sqrt(top_eigenvalue_bound(wide @ wide.T) + 1e-15 * wide.shape[1] * np.vdot(wide, wide)))
