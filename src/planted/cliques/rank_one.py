"""The closest rank-one binary matrix. Its errors are all the ones, less the block's excess of ones over zeros."""

import numpy as np

from planted.cliques.binary import Binary, Block
from planted.core.arrays import Array
from planted.core.run import Run

SAMPLED_ROWS, SAMPLES = 8, 6


def _majority(data: Binary, side: int, others: Array) -> tuple[Array, int]:
    """Return the lines that are mostly ones among `others`, and their excess."""
    lines, counts = data.links(side, others)
    gains = 2 * counts.astype(np.int64) - len(others)
    return np.sort(lines[gains > 0]), int(gains[gains > 0].sum())


def _polished(data: Binary, columns: Array) -> Block:
    rows, excess = _majority(data, 0, columns)
    while (better := _majority(data, 0, wider := _majority(data, 1, rows)[0]))[1] > excess:
        (rows, excess), columns = better, wider
    return rows, columns


def best_row(data: Binary, prove: bool, gap: float, run: Run) -> tuple[Block, float]:
    """Try each row as the pattern. By the triangle inequality, the best has at most twice the least errors."""
    matrix, best, most = data.matrix, data.matrix.indices[:1], 0
    for row in run.steps("trying rows", matrix.shape[0]):
        columns = matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]
        if (excess := _majority(data, 0, columns)[1]) > most:
            best, most = columns, excess
    return _polished(data, best), matrix.nnz - (np.ceil((matrix.nnz - most) / 2) if row == matrix.shape[0] - 1 else 0)


def by_sampling(data: Binary, prove: bool, gap: float, run: Run) -> tuple[Block, None]:
    """Some subset of a few random rows is a fair sample of the block's, and its majority gives nearly the columns."""
    best, most = data.matrix.indices[:1], 0
    for _ in run.steps("sampling rows", SAMPLES):
        sample = np.unique(run.rng.choice(data.matrix.shape[0], SAMPLED_ROWS, p=data.degrees[0] / data.matrix.nnz))
        for subset in range(1, 1 << len(sample)):
            columns = _majority(data, 1, sample[subset >> np.arange(len(sample)) & 1 > 0])[0]
            if (excess := _majority(data, 0, columns)[1]) > most:
                best, most = columns, excess
    return _polished(data, best), None
