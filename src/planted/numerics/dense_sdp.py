"""Small semidefinite programs with inequalities, by ADMM.

    minimise ⟨C, X⟩  over  X in a set of given spectrum, within a box, and with A(X) ≥ b.

One step projects on the spectral set, and the other on the polyhedron, by Hildreth's method. Any multipliers give a
bound, so it holds however early the iteration stops.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import linalg, sparse

from planted.core.arrays import Array
from planted.core.jit import kernel
from planted.core.limits import memory_limit
from planted.core.run import Run
from planted.numerics.branching import MOST_NODES

STEPS_PER_ROUND, FULL_EVERY = 24, 12
SPARE_VECTORS = 4
OVER_RELAXATION = 1.6
HILDRETH_SWEEPS = 3


@dataclass(frozen=True, eq=False)
class Spectral:
    """Matrices `along`·uuᵀ + R, where R u = 0 and R has this `trace` and eigenvalues from 0 to `cap`.

    u is the unit vector `direction`, or 0.
    """

    trace: float
    cap: float
    direction: Array
    along: float = 0.0

    def deflated(self, matrix: Array) -> Array:
        """Project u out, and give it an eigenvalue below all others."""
        if not self.direction.any():
            return matrix
        image = matrix @ self.direction
        image -= (image @ self.direction - 2 * np.linalg.norm(matrix) - self.cap) / 2 * self.direction
        return matrix - np.array([image, self.direction]).T @ np.array([self.direction, image])

    def least(self, matrix: Array) -> float:
        """Return a lower bound on the inner product of a matrix with any in the set."""
        count = min(int(np.ceil(self.trace / self.cap)), len(matrix))
        values = -linalg.eigvalsh(self.deflated(-matrix), subset_by_index=[len(matrix) - count, len(matrix) - 1])[::-1]
        error = 8 * len(matrix) * np.finfo(np.float64).eps * (np.linalg.norm(matrix) + self.cap) * (self.trace + 1)
        shares = np.clip(self.trace - self.cap * np.arange(count), 0, self.cap)
        return float(values @ shares + self.along * (self.direction @ matrix @ self.direction) - error)

    def levels(self, values: Array) -> Array:
        """Project eigenvalues: shift them, and clip them to 0 and the cap, so that they add up to the trace."""
        knots = np.sort(np.append(values, values - self.cap))[::-1]
        totals = np.clip(values - knots[:, None], 0, self.cap).sum(axis=1)
        return np.clip(values - np.interp(self.trace, totals, knots), 0, self.cap)


@dataclass(eq=False)
class State:
    """A point and its multipliers, with the `rows` over the flattened upper triangle, and their lower `limits`."""

    point: Array
    lower: Array
    upper: Array
    dual: Array
    rows: sparse.csr_array
    limits: Array = field(default_factory=lambda: np.zeros(0))
    multipliers: Array = field(default_factory=lambda: np.zeros(0))
    lasting: int = 0  # The first rows are constraints, and the rest are cuts that may be dropped.
    penalty: float = 1.0
    basis: Array | None = None

    @classmethod
    def at(cls, point: Array, lower: Array, upper: Array, penalty: float) -> "State":
        return cls(point, lower, upper, np.zeros_like(point), sparse.csr_array((0, point.size)), penalty=penalty)

    def copy(self) -> "State":
        arrays = "point", "lower", "upper", "dual", "multipliers"
        return replace(self, **{name: getattr(self, name).copy() for name in arrays})

    def add(self, entries: Array, values: Array, limit: float, *, lasting: bool = False) -> None:
        """Add rows Σ values·X[i, j] ≥ limit. `entries` is indexed by the row, the term, and i or j."""
        count, terms = entries.shape[:2]
        columns = entries.min(axis=2) * len(self.point) + entries.max(axis=2)
        parts = np.broadcast_to(values, (count, terms)).astype(np.float64).ravel(), columns.ravel()
        rows = sparse.csr_array((*parts, np.arange(count + 1) * terms), shape=(count, self.point.size))
        order = slice(None, None, -1 if lasting else 1)
        self.rows = sparse.vstack([self.rows, rows][order], format="csr")
        self.limits = np.concatenate([self.limits, np.full(count, limit)][order])
        self.multipliers = np.concatenate([self.multipliers, np.zeros(count)][order])
        self.lasting += count * lasting

    def drop_idle_cuts(self) -> None:
        kept = (self.multipliers > 0) | (np.arange(len(self.limits)) < self.lasting)
        self.rows, self.limits, self.multipliers = self.rows[kept], self.limits[kept], self.multipliers[kept]


def most_nodes(size: int) -> int:
    """Return how many nodes of a search fit in memory, as each keeps a state for its children."""
    return int(min(MOST_NODES, memory_limit() // 2 // (60 * size**2)))


def minimise(
    cost: Array,
    spectral: Spectral,
    state: State,
    run: Run,
    *,
    cutoff: Callable[[], float] = lambda: np.inf,
    tolerance: float = 1e-5,
    separate: Callable[[State], None] | None = None,
    most_rounds: int = 400,
) -> float:
    """Improve `state`, and return the best bound met.

    It ends at the `cutoff`, at a relative accuracy of `tolerance`, or when the cutoff is plainly out of reach.
    `separate` adds the cuts that the point breaks.
    """
    bounds = [-np.inf]
    for turn in run.steps("solving the semidefinite program", most_rounds):
        for step in range(STEPS_PER_ROUND):
            if step % FULL_EVERY == 0:
                state.basis = None  # Krylov steps are slow to notice a new direction, and the bound then stalls.
            projected = _project(state.point - state.dual - cost / state.penalty, spectral, state)
            parts = state.rows.indptr, state.rows.indices, state.rows.data, state.limits, state.multipliers
            apart, moved = _polyhedral_step(projected, state.point, state.dual, state.lower, state.upper, *parts)
        bounds.append(max(bounds[-1], _bound(cost, spectral, state)))
        value, size = float(np.vdot(cost, projected)), float(np.linalg.norm(projected))
        if bounds[-1] >= cutoff():
            break
        if separate is None and max(abs(value - bounds[-1]) / max(abs(value), 1e-300), 0.1 * apart / size) < tolerance:
            break
        # Branching does better once the last rounds have closed little of what is left.
        if separate is not None and turn >= 8 and bounds[-1] - bounds[-7] < 0.1 * (cutoff() - bounds[-1]):
            break
        _balance(state, apart / size, moved / max(float(np.linalg.norm(state.dual)), 1e-300))
        if separate is not None and turn % 2:
            state.drop_idle_cuts()
            separate(state)
    return bounds[-1]


def _balance(state: State, primal: float, dual: float) -> None:
    """Move the penalty towards where the two relative residuals are equal."""
    factor = float(np.clip(np.sqrt((primal + 1e-14) / (dual + 1e-14)), 0.5, 2))
    state.penalty, state.dual, state.multipliers = (
        state.penalty * factor,
        state.dual / factor,
        state.multipliers / factor,
    )


def _project(matrix: Array, spectral: Spectral, state: State) -> Array:
    """While the rank is low, a few Krylov steps from the last eigenvectors stand in for a full decomposition."""
    matrix, basis = spectral.deflated(matrix), state.basis
    if basis is None or 6 * basis.shape[1] > len(matrix):
        values, vectors = np.linalg.eigh(matrix)
    else:
        space = linalg.qr(np.hstack([basis, matrix @ basis]), mode="economic", check_finite=False)[0]
        values, vectors = np.linalg.eigh(space.T @ matrix @ space)
        vectors = space @ vectors
    levels = spectral.levels(values)
    rank = int(np.count_nonzero(levels))
    state.basis = vectors[:, -(rank + SPARE_VECTORS) :]
    factor = np.column_stack([vectors[:, -rank:] * np.sqrt(levels[-rank:]), spectral.along**0.5 * spectral.direction])
    return factor @ factor.T


def _bound(cost: Array, spectral: Spectral, state: State) -> float:
    dual, multipliers = state.penalty * state.dual, state.penalty * state.multipliers
    pushed = (multipliers @ state.rows).reshape(dual.shape)
    rest = -dual - (pushed + pushed.T) / 2
    terms = np.append(rest * np.where(rest > 0, state.lower, state.upper), multipliers * state.limits)
    return spectral.least(cost + dual) + float(terms.sum() - 1e-13 * np.abs(terms).sum())


@kernel
def _polyhedral_step(
    projected: Array,
    point: Array,
    dual: Array,
    lower: Array,
    upper: Array,
    indptr: Array,
    columns: Array,
    values: Array,
    limits: Array,
    multipliers: Array,
) -> tuple[float, float]:
    """Project on the polyhedron, and update the dual. Return the distance between the two sets, and that moved."""
    size = len(point)
    target = dual + OVER_RELAXATION * projected + (1 - OVER_RELAXATION) * point
    free, low, high = target.copy().ravel(), lower.ravel(), upper.ravel()
    # An entry off the diagonal stands for two, so a row moves it half as far.
    reach = np.empty(len(columns))
    for row in range(len(limits)):
        for term in range(indptr[row], indptr[row + 1]):
            reach[term] = values[term] * (0.5 if columns[term] % (size + 1) else 1.0)
            free[columns[term]] += multipliers[row] * reach[term]
    for _ in range(HILDRETH_SWEEPS):
        for row in range(len(limits)):
            shortfall, norm = limits[row], 0.0
            for term in range(indptr[row], indptr[row + 1]):
                at = columns[term]
                shortfall -= values[term] * min(max(free[at], low[at]), high[at])
                norm += values[term] * reach[term]
            step = max(shortfall / norm, -multipliers[row])
            multipliers[row] += step
            for term in range(indptr[row], indptr[row + 1]):
                free[columns[term]] += step * reach[term]
    apart = moved = 0.0
    for first in range(size):
        for second in range(first, size):
            new = min(max(free[first * size + second], lower[first, second]), upper[first, second])
            apart += 2 * (new - projected[first, second]) ** 2
            moved += 2 * (new - point[first, second]) ** 2
            point[first, second] = point[second, first] = new
            dual[first, second] = dual[second, first] = target[first, second] - new
    return np.sqrt(apart), np.sqrt(moved)
