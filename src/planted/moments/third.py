"""Components from third moments. The full moment is never formed: it is first whitened or projected to k dimensions."""

from collections.abc import Callable

import numpy as np

from planted.core.arrays import Array
from planted.core.run import Run
from planted.numerics.singular import leading_triplets
from planted.tensors import fitting, starts
from planted.tensors.algebra import khatri_rao
from planted.tensors.data import Dense
from planted.tensors.polishing import Form

POWER_STEPS, FREE_STEPS = 20, 4


def orthogonal_components(contract: Callable[[Array], Array], k: int, run: Run) -> tuple[Array, Array]:
    """Return the weights and vectors of a whitened moment T, given the map from each column v to T(·, v, v)."""
    vectors = np.linalg.qr(run.rng.standard_normal((k, k)))[0]
    for step in range(POWER_STEPS + FREE_STEPS):
        images = contract(vectors)
        weights = (images * vectors).sum(axis=0)
        if step < POWER_STEPS:  # The strongest go first, and keep the others from following them.
            images = images[:, np.argsort(-np.abs(weights), kind="stable")]
            vectors, triangle = np.linalg.qr(images)
            vectors *= np.where(triangle.diagonal() < 0, -1, 1)
        else:
            vectors = np.matmul(*np.linalg.svd(images)[::2])
    return np.maximum(np.abs(weights), 1e-3), vectors


def view_means(first: Array, middle: Array, last: Array, weights: Array, k: int, run: Run) -> Array:
    """Return the mean of the middle view under each of k classes, given that the views are independent in each.

    A row is a sample, or with `weights` a kind of sample.
    """
    weights, constant = weights / weights.sum(), np.ones((len(weights), 1))
    first, middle, last = (np.hstack([constant, view]) for view in (first, middle, last))
    left, _, right = leading_triplets((first.T * weights) @ last, k, run.rng)
    sides = (first @ left).T * weights, (last @ right).T
    moment = sum(
        khatri_rao([side[:, rows] for side in sides]) @ middle[rows]
        for rows in np.array_split(np.arange(len(weights)), len(weights) * k * k // 2_000_000 + 1)
    )
    tensor = np.reshape(moment, (len(sides[0]), len(sides[1]), -1))
    with run.optional():
        means = fitting.fit(
            Dense.whole(tensor / np.abs(tensor).max()), k, starts.choose, Form(), run, attempts=3, tolerance=1e-3
        )[2]
    # The constant feature has mean 1, which fixes each component's scale.
    scales = np.where(means[0] < 0, -1, 1) * np.maximum(np.abs(means[0]), 1e-3 * np.abs(means).max(axis=0) + 1e-300)
    return (means[1:] / scales).T
