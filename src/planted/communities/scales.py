"""Groups from multilevel moves, at the scale that the data supports."""

from planted.communities.fit import Fit, refine
from planted.communities.hierarchy import Between, ladder
from planted.communities.merges import merge_strays
from planted.communities.multilevel import at_resolution, fine_groups, own_resolution
from planted.communities.partition import Partition
from planted.communities.problem import Problem
from planted.communities.sized import cut_to
from planted.core.arrays import Array, regrouping

# Where the groups' scale is uncertain, the coarsest scale within this part of the best score is the answer.
TOLERANCE = 0.06
# The scale is uncertain when stable groups are finer than the best ones by this many nats of entropy.
UNCERTAIN = 0.05
REFITS = 4


def settle(problem: Problem, labels: Array, k: int | None, *, general: bool = False) -> Fit:
    """Refine a start. Keep exactly k groups if that is given, and otherwise drop the strays."""
    fit = refine(problem, labels, general=general)
    if k is not None:
        return fit if fit.k == k else refine(problem, labels, general=general, hold=True)
    tidy = merge_strays(problem, fit.partition)
    return fit if tidy is fit.partition else fit.regrouped(problem, tidy)


def refined_moves(problem: Problem) -> Fit:
    """Refine fine groups by belief propagation, choose their scale, and refine again."""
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


def _at_own_resolution(problem: Problem, partition: Partition) -> Partition:
    for _ in range(REFITS):
        resolution = own_resolution(problem.between(partition))
        moved = problem.partition(at_resolution(problem, resolution, partition.labels))
        if moved.k == 1 or moved.score <= partition.score:
            break
        partition = moved
    return partition


def moves_alone(problem: Problem, k: int | None) -> Fit:
    """Find groups by multilevel moves, with no refinement by belief propagation."""
    fine = problem.partition(fine_groups(problem))
    # Few large groups are far from a fine start, and many small ones from modularity's.
    starts = [choose_scale(problem, fine), problem.partition(at_resolution(problem, 1.0))]
    partition = max((_at_own_resolution(problem, start) for start in starts), key=lambda each: (each.k > 1, each.score))
    partition = merge_strays(problem, partition) if k is None else cut_to(problem, partition, k)
    return refine(problem, partition.labels, hold=True)
