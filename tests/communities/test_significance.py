import random

import igraph
import networkx as nx
import numpy as np
import pytest
from graphs import heavy_tailed, partition, reweighted, sparse_groups

import planted
from planted.communities import assess, recover
from planted.communities.network import Network
from planted.communities.rewiring import Rewiring


def noise(seed):
    rng = np.random.default_rng(seed)
    nodes, degree = int(np.exp(rng.uniform(np.log(50), np.log(5000)))), int(rng.choice([2, 3, 6, 15, 40]))
    graph = heavy_tailed(nodes, degree, rng.choice([2.1, 2.5, 3, 1000]), seed)
    return reweighted(graph, lambda count: rng.lognormal(size=count)) if seed % 3 == 0 else graph


def test_noise_has_groups_at_most_once_in_a_hundred():
    results = [recover(noise(seed)) for seed in range(300)]
    assert sum(result.k > 1 for result in results) <= 3
    assert all(result.evidence.significant == (result.k > 1) for result in results)


@pytest.mark.parametrize(
    "graph",
    [nx.complete_graph(100), nx.star_graph(300), nx.path_graph(3000), nx.random_labeled_tree(1000, seed=0)],
    ids=str,
)
def test_featureless_graphs_have_no_groups(graph):
    assert recover(graph).k == 1


def test_hubs_and_busy_nodes_are_no_groups():
    assert recover(heavy_tailed(10_000, 20, 2.1)).k == 1
    rng = np.random.default_rng(0)
    busy = rng.lognormal(size=150)
    weights = np.triu(np.outer(busy, busy) * rng.lognormal(size=(150, 150)), 1)
    assert recover(weights + weights.T).k == 1


def leiden(matrix):
    random.seed(0)
    return igraph.Graph(matrix.shape[0], np.argwhere(np.triu(matrix.toarray()))).community_leiden("modularity")


def test_assess_accepts_the_truth_near_the_threshold_and_nothing_else():
    graph, truth = sparse_groups(8000, 2, 3, 1.5)
    assert assess(graph, truth).evidence.significant
    assert not assess(graph, np.random.default_rng(0).permutation(truth)).evidence.significant
    assert not assess(graph, leiden(graph)).evidence.significant


@pytest.mark.parametrize("degree", [3, 10])
def test_assess_rejects_leiden_on_noise(degree):
    graph = sparse_groups(3000, 2, degree, 0)[0]
    result = assess(graph, leiden(graph))
    assert result.k > 5
    assert (result.evidence.significant, result.found_k) == (False, 1)


def test_assess_takes_labels_in_any_usual_form():
    graph, truth = partition([30, 30], 0.5, 0.05)
    forms = [truth, dict(enumerate("ab"[label] for label in truth)), [set(np.flatnonzero(truth == g)) for g in (0, 1)]]
    assert len({round(assess(graph, labels).evidence.gain_bits) for labels in forms}) == 1
    with pytest.raises(planted.InputError, match="59 entries"):
        assess(graph, truth[1:])


def test_rewiring_is_uniform_over_the_graphs_with_the_same_degrees():
    # Of the 70 graphs on six nodes of degree 2, 10 are two triangles.
    ring = Network.of(nx.to_scipy_sparse_array(nx.cycle_graph(6)))
    graphs = Rewiring(ring, np.random.default_rng(0)).sample(7000)
    matrix = graphs.matrix(np.ones(graphs.n_slots))
    assert (matrix != matrix.T).nnz == 0
    assert not matrix.diagonal().any()
    assert (matrix @ matrix @ matrix).diagonal().mean() / 2 == pytest.approx(1 / 7, abs=0.02)
