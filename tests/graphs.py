"""Small generators and scores that share no code with the package."""

import networkx as nx
import numpy as np
from scipy import sparse
from sklearn.metrics import adjusted_mutual_info_score


def from_pairs(source, target, n_nodes):
    kept = source != target
    half = sparse.coo_array((np.ones(kept.sum()), (source[kept], target[kept])), shape=(n_nodes, n_nodes))
    return ((half + half.T) > 0).astype(float).tocsr()


def blocks(sizes, chances, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    upper = np.triu(rng.random((len(truth),) * 2) < np.array(chances)[truth][:, truth], 1)
    return sparse.csr_array(upper + upper.T, dtype=float), truth


def partition(sizes, inside, across, seed=0):
    return blocks(sizes, across + (inside - across) * np.eye(len(sizes)), seed)


def sparse_groups(n_nodes, k, degree, snr, seed=0):
    rng = np.random.default_rng(seed)
    source = rng.integers(n_nodes, size=n_nodes * degree // 2)
    stays = rng.random(len(source)) < (1 + (k - 1) * np.sign(snr) * np.sqrt(abs(snr) / degree)) / k
    group = np.where(stays, source % k, (source + rng.integers(1, k, size=len(source))) % k)
    target = rng.integers(n_nodes // k, size=len(source)) * k + group
    return from_pairs(source, target, n_nodes), np.arange(n_nodes) % k


def heavy_tailed(n_nodes, degree, exponent, seed=0):
    rng = np.random.default_rng(seed)
    weights = rng.pareto(exponent - 1, n_nodes) + 1
    return from_pairs(*rng.choice(n_nodes, (2, n_nodes * degree // 2), p=weights / weights.sum()), n_nodes)


def reweighted(matrix, draw):
    upper = sparse.triu(matrix).tocsr()
    upper.data = draw(upper.nnz)
    return sparse.csr_array(upper + upper.T)


def karate():
    return nx.Graph(nx.karate_club_graph().edges)


def ami(truth, result):
    linked = result.labels >= 0
    return adjusted_mutual_info_score(truth[linked], result.labels[linked])


def overlap(truth, result):
    linked = result.labels >= 0
    return abs(2 * np.mean(truth[linked] == result.labels[linked]) - 1)
