"""The general block model: a free rate between each two groups, and what the degrees say about them."""

import numpy as np

from planted.communities.degrees import PoissonMixture
from planted.communities.fit import Fit, converge, refine
from planted.communities.priors import Priors
from planted.communities.problem import Problem
from planted.communities.propagation import Beliefs
from planted.core.arrays import Array

MOST_REPORTED = 256
# Above this accuracy, counting the edges between the groups is as good as the model's own estimate.
SURE = 0.97


def with_degrees(problem: Problem, fit: Fit) -> Fit:
    """Let each group have its own mean degree, where the degrees are a mixture of Poisson laws.

    Degree correction throws that signal away. It is kept unless the edges show groups that cut across the degrees.
    """
    mixture = PoissonMixture.of(problem.network)
    if (chances := mixture.explains(fit.k)) is None:
        return fit
    priors = Priors(mixture.classes, mixture.posterior)
    from_degrees = Beliefs(problem.network, chances[mixture.classes].astype(np.float32), general=True, priors=priors)
    fits = [converge(problem, from_degrees, least_sweeps=10)]
    if fit.score > 0:
        fits.append(refine(problem, fit.labels, general=True, priors=priors))
    best = max((each for each in fits if each.k == fit.k), key=lambda each: each.gain, default=fit)
    return best if best.gain > fit.gain - fit.k**2 * np.log(problem.network.n_edges) or fit.score <= 0 else fit


def edge_probabilities(problem: Problem, fit: Fit, grouping: Array, accuracy: float) -> Array | None:
    """Return the chance of an edge between a node of each group and one of each other, after merging by `grouping`."""
    k, network = grouping.max() + 1, problem.network
    if k > MOST_REPORTED:
        return None
    sizes = np.bincount(grouping, fit.partition.sizes)
    if fit.flows is not None and accuracy < SURE:
        merge = np.eye(k)[grouping]
        slots = merge.T @ fit.flows @ merge * network.n_slots
        sizes = merge.T @ np.asarray(fit.probabilities.sum(axis=0, dtype=np.float64))
    elif k == 1:
        slots = np.array([[network.n_slots]])
    else:
        between = problem.counted_between(grouping[fit.labels])
        slots = between.matrix().toarray() + np.diag(between.loops)
    return np.minimum(slots / np.maximum(np.outer(sizes, sizes) - np.diag(sizes), 1), 1)
