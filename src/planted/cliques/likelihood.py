"""The most likely block when noise flips entries both ways, by alternating between its rows and its columns."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import special

from planted.cliques.binary import Binary, Block
from planted.cliques.evidence import block_surprise, naming_cost
from planted.core.arrays import Array
from planted.core.result import LEVEL
from planted.core.run import Run

POWER_STEPS, VECTORS, MOST_TURNS = 12, 4, 12
# Starts from single rows and columns, within a budget of entries visited.
MOST_STARTS, BUDGET = 150, 30_000_000
# A block this surprising, in nats, is no accident, so more starts would only find it again.
DECISIVE = 100


def most_likely(data: Binary, prove: bool, gap: float, run: Run) -> tuple[Block, float | None]:
    """Take the likeliest block against an even background, unless degrees explain it far better than another."""
    blocks, scores = [], list[float]()
    for columns in starts(data, run, lambda: max(scores) > DECISIVE):
        blocks.append(climb(data, columns, even=False)[0])
        # Beside a very large block, the rest of the matrix also beats what the degrees expect, though it is sparse.
        dense = data.ones_in(blocks[-1]) * np.prod(data.matrix.shape, dtype=float) > 1.2 * data.matrix.nnz * np.prod(
            [*map(len, blocks[-1])]
        )
        scores.append(data.surprise(blocks[-1]) if dense else -np.inf)
    densest = np.flatnonzero(data.degrees[1] >= data.degrees[1].mean())
    leading = [densest, *(blocks[at][1] for at in np.argsort(scores, kind="stable")[-3:])]
    even = max((climb(data, columns, even=True) for columns in leading), key=lambda found: found[1])[0]
    hubs_mislead = max(scores) > -np.log(LEVEL) and data.surprise(even) < 0.7 * max(scores)
    return blocks[int(np.argmax(scores))] if hubs_mislead else even, None


def starts(data: Binary, run: Run, enough: Callable[[], bool]) -> Iterator[Array]:
    """Yield sets of columns: from singular vectors of what the degrees leave unexplained, and then from rows."""
    matrix, transposed = data.sides
    scales = [(degrees + degrees.mean()).astype(np.float32)[:, None] ** -0.5 for degrees in data.degrees]
    shares = [(degrees / matrix.nnz**0.5).astype(np.float32) for degrees in data.degrees]
    vectors = run.rng.standard_normal((matrix.shape[1], min(VECTORS, *matrix.shape)), np.float32)
    for _ in run.steps("finding singular vectors", POWER_STEPS):
        for side, product in enumerate((matrix, transposed)):
            vectors = vectors * scales[1 - side]
            vectors = scales[side] * (product @ vectors - np.outer(shares[side], shares[1 - side] @ vectors))
        vectors = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, ::-1]
        vectors /= np.maximum(np.linalg.norm(vectors, axis=0), 1e-30)
    for vector in vectors.T:
        for signed in sorted((vector, -vector), key=lambda each: -np.sum(each**3)):
            yield np.flatnonzero(signed >= signed.max() - 0.5 * abs(signed.max()))
        if enough():
            return
    # A row is drawn in proportion to its ones. Its overlap with the row most like it is likely to lie in a block.
    reach = matrix.nnz / matrix.shape[0] * (data.degrees[1] @ data.degrees[1]) / matrix.nnz
    for _ in run.steps("searching from rows", int(np.clip(BUDGET // (20 * reach + sum(matrix.shape)), 4, MOST_STARTS))):
        row = int(matrix.indptr.searchsorted(run.rng.integers(matrix.nnz), "right")) - 1
        own = matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]
        others, shared = data.links(0, own)
        expected = data.degrees[0][others] * data.degrees[1][own].sum() / matrix.nnz
        other = others[np.where(others == row, -np.inf, (shared - expected) / np.sqrt(expected + 1)).argmax()]
        yield np.intersect1d(own, matrix.indices[matrix.indptr[other] : matrix.indptr[other + 1]])
        if enough():
            return


def climb(data: Binary, columns: Array, *, even: bool) -> tuple[Block, float]:
    """Return the block that alternation settles on, and its log-likelihood ratio less the cost of naming it."""
    block, score = [columns[:0], columns], -np.inf
    for turn in range(2 * MOST_TURNS):
        lines, gain = _best_lines(data, turn % 2, block[1 - turn % 2], even)
        if gain <= score + 1e-9:
            break
        block[turn % 2], score = lines, gain
    return (np.sort(block[0]), np.sort(block[1])), score


def _best_lines(data: Binary, side: int, others: Array, even: bool) -> tuple[Array, float]:
    lines, ones = data.links(side, others)
    if not len(lines):
        return lines, -np.inf
    shape, total, width = data.matrix.shape, data.matrix.nnz, len(others)
    shares = (
        np.full(len(lines), width / shape[0] / shape[1] * total)
        if even
        else data.degrees[side][lines] * (data.degrees[1 - side][others].sum() / total)
    )
    chances = np.clip(shares / width, 1e-12, 1 - 1e-6)
    inside = np.clip(np.sort(ones)[-min(3, len(ones)) :].mean() / width, 0.05, 0.95)
    gains = ones * np.log(inside / chances) + (width - ones) * np.log((1 - inside) / (1 - chances))
    order = np.argsort(-np.where(ones > shares, gains, -np.inf), kind="stable")
    order = order[: max(np.count_nonzero(ones > shares), 1)]
    counts, held = np.arange(1, len(order) + 1), np.cumsum(ones[order], dtype=np.float64)
    area = counts * float(width)
    scores = block_surprise(held, np.cumsum(shares[order]), area)
    if even:  # The background's rate is refitted without the block.
        rest, mean = np.maximum(shape[0] * shape[1] - area, 0), total / shape[0] / shape[1]
        scores += special.rel_entr(total - held, rest * mean) + special.rel_entr(rest - total + held, rest * (1 - mean))
    scores -= naming_cost(shape[side], counts) + naming_cost(shape[1 - side], width)
    # While the other side is still rough, naming costs would shrink the block to a single line.
    best = int(scores.argmax()) if scores.max() > 0 else max(int(scores.argmax()), min(len(order), width, 8) - 1)
    return lines[order[: best + 1]], float(scores[best])
