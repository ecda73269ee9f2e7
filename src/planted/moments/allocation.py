"""The E-step of both topic models: each document's share of each topic, and each topic's expected words."""

import math

import numpy as np
from scipy import sparse

from planted.core.arrays import Array
from planted.core.jit import inlined, kernel
from planted.core.run import Run
from planted.moments.gaussians import posterior

BLOCK, MOST_TURNS = 20_000, 40


def blocks_of(counts: sparse.csr_array) -> list[sparse.csr_array]:
    size = min(BLOCK, max(-(-counts.shape[0] // 2), 500))
    return [counts[start : start + size] for start in range(0, counts.shape[0], size)]


def expect(block: sparse.csr_array, weights: Array, words: Array, concentration: float) -> tuple[float, Array, Array]:
    """Return the log-likelihood or its variational bound, the documents' shares, and the words' expected counts.

    `words` has a column for each topic. A `concentration` of 0 gives each document one topic.
    """
    if not concentration:
        densities, shares = posterior(block @ np.log(words) + np.log(weights))
        return float(densities.sum()), shares, block.T @ shares
    return _allocate(block.indptr, block.indices, block.data, np.ascontiguousarray(words), concentration * weights)


def expect_all(
    blocks: list[sparse.csr_array], weights: Array, words: Array, concentration: float, run: Run
) -> tuple[float, Array, Array]:
    """Add up over the blocks, a few at a time so that memory does not grow with them."""
    value, sizes, totals = 0.0, np.zeros(len(weights)), np.zeros(words.shape)
    for start in range(0, len(blocks), 4):
        for own, shares, expected in run.map(
            lambda block: expect(block, weights, words, concentration), blocks[start : start + 4]
        ):
            value, sizes, totals = value + own, sizes + shares.sum(axis=0), totals + expected
    return value, sizes, totals


@inlined
def _exp_digamma(x: float) -> float:
    """By the recurrence up to x + 4, and then the asymptotic series."""
    return (x + 3.5 + 1 / (24 * (x + 3.5))) * np.exp(-1 / x - 1 / (x + 1) - 1 / (x + 2) - 1 / (x + 3))


@kernel
def _allocate(indptr: Array, indices: Array, counts: Array, words: Array, prior: Array) -> tuple[float, Array, Array]:
    k, value = len(prior), 0.0
    shares, totals = np.empty((len(indptr) - 1, k)), np.zeros(words.shape)
    leaning, pulled = np.empty(k), np.empty(k)
    constant = math.lgamma(prior.sum()) - sum([math.lgamma(each) for each in prior])
    for document in range(len(shares)):
        first, last, gamma = indptr[document], indptr[document + 1], shares[document]
        length = counts[first:last].sum()
        gamma[:], settled = prior + length / k + 1, False
        for turn in range(MOST_TURNS):
            final, change, pulled[:] = settled or turn == MOST_TURNS - 1, 0.0, 0
            for topic in range(k):
                leaning[topic] = _exp_digamma(gamma[topic]) + 1e-100
            for slot in range(first, last):
                row, total = words[indices[slot]], 0.0
                for topic in range(k):
                    total += leaning[topic] * row[topic]
                ratio = counts[slot] / total
                for topic in range(k):
                    pulled[topic] += ratio * row[topic]
                if final:
                    value += counts[slot] * np.log(total)
                    for topic in range(k):
                        totals[indices[slot], topic] += ratio * row[topic] * leaning[topic]
            for topic in range(k):
                change += abs(prior[topic] + leaning[topic] * pulled[topic] - gamma[topic])
                gamma[topic] = prior[topic] + leaning[topic] * pulled[topic]
                if final:
                    value += math.lgamma(gamma[topic]) - (gamma[topic] - prior[topic]) * np.log(leaning[topic])
            if final:
                break
            settled = change < 0.005 * length
        value += constant - math.lgamma(gamma.sum())
        gamma /= gamma.sum()
    return value, shares, totals
