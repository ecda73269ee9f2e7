"""The block of all ones with the largest area, and bounds on that area."""

import numpy as np

from planted.cliques import nuclear
from planted.cliques.binary import Binary, Block
from planted.cliques.likelihood import DECISIVE, climb, starts
from planted.core.arrays import Array
from planted.core.run import Run
from planted.numerics.branching import Incumbent, branch_and_bound
from planted.numerics.norms import spectral_norm_bound

MOST_CERTIFIED_ENTRIES, MOST_RELAXED = 10_000_000, 120
MOST_CANDIDATES = 5000


def largest(data: Binary, prove: bool, gap: float, run: Run, relaxed: bool = False) -> tuple[Block, float]:
    best, shape = Incumbent(gap=gap, whole=True), data.matrix.shape
    for side, degrees in enumerate(data.degrees):
        _offer(data, best, side, np.array([degrees.argmax()]))
    _offer_nested(data, best, np.flatnonzero(data.degrees[1] >= data.degrees[1].mean()))
    for columns in starts(data, run, lambda: data.surprise(best.solution) > DECISIVE):
        _offer_nested(data, best, climb(data, columns, even=False)[0][1])
    bound = _by_degrees(*data.degrees)
    if -bound < best.cutoff and (relaxed or shape[0] * shape[1] <= MOST_CERTIFIED_ENTRIES):
        ones = data.matrix.toarray() > 0
        bound = min(bound, np.floor(spectral_norm_bound(nuclear.dual_matrix(ones, *best.solution)) ** 2))
        if -bound < best.cutoff and (relaxed or sum(shape) <= MOST_RELAXED):
            across = np.add.outer(*[np.arange(sum(shape)) < shape[0]] * 2, dtype=np.int8) == 1
            allowed = ~across
            allowed[: shape[0], shape[0] :], allowed[shape[0] :, : shape[0]] = ones, ones.T
            diagonal, root = nuclear.relax(across, allowed, (0.99 - best.value) ** 0.5, run)
            _offer_nested(data, best, np.flatnonzero(diagonal[shape[0] :] >= diagonal[shape[0] :].max() / 2))
            bound = min(bound, np.floor(root**2))
    if prove and -bound < best.cutoff:
        bound = _branch(data, best, bound, run)
    return best.solution, bound


def by_nuclear_norm(data: Binary, prove: bool, gap: float, run: Run) -> tuple[Block, float]:
    return largest(data, prove, gap, run, relaxed=True)


def _common(data: Binary, side: int, others: Array) -> Array:
    lines, counts = data.links(side, others)
    return np.sort(lines[counts == len(others)])


def _offer(data: Binary, best: Incumbent, side: int, lines: Array) -> None:
    """Offer the maximal block that holds these lines."""
    others = _common(data, 1 - side, lines)
    lines = _common(data, side, others)
    best.offer(-len(lines) * len(others), (others, lines) if side else (lines, others))


def _offer_nested(data: Binary, best: Incumbent, lines: Array) -> None:
    """Rank each side by its ones in a rough block, and offer the prefix whose common neighbours give most area."""
    for side in 0, 1:
        found, counts = data.links(side, lines)
        ranked = found[np.argsort(-counts, kind="stable")[:MOST_CANDIDATES]]
        if not len(ranked):
            return
        entries = data.sides[side][ranked].tocoo()
        # An entry is in the common neighbours of a prefix if its column has had a one in every row so far.
        order = np.argsort(entries.col, kind="stable")
        earlier = np.arange(entries.nnz) - entries.col[order].searchsorted(entries.col[order])
        widths = np.bincount(earlier[earlier == entries.row[order]])
        areas = widths * np.arange(1, len(widths) + 1)
        _offer(data, best, side, ranked[: areas.argmax() + 1])
        lines = ranked[: (areas[1:].argmax() + 2) if len(areas) > 1 else 1]


def _by_degrees(rows: Array, columns: Array) -> float:
    """A block of r rows needs r rows as long as it is wide, and columns of at least r ones."""
    heights = np.arange(1, len(rows) + 1)
    widths = np.minimum(np.sort(rows)[::-1], len(columns) - np.sort(columns).searchsorted(heights))
    return float((heights * widths).max(initial=0))


def _branch(data: Binary, best: Incumbent, bound: float, run: Run) -> float:
    """A node has the rows and columns still possible. It loses either a row, or the columns that the row lacks."""

    def explore(block: Block) -> tuple[float, list[Block]]:
        part = data.matrix[block[0]][:, block[1]]
        across, down = np.diff(part.indptr), np.bincount(part.indices, minlength=len(block[1]))
        if (full := across == len(block[1])).any():
            _offer(data, best, 0, block[0][full])
        if full.all() or not part.nnz:
            return -float(part.nnz), []
        useful = across * down.max() > -best.value
        if not (open_rows := useful & ~full).any():
            return best.value, []
        row = int(np.where(open_rows, across, np.inf).argmin())
        kept = block[1][part.indices[part.indptr[row] : part.indptr[row + 1]]]
        return -_by_degrees(across, down), [
            (block[0][useful & (np.arange(len(useful)) != row)], block[1]),
            (block[0][useful], kept),
        ]

    return -branch_and_bound(
        (np.arange(data.matrix.shape[0]), np.arange(data.matrix.shape[1])), explore, best, run, floor=-bound
    )[0]
