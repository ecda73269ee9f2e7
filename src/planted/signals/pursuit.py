"""The entry point for sparse signals: basis pursuit, with a certificate of optimality and uniqueness."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse
from scipy import linalg
from scipy.sparse.linalg import LinearOperator

from planted.core.arrays import Array, Seed, numbers
from planted.core.errors import InputError, number_from
from planted.core.result import Certificate, Result
from planted.core.run import Run
from planted.core.words import figure
from planted.numerics.branching import checked_gap
from planted.signals import first_order, homotopy
from planted.signals.methods import SPARSE_METHODS
from planted.signals.sensing import FEASIBLE, Sensing

# The homotopy holds columns whole, so it takes this many measurements from a matrix, and this many from an operator.
MOST_DENSE, MOST_IMPLICIT = 3000, 500


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class SparseSignal(Result):
    """Attributes:
    signal: The signal of least l1 norm that fits the measurements.
    value: That norm.
    residual: The length of what it leaves unexplained.
    unique: True where it is proved that no other signal does as well. Otherwise None.
    """

    signal: Array
    value: float
    residual: float
    unique: bool | None
    certificate: Certificate

    def columns(self) -> dict[str, Array]:
        return {"position": np.arange(len(self.signal)), "value": self.signal}

    def summary(self) -> str:
        found = f"{np.count_nonzero(self.signal):,} of {len(self.signal):,} entries are not 0"
        proof = self.certificate.sentence("signal", "less") + " It is the only one." * bool(self.unique)
        return f"{found}, and their sizes add up to {figure(self.value)}.\n{proof}\n{self.stop.advice}".strip()


def sparse(
    matrix: Any,
    measurements: Any,
    *,
    noise: float = 0.0,
    prove: bool = False,
    gap: float = 1e-6,
    method: str = "auto",
    rng: Seed = 0,
    workers: int | None = None,
    time_limit: float | None = None,
) -> SparseSignal:
    """Find the signal of least l1 norm such that `matrix @ signal` is within `noise` of the measurements.

    Args:
        matrix: A real array, SciPy matrix or `LinearOperator`.
        noise: The Euclidean length of the error that is allowed.
        prove: Has no effect, as the problem is convex and is always solved to the relative `gap`.
    """
    chosen, target = SPARSE_METHODS.find(method), numbers("measurements", measurements).squeeze()
    if scipy.sparse.issparse(matrix):
        matrix = scipy.sparse.csc_array(matrix)
        matrix = scipy.sparse.csc_array(
            (numbers("matrix", matrix.data, empty=True), matrix.indices, matrix.indptr), shape=matrix.shape
        )
    elif not isinstance(matrix, LinearOperator):
        matrix = numbers("matrix", matrix, 2)
    if target.ndim > 1 or target.size != matrix.shape[0] or np.dtype(matrix.dtype).kind == "c":
        raise InputError(
            f"the matrix must be real, with a row for each measurement: the shapes are {matrix.shape}, {target.shape}."
        )
    with Run(rng, workers, time_limit) as run:
        unit, signal, bound, unique = float(linalg.norm(target.ravel())), np.zeros(matrix.shape[1]), 0.0, True
        if unit > number_from("noise", noise, 0):
            problem = Sensing(matrix, target.ravel() / unit, noise / unit, checked_gap(gap))
            signal, dual = SPARSE_METHODS.load(chosen)(problem, run)
            if (excess := problem.excess(signal := problem.mended(signal))) > 100 * FEASIBLE:
                misses = f"the best found misses by {excess * unit + noise:.4g}"
                raise InputError(f"no signal fits the measurements: {misses}. To allow that much, set noise.")
            bound, unique = (
                problem.bound(dual) * unit,
                problem.is_solved(signal, dual) and _is_unique(problem, signal, dual),
            )
        signal = signal * unit
        value = float(np.abs(signal).sum())
        return SparseSignal(
            signal=signal,
            value=value,
            residual=float(linalg.norm(matrix @ signal - target)),
            unique=unique or None,
            certificate=Certificate.of(value, min(bound, value)),
            **run.report(chosen.name),
        )


def choose(problem: Sensing, run: Run) -> tuple[Array, Array]:
    if problem.matrix.shape[0] > (MOST_IMPLICIT if isinstance(problem.matrix, LinearOperator) else MOST_DENSE):
        return first_order.solve(problem, run)
    found = homotopy.solve(problem, run)
    # Ties between columns can lead the path astray.
    if problem.excess(found[0]) > FEASIBLE or problem.is_solved(*found) or run.out_of_time():
        return found
    return max(
        found,
        first_order.solve(problem, run),
        key=lambda each: problem.bound(each[1]) - np.abs(each[0]).sum() - 1e9 * (problem.excess(each[0]) > FEASIBLE),
    )


def _is_unique(problem: Sensing, signal: Array, dual: Array) -> bool:
    """Every best signal lies on the columns that the dual holds tight, and has the same image.

    So it is unique if those columns are independent.
    """
    pulls = np.abs(problem.matrix.T @ dual)
    tight = np.flatnonzero((pulls > pulls.max() * (1 - 1e-5)) | (signal != 0))
    if len(tight) > min(len(dual), MOST_DENSE) or len(tight) * len(dual) > 3e7:
        return False
    columns = problem.columns(tight)
    columns = columns / np.linalg.norm(columns, axis=0)
    return bool(linalg.lapack.dpotrf(columns.T @ columns - 1e-11 * np.eye(len(tight)))[1] == 0)
