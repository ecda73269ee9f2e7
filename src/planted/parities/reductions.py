"""Exact reductions for two labels. The best spins of the smaller graph lift to the best of the larger."""

from collections.abc import Callable
from functools import partial

import numpy as np

from planted.core.arrays import Array, compact
from planted.parities.signed import Signed

Lift = Callable[[Array], Array]

# Each round passes over the whole graph, so rounds end when one removes under this part of the nodes.
LEAST_PROGRESS = 0.002


def reduce(graph: Signed) -> tuple[Signed, Lift]:
    lifts: list[Lift] = []
    while graph.n_edges:
        before = graph.n_nodes
        for rule in _contract_dominant_edges, _remove_stars:
            if graph.n_edges and (step := rule(graph)):
                graph = step[0]
                lifts.append(step[1])
        if graph.n_nodes >= (1 - LEAST_PROGRESS) * before:
            break

    def lift(spins: Array) -> Array:
        for each in reversed(lifts):
            spins = each(spins)
        return spins

    return graph, lift


def _contract_dominant_edges(graph: Signed) -> tuple[Signed, Lift] | None:
    """An edge that outweighs all the others at one of its ends can always be satisfied."""
    doubled, chosen = 2 * np.abs(graph.weights), np.full(graph.n_nodes, -1)
    for ends in graph.first, graph.second:
        dominant = np.flatnonzero(doubled >= graph.strengths[ends])
        chosen[ends[dominant]] = dominant
    if chosen.max() < 0 and graph.strengths.all():
        return None
    roots, signs = graph.follow(chosen[chosen >= 0])
    groups = compact(np.where(graph.strengths > 0, roots, 0))  # A lone node may copy any other.
    return graph.merged(groups, signs), lambda spins: spins[groups] * signs


def _remove_stars(graph: Signed) -> tuple[Signed, Lift] | None:
    """A node of degree 3 follows the sign of its field, and the size of that field is a sum over three pairs."""
    indptr, neighbours, weights = graph.arrays
    stars = np.diff(indptr) == 3
    ranks = np.random.default_rng(0).permutation(graph.n_nodes)
    adjacent = stars[graph.first] & stars[graph.second]
    stars[np.where(ranks[graph.first] > ranks[graph.second], graph.first, graph.second)[adjacent]] = False
    if not stars.any():
        return None
    slots = indptr[:-1][stars, None] + np.arange(3)
    ends, arms = neighbours[slots], weights[slots]
    patterns = np.array([[1, 1, 1], [1, 1, -1], [1, -1, 1], [-1, 1, 1]])
    sides = np.abs(arms @ patterns.T) @ (patterns * np.roll(patterns, 1, axis=1)) / 4
    rest, numbers = graph.keeping(~(stars[graph.first] | stars[graph.second])), np.cumsum(~stars) - 1
    source, target = numbers[np.append(rest.first, ends)], numbers[np.append(rest.second, np.roll(ends, 1, axis=1))]
    smaller = Signed.of(int(numbers[-1]) + 1, source, target, np.append(rest.weights, sides))
    return smaller, partial(_with_stars, numbers, stars, ends, arms)


def _with_stars(numbers: Array, stars: Array, ends: Array, arms: Array, spins: Array) -> Array:
    spins = spins[numbers]
    spins[stars] = np.where((spins[ends] * arms).sum(axis=1) < 0, -1, 1)
    return spins
