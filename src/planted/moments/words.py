"""Starts for topics: from the moments of word counts, and from clusters of documents."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import aslinearoperator

from planted.clustering.lloyd import nearest
from planted.clustering.points import TooFewPoints
from planted.core.arrays import Array
from planted.core.jit import kernel
from planted.core.run import Run
from planted.moments.gaussians import cluster_centres
from planted.moments.third import orthogonal_components
from planted.numerics.random_bits import seeded, uniform
from planted.numerics.singular import leading_triplets

MOST_SWEEPS, BUDGET = 150, 1_500_000_000


def by_moments(counts: sparse.csr_array, k: int, concentration: float, run: Run) -> Array:
    """Return each topic's weight on each word (Anandkumar, Foster, Hsu, Kakade and Liu).

    The moments are of distinct words of a document. A `concentration` of 0 gives one topic a document.
    """
    counts = counts[counts.sum(axis=1) >= 3]
    if counts.shape[0] < k or counts.shape[1] < k:
        return run.rng.dirichlet(np.ones(counts.shape[1]), k)
    lengths = counts.sum(axis=1)
    ones, twos, threes = (
        lengths / lengths.sum() / np.prod([lengths - at for at in range(order)], axis=0) for order in (1, 2, 3)
    )
    mean, share = ones @ counts, concentration / (concentration + 1)
    # Scaling each word by its noise keeps the commonest from filling the subspace.
    scale = 1 / np.sqrt(mean + mean.mean() / 4)
    scaled, centre = (
        aslinearoperator(sparse.diags_array(np.sqrt(twos)) @ counts @ sparse.diags_array(scale)),
        aslinearoperator((mean * scale)[:, None]),
    )
    second = (
        scaled.T @ scaled - aslinearoperator(sparse.diags_array((twos @ counts) * scale**2)) - share * centre @ centre.T
    )
    basis, values, _ = leading_triplets(second, k, run.rng, 4)
    values = values.clip(1e-9 * values[0])
    whitener = scale[:, None] * basis / np.sqrt(values)
    documents, own, first = counts @ whitener, threes @ counts, mean @ whitener
    mixed = counts.T @ (threes[:, None] * documents)

    def contract(vectors: Array) -> Array:
        along, words, average = documents @ vectors, whitener @ vectors, first @ vectors
        third = documents.T @ (threes[:, None] * along**2) - mixed.T @ words**2
        third += 2 * whitener.T @ (words * (own[:, None] * words - mixed @ vectors))
        pairs = vectors + share * np.outer(first, average)
        crossed = np.outer(first, (pairs * vectors).sum(axis=0)) + 2 * pairs * average
        return third - concentration / (concentration + 2) * (crossed - 2 * share * np.outer(first, average**2))

    topics = (basis * np.sqrt(values) @ orthogonal_components(contract, k, run)[1]).T / scale
    return (topics * np.where(topics.sum(axis=1, keepdims=True) < 0, -1, 1)).clip(0)


def rarity(counts: sparse.csr_array) -> Array:
    """Return each word's inverse document frequency."""
    return 1 + np.log((1 + counts.shape[0]) / (1 + np.bincount(counts.indices, minlength=counts.shape[1])))


def by_clusters(counts: sparse.csr_array, k: int, run: Run) -> Array:
    """Return a label for each document, by k-means on the directions of its latent semantic analysis."""
    weighted = counts.log1p() @ sparse.diags_array(rarity(counts))
    weighted = sparse.diags_array((weighted**2).sum(axis=1) ** -0.5) @ weighted
    places, sizes, _ = leading_triplets(weighted, k + k // 4 + 2, run.rng, 3)
    places = places * sizes
    places /= np.linalg.norm(places, axis=1, keepdims=True) + 1e-300
    try:
        return nearest(places, cluster_centres(places, k, run))
    except TooFewPoints:
        return np.arange(len(places)) % k


def reassigned(counts: sparse.csr_array, labels: Array, k: int, smoothing: Array, run: Run) -> Array:
    """Anneal the labels by collapsed Gibbs sampling, which judges each document by the topics of all the others.

    EM lets a short document vote for its own topic through its rare words, and so never moves it.
    """
    labels, state = labels.astype(np.int64), seeded(run.rng)
    sweeps = int(np.clip(BUDGET // (counts.nnz * k + 40 * k * counts.shape[0]), 3, MOST_SWEEPS))
    totals = (counts.T @ sparse.eye_array(k, format="csr")[labels]).toarray() + smoothing[:, None]
    for sweep in run.steps("sampling topics", sweeps):
        before, temperature = labels.copy(), float(np.interp(sweep, [0, 0.8 * sweeps, sweeps - 1], [1.5, 1, 0.3]))
        _gibbs(counts.indptr, counts.indices, counts.data, labels, totals, temperature, state)
        if np.mean(labels != before) < 0.01:  # The documents are long enough to be sure of their topics.
            break
    return labels


@kernel
def _gibbs(
    indptr: Array, indices: Array, counts: Array, labels: Array, totals: Array, temperature: float, state: Array
) -> None:
    k = totals.shape[1]
    sizes, masses = np.bincount(labels, minlength=k) + 1.0, totals.sum(axis=0)
    logs, odds = np.empty(k), np.empty(k)
    for document in range(len(labels)):
        first, last, length = indptr[document], indptr[document + 1], 0.0
        for slot in range(first, last):
            totals[indices[slot], labels[document]] -= counts[slot]
            length += counts[slot]
        sizes[labels[document]] -= 1
        masses[labels[document]] -= length
        inverse, logs[:], odds[:], pending = 1 / (masses + length / 2), 0, sizes, 0
        for slot in range(first, last):
            row, repeats = totals[indices[slot]], counts[slot]
            if repeats == 1:
                for topic in range(k):
                    odds[topic] *= row[topic] * inverse[topic]
            else:
                for topic in range(k):
                    logs[topic] += repeats * np.log((row[topic] + (repeats - 1) / 2 * (repeats > 1)) * inverse[topic])
            pending += 1
            if pending == 20 or slot == last - 1:  # A longer product could underflow.
                logs += np.log(odds)
                odds[:], pending = 1, 0
        top, total = logs.max(), 0.0
        for topic in range(k):
            total += np.exp((logs[topic] - top) / temperature) if logs[topic] > top - 20 * temperature else 0.0
            odds[topic] = total
        labels[document] = new = np.searchsorted(odds, uniform(state) * total)
        sizes[new] += 1
        masses[new] += length
        for slot in range(first, last):
            totals[indices[slot], new] += counts[slot]
