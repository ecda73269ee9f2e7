"""What can be learned about the root as the tree grows without end."""

import numpy as np
from scipy import sparse, special

from planted.core.arrays import Array, Seed, generator, spans
from planted.core.errors import InputError, positive_number, probability, whole_number
from planted.core.limits import check_memory

# Past this many children, their sum is as good as Gaussian.
MOST_CHILDREN = 500
# Up to there, the population shrinks so that a step draws no more children than this.
MOST_DRAWS = 1_000_000


def kesten_stigum(*, children: float, flip: float, labels: int = 2) -> float:
    """Return the signal-to-noise ratio. Above 1, the majority vote beats a guess at any depth."""
    contrast = 1 - probability("flip", flip) * whole_number("labels", labels, least=2) / (labels - 1)
    return positive_number("children", children) * contrast**2


def best_accuracy(
    *, children: float, flip: float, labels: int = 2, poisson: bool = False, depth: int = 100, rng: Seed = 0
) -> float:
    """Return how often belief propagation finds the root, by population dynamics. The default depth is the limit's."""
    kesten_stigum(children=children, flip=flip, labels=labels)
    channel = np.where(np.eye(labels), 1 - flip, flip / (labels - 1))
    posteriors = population(children * channel, np.full(labels, 1 / labels), poisson=poisson, depth=depth, rng=rng)
    return float(posteriors.max(axis=2).mean())


def population(
    offspring: Array,
    shares: Array,
    *,
    poisson: bool = True,
    informed: bool = True,
    childless: bool = True,
    depth: int = 100,
    size: int = 40_000,
    rng: Seed = 0,
) -> Array:
    """Return samples of the root's posterior, indexed by its true label, the sample and the label believed.

    Args:
        offspring: The mean number of children of each label (columns) under a parent of each label (rows).
        shares: The prior on the root. The broadcast must be reversible under it, as a block model's is.
        informed: Whether the last level is observed exactly. Otherwise only a trace of it is, which gives what
            belief propagation reaches on a graph without help.
        childless: Whether the root may have no children.
    """
    random, k, degrees = generator(rng), len(shares), offspring.sum(axis=1)
    most = MOST_DRAWS // (degrees.max() + 1) if degrees.min() <= MOST_CHILDREN else np.inf
    each = int(max(min(whole_number("size", size, least=1), most) // k, 200))
    check_memory(60 * each * k * (k + min(degrees.max(), MOST_CHILDREN)), f"population dynamics with {k:,} labels")
    if not poisson and (np.abs(degrees - np.rint(degrees[0])) > 1e-9).any():
        raise InputError("without poisson, every node must have the same whole number of children.")
    truth, affinity = np.repeat(np.arange(k), each), offspring / shares
    hint = 1.0 if informed else 0.01
    shown = np.where(random.random(len(truth)) < hint, truth, -1)
    beliefs = np.where(shown[:, None] < 0, shares, np.eye(k)[shown])
    for step in range(whole_number("depth", depth, least=1)):
        logs = np.log(np.maximum(beliefs @ affinity.T, 1e-30))
        counts = random.poisson(degrees[truth]) if poisson else np.rint(degrees[truth]).astype(np.int64)
        if step == depth - 1 and not childless:
            counts = _without_zeros(counts, degrees[truth], random)
        fields = np.vstack([_sums(logs, offspring[label], counts[truth == label], random) for label in range(k)])
        # The mean belief is the prior, but for sampling error, which the degree multiplies unless it is cancelled here.
        absent = affinity @ (shares[truth] @ beliefs) / each
        beliefs = special.softmax(fields + np.log(shares) - absent, axis=1)
    return beliefs.reshape(k, each, k)


def _without_zeros(counts: Array, means: Array, rng: np.random.Generator) -> Array:
    """Given one arrival in a Poisson process, draw the time of the first, and then the count after it."""
    rest = means + np.log1p(rng.random(len(counts)) * np.expm1(-means))
    return 1 + rng.poisson(np.maximum(rest, 0))


def _sums(logs: Array, offspring: Array, counts: Array, rng: np.random.Generator) -> Array:
    """Add up, for each parent, the messages of its children, who are drawn from the population."""
    k, each = len(offspring), len(counts)
    if not offspring.any():
        return np.zeros((each, k))
    chances = offspring / offspring.sum()
    if offspring.sum() > MOST_CHILDREN:
        weights = np.repeat(chances, each) / each
        spread = np.cov(logs.T, aweights=weights, ddof=0)
        noise = rng.multivariate_normal(np.zeros(k), spread, each, check_valid="ignore")
        return np.outer(counts, weights @ logs) + np.sqrt(counts)[:, None] * noise
    indptr = spans(counts)
    children = rng.choice(k, indptr[-1], p=chances) * each + rng.integers(each, size=indptr[-1])
    return sparse.csr_array((np.ones(len(children)), children, indptr), shape=(each, k * each)) @ logs
