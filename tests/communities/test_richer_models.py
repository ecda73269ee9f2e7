import numpy as np
import pytest
from graphs import ami, blocks, karate, overlap, partition, sparse_groups

import planted
from planted.communities import recover


def rows_graph(n_nodes, source, target, label=None):
    return planted.Graph(np.arange(n_nodes), planted.Edges(source, target, label=label))


def test_fitted_affinities_match_the_planted_ones():
    chances = np.array([[0.06, 0.004, 0.02], [0.004, 0.04, 0.008], [0.02, 0.008, 0.002]])
    graph, truth = blocks([900, 600, 400], chances)
    result = recover(graph, 3)
    assert ami(truth, result) > 0.95
    assert result.affinities == pytest.approx(chances, rel=0.2)


def test_nested_blocks_of_unequal_strength_are_all_found():
    graph, truth = blocks([400] * 4, 0.03 * np.eye(4) + 0.012 * np.kron(np.eye(2), np.ones((2, 2))) + 0.001)
    result = recover(graph)
    assert [level.max() + 1 for level in result.levels] == [4, 2]
    assert ami(truth, result) > 0.9


def test_degrees_help_when_k_is_given_and_never_make_groups_significant():
    graph, truth = blocks([1500, 1500], np.array([[16, 8], [8, 4]]) / 3000)  # Rank one: only the degrees differ.
    given = recover(graph, 2)
    assert overlap(truth, given) > 0.6
    assert overlap(truth, recover(graph, 2, method="degree")) > 0.6
    assert not given.evidence.significant
    assert recover(graph).k == 1


@pytest.mark.parametrize(("error", "k"), [(0.12, 2), (0.5, 1)])
def test_edge_labels_reveal_groups_that_the_edges_hide(error, k):
    rng = np.random.default_rng(0)
    truth, (source, target) = rng.integers(2, size=8000), rng.integers(8000, size=(2, 20_000))
    agree = (truth[source] == truth[target]) ^ (rng.random(len(source)) < error)
    result = recover(rows_graph(8000, source, target, np.where(agree, "friend", "foe")))
    assert result.k == k
    assert k == 1 or overlap(truth, result) > 0.85
    assert recover(rows_graph(8000, source, target)).k == 1


@pytest.mark.parametrize("k", [2, 3, 4])
def test_groups_that_differ_only_in_direction(k):
    rng = np.random.default_rng(0)
    truth, (source, target) = rng.integers(k, size=2000), rng.integers(2000, size=(2, 16_000))
    turned = ((truth[source] - truth[target]) % k == 1) & ((k > 2) | (truth[source] == 1))
    graph = rows_graph(2000, np.where(turned, target, source), np.where(turned, source, target))
    result = recover(graph, directed=True)
    assert result.k == k
    assert ami(truth, result) > 0.8
    assert recover(graph).k == 1


def test_directed_noise_has_no_groups_however_uneven_its_degrees():
    found = 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        size, spread = int(rng.choice([100, 500, 3000])), rng.choice([0, 0.5, 1])
        weights = rng.lognormal(0, spread, (2, size))
        pairs = np.array([rng.choice(size, size * (2 + seed % 7), p=each / each.sum()) for each in weights])
        found += recover(rows_graph(size, *np.unique(pairs, axis=1)), directed=True).k > 1
    assert found <= 1


@pytest.mark.parametrize("chances", [0.005 + 0.06 * np.eye(3), np.array([[0.08, 0.005], [0.005, 0.08], [0.05, 0.05]])])
def test_each_side_of_a_bipartite_graph_gets_its_own_groups(chances):
    rows, columns = np.arange(600) % len(chances), np.arange(500) % chances.shape[1]
    matrix = np.random.default_rng(0).random((600, 500)) < chances[rows][:, columns]
    truth = np.concatenate([rows, len(chances) + columns])
    for k in None, sum(chances.shape):
        result = recover(planted.as_graph(matrix, bipartite=True), k)
        assert result.k == sum(chances.shape)
        assert ami(truth, result) > 0.9
        assert not set(result.labels[:600]) & set(result.labels[600:])


def test_bipartite_noise_has_no_groups():
    found = 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        rows, columns = (rng.lognormal(0, seed % 3 / 2, rng.choice([30, 200, 1500])) for _ in range(2))
        chances = np.outer(rows, columns) * (3 + seed % 5) * max(len(rows), len(columns)) / (rows.sum() * columns.sum())
        found += recover(planted.as_graph(rng.random(chances.shape) < chances, bipartite=True)).k > 1
    assert found <= 1


@pytest.mark.parametrize(("k", "shared"), [(2, 300), (12, 300), (12, 0)])
def test_overlapping_nodes_get_both_their_groups(k, shared):
    rng = np.random.default_rng(0)
    flags = np.eye(k)[np.arange(1200) % k]
    flags[np.arange(shared), (np.arange(shared) + rng.integers(1, k, size=shared)) % k] = 1
    upper = np.triu(rng.random((1200, 1200)) < (18 * k * flags @ flags.T + 1) / 1200, 1)
    result = recover(upper + upper.T, overlap=True)
    found = result.memberships.toarray() > 0
    assert result.k == k
    assert np.mean(found[:, (flags.T @ found).argmax(axis=1)] == flags, axis=None) > 1 - 0.04 / k
    assert result.to_dict()["memberships"][0] == np.flatnonzero(found[0]).tolist()


def test_known_labels_help_below_the_threshold():
    graph, truth = sparse_groups(20_000, 2, 5, 0.7)
    known = np.where(np.random.default_rng(0).random(20_000) < 0.1, truth, -1)
    result, hidden = recover(graph, known=known), (known < 0) & (np.diff(graph.indptr) > 0)
    assert overlap(truth, recover(graph, 2)) < 0.1
    assert np.array_equal(result.labels[known >= 0], truth[known >= 0])
    assert np.mean(result.labels[hidden] == truth[hidden]) > 0.63
    assert result.confidence[hidden].mean() == pytest.approx(np.mean(result.labels[hidden] == truth[hidden]), abs=0.03)


@pytest.mark.parametrize(("k", "named"), [(4, range(4)), (4, [1, 3]), (40, range(40))])
def test_known_labels_fix_the_groups_numbers(k, named):
    graph, truth = partition([30] * k, 0.5, 0.01)
    result = recover(graph, k, known={int(np.argmax(truth == group)): group for group in named})
    assert ami(truth, result) > 0.99
    assert all((result.labels[truth == group] == group).mean() > 0.95 for group in named)


def test_known_labels_may_be_names():
    result = recover(karate(), known={0: "teacher", 33: "officer"})
    by_node = dict(zip(result.nodes, result.columns()["label"], strict=True))
    assert (by_node[1], by_node[32]) == ("teacher", "officer")
    with pytest.raises(planted.InputError, match="not a node"):
        recover(karate(), known={99: "a", 0: "b"})
