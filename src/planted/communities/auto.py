"""The default method: a few candidates from the spectrum and from multilevel moves, and the best of them."""

from dataclasses import replace

import numpy as np

from planted.communities import cliques, spectral
from planted.communities.affinities import with_degrees
from planted.communities.degrees import split_by_degree
from planted.communities.fit import Fit
from planted.communities.multilevel import at_resolution, fine_groups
from planted.communities.partition import divergence
from planted.communities.problem import Problem
from planted.communities.scales import TOLERANCE, UNCERTAIN, moves_alone, refined_moves, settle
from planted.communities.significance import BY_DESCRIPTION, Verdict, by_spectrum, judge, sure_gain
from planted.communities.sized import exactly
from planted.numerics.lanes import MOST_LANES

# Up to this many edges every candidate is cheap, so none is skipped.
SMALL_EDGES = 30_000
# Equal groups with equal links give equal outliers. Past this ratio between them, a full affinity matrix is tried.
UNEQUAL = 1.3
# A graph is a block model through and through when under this share of its edges lie in cliques.
FEW_CLIQUES = 0.1


def choose(problem: Problem, k: int | None) -> Fit:
    """Find the groups, and their number unless it is given."""
    fit = _best_candidate(problem, k)
    if problem.spectrum.radius > 1 and not problem.spectrum.is_block_model:
        fit = _despite_cliques(problem, fit, k)
    plain = fit.verdict is None and problem.network.sides is None
    return with_degrees(problem, fit) if plain and 1 < (k or 0) <= MOST_LANES else fit


def _despite_cliques(problem: Problem, fit: Fit, k: int | None) -> Fit:
    if cliques.are_the_groups(problem, fit.partition) or (thin := cliques.thinned(problem)) is None:
        return fit
    # Only a clean spectrum shows that cliques were laid over a block model. In most real graphs they are the groups.
    if thin.spectrum.is_block_model:
        beneath = _best_candidate(thin, k)
        if beneath.k > 1 and judge(thin, beneath.partition).significant:
            return cliques.restore(problem, thin, beneath)
    if fit.k > 1 and cliques.rests_on_cliques(problem, fit.partition) and not by_spectrum(thin).significant:
        # Groups too faint to be significant are still a better answer to a given k than a heap of cliques is.
        if k is not None and k <= thin.network.n_nodes and (beneath := _best_candidate(thin, k)).k == k:
            return cliques.restore(problem, thin, beneath)
        return replace(fit, verdict=Verdict(1.0, BY_DESCRIPTION))
    return fit


def _best_candidate(problem: Problem, k: int | None) -> Fit:
    spectrum, small = problem.spectrum, problem.network.n_edges <= SMALL_EDGES
    fits, complete = _degree_fits(problem, k), False
    if small or k is not None or spectrum.radius > 1:
        complete = spectrum.is_block_model and k in (None, len(spectrum.outliers().counted()) + 1)
        found = _block_model_fits(problem, k) if complete else _spectral_fits(problem, k, small)
        if small or not complete or spectrum.may_hide_groups:
            moved = _multilevel_fit(problem, k, small)
            # Eigenvectors count every clique as a group, so they must win clearly.
            found = [fit for fit in found if fit.general or moved.score < moved.penalty or _beats(fit, moved)] + [moved]
        fits += found
    fits = [fit for fit in fits if fit.k > 1] or [Fit.single_group(problem)]
    best = max(fits, key=lambda fit: fit.score / 2 if not complete and _is_mixed(problem, fit) else fit.score)
    # Where nothing pays for itself, a speck beside the rest loses least, and is the least useful answer to a given k.
    return max(fits, key=lambda fit: fit.partition.entropy) if k and best.score < best.penalty else best


def _block_model_fits(problem: Problem, k: int | None) -> list[Fit]:
    """Return fits with a group for each outlier, and one more."""
    labels, general = spectral.single_start(problem, k, "auto")
    fits = [settle(problem, labels, k, general=general)]
    excess = np.abs(problem.spectrum.outliers().counted().values) - 1
    if not general and excess.max() > UNEQUAL * excess.min() and np.mean(problem.clique_triangles > 0) < FEW_CLIQUES:
        fits.append(settle(problem, labels, k, general=True))
    return fits


def _spectral_fits(problem: Problem, k: int | None, small: bool) -> list[Fit]:
    spectrum = problem.spectrum
    across = -spectrum.bottom > min(spectrum.top, 1 + 0.9 * (spectrum.top - 1)) and problem.network.sides is None
    if (k or 0) > MOST_LANES or (spectrum.is_crowded and not small and not across and k is None):
        return []
    outliers = spectrum.outliers().counted()
    starts = spectral.starts(problem, k, across=across)
    if across and k is None and 0 < 4 * (outliers.values < 0).sum() < len(outliers):
        starts = starts[:-1]  # So few outliers below the bulk cannot double what the others explain.
    return [settle(problem, labels, k, general=general) for labels, general in starts]


def _degree_fits(problem: Problem, k: int | None) -> list[Fit]:
    """Try the split by degree. It finds a sparse group beside a dense one, whose noise hides it from the spectrum."""
    if k not in (None, 2):
        return []
    partition = problem.partition(split_by_degree(problem.network, 2))
    if sure_gain(problem, partition) <= 0:
        return []
    return [settle(problem, partition.labels, k, general=partition.inside < partition.by_chance)]


def _multilevel_fit(problem: Problem, k: int | None, small: bool) -> Fit:
    best = refined_moves(problem) if k is None else exactly(problem, k)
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


def propagate(problem: Problem, k: int | None) -> Fit:
    """Run belief propagation from the spectrum's groups or, when there are too many for it, from local moves."""
    if (k or len(problem.spectrum.outliers()) + 1) > MOST_LANES:
        return settle(problem, fine_groups(problem), None) if k is None else exactly(problem, k)
    labels, general = spectral.single_start(problem, k, "bp")
    return settle(problem, labels, k, general=general)
