"""Directed graphs, including groups that differ only in which way their links point.

An edge's kind is its direction. The matrix K of ±1 for out and in is skew, so its outliers are imaginary. They are
found as the real ones of [[0, K], [Kᵀ, 0]], which is the signed network of two copies of each node.
"""

from dataclasses import replace

import numpy as np

from planted.communities import spectral
from planted.communities.auto import choose
from planted.communities.fit import Fit, refine
from planted.communities.leanings import distinct_leanings
from planted.communities.network import BOTH, IN, OUT, Network
from planted.communities.outliers import Spectrum, probed
from planted.communities.problem import Problem
from planted.communities.saturation import degree_classes
from planted.communities.scales import TOLERANCE
from planted.communities.significance import Verdict, judge
from planted.core.arrays import Array, compact
from planted.numerics.lanes import MOST_LANES

# Cycles of even length hide a group from the spectrum, so this many more groups are tried.
MOST_EXTRA = 2
# The edges, the flows and the leanings share the error rate.
TESTS = 3
SIGNS = np.array([1.0, -1.0, 0.0])  # For OUT, IN and BOTH.


def stratified(network: Network, directions: Array) -> Network:
    """Class the nodes by the share of their links that lead out. Senders link to receivers by degree alone."""
    leaning = np.add.reduceat(SIGNS[directions], network.indptr[:-1]) / network.degrees
    return replace(network, strata=compact(np.rint(2 * leaning + 2).astype(np.int32)))


def solve(problem: Problem, directions: Array, k: int | None) -> Fit:
    """Find groups from the edges, and from the direction of each slot where that shows a pattern of its own."""
    undirected = choose(problem, k)
    plain = undirected.verdict or judge(problem, undirected.partition)
    plain = replace(plain, p_value=min(TESTS * plain.p_value, 1.0))
    fit = replace(undirected, verdict=plain)
    if (directions == BOTH).all() or (k or 0) > MOST_LANES:
        return fit
    kinds = replace(problem.network, kinds=directions, n_kinds=3, ranked=False, reverse=np.array([IN, OUT, BOTH]))
    flow = _flow_spectrum(problem, kinds)
    verdict = Verdict(min(TESTS * float(flow.outliers().tails.min()), 1.0) if flow.top > 1 else 1.0, "spectrum")
    if verdict.significant:
        starts = _spectral_starts(problem, flow, k, beside_edges=plain.significant)
    else:
        outs, ins = (np.add.reduceat(directions == way, kinds.indptr[:-1], dtype=np.int64) for way in (OUT, IN))
        leanings = distinct_leanings(outs, ins, k)
        verdict = Verdict(min(TESTS * float(np.exp(-max(leanings.gain, 0))), 1.0), "direction")
        if not verdict.significant and (k is None or plain.significant):
            return fit
        starts = [leanings.labels]
    fits = [refine(Problem(kinds, problem.run), labels, general=True) for labels in starts]
    fits = [each for each in fits if each.k > 1 and k in (None, each.k)]
    top = max((each.score for each in fits), default=0.0)
    best = next((each for each in fits if each.score >= top - 2 * TOLERANCE * abs(top)), None)  # The fewest groups.
    # As with mixed patterns, an untidy one must explain twice as much: it may only part the senders from the receivers.
    tidy = (flow.is_block_model or verdict.test == "direction") and (
        problem.spectrum.is_block_model or not plain.significant
    )
    if best is None or (plain.significant and best.score < (1 if tidy else 2) * undirected.score):
        return fit
    return replace(best, verdict=min(verdict, plain, key=lambda each: each.p_value))


def _spectral_starts(problem: Problem, flow: Spectrum, k: int | None, *, beside_edges: bool) -> list[Array]:
    size = problem.network.n_nodes
    columns = [flow.outliers().counted().vectors[:size] * 2**0.5]
    if beside_edges:
        columns.append(problem.spectrum.outliers().counted().vectors)
    vectors = np.column_stack(columns)[:, : MOST_LANES - 1]
    least = vectors.shape[1] + 1
    counts = [k] if k else range(least, min(least + MOST_EXTRA, MOST_LANES, size) + 1)
    return [spectral.split(problem, vectors, count) for count in counts]


def _flow_spectrum(problem: Problem, network: Network) -> Spectrum:
    """Each copy's degrees are projected out, which removes all that nodes' own leanings to send or receive explain."""
    assert network.reverse is not None
    indptr = np.concatenate([network.indptr, network.n_slots + network.indptr[1:]])
    indices = np.concatenate([network.indices + np.uint32(network.n_nodes), network.indices])
    kinds = np.concatenate([network.kinds, network.reverse.astype(np.uint8)[network.kinds]])
    sides = np.repeat(np.array([0, 1], np.int8), network.n_nodes)
    classes = 2 * np.tile(degree_classes(network), 2) + sides
    doubled = Network(indptr, indices, kinds, 3, ranked=False, sides=sides)
    return probed([Spectrum(doubled, SIGNS, classes, problem.run)], problem.run)
