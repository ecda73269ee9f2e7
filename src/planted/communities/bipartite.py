"""Groups on each side of a bipartite graph. The random graph to compare with is bipartite too."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from planted.communities.auto import choose
from planted.communities.fit import Fit, refine
from planted.communities.priors import Priors
from planted.communities.problem import Problem
from planted.communities.scales import TOLERANCE
from planted.communities.significance import judge
from planted.core.arrays import Array, compact, regrouping
from planted.numerics.directions import group_by_direction
from planted.numerics.lanes import MOST_LANES

# A side may have more groups than the other, whose number limits the outliers. This many more are tried.
MOST_EXTRA = 2


def solve(problem: Problem, k: int | None) -> Fit:
    """Find groups that each lie on one side. `k` counts those of both sides."""
    sides = problem.network.sides
    assert sides is not None
    paired = choose(problem, None if k is None else (k + 1) // 2) if k != 2 else Fit.single_group(problem)
    verdict = paired.verdict or judge(problem, paired.partition)
    if k is None and not verdict.significant:
        return replace(Fit.single_group(problem), verdict=verdict)
    fit = _split_by_side(problem, paired, sides)
    if k is not None and fit.k != k:
        fit = refine(problem, _exactly(fit.labels, sides, k), general=k <= MOST_LANES, hold=True)
    if k != 2 and (k or 0) <= MOST_LANES and problem.spectrum.is_block_model:
        general = [each for each in _general_fits(problem, sides, k) if k in (None, each.k)]
        if general:
            # Sides alone gain ln 2 an edge. A further group must add clearly to what is gained beyond that.
            best = max(each.score for each in general)
            good = best - TOLERANCE * abs(best - problem.network.n_edges * np.log(2))
            fit = min((each for each in general if each.score >= good), key=lambda each: (each.k, -each.score))
    return replace(fit, verdict=verdict if fit.k > 2 else replace(verdict, p_value=1.0))


def _split_by_side(problem: Problem, paired: Fit, sides: Array) -> Fit:
    """Cut each group, which spans both sides, in two."""
    cells = sparse.coo_array(paired.probabilities)
    both = sparse.csr_array((cells.data, (cells.row, 2 * cells.col + sides[cells.row])), (len(sides), 2 * paired.k))
    labels = 2 * paired.labels + sides
    return Fit(problem.partition(labels), both[:, np.unique(labels)], paired.gain, general=True, settled=paired.settled)


def _exactly(labels: Array, sides: Array, k: int) -> Array:
    """Mend the count: merge the smallest group into the next smallest of its side, or halve the largest."""
    while (count := labels.max() + 1) != k:
        sizes, side_of = np.bincount(labels), regrouping(labels, sides)
        if count > k:
            order = np.argsort(sizes, kind="stable")
            smallest = next(group for group in order if (side_of == side_of[group]).sum() > 1)
            partner = next(group for group in order if group != smallest and side_of[group] == side_of[smallest])
            labels = compact(np.where(labels == smallest, partner, labels))
        else:
            labels = labels.copy()
            labels[np.flatnonzero(labels == sizes.argmax())[::2]] = count
    return labels


def _general_fits(problem: Problem, sides: Array, k: int | None) -> list[Fit]:
    outliers = problem.spectrum.outliers().counted()
    least, degrees = len(outliers) + 1, problem.network.degrees
    if k is None:
        counts = {pair for extra in range(MOST_EXTRA + 1) for pair in [(least + extra, least), (least, least + extra)]}
    else:
        counts = {(first, k - first) for first in (k // 2, (k + 1) // 2, least, k - least) if 0 < first < k}
    fits = []
    for first, second in sorted(counts):
        if first + second > MOST_LANES or (np.bincount(sides) < (first, second)).any():
            continue
        labels = np.empty(len(sides), np.int32)
        for side, count in enumerate([first, second]):
            rows = np.column_stack([outliers.vectors[sides == side], degrees[sides == side]])
            rows = (rows / np.maximum(np.linalg.norm(rows, axis=0), 1e-30)).astype(np.float32)
            labels[sides == side] = side * first + group_by_direction(rows, count, problem.run.rng)
        labels = compact(labels)
        allowed = regrouping(labels, sides) == np.arange(2)[:, None]
        fits.append(refine(problem, labels, general=True, priors=Priors.allowing(sides, allowed)))
    return fits
