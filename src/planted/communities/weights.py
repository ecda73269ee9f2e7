"""Weights as kinds of edge.

A likelihood that counts weights depends on their unit. So only their ranks are kept, in a few bins, and the model
learns how common each bin is inside groups and across them.
"""

import numpy as np
from scipy import special

from planted.communities.network import Network
from planted.core.arrays import Array

# The bins narrow towards the top, where the inside edges of many small groups would be.
QUANTILES = np.array([1 / 32, 1 / 8, 2 / 8, 3 / 8, 4 / 8, 5 / 8, 6 / 8, 7 / 8, 15 / 16, 31 / 32, 63 / 64, 255 / 256])
# Weights this close are one weight: they may be the same sum in another order, or in another unit.
TIE = 1e-6
MOST_SAMPLED = 1 << 18
FITTING_ROUNDS = 12


def with_weights(network: Network, weights: Array) -> Network:
    """Give each edge the kind of its weight, once what its two nodes add to all their weights is removed."""
    ranked = network.with_kinds(*_bins(weights))
    if ranked.n_kinds == 1:
        return ranked
    residuals = _without_node_effects(ranked, weights)
    return ranked if residuals is None else network.with_kinds(*_bins(residuals))


def mid_ranks(network: Network) -> Array:
    """Return each kind's rank among the edges, between 0 and 1."""
    return np.cumsum(network.kind_shares) - network.kind_shares / 2


def _sorted_sample(values: Array) -> Array:
    sample = values[:: -(-len(values) // MOST_SAMPLED)]
    return np.sort(np.concatenate([sample, [values.min(), values.max()]]))


def _bins(values: Array) -> tuple[Array, int]:
    sample = _sorted_sample(values)
    steps = np.flatnonzero(np.diff(sample) > TIE * np.abs(sample[1:]))
    if len(steps) > len(QUANTILES):
        # A value that fills a whole bin is cut off on both sides.
        after = np.searchsorted(steps, QUANTILES * len(sample))
        below = np.unique(np.maximum(after[1:][np.diff(after) == 0] - 1, 0))
        steps = steps[np.union1d(np.minimum(after, len(steps) - 1), below)]
    kinds = np.zeros(len(values), np.uint8)
    for step in steps:
        kinds += values > sample[step] + (sample[step + 1] - sample[step]) * 0.4321  # A place that no weight favours.
    return kinds, len(steps) + 1


def _without_node_effects(network: Network, weights: Array) -> Array | None:
    """Fit score = a_i + a_j + residual, with random effects a. Return None where nodes do not differ.

    This is degree correction for weights: without it, the busy nodes would be a group.
    """
    scores = special.ndtri(mid_ranks(network))
    scores = (scores - scores @ network.kind_shares).astype(np.float32)[network.kinds]
    starts, degrees = network.indptr[:-1], network.degrees
    sums = np.add.reduceat(scores, starts, dtype=np.float64)
    variance, pairs = float(np.mean(scores**2, dtype=np.float64)), degrees @ (degrees - 1)
    # Two edges at one node covary by the variance of the effects. Chance gives them 1/√(pairs/2) of `variance`.
    if not pairs or (sums @ sums - variance * network.n_slots) / pairs < 4 * variance / np.sqrt(pairs / 2):
        return None
    scores = np.log(weights)
    scores = (scores - scores.mean()) / scores.std()
    sums = np.add.reduceat(scores, starts)
    shared = np.clip((sums @ sums - network.n_slots) / pairs, 1e-3, 0.499)
    adjacency, effects = network.matrix(np.ones(network.n_slots, np.float32)), np.zeros(network.n_nodes)
    for _ in range(FITTING_ROUNDS):
        effects += 0.6 * ((sums - adjacency @ effects) / (degrees + 1 / shared - 2) - effects)
    return np.round(scores - (effects[network.sources()] + effects[network.indices]), 5)
