"""Gaussian components, which mixtures, views and chains share. The data is centred, and scaled as a whole."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from planted.clustering.points import Prepared, TooFewPoints
from planted.clustering.swaps import search
from planted.core.arrays import Array
from planted.core.errors import InputError
from planted.core.run import Run

FORMS = ("spherical", "diagonal", "full")
# No variance falls below this part of its column's.
FLOOR = 1e-6
MOST_CLUSTERED = 4000


def checked_form(covariance: str) -> str:
    if (form := {"diag": "diagonal"}.get(name := str(covariance).lower(), name)) not in FORMS:
        raise InputError(f"covariance must be one of {', '.join(FORMS)}, not {covariance!r}.")
    return form


@dataclass(frozen=True, eq=False)
class Gaussians:
    """A spread is a variance, a row of them, or a covariance matrix, as the `form` says."""

    values: Array
    form: str
    origin: Array
    unit: float

    @classmethod
    def of(cls, values: Array, form: str) -> "Gaussians":
        if not (reach := float(np.ptp(values, axis=0).max())):
            raise InputError("the data is constant, so there is nothing to fit.")
        centred = (values - (origin := values.mean(axis=0, dtype=np.float64))) / reach
        return cls(centred, form, origin, reach)

    @cached_property
    def floor(self) -> Array:
        variances = self.values.var(axis=0)
        return FLOOR * np.where(variances > 0, variances, variances.mean())

    def sums(self, values: Array, shares: Array) -> tuple[Array, Array, Array]:
        """Return each component's weight, sum, and sum of squares or of outer products."""
        if self.form != "full":
            return shares.sum(axis=0), shares.T @ values, shares.T @ values**2
        owned = [np.flatnonzero(own > 1e-12) for own in shares.T]
        products = [(values[rows].T * own[rows]) @ values[rows] for rows, own in zip(owned, shares.T, strict=True)]
        return shares.sum(axis=0), shares.T @ values, np.array(products)

    def fitted(self, sizes: Array, sums: Array, squares: Array) -> tuple[Array, Array]:
        """Return the means and the spreads."""
        sizes = sizes[:, None] + 1e-12
        means = sums / sizes
        if self.form == "full":
            return means, squares / sizes[:, None] - means[:, :, None] * means[:, None] + np.diag(self.floor)
        variances = (squares / sizes - means**2).clip(0) + self.floor
        return means, variances.mean(axis=1) if self.form == "spherical" else variances

    def restored(self, means: Array, spreads: Array) -> tuple[Array, Array]:
        return self.origin + self.unit * means, self.unit**2 * spreads

    def freedom(self) -> int:
        """Return a component's number of parameters."""
        width = self.values.shape[1]
        return width + {"spherical": 1, "diagonal": width, "full": width * (width + 1) // 2}[self.form]


def log_densities(means: Array, spreads: Array, values: Array) -> Array:
    """Return a row for each point, and a column for each component."""
    origin = means.mean(axis=0)
    means, values = means - origin, values - origin
    if spreads.ndim == 3:
        # Correlations are safe to decompose, whatever the columns' units.
        scales = np.sqrt(np.abs(spreads.diagonal(axis1=1, axis2=2)))
        variances, axes = np.linalg.eigh(spreads / scales[:, :, None] / scales[:, None])
        variances = variances.clip(1e-12)
        whiteners = axes / scales[:, :, None] / np.sqrt(variances)[:, None]
        white = (values @ np.hstack(list(whiteners))).reshape(len(values), *means.shape)
        white -= np.einsum("kd,kde->ke", means, whiteners)
        squares, sizes = np.einsum("nkd,nkd->nk", white, white), np.log(variances * scales**2).sum(axis=1)
    else:
        precisions = 1 / np.broadcast_to(spreads.reshape(len(means), -1), means.shape)
        squares = values**2 @ precisions.T - values @ (2 * means * precisions).T + (means**2 * precisions).sum(axis=1)
        sizes = -np.log(precisions).sum(axis=1)
    return -0.5 * (squares + sizes + means.shape[1] * np.log(2 * np.pi))


def cluster_centres(values: Array, k: int, run: Run) -> Array:
    """Return the centres of a quick k-means on a sample."""
    rows = run.rng.permutation(len(values))[: max(MOST_CLUSTERED, 40 * k)]
    try:
        data = Prepared.of(values[rows], np.ones(len(rows)), k)
    except TooFewPoints:
        data = Prepared.of(values, np.ones(len(values)), k)
    with run.optional():
        return data.origin + data.unit * data.points.means(search(data.points, k, run, patience=2), k)[0]


def posterior(logs: Array) -> tuple[Array, Array]:
    """From each row's joint log-densities, return its log-density and its shares."""
    top = logs.max(axis=1, keepdims=True)
    shares = np.exp((logs - top).clip(-200))
    totals = shares.sum(axis=1, keepdims=True)
    return (top + np.log(totals))[:, 0], shares / totals
