"""The methods for one frame. Each fills in its bits, and returns what it knows of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from planted.core.arrays import Array
from planted.core.jit import kernel
from planted.core.run import Run
from planted.numerics.branching import MOST_NODES, Incumbent
from planted.signals import parity

BP_ITERATIONS, CERTIFYING_SWEEPS, ADMM_ITERATIONS = 100, 30, 300


@dataclass(frozen=True, eq=False)
class Code:
    checks: sparse.csr_array

    @cached_property
    def arrays(self) -> tuple[Array, Array, Array]:
        degrees = np.bincount(self.checks.indices, minlength=self.checks.shape[1])
        return self.checks.indptr.astype(np.int64), self.checks.indices.astype(np.uint32), degrees.astype(np.float64)

    def holds(self, bits: Array) -> bool:
        return not (self.checks @ bits % 2).any()


class Outcome(NamedTuple):
    decoded: bool
    certified: bool
    bound: float = np.nan


def by_beliefs(code: Code, llrs: Array, bits: Array, run: Run) -> Outcome:
    return Outcome(parity.propagate(*code.arrays[:2], llrs, bits, BP_ITERATIONS), False)


def by_default(code: Code, llrs: Array, bits: Array, run: Run) -> Outcome:
    if by_beliefs(code, llrs, bits, run).decoded:
        return Outcome(True, parity.certify(*code.arrays, llrs, bits, CERTIFYING_SWEEPS))
    other = np.empty_like(bits)
    certified = parity.relax(*code.arrays, llrs, other, np.empty(len(bits)), ADMM_ITERATIONS // 2)
    bits[:] = other if (decoded := code.holds(other)) else bits
    return Outcome(decoded, certified)


def by_lp(code: Code, llrs: Array, bits: Array, run: Run, *, redundant: bool = False, most_nodes: int = 1) -> Outcome:
    """ADMM proves most integral answers quickly. It is slow to pin a fractional one down, so the simplex takes over."""
    point = np.empty(len(bits))
    if parity.relax(*code.arrays, llrs, bits, point, ADMM_ITERATIONS):
        return Outcome(True, True)
    from planted.numerics.lp import LinearProgram, branch_and_cut

    program, scale = LinearProgram(llrs), float(np.abs(llrs).sum())
    best = Incumbent(gap=1e-9, offset=2 * scale)

    def separate(point: Array) -> tuple[sparse.csr_array, Array] | None:
        return _broken(code.checks, point) or (_broken(_redundant(code.checks, point), point) if redundant else None)

    def rounding(point: Array) -> None:
        if code.holds(near := (point > 0.5).astype(np.int8)):
            best.offer(float(llrs @ near), near)

    if redundant:
        rounding(bits if by_beliefs(code, llrs, bits, run).decoded else np.ones(len(bits)))
        with run.optional():
            bound = branch_and_cut(
                program, separate, rounding, np.arange(len(bits)), best, run, most_nodes=most_nodes
            ).bound
    else:
        bound = program.solve(run)
        while not run.out_of_time() and (cuts := separate(program.x)):
            program.add(*cuts)
            bound = program.solve(run)
        rounding(program.x)
    bits[:] = program.x > 0.5 if best.solution is None else best.solution
    return Outcome(best.solution is not None, bound >= best.cutoff, bound)


def by_cuts(code: Code, llrs: Array, bits: Array, run: Run) -> Outcome:
    return by_lp(code, llrs, bits, run, redundant=True)


def by_branching(code: Code, llrs: Array, bits: Array, run: Run) -> Outcome:
    outcome = by_default(code, llrs, bits, run)
    return outcome if outcome.certified else by_lp(code, llrs, bits, run, redundant=True, most_nodes=MOST_NODES)


def _broken(checks: sparse.csr_array, point: Array) -> tuple[sparse.csr_array, Array] | None:
    signs, broken = parity.facets(checks.indptr.astype(np.int64), point[checks.indices])
    rows = sparse.csr_array((-signs, checks.indices, checks.indptr), shape=checks.shape)[broken]
    return (rows, 1.0 - (rows < 0).sum(axis=1)) if broken.any() else None


def _redundant(checks: sparse.csr_array, point: Array) -> sparse.csr_array:
    """Add checks together until each holds few of the fractional bits, the most doubtful first (Zhang and Siegel)."""
    order = np.argsort(np.abs(point - 0.5), kind="stable")
    return sparse.csr_array(_eliminate(checks.astype(np.uint8).toarray(), order[np.abs(point[order] - 0.5) < 0.499999]))


@kernel
def _eliminate(rows: Array, columns: Array) -> Array:
    used = np.zeros(len(rows), np.bool_)
    for column in columns:
        holders = np.flatnonzero(rows[:, column])
        for pivot in holders[~used[holders]][:1]:
            used[pivot] = True
            for row in holders[holders != pivot]:
                rows[row] ^= rows[pivot]
    return rows
