"""From a fit on the network to a result in the user's terms."""

import numpy as np
from scipy import sparse

from planted.communities.affinities import edge_probabilities
from planted.communities.fit import Fit
from planted.communities.hierarchy import coarser_levels
from planted.communities.known import Known
from planted.communities.overlap import memberships
from planted.communities.preparation import Prepared
from planted.communities.problem import Problem
from planted.communities.request import Request
from planted.communities.result import Communities, GroupEvidence
from planted.communities.significance import Verdict
from planted.core.arrays import Array, inverse_permutation
from planted.core.errors import InputError

# Less likely groups are left out of `probabilities`.
LEAST_PROBABILITY = 0.01


def assemble(
    prepared: Prepared, problem: Problem, fit: Fit, verdict: Verdict, request: Request, known: Known | None
) -> Communities:
    graph, level, groupings = prepared.graph, request.level, [np.arange(fit.k)]
    if verdict.significant and fit.partition.inside > fit.partition.by_chance:
        groupings += coarser_levels(problem, fit.partition)
    if level >= len(groupings):
        have = "only level 0" if len(groupings) == 1 else f"levels 0 to {len(groupings) - 1}"
        raise InputError(f"level is {level}, and this graph has {have}. For coarser groups, give k or resolution.")
    partition = problem.merged(fit.partition, groupings[level])
    groupings = [_largest_first(grouping, fit) for grouping in groupings]
    groupings[0] = groupings[0] if known is None else known.numbers
    levels = [prepared.restore(grouping[fit.labels], -1) for grouping in groupings]
    grouping = groupings[level]
    own = np.minimum(fit.chance_of(grouping), 1)
    labels, confidence = levels[level], prepared.restore(own, 0)
    if known is not None:
        known.place_lone_nodes(labels, confidence)

    def by_node(rows: Array, groups: Array, chances: Array) -> sparse.csr_array:
        entries = chances, (prepared.positions[rows], grouping[groups])
        merged = sparse.coo_array(entries, shape=(graph.n_nodes, partition.k)).tocsr()
        merged.data.clip(max=1, out=merged.data)
        return merged

    overlaps = memberships(problem, fit).tocoo() if request.overlap else None
    return Communities(
        nodes=graph.nodes,
        labels=labels,
        k=partition.k,
        confidence=confidence,
        probabilities=by_node(*fit.likely_groups(LEAST_PROBABILITY)),
        levels=levels,
        affinities=edge_probabilities(problem, fit, grouping, float(own.mean())),
        memberships=None if overlaps is None else by_node(overlaps.row, overlaps.col, overlaps.data),
        known_labels=None if known is None else known.labels,
        value=fit.cut,
        n_edges=graph.n_edges,
        sides=None if prepared.network.sides is None else graph.sides,
        evidence=GroupEvidence.of(verdict, partition, float(own.mean())),
        certificate=fit.certificate,
        **problem.run.report(request.method.name, graph.notices),
    )


def _largest_first(grouping: Array, fit: Fit) -> Array:
    """Renumber a grouping of a fit's groups by size. Equal sizes go by their first node's name."""
    firsts = np.full(grouping.max() + 1, len(fit.labels))
    np.minimum.at(firsts, grouping[fit.labels], np.arange(len(fit.labels)))
    order = np.lexsort((firsts, -np.bincount(grouping, fit.partition.sizes)))
    return inverse_permutation(order).astype(np.int32)[grouping]
