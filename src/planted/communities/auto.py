"""The default method: a few candidates from the spectrum and from multilevel moves, and the best of them."""

import numpy as np

from planted.communities import spectral
from planted.communities.degrees import split_by_degree
from planted.communities.fit import Fit, refine
from planted.communities.hierarchy import Between, ladder
from planted.communities.merges import merge_strays
from planted.communities.multilevel import at_resolution, fine_groups, own_resolution
from planted.communities.outliers import Eigenpairs
from planted.communities.partition import Partition, divergence
from planted.communities.problem import Problem
from planted.communities.sized import exactly
from planted.core.arrays import Array, regrouping
from planted.numerics.lanes import MOST_LANES

# Up to this many edges every candidate is cheap, so none is skipped.
SMALL_EDGES = 30_000
# An eigenvalue this large is a signal about seven times the threshold, where local moves do as well as eigenvectors.
STRONG = 1.5
# Outliers are clear of the bulk when the weakest stands out by this part of the strongest.
CLEAR = 0.3
# Where the groups' scale is uncertain, the coarsest scale within this part of the best score is the answer.
TOLERANCE = 0.06
# The scale is uncertain when stable groups are finer than the best ones by this many nats of entropy.
UNCERTAIN = 0.05


def choose(problem: Problem, k: int | None) -> Fit:
    """Find the groups, and their number unless it is given."""
    small = problem.network.n_edges <= SMALL_EDGES
    fits = _degree_fits(problem, k)
    complete = False
    if small or k is not None or problem.spectrum.radius > 1:
        found, complete = _spectral_fits(problem, k, small)
        if small or not complete:
            moved = _multilevel_fits(problem, k, small)
            # Eigenvectors count every clique as a group, so they must win clearly.
            found = [fit for fit in found if fit.general or _beats(fit, moved)] + [moved]
        fits += found
    fits = [fit for fit in fits if fit.k > 1] or [Fit.single_group(problem)]
    return max(fits, key=lambda fit: fit.score / 2 if not complete and _is_mixed(problem, fit) else fit.score)


def _degree_fits(problem: Problem, k: int | None) -> list[Fit]:
    """Try the split by degree. It finds a sparse group beside a dense one, whose noise hides it from the spectrum."""
    if k not in (None, 2):
        return []
    partition = problem.partition(split_by_degree(problem.network, 2))
    if partition.gain <= 0 or partition.sure_gain(problem.null) <= 0:
        return []
    return [settle(problem, partition.labels, k, general=partition.inside < partition.by_chance)]


def _multilevel_fits(problem: Problem, k: int | None, small: bool) -> Fit:
    best = _multilevel_fit(problem) if k is None else exactly(problem, k)
    others = [moves_alone(problem, k)] if small else []
    if k is None and (small or best.k == 1):
        others.append(settle(problem, at_resolution(problem, 1.0), None))
    for fit in others:
        best = fit if _beats(fit, best) else best
    return best


def _beats(fit: Fit, other: Fit) -> bool:
    """Say whether a fit is better than another. A finer one must be clearly better."""
    finer = other.k > 1 and fit.partition.entropy > other.partition.entropy + UNCERTAIN
    return other.k == 1 or fit.score > other.score + 2 * TOLERANCE * finer * max(other.score, 0)


def _is_mixed(problem: Problem, fit: Fit) -> bool:
    """Say whether a fit's groups link neither mainly inwards nor mainly across.

    Such a fit must explain twice as much as the others, or it would split each real group into hubs and periphery.
    """
    partition = fit.partition
    if not fit.general or fit.k == 2 or fit.score <= 0:
        return False
    return divergence(partition.inside, partition.by_chance) < 0.8 * problem.between(partition).information()


def _spectral_fits(problem: Problem, k: int | None, small: bool) -> tuple[list[Fit], bool]:
    """Return the fits that start from eigenvectors, and whether they account for the whole spectrum."""
    spectrum = problem.spectrum
    crowded = spectrum.rough_count > (12 if spectrum.top > STRONG else 2 * MOST_LANES)
    across = -spectrum.bottom - 1 > (spectrum.top - 1) * 0.9
    across |= -spectrum.bottom > spectrum.top
    if (k or 0) > MOST_LANES or (crowded and not small and not across and k is None):
        return [], False
    outliers = spectrum.outliers().counted()
    complete = _is_clear(outliers) and len(spectrum.outliers()) <= len(outliers) + 1 and k in (None, len(outliers) + 1)
    below = int((outliers.values < 0).sum())
    starts = spectral.starts(problem, k, across=across or (complete and below > 0))
    if complete:
        starts = starts[-1:]
    elif across and k is None and 0 < 4 * below < len(outliers):
        starts = starts[:-1]  # So few outliers below the bulk cannot double what the others explain.
    return [settle(problem, labels, k, general=general) for labels, general in starts], complete


def _is_clear(outliers: Eigenpairs) -> bool:
    excess = np.abs(outliers.values) - 1
    return len(outliers) < MOST_LANES - 1 and bool(excess.min() >= CLEAR * excess.max())


def settle(problem: Problem, labels: Array, k: int | None, *, general: bool = False) -> Fit:
    """Refine a start. Keep exactly k groups if that is given, and otherwise drop the strays."""
    fit = refine(problem, labels, general=general)
    if k is not None:
        return fit if fit.k == k else refine(problem, labels, general=general, hold=True)
    tidy = merge_strays(problem, fit.partition)
    return fit if tidy is fit.partition else fit.regrouped(problem, tidy)


def _multilevel_fit(problem: Problem) -> Fit:
    raw = problem.partition(fine_groups(problem))
    fine = settle(problem, raw.labels, None)
    if raw.score > max(fine.score, 0) * (1 + TOLERANCE / 6):  # Belief propagation undervalues small cliques.
        fine = refine(problem, raw.labels, hold=True)
    chosen = choose_scale(problem, fine.partition)
    if chosen is fine.partition:
        return fine
    if chosen.entropy > fine.partition.entropy - UNCERTAIN / 5:
        return fine.regrouped(problem, chosen)
    coarse = settle(problem, chosen.labels, None)
    # Near the threshold no hard partition scores well, and only belief propagation can compare scales.
    return coarse if coarse.score >= fine.score - 2 * TOLERANCE * abs(fine.score) else fine


def choose_scale(problem: Problem, fine: Partition) -> Partition:
    """Pick among a partition and its coarsenings, by description length.

    True blocks have one best scale. Real groups shade into each other, so that finer and coarser partitions score
    almost alike. The data does not choose among those, and the coarsest is the most useful.
    """
    best = chosen = fine
    uncertain = False
    for step, grouping in enumerate(ladder(problem.between(fine), problem.run)):
        rung = problem.merged(fine, grouping)
        if step == 0 or rung.score > best.score:
            uncertain = rung.entropy < fine.entropy - UNCERTAIN
        if rung.score > best.score:
            best = chosen = rung
        elif rung.score < best.score - TOLERANCE * abs(best.score):
            break
        elif uncertain and Between.of(problem.between(best)).supports(regrouping(best.labels, rung.labels)):
            chosen = rung
    return chosen


def propagate(problem: Problem, k: int | None) -> Fit:
    """Run belief propagation from the spectrum's groups or, when there are too many for it, from local moves."""
    spectrum = problem.spectrum
    if (k or len(spectrum.outliers()) + 1) > MOST_LANES:
        return settle(problem, fine_groups(problem), None) if k is None else exactly(problem, k)
    labels, general = spectral.starts(problem, k, across=-spectrum.bottom > spectrum.top)[-1]
    return settle(problem, labels, k, general=general)


def moves_alone(problem: Problem, k: int | None) -> Fit:
    """Find groups by multilevel moves, with no refinement by belief propagation."""
    partition = problem.partition(fine_groups(problem))
    for _ in range(2):
        partition = choose_scale(problem, partition) if k is None else partition
        resolution = own_resolution(problem.between(partition))
        partition = problem.partition(at_resolution(problem, resolution, partition.labels))
    partition = merge_strays(problem, partition) if k is None else cut_to(problem, partition, k)
    return refine(problem, partition.labels, hold=True)
