"""Semidefinite programs with a unit diagonal, in low-rank form.

    maximise ⟨A − w uuᵀ, X⟩  over  X ⪰ 0 with X_ii = 1,

for a sparse symmetric A with no diagonal. X = VVᵀ, and each unit row of V in turn moves to its best direction and
a little past it (the mixing method of Wang, Chang and Kolter, over-relaxed).
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from planted.core.arrays import Array
from planted.core.jit import kernel, signed, single, unsigned
from planted.core.result import Stop
from planted.core.run import Run
from planted.numerics import lanes
from planted.numerics.chunks import Chunk, row_phases, within
from planted.numerics.eigenvalue_bounds import Bound, lowest_eigenvalue_bound

OVERSHOOT = 0.7
LOOK_AHEAD = 16


@dataclass(frozen=True, eq=False)
class Program:
    matrix: sparse.csr_array  # A
    direction: Array  # u
    weight: float  # w

    def times(self, vectors: Array) -> Array:
        return self.matrix @ vectors - self.weight * np.multiply.outer(self.direction, self.direction @ vectors)

    def multipliers(self, vectors: Array) -> Array:
        """Return the dual point that goes with a primal one, in float64. Its sum is the primal value."""
        vectors = vectors.astype(np.float64).reshape(len(vectors), -1)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return np.einsum("ij,ij->i", vectors, self.times(vectors))

    def upper_bound(self, multipliers: Array, run: Run, *, accuracy: float, null_vector: Array | None = None) -> Bound:
        """Bound the maximum from any dual point y, by Σy − n·λ_min(diag(y) − A + w uuᵀ).

        `accuracy` is how much the bound may lose to its own proof. `null_vector` is one that y makes exactly null.
        """
        size = len(multipliers)
        slack = sparse.csr_array(sparse.diags_array(multipliers) - self.matrix)
        lowest = lowest_eigenvalue_bound(slack, self.weight**0.5 * self.direction, accuracy / size, run, null_vector)
        return Bound(float(multipliers.sum() - size * lowest.value), lowest.failure_probability)


def solve(
    program: Program,
    run: Run,
    *,
    rank: int = 16,
    tolerance: float = 1e-5,
    most_sweeps: int = 1000,
    start: Array | None = None,
) -> Array:
    """Return V. Sweeps end when one gains less than `tolerance` of the value. The rank is rounded up to 2ⁿ.

    `start` is the solution of a nearby program, at the same rank.
    """
    matrix, width = program.matrix, lanes.width(min(rank, lanes.MOST_LANES))
    size, indptr = matrix.shape[0], matrix.indptr.astype(np.int64)
    unit = float(np.abs(matrix.data).mean()) if matrix.nnz else 1.0  # Keeps any scale of weights within float32.
    arrays = indptr, matrix.indices.astype(np.uint32), (matrix.data / unit).astype(np.float32)
    direction = (program.direction * (program.weight / unit) ** 0.5).astype(np.float32)
    # The second half takes a phase's new rows, while its other chunks still read the first.
    vectors = lanes.zeros(2 * size, width)
    vectors[:size] = run.rng.standard_normal((size, len(width)), np.float32) if start is None else start
    vectors[:size] /= np.linalg.norm(vectors[:size], axis=1, keepdims=True)
    phases = row_phases(indptr)

    def sweep(rows: Chunk) -> tuple[Array, float, float]:
        shift = np.zeros_like(total)
        return shift, *_sweep(*arrays, direction, vectors, total, shift, len(phases[0]), (first, last), *rows, width)

    for _ in run.steps("solving the semidefinite program", most_sweeps):
        total, progress = (direction @ vectors[:size])[None], np.zeros(2)
        for phase in phases:
            first, last = phase[0][0], phase[-1][1]
            for shift, *figures in run.map(sweep, phase):
                total, progress = total + shift, progress + figures
            vectors[first:last] = vectors[size + first : size + last]
        if progress[0] <= tolerance * progress[1]:
            break
    else:
        run.reached(Stop.ITERATION_LIMIT)
    return vectors[:size]


def leading_axes(vectors: Array, count: int) -> Array:
    """Return the coordinates of a solution's rows along the directions in which they spread most."""
    centred = vectors - vectors.mean(axis=0)
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :count]


@kernel
def _sweep(
    indptr: Array,
    indices: Array,
    values: Array,
    direction: Array,
    vectors: Array,
    start_total: Array,
    moved: Array,
    side_by_side: int,
    phase: Chunk,
    first: int,
    last: int,
    width: lanes.Width,
) -> tuple[float, float]:
    """Update a chunk's rows. Return what plain steps would have gained, and the scale of the value."""
    size, final = len(direction), unsigned(len(indices) - 1)
    total, shift = lanes.load(start_total, 0, width), lanes.full(0, width)
    gained = scale = 0.0
    for row in range(first, last):
        old = lanes.load(vectors, row, width)
        # The chunks beside this one see the same imbalance, and are assumed to correct it as this one does.
        pull = (old * direction[row] - total - shift * side_by_side) * direction[row]
        unseen = single(0)
        for slot in range(unsigned(indptr[row]), unsigned(indptr[row + 1])):
            lanes.prefetch(vectors, indices[min(slot + unsigned(LOOK_AHEAD), final)])
            other = signed(indices[slot])
            pull += lanes.load(vectors, other + size * within(other, (first, row)), width) * values[slot]
            unseen += abs(values[slot]) * (within(other, phase) ^ within(other, (first, last)))
        strength, new = np.sqrt(lanes.total(pull * pull)), old
        if strength > 1e-12:
            step = pull * (single(1) / strength) - old
            gained += strength * lanes.total(step * step)
            scale += strength
            # Neighbours that move at the same time would make the full overshoot oscillate (Gershgorin's theorem).
            new = old + step * min(single(1 + OVERSHOOT), 2 * strength / (strength + unseen))
            new *= single(1) / np.sqrt(lanes.total(new * new))
        lanes.store(vectors, size + row, new)
        shift += (new - old) * direction[row]
    lanes.store(moved, 0, shift)
    return gained, scale
