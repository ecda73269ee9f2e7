"""Grouping the rows of an embedding by direction: k-means on the unit sphere."""

import numpy as np

from planted.core.arrays import Array

SAMPLED = 3000
SAMPLED_PER_GROUP = 100
RESTARTS = 4
MOST_ROUNDS = 20
TRIALS = 4


def group_by_direction(rows: Array, k: int, rng: np.random.Generator) -> Array:
    """Label each row with the nearest of k directions. Long rows, which are the least noisy, choose them."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows)).astype(np.float64) + 1e-20
    if len(rows) > (sampled := SAMPLED + SAMPLED_PER_GROUP * k):
        drawn = _draw(lengths**2, sampled, rng)
        points, weights = rows[drawn] / lengths[drawn, None], np.ones(len(drawn))
    else:
        points, weights = rows / lengths[:, None], lengths
    points, weights = points.astype(np.float32), weights.astype(np.float32)
    fits = [_lloyd(points, weights, _spread_centres(points, weights, k, rng)) for _ in range(RESTARTS)]
    centres = max(fits, key=lambda fit: fit[0])[1]
    return (rows @ centres.T).argmax(axis=1).astype(np.int32)


def _draw(weights: Array, count: int, rng: np.random.Generator) -> Array:
    cumulative = np.cumsum(weights, dtype=np.float64)
    return np.minimum(np.searchsorted(cumulative, rng.random(count) * cumulative[-1]), len(weights) - 1)


def _spread_centres(points: Array, weights: Array, k: int, rng: np.random.Generator) -> Array:
    """Greedy k-means++."""
    distances, chosen = np.full(len(points), 2, np.float32), []
    for _ in range(k):
        trials = _draw(weights * distances, TRIALS, rng)
        outcomes = np.clip(1 - points[trials] @ points.T, 0, distances)
        best = (outcomes @ weights).argmin()
        chosen.append(trials[best])
        distances = outcomes[best]
    return points[chosen]


def _lloyd(points: Array, weights: Array, centres: Array) -> tuple[float, Array]:
    everyone, fit = np.arange(len(points)), -np.inf
    for _ in range(MOST_ROUNDS):
        members = np.zeros((len(centres), len(points)), np.float32)
        members[(points @ centres.T).argmax(axis=1), everyone] = weights
        sums = members @ points
        lengths = np.linalg.norm(sums, axis=1, keepdims=True)
        centres = np.where(lengths > 0, sums / np.maximum(lengths, 1e-30), centres)
        before, fit = fit, float(lengths.sum())
        if fit - before < 1e-3 * fit:
            break
    return fit, centres
