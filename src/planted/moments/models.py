"""Documents, points, views and sequences from models whose parameters are known."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from planted.core.arrays import Array, Seed, generator
from planted.core.errors import positive_number, probability, whole_number
from planted.core.limits import check_memory


@dataclass(frozen=True, eq=False)
class Latent:
    """The `data`, each item's true class in `truth`, and the `parameters` under the names that a result gives them."""

    data: Any
    truth: Array
    parameters: dict[str, Any]

    @property
    def k(self) -> int:
        return len(next(iter(self.parameters.values())))


def _classes(count: int, k: int, size: float, rng: np.random.Generator) -> tuple[Array, Array]:
    check_memory(
        40 * (whole_number("the sample's size", count, least=1) + whole_number("k", k, least=1)) * size, "this sample"
    )
    weights = rng.dirichlet(np.full(k, 10.0))
    return weights, rng.choice(k, count, p=weights)


def _draw(chances: Array, rows: Array, rng: np.random.Generator) -> Array:
    """Draw a column from each of these rows of a table of chances."""
    steps = (np.cumsum(chances, axis=1).clip(max=1) + np.arange(len(chances))[:, None]).ravel()
    return (steps.searchsorted(rows + rng.random(len(rows)), "right") - rows * chances.shape[1]).clip(
        0, chances.shape[1] - 1
    )


def corpus(
    documents: int, *, k: int, words: int = 1000, length: int = 30, concentration: float | None = None, rng: Seed = 0
) -> Latent:
    """Word counts of documents with one topic each or, given a `concentration`, with a Dirichlet mixture of them."""
    random, length = generator(rng), whole_number("length", length, least=1)
    weights, truth = _classes(documents, k, length + k + k * whole_number("words", words, least=2) / documents, random)
    table, owners = random.dirichlet(np.full(words, 0.1), k), np.repeat(np.arange(documents), length)
    own = truth[owners]
    if concentration is not None:
        shares = random.dirichlet(np.full(k, positive_number("concentration", concentration) / k), documents)
        weights, truth, own = np.full(k, 1 / k), shares.argmax(axis=1), _draw(shares, owners, random)
    counts = sparse.csr_array((np.ones(len(owners)), (owners, _draw(table, own, random))), shape=(documents, words))
    return Latent(counts, truth, {"weights": weights, "topics": table})


def gaussians(
    points: int, *, k: int, dimensions: int, separation: float = 5.0, skew: float = 0.0, rng: Seed = 0
) -> Latent:
    """Gaussians of unit variance, with means about `separation` apart. `skew`, up to 1, stretches and turns each."""
    random, width = generator(rng), whole_number("dimensions", dimensions, least=1)
    weights, truth = _classes(points, k, width + k * width**2 / points, random)
    means = random.standard_normal((k, width)) * positive_number("separation", separation) / (2 * width) ** 0.5
    roots = np.eye(width) + probability("skew", skew) * random.standard_normal((k, width, width)) / width**0.5
    data = random.standard_normal((points, width))
    for label in range(k):
        data[truth == label] = means[label] + data[truth == label] @ roots[label].T
    return Latent(data, truth, {"weights": weights, "means": means, "covariances": roots @ roots.transpose(0, 2, 1)})


def many_views(samples: int, *, k: int, dimensions: int, views: int = 3, noise: float = 1.0, rng: Seed = 0) -> Latent:
    """Views with standard Gaussian means for each class, and independent noise of this standard deviation."""
    random, shape = (
        generator(rng),
        (whole_number("views", views, least=3), whole_number("dimensions", dimensions, least=1)),
    )
    weights, truth = _classes(samples, k, views * dimensions, random)
    means = random.standard_normal((shape[0], k, shape[1]))
    data = means[:, truth] + positive_number("noise", noise) * random.standard_normal((views, samples, dimensions))
    return Latent(list(data), truth, {"weights": weights, "means": list(means)})


def hidden_chain(
    length: int,
    *,
    k: int,
    sequences: int = 1,
    symbols: int = 10,
    dimensions: int | None = None,
    stay: float = 0.5,
    rng: Seed = 0,
) -> Latent:
    """A hidden Markov model that emits symbols or, given `dimensions`, Gaussians of unit variance."""
    random, length = generator(rng), whole_number("length", length, least=1)
    width = (
        whole_number("dimensions", dimensions, least=1)
        if dimensions is not None
        else whole_number("symbols", symbols, least=2)
    )
    start, first = _classes(sequences, k, length * (dimensions or 1) + k + width, random)
    transitions = probability("stay", stay) * np.eye(k) + (1 - stay) * random.dirichlet(np.full(k, 0.5), k)
    states = np.tile(first, (length, 1))
    for at in range(1, length):
        states[at] = _draw(transitions, states[at - 1], random)
    truth = states.T.ravel()
    emissions = 2 * random.standard_normal((k, width)) if dimensions else random.dirichlet(np.full(width, 0.3), k)
    steps = (
        emissions[truth] + random.standard_normal((len(truth), width))
        if dimensions
        else _draw(emissions, truth, random)
    )
    return Latent(
        np.split(steps, sequences), truth, {"start": start, "transitions": transitions, "emissions": emissions}
    )
