import csv

import networkx as nx
import numpy as np
import pytest
from graphs import ami, blocks, karate, overlap, partition, sparse_groups
from scipy import sparse

import planted
from planted.communities import METHODS, recover


@pytest.mark.parametrize(("snr", "least"), [(1.2, 0.33), (1.5, 0.59), (2, 0.81)])
def test_two_sparse_groups_reach_nearly_the_best_possible_overlap(snr, least):
    graph, truth = sparse_groups(100_000, 2, 3, snr)
    result = recover(graph)
    assert (result.k, result.evidence.significant) == (2, True)
    assert overlap(truth, result) > least
    assert result.evidence.expected_accuracy == pytest.approx((1 + overlap(truth, result)) / 2, abs=0.03)


def test_confidence_is_calibrated():
    graph, truth = sparse_groups(50_000, 2, 5, 2)
    result = recover(graph)
    right = result.labels == (truth if np.mean(result.labels == truth) > 0.5 else 1 - truth)
    for low, high in (0.5, 0.7), (0.7, 0.9), (0.9, 1):
        band = (result.confidence > low) & (result.confidence <= high)
        assert right[band].mean() == pytest.approx(result.confidence[band].mean(), abs=0.03)


CASES = {
    "inwards": lambda: partition([60] * 5, 0.3, 0.02),
    "across": lambda: partition([200] * 3, 0.002, 0.08),
    "sides of unequal degree": lambda: partition([600, 100], 0, 0.2),
    "mixed": lambda: blocks([200] * 4, 0.01 + 0.1 * np.eye(4)[[0, 1, 3, 2]]),
    "a small sparse group": lambda: partition([900, 100], 0.1, 0.01),
    "uneven": lambda: partition([700, 200, 100], 0.12, 0.005),
    "small and dense": lambda: partition([8] * 3, 0.9, 0.08),
    "many": lambda: partition([25] * 80, 0.5, 0.004),
    "ring of cliques": lambda: (nx.ring_of_cliques(100, 5), np.arange(500) // 5),
    "separate cliques": lambda: (nx.caveman_graph(50, 4), np.arange(200) // 4),
}


@pytest.mark.parametrize("case", CASES)
def test_the_number_of_groups_and_their_members_are_found(case):
    graph, truth = CASES[case]()
    result = recover(graph)
    assert result.k == truth.max() + 1
    assert ami(truth, result) > 0.95


@pytest.mark.parametrize("k", [16, 50])
def test_many_weak_groups(k):
    graph, truth = sparse_groups(200 * k, k, 12, 3)
    result = recover(graph)
    assert result.k == k
    assert ami(truth, result) > 0.85


def test_karate_has_its_two_factions():
    graph = karate()
    result = recover(graph)
    clubs = np.array([nx.karate_club_graph().nodes[node]["club"] == "Officer" for node in graph])
    assert result.k == 2
    assert overlap(clubs, result) >= 32 / 34


def test_real_graphs_beat_the_peers(real_graphs):
    with (real_graphs / "peers.csv").open() as file:
        leiden = {row["graph"]: float(row["AMI"]) for row in csv.DictReader(file) if row["peer"] == "leiden"}
    gains = {}
    for name, score in leiden.items():
        result = recover(planted.read_graph(real_graphs / name / "edges.csv"))
        with (real_graphs / name / "labels.csv").open() as file:
            truth = {row["node"]: row["label"] for row in csv.DictReader(file)}
        gains[name] = result.compare({node: truth.get(node) for node in result.nodes}).ami - score
        assert result.k == 2 or name not in ("karate", "polblogs")
    assert np.mean(list(gains.values())) > 0.1
    assert min(gains.values()) > -0.08, gains


def weights_only(seed=0, k=4, effects=0.0):
    rng = np.random.default_rng(seed)
    truth, busy = np.arange(200) % k, rng.normal(0, effects, 200)
    upper = np.triu(np.exp(rng.normal(size=(200, 200)) + 1.2 * (truth[:, None] == truth) + busy + busy[:, None]), 1)
    return upper + upper.T, truth


@pytest.mark.parametrize("effects", [0, 1])
def test_groups_that_show_only_in_the_weights_of_a_complete_graph(effects):
    matrix, truth = weights_only(effects=effects)
    assert ami(truth, recover(matrix)) > 0.98


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_the_unit_of_the_weights_does_not_matter(unit):
    for graph in weights_only(effects=1)[0], nx.to_numpy_array(nx.les_miserables_graph()):
        assert np.array_equal(recover(graph * unit).labels, recover(graph).labels)


@pytest.mark.parametrize("k", [2, 200])
def test_workers_do_not_change_the_answer(k):
    graph = sparse_groups(60_000, k, 12, 4)[0]
    alone, together = recover(graph, workers=1), recover(graph, workers=3)
    assert np.array_equal(alone.labels, together.labels)
    assert np.array_equal(alone.confidence, together.confidence)


def test_row_order_does_not_change_the_answer():
    rng = np.random.default_rng(0)
    edges = [
        (f"n{a}", f"n{b}", {"weight": rng.random()})
        for a, b in zip(*sparse_groups(900, 3, 8, 3)[0].nonzero(), strict=True)
        if a < b
    ]
    first, second = (recover(nx.Graph(rows)) for rows in (edges, [(b, a, w) for a, b, w in reversed(edges)]))
    assert list(first.nodes) != list(second.nodes)
    assert dict(zip(first.nodes, first.labels, strict=True)) == dict(zip(second.nodes, second.labels, strict=True))


def test_fields_agree_with_each_other_and_lone_nodes_are_kept():
    matrix = sparse.block_diag([sparse.csr_array((3, 3)), partition([40, 80, 60], 0.3, 0.05)[0]]).tocsr()
    before = matrix.copy()
    result = recover(matrix)
    assert (before != matrix).nnz == 0
    assert result.labels[:3].tolist() == [-1] * 3
    assert result.confidence[:3].tolist() == [0] * 3
    assert list(result.sizes) == sorted(result.sizes, reverse=True)
    chances = result.probabilities.toarray()[3:]
    assert np.array_equal(chances.argmax(axis=1), result.labels[3:])
    assert chances.max(axis=1) == pytest.approx(result.confidence[3:])
    assert chances.sum(axis=1) == pytest.approx(1, abs=0.03)
    assert result.to_frame().columns.tolist() == ["node", "group", "confidence"]
    assert "3 nodes without edges" in result.summary()


def test_levels_find_a_planted_hierarchy_and_invent_none():
    graph, truth = blocks([50] * 16, 0.4 * np.eye(16) + 0.04 * np.kron(np.eye(4), np.ones((4, 4))) + 0.003)
    result, coarse = recover(graph), recover(graph, level=1)
    assert [level.max() + 1 for level in result.levels] == [16, 4]
    assert (ami(truth, result), ami(truth // 4, coarse)) == pytest.approx((1, 1))
    assert coarse.probabilities.shape == (800, 4)
    flat = partition([50] * 16, 0.4, 0.01)[0]
    assert len(recover(flat).levels) == 1
    with pytest.raises(planted.InputError, match="only level 0"):
        recover(flat, level=1)


@pytest.mark.parametrize("k", [1, 2, 3, 7, 40, 119, 120])
@pytest.mark.parametrize("inside", [0.08, 0.5])
def test_a_given_k_gives_exactly_k_groups(k, inside):
    result = recover(partition([40] * 3, inside, 0.08)[0], k)
    assert result.k == len(set(result.labels)) == k
    assert result.evidence.significant == (inside > 0.1 and k in (2, 3, 7)) or k == 40


def test_min_size_and_resolution_change_the_granularity():
    graph = partition([100, 100, 15, 15], 0.6, 0.01)[0]
    assert recover(graph).k == 4
    assert recover(graph, min_size=20).sizes.min() >= 20
    ring = nx.ring_of_cliques(40, 5)
    assert recover(ring, resolution=0.2).k < recover(ring, resolution=1).k < recover(ring, resolution=5).k == 40


@pytest.mark.parametrize("method", [name for name in METHODS.names if name != "degree"])
@pytest.mark.parametrize("k", [None, 3])
def test_every_method_finds_clear_groups(method, k):
    graph, truth = partition([100] * 3, 0.4, 0.05)
    result = recover(graph, k, method=method)
    assert (result.k, result.method) == (3, method)
    assert ami(truth, result) > 0.97


@pytest.mark.parametrize("method", ["bethe-hessian", "nonbacktracking", "bp", "sdp", "nonbacktracking-cliques", "mcmc"])
def test_methods_that_reach_the_threshold(method):
    graph, truth = sparse_groups(10_000, 2, 4, 1.8)
    assert overlap(truth, recover(graph, 2, method=method)) > 0.55


@pytest.mark.parametrize("method", METHODS.names)
@pytest.mark.parametrize(
    "graph", [nx.path_graph(2), nx.star_graph(5), nx.complete_graph(6), nx.cycle_graph(7)], ids=str
)
def test_every_method_copes_with_tiny_graphs(method, graph):
    assert recover(graph, method=method).k == 1
    for k in 2, len(graph):
        result = recover(graph, k, method=method)
        assert len(set(result.labels)) == k
        assert np.isfinite(result.confidence).all()


def test_a_time_limit_still_gives_an_answer():
    result = recover(sparse_groups(50_000, 2, 5, 2)[0], 2, time_limit=1e-6)
    assert (result.stop, result.k) == (planted.Stop.TIME_LIMIT, 2)


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        (np.zeros((3, 3)), {}, "no edges"),
        (np.array([[0, -1], [-1, 0]]), {}, "negative.*planted parities"),
        (np.array([[0, np.nan], [np.nan, 0]]), {}, "not a finite number"),
        (np.ones((2, 5)), {}, "not square"),
        ("edges.csv", {}, "read_graph"),
        (karate(), {"k": 35}, "only 34 nodes"),
        (karate(), {"k": 2.5}, "whole number"),
        (karate(), {"k": 2, "resolution": 1}, "only one"),
        (karate(), {"k": 2, "min_size": 18}, "cannot fit"),
        (karate(), {"method": "leiden"}, "must be one of"),
        (karate(), {"k": 33, "method": "sdp"}, "at most 32"),
        (karate(), {"rng": -1}, "rng"),
    ],
)
def test_bad_input_is_refused(graph, options, message):
    with pytest.raises(planted.InputError, match=message):
        recover(graph, **options)
