"""Many small ridge regressions at once: one for each row of a sparse matrix, on the features of its columns."""

import numpy as np
from scipy import sparse

from planted.core.arrays import Array
from planted.core.jit import kernel
from planted.core.run import Run

CHUNK = 1 << 19


def solve_rows(
    targets: sparse.csr_array,
    features: Array,
    ridge: Array,
    run: Run,
    *,
    weights: Array | None = None,
    doubts: Array | None = None,
    centre: Array | None = None,
    inverses: Array | None = None,
) -> Array:
    """For each row, minimise Σ weight·(target − x·feature)² + (x − centre)ᵀ ridge (x − centre).

    `doubts` holds the covariance of each feature, if it is uncertain. `inverses` receives each system's inverse.
    """
    size, rank = targets.shape[0], features.shape[1]
    solutions, nothing = np.empty((size, rank)), np.empty((0, rank, rank))
    pull = np.zeros(rank) if centre is None else ridge @ centre
    given = targets.indptr, targets.indices, targets.data, np.empty(0) if weights is None else weights
    rest = np.ascontiguousarray(features), nothing if doubts is None else doubts, ridge, pull
    work = targets.indptr + np.arange(size + 1) * rank
    count = int(np.clip(work[-1] * rank * rank // CHUNK, 1, 16))
    ends = [*work.searchsorted(np.arange(count) * (work[-1] / count)).tolist(), size]
    outputs = solutions, nothing if inverses is None else inverses
    run.map(lambda at: _solve(*given, *rest, *outputs, ends[at], ends[at + 1]), range(count))
    return solutions


@kernel
def _solve(
    indptr: Array,
    indices: Array,
    values: Array,
    weights: Array,
    features: Array,
    doubts: Array,
    ridge: Array,
    pull: Array,
    solutions: Array,
    inverses: Array,
    first: int,
    last: int,
) -> None:
    rank = len(pull)
    system, right, block = np.empty((rank, rank)), np.empty(rank), np.empty((64, rank))
    flat, spreads, column = system.ravel(), doubts.reshape(len(doubts), rank * rank), np.empty(rank)
    product, flat_ridge = np.empty((rank, rank)), ridge.ravel()
    for row in range(first, last):
        for at in range(rank * rank):
            flat[at] = flat_ridge[at]
        right[:] = pull
        for start in range(indptr[row], indptr[row + 1], 64):
            count = min(64, indptr[row + 1] - start)
            for at in range(count):
                other, weight = indices[start + at], weights[start + at] if len(weights) else 1.0
                root, target = np.sqrt(weight), weight * values[start + at]
                for axis in range(rank):
                    block[at, axis] = root * features[other, axis]
                    right[axis] += target * features[other, axis]
                if len(doubts):
                    spread = spreads[other]
                    for entry in range(rank * rank):
                        flat[entry] += weight * spread[entry]
            np.dot(block[:count].T, block[:count], product)
            system += product
        # Gauss–Jordan elimination in place, whose inner loops run along whole rows.
        for pivot in range(rank):
            scale = 1 / max(system[pivot, pivot], 1e-300)
            system[pivot, pivot] = 1
            for axis in range(rank):
                column[axis] = system[pivot, axis] * scale
            for other in range(rank):
                factor, system[other, pivot] = system[other, pivot], 0
                for axis in range(rank):
                    system[other, axis] -= factor * column[axis]
            system[pivot] = column
        for axis in range(rank):
            total = 0.0
            for other in range(rank):
                total += system[axis, other] * right[other]
            solutions[row, axis] = total
        if len(inverses):
            inverses[row] = system


@kernel
def sampled_product(left: Array, right: Array, rows: Array, columns: Array) -> Array:
    """Return some entries of left·rightᵀ."""
    entries = np.empty(len(rows))
    for at in range(len(rows)):
        total = 0.0
        for axis in range(left.shape[1]):
            total += left[rows[at], axis] * right[columns[at], axis]
        entries[at] = total
    return entries
