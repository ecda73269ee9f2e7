"""Groups in a graph to which small cliques were added, by an adversary or by nature."""

from dataclasses import replace

import numpy as np

from planted.communities.fit import Fit, refine
from planted.communities.partition import Partition, divergence, partition_cost
from planted.communities.problem import Problem
from planted.communities.significance import judge
from planted.core.arrays import Array
from planted.core.words import counted

# Groups explain their triangles when they hold no more than this many times what their density gives.
EXPLAINED = 3
# A group with more than this share of the edges may be the rest of the graph, beside groups that are only cliques.
BACKGROUND = 0.25


def thinned(problem: Problem) -> Problem | None:
    """Return the problem without the edges of its cliques, or None if there are none, or there is little else."""
    network, kept = problem.network, problem.clique_triangles == 0
    untouched = np.logical_and.reduceat(kept, network.indptr[:-1])
    if kept.all() or max(kept.mean(), untouched.mean()) < 0.5:
        return None
    return Problem(network.keeping(kept), problem.run)


def are_the_groups(problem: Problem, partition: Partition) -> bool:
    """Say whether a partition accounts for the cliques, with groups that together cover the graph."""
    if partition.shares.max() > BACKGROUND or partition.gain <= 0:
        return False
    # No heap of small cliques saves twice its own cost, and that test spares counting the triangles.
    return partition.gain > 2 * len(partition.labels) * partition.entropy or _explains_triangles(problem, partition)


def _inside(partition: Partition) -> Array:
    network = partition.network
    return np.repeat(partition.labels, np.diff(network.indptr)) == partition.labels[network.indices]


def _explains_triangles(problem: Problem, partition: Partition) -> bool:
    sizes, slots = partition.sizes, partition.inside_by_group * problem.network.n_slots
    by_density = np.sum(slots * (sizes - 2) * (slots / np.maximum(sizes * (sizes - 1), 1)) ** 2)
    return bool(problem.clique_triangles.sum(where=_inside(partition), dtype=np.int64) <= EXPLAINED * by_density)


def restore(problem: Problem, thin: Problem, fit: Fit) -> Fit:
    """Bring the cliques back, as a kind of edge of their own, so that they help without passing for a pattern."""
    network, in_clique = problem.network, problem.clique_triangles > 0
    labels = np.full(network.n_nodes, fit.partition.sizes.argmax(), np.int32)
    labels[np.add.reduceat(~in_clique, network.indptr[:-1], dtype=np.int64) > 0] = fit.labels
    marked = network.with_kinds(np.where(in_clique, np.uint8(network.n_kinds), network.kinds), network.n_kinds + 1)
    whole = refine(Problem(marked, problem.run), labels, general=fit.general)
    if whole.k != fit.k:
        whole = refine(problem, labels, general=fit.general, hold=True)
    edges = counted(int(in_clique.sum()) // 2, "edge")
    problem.run.notices.append(f"The groups were found without the {edges} of small cliques, which would hide them.")
    return replace(whole, partition=problem.partition(whole.labels), verdict=judge(thin, fit.partition))


def rests_on_cliques(problem: Problem, partition: Partition) -> bool:
    """Say whether groups are only heaps of unrelated cliques.

    Then they do not explain their triangles, and they no longer pay for themselves once a clique of s nodes counts
    as the s − 1 edges of a tree.
    """
    if _explains_triangles(problem, partition):
        return False
    network, labels, inside = problem.network, partition.labels, _inside(partition)
    weights = 2 / (2 + problem.clique_triangles.astype(np.float32))
    total = weights.sum(dtype=np.float64)
    shares = np.bincount(labels, np.add.reduceat(weights, network.indptr[:-1])) / total
    kept_inside = weights.sum(where=inside, dtype=np.float64) / total
    return bool(total / 2 * divergence(kept_inside, shares @ shares) < partition_cost(partition.sizes))
