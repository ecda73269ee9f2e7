"""Nuclear-norm minimisation in factored form, as ‖X‖* is the least (‖U‖² + ‖V‖²)/2 with X = UVᵀ.

Any matrix Y on the observed entries, of spectral norm 1, proves a bound. The residuals supply it.
"""

import numpy as np
from scipy import sparse

from planted.completion.least_squares import sweep
from planted.completion.observed import Factors, Observed, balanced, principal
from planted.core.arrays import Array
from planted.core.result import Certificate, Stop
from planted.core.run import Run
from planted.numerics.eigenvalue_bounds import MOST_FACTORISED, Bound, lowest_eigenvalue_bound
from planted.numerics.norms import spectral_norm_bound
from planted.numerics.singular import leading_triplets

MOST_ROUNDS, SWEEPS_PER_ROUND = 300, 8
# The exact problem is a sequence of noisy ones, whose penalty is this part of the data's spectral norm.
PENALTY = 0.1


def solve(data: Observed, penalty: float, gap: float, run: Run) -> tuple[Factors, float, Certificate]:
    """Minimise ½‖residuals‖² + penalty·‖X‖* or, with no penalty, ‖X‖* subject to an exact fit."""
    left, sizes, right = leading_triplets(data.sides[0], 8, run.rng, 2)
    ridge, dual = penalty or PENALTY * sizes[0], np.zeros(len(data))
    factors: Factors = left * np.sqrt(sizes), right * np.sqrt(sizes)
    for turn in run.steps("minimising the nuclear norm", MOST_ROUNDS):
        for _ in range(SWEEPS_PER_ROUND):
            factors = sweep(data, factors, ridge, run, values=None if penalty else data.values + ridge * dual)
            residuals = data.residuals(factors)
            dual = residuals / ridge + (0 if penalty else dual)
        factors = balanced(factors, 1e-7)
        value = _value(data, factors, residuals, penalty)
        if abs(value - _dual_value(data, dual, 1.0, penalty)) < gap * value or turn % 4 == 1:
            bound = _norm_bound(data.matrix(dual), gap / 4, run)
            if value - _dual_value(data, dual, bound.value, penalty) <= 0.9 * gap * value:
                break
            factors = _grown(data, factors, dual, ridge, run)
    else:
        run.reached(Stop.ITERATION_LIMIT)
        value, bound = (
            _value(data, factors, data.residuals(factors), penalty),
            _norm_bound(data.matrix(dual), gap / 4, run),
        )
    least = min(_dual_value(data, dual, bound.value, penalty), value)
    return factors, value, Certificate.of(value, least, failure_probability=bound.failure_probability)


def _value(data: Observed, factors: Factors, residuals: Array, penalty: float) -> float:
    norm = float(principal(factors)[0].sum())
    if penalty:
        return float(residuals @ residuals / 2 + penalty * norm)
    return norm + float(
        np.sqrt(min(data.shape) * (residuals @ residuals))
    )  # With the residuals added, the fit is exact.


def _dual_value(data: Observed, dual: Array, norm: float, penalty: float) -> float:
    scaled = dual / max(norm, 1)
    return float(
        penalty * (scaled @ data.values) - penalty**2 * (scaled @ scaled) / 2 if penalty else scaled @ data.values
    )


def _norm_bound(matrix: sparse.csr_array, accuracy: float, run: Run) -> Bound:
    if min(matrix.shape) <= MOST_FACTORISED and matrix.shape[0] * matrix.shape[1] <= 5e7:
        return Bound(spectral_norm_bound(matrix.toarray()))
    both = sparse.csr_array(sparse.block_array([[None, matrix], [matrix.T, None]]))
    lowest = lowest_eigenvalue_bound(both, np.zeros(both.shape[0]), accuracy, run)
    return Bound(-lowest.value, lowest.failure_probability)


def _grown(data: Observed, factors: Factors, dual: Array, ridge: float, run: Run) -> Factors:
    """Add the directions, outside the factors' own, in which the dual is too large."""
    from scipy.sparse.linalg import aslinearoperator

    own = [aslinearoperator(factor / np.maximum(np.linalg.norm(factor, axis=0), 1e-300)) for factor in factors]
    rest = aslinearoperator(data.matrix(dual)) - own[0] @ own[1].T
    left, sizes, right = leading_triplets(rest, max(4, factors[0].shape[1] // 2), run.rng, 4)
    count = min(np.count_nonzero(sizes > 1), min(data.shape) - factors[0].shape[1])
    roots = np.sqrt(ridge * (sizes[:count] - 1))
    return np.hstack([factors[0], left[:, :count] * roots]), np.hstack([factors[1], right[:, :count] * roots])
