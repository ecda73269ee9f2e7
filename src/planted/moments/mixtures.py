"""Gaussian mixtures."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from planted.clustering.lloyd import nearest
from planted.clustering.points import as_points
from planted.core.arrays import Array, Seed, inverse_permutation
from planted.core.errors import InputError, whole_number
from planted.core.limits import check_memory
from planted.core.methods import Method
from planted.core.result import Evidence, Result
from planted.core.run import Run
from planted.core.words import counted, figure
from planted.moments.gaussians import Gaussians, checked_form, cluster_centres, log_densities, posterior
from planted.moments.methods import MIXTURE_METHODS
from planted.moments.third import orthogonal_components
from planted.numerics import em

MOST_TRIED, PATIENCE, MOST_ROUNDS = 64, 3, 300
SAMPLE, BLOCK = 5000, 1 << 18
# EM ends when a round gains under this much log-likelihood a point.
GAIN = 1e-5


@dataclass(frozen=True, kw_only=True)
class MixtureEvidence(Evidence):
    """`bic` has the Bayesian information criterion for each number of components from 1. The least was chosen."""

    bic: Array


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Mixture(Result):
    """Attributes:
    k: The number of components, heaviest first. Where it was chosen, 1 means that a single Gaussian is enough.
    covariances: For each component a variance, a row of them, or a matrix, as `covariance` says.
    labels, confidence: Each point's likeliest component, and its chance.
    """

    k: int
    weights: Array
    means: Array
    covariances: Array
    covariance: str
    labels: Array
    confidence: Array
    log_likelihood: float
    evidence: MixtureEvidence | None = None

    def posterior(self, points: Any) -> tuple[Array, Array]:
        """Return each point's log-density, and its chance of each component."""
        if (values := as_points(points)).shape[1] != self.means.shape[1]:
            raise InputError(f"points must have {self.means.shape[1]:,} columns, not {values.shape[1]:,}.")
        return posterior(log_densities(self.means, self.covariances, values) + np.log(self.weights))

    def summary(self) -> str:
        found = (
            f"{len(self.labels):,} points are fitted by {counted(self.k, 'Gaussian')} with {self.covariance} covariance"
        )
        lines = [f"{found}. The log-likelihood is {figure(self.log_likelihood)}."]
        if self.evidence and self.k > 1:
            lines.append(
                f"That has the best BIC, {self.evidence.bic[0] - self.evidence.bic.min():,.0f} below that of one."
            )
        elif self.evidence:
            lines.append("More components do not pay for themselves.")
        return "\n".join([*lines, self.stop.advice]).strip()


def mixture(
    points: Any,
    k: int | None = None,
    *,
    covariance: str = "full",
    method: str = "auto",
    rng: Seed = 0,
    workers: int | None = None,
    time_limit: float | None = None,
) -> Mixture:
    """Fit a mixture of Gaussians. k may pass the dimension, and by default is chosen.

    `covariance` is "spherical", "diagonal" or "full".
    """
    chosen, values = MIXTURE_METHODS.find(method), as_points(points)
    if len(values) < 2 * (1 if k is None else whole_number("k", k, least=1)):
        raise InputError(
            f"{counted(len(values), 'point')} cannot fit {counted(k or 1, 'component')}: each needs at least 2."
        )
    order = np.argsort(
        np.einsum("ij,j->i", values, np.random.default_rng(0).random(values.shape[1]) + 0.5), kind="stable"
    )
    data = Gaussians.of(values[order], checked_form(covariance))
    check_memory((k or 1) * (80 * data.freedom() + 40 * len(values)), "this mixture")
    with Run(rng, workers, time_limit) as run:
        evidence = None
        if k is None:
            start, evidence = _choose(data, chosen, run)
        else:
            start = _start(data, k, chosen, run)
        weights, means, spreads = em.climb(
            _stepper(data, data.values, run), start, run, gain=GAIN * len(values), most_rounds=MOST_ROUNDS
        )[1]
        heaviest = np.argsort(-weights, kind="stable")
        weights, means, spreads = weights[heaviest], means[heaviest], spreads[heaviest]
        blocks = np.array_split(data.values, data.values.size * len(weights) // BLOCK + 1)
        densities, shares = (
            np.concatenate(each)
            for each in zip(
                *run.map(lambda block: posterior(log_densities(means, spreads, block) + np.log(weights)), blocks),
                strict=True,
            )
        )
        means, spreads = data.restored(means, spreads)
        return Mixture(
            k=len(weights),
            weights=weights,
            means=means,
            covariances=spreads,
            covariance=data.form,
            labels=shares.argmax(axis=1)[inverse_permutation(order)],
            confidence=shares.max(axis=1)[inverse_permutation(order)],
            log_likelihood=float(densities.sum() - values.size * np.log(data.unit)),
            evidence=evidence,
            **run.report(chosen.name),
        )


def _stepper(data: Gaussians, values: Array, run: Run) -> em.Step:
    def step(parameters: em.Parameters) -> tuple[float, em.Parameters]:
        weights, means, spreads = parameters

        def weigh(block: Array) -> tuple[Array, ...]:
            densities, shares = posterior(log_densities(means, spreads, block) + np.log(weights / weights.sum()))
            return densities.sum(), *data.sums(block, shares)

        work = values.size * (len(weights) if data.form == "full" else 2)
        value, *sums = (
            np.sum(each, axis=0)
            for each in zip(*run.map(weigh, np.array_split(values, min(work // BLOCK + 1, len(values)))), strict=True)
        )
        return float(value), (sums[0] / len(values) + 1e-300, *data.fitted(*sums))

    return step


def _start(data: Gaussians, k: int, method: Method, run: Run) -> em.Parameters:
    few = data.values[np.sort(run.rng.permutation(len(data.values))[: max(SAMPLE, 100 * k)])]

    def around(values: Array, centres: Array) -> em.Parameters:
        # A little of every point goes to every component, so that none starts empty or flat.
        sums = data.sums(few, np.eye(k)[nearest(values, centres)] + 1 / len(few))
        return sums[0] / sums[0].sum(), *data.fitted(*sums)

    def clustered(values: Array) -> em.Parameters:
        return around(values, cluster_centres(values, k, run))

    # A model that learns each column's scale should not start from distances that one column dominates.
    scaled = few if data.form == "spherical" else few / np.sqrt(data.floor)
    starts = {
        "moments": lambda: (
            around(few, _spherical_means(data.values, k, run)) if 1 < k <= few.shape[1] else clustered(scaled)
        ),
        "clusters": lambda: clustered(few),
        "projected": lambda: clustered(few @ np.linalg.svd(few, full_matrices=False)[2][:k].T),
        "random": lambda: around(few, few[run.rng.choice(len(few), k, replace=False)]),
    }
    found = MIXTURE_METHODS.load(method)(starts)
    found += [clustered(scaled)] if method.name == "auto" and data.form != "spherical" and k <= few.shape[1] else []
    return em.best_of(_stepper(data, few, run), found, run, gain=10 * GAIN * len(few), rounds=3)


def _spherical_means(values: Array, k: int, run: Run) -> Array:
    """Hsu and Kakade's moments, with a constant coordinate added so that the centred means are independent."""
    values = values[:: len(values) // 50_000 + 1]
    variances, axes = np.linalg.eigh(values.T @ values / len(values))
    noise, signal = variances[: 1 - k].mean(), axes[:, 1 - k :]
    lengths = np.sqrt(np.maximum(variances[1 - k :] - noise, 1e-3 * noise + 1e-300))
    white, blur = (
        np.column_stack([values @ signal / lengths, np.ones(len(values))]),
        np.append(1 / lengths**2, 0)[:, None],
    )
    spread = ((values @ axes[:, : 1 - k]) ** 2).mean(axis=1) @ white / len(values)

    def contract(vectors: Array) -> Array:
        bias = np.outer(spread, (blur * vectors**2).sum(axis=0)) + 2 * blur * vectors * (spread @ vectors)
        return white.T @ (white @ vectors) ** 2 / len(white) - bias

    weights, vectors = orthogonal_components(contract, k, run)
    return (vectors[:-1] * weights).T * lengths @ signal.T


def _choose(data: Gaussians, method: Method, run: Run) -> tuple[em.Parameters, MixtureEvidence]:
    few = data.values[np.sort(run.rng.permutation(len(data.values))[: 4 * SAMPLE])]
    most, fits, bic = min(len(few) // (2 * data.values.shape[1] + 2), len(np.unique(few, axis=0)), MOST_TRIED), [], []
    with run.optional():
        for step in run.steps("choosing k", max(most, 1)):
            value, fit = em.climb(
                _stepper(data, few, run), _start(data, step + 1, method, run), run, gain=0.5, most_rounds=20
            )
            # A component that shrinks on to a few points has any likelihood it likes.
            spurious = step and fit[0].min() * len(few) < (data.values.shape[1] if data.form == "full" else 1) + 4
            fits.append(fit)
            bic.append(np.inf if spurious else ((step + 1) * (data.freedom() + 1) - 1) * np.log(len(few)) - 2 * value)
            if step - np.argmin(bic) >= PATIENCE:
                break
    return fits[int(np.argmin(bic))], MixtureEvidence(significant=bool(np.argmin(bic)), bic=np.array(bic))
