"""When basis pursuit recovers a sparse signal."""

import numpy as np
from scipy import special

from planted.core.errors import probability


def donoho_tanner(sparsity: float) -> float:
    """Return the Gaussian measurements that are needed, per entry, when this share of the entries is not 0."""
    share, levels = probability("sparsity", sparsity), np.linspace(0, 8, 4001)
    tails = (1 + levels**2) * special.ndtr(-levels) - levels * np.exp(-(levels**2) / 2) / np.sqrt(2 * np.pi)
    return float(np.min(share * (1 + levels**2) + 2 * (1 - share) * tails))
