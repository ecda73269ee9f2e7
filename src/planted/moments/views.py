"""Mixtures seen through three or more views that are independent once the class is known."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from planted.clustering.lloyd import nearest
from planted.clustering.points import as_points
from planted.core.arrays import Array, Seed
from planted.core.errors import InputError, whole_number
from planted.core.result import Result
from planted.core.run import Run
from planted.core.words import counted, figure
from planted.moments.gaussians import Gaussians, cluster_centres, log_densities, posterior
from planted.moments.methods import METHODS
from planted.moments.third import view_means
from planted.numerics import em
from planted.tensors.algebra import khatri_rao

GAIN, MOST_ROUNDS = 1e-5, 300


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Views(Result):
    """`means` has an array for each view, with a row for each class. The classes go heaviest first."""

    means: list[Array]
    weights: Array
    labels: Array
    log_likelihood: float

    def summary(self) -> str:
        found = f"{len(self.labels):,} samples fall into {counted(len(self.weights), 'class', 'classes')}"
        return f"{found}. The log-likelihood is {figure(self.log_likelihood)}.\n{self.stop.advice}".strip()


def multiview(
    views: Sequence[Any],
    k: int,
    *,
    method: str = "auto",
    rng: Seed = 0,
    workers: int | None = None,
    time_limit: float | None = None,
) -> Views:
    """Find k classes from three or more arrays, each with a row for each sample.

    A view whose rows each hold a single 1 is a category. Any other has spherical Gaussian noise. With more classes
    than dimensions, views are grouped, and multiplied together within each group.
    """
    chosen, arrays = METHODS.find(method), [as_points(view).astype(np.float64) for view in views]
    if len(arrays) < 3 or len({len(view) for view in arrays}) > 1:
        raise InputError("views must be three or more arrays with the same number of rows.")
    if len(arrays[0]) < 2 * whole_number("k", k, least=1):
        raise InputError(f"{counted(len(arrays[0]), 'sample')} cannot fit {k:,} classes: each needs at least 2.")
    categorical = [np.isin(view, (0, 1)).all() and (view.sum(axis=1) == 1).all() for view in arrays]
    models = [None if flag else Gaussians.of(view, "spherical") for flag, view in zip(categorical, arrays, strict=True)]
    values = [view if model is None else model.values for model, view in zip(models, arrays, strict=True)]

    def fitted(shares: Array) -> em.Parameters:
        parts = [shares.mean(axis=0) + 1e-300]
        for model, view in zip(models, values, strict=True):
            parts += [shares.T @ view + 1e-12, np.ones(k)] if model is None else model.fitted(*model.sums(view, shares))
            parts[-2] = parts[-2] / parts[-2].sum(axis=1, keepdims=True) if model is None else parts[-2]
        return tuple(parts)

    def shares_of(parameters: em.Parameters) -> tuple[Array, Array]:
        logs = np.log(parameters[0] / parameters[0].sum())
        for model, view, means, spreads in zip(models, values, parameters[1::2], parameters[2::2], strict=True):
            logs = logs + (log_densities(means, spreads, view) if model else view @ np.log(means.T / means.sum(axis=1)))
        return posterior(logs)

    def step(parameters: em.Parameters) -> tuple[float, em.Parameters]:
        densities, shares = shares_of(parameters)
        return float(densities.sum()), fitted(shares)

    with Run(rng, workers, time_limit) as run:
        scaled = [(view - view.mean(axis=0)) / (np.sqrt(view.var(axis=0).mean()) or 1) for view in values]
        joined = np.hstack(scaled)

        def around(centres: Array) -> em.Parameters:
            return fitted(np.eye(k)[nearest(joined, centres)] + 0.1 / k)

        def by_moments() -> em.Parameters:
            first, middle, last = (_grouped(scaled[group::3], k) for group in range(3))
            means = view_means(first, middle, last, np.ones(len(joined)), k, run)
            return fitted(np.eye(k)[nearest(middle, means)] + 0.1 / k)

        starts = {
            "moments": by_moments,
            "clusters": lambda: around(cluster_centres(joined, k, run)),
            "random": lambda: around(joined[run.rng.choice(len(joined), k, replace=False)]),
        }
        start = em.best_of(step, METHODS.load(chosen)(starts), run, gain=10 * GAIN * len(joined))
        found = em.climb(step, start, run, gain=GAIN * len(joined), most_rounds=MOST_ROUNDS)[1]
        found = tuple(each[np.argsort(-found[0], kind="stable")] for each in found)
        densities, shares = shares_of(found)
        return Views(
            means=[
                model.restored(means, means)[0] if model else means
                for model, means in zip(models, found[1::2], strict=True)
            ],
            weights=found[0],
            labels=shares.argmax(axis=1),
            log_likelihood=float(
                densities.sum() - sum(model.values.size * np.log(model.unit) for model in models if model)
            ),
            **run.report(chosen.name),
        )


def _grouped(views: list[Array], k: int) -> Array:
    """Join independent views into one. While it is narrower than the classes need, take their products too."""
    joined = views[0]
    for view in views[1:]:
        products = [khatri_rao([joined.T, view.T]).T] if joined.shape[1] + view.shape[1] < 2 * k else []
        joined = np.hstack([joined, view, *products])
    return joined
