import json
from itertools import product

import networkx as nx
import numpy as np
import pytest
from scipy.spatial import Delaunay

import planted
from planted.cuts import BISECTION_METHODS, bisect, max_cut
from planted.cuts import models as cut_models
from planted.parities import METHODS, Grid, models, recover, spins, theory
from planted.parities.planarity import planar_embedding
from planted.parities.signed import Signed


def graph_of(size, ends, weights):
    return planted.Graph(np.arange(size), planted.Edges(ends[:, 0], ends[:, 1], weights))


def weights_for(count, rng):
    kinds = [
        rng.choice([-1.0, 1.0], count),
        rng.integers(1, 9, count),
        rng.normal(size=count),
        np.exp(6 * rng.normal(size=count)),
    ]
    return kinds[rng.integers(4)] * rng.choice([-1.0, 1.0], count) * rng.choice([1, 1, 1e-9, 1e9])


def planar(rng, size):
    """Part of a triangulation, with parallel rows, loops and, often, bridges."""
    triangles = Delaunay(rng.random((size, 2))).simplices
    ends = np.vstack([triangles[:, [0, 1]], triangles[:, [1, 2]], triangles[:, [0, 2]], [[0, 0]]])
    ends = ends[(rng.random(len(ends)) < rng.uniform(0.3, 1)) | (np.arange(len(ends)) == 0)]
    return graph_of(size, ends, weights_for(len(ends), rng))


def general(rng, size):
    ends = np.argwhere(
        np.triu(rng.random((size, size)) < rng.uniform(0.3, 1), 1) | np.eye(size, k=size - 1, dtype=bool)
    )
    return graph_of(size, ends, weights_for(len(ends), rng))


def everything(graph, k=2):
    """Return every labelling, and its cost."""
    labels, edges = np.indices((k,) * graph.n_nodes).reshape(graph.n_nodes, -1).T, graph.edges
    return labels, ((labels[:, edges.source] == labels[:, edges.target]) != (edges.weight > 0)) @ np.abs(edges.weight)


def check(result, least, *, proved=True):
    assert result.certificate.bound <= least + 1e-9 * abs(least)
    assert result.value >= least - 1e-9 * abs(least)
    assert result.certificate.optimal or not proved
    assert not result.certificate.optimal or result.value == pytest.approx(least, rel=1e-6, abs=0)


@pytest.fixture
def no_enumeration(monkeypatch):
    monkeypatch.setattr(spins, "MOST_ENUMERATED", 3)


def test_planarity_agrees_with_networkx_and_its_drawings_are_flat():
    for seed in range(500):
        rng = np.random.default_rng(seed)
        size = int(rng.integers(4, 60))
        edges, extra = planar(rng, size).edges, rng.integers(size, size=(2, rng.integers(3)))
        ends = np.append(edges.source, extra[0]), np.append(edges.target, extra[1])
        graph = Signed.of(size, *ends, np.ones(len(ends[0])))
        drawing = planar_embedding(graph)
        assert (drawing is not None) == nx.is_planar(nx.Graph(graph.matrix))
        assert drawing is None or drawing.genus(graph) == 0


def test_planar_answers_equal_brute_force():
    for seed in range(2000):
        rng = np.random.default_rng(seed)
        graph = planar(rng, rng.integers(4, 11))
        check(recover(graph, method="auto" if seed % 2 else "matching"), everything(graph)[1].min(), proved=seed % 2)


@pytest.mark.parametrize("method", [name for name in METHODS.names if name != "matching"])
def test_bounds_hold_and_proofs_are_right(method, no_enumeration):
    for seed in range(40):
        rng = np.random.default_rng(seed)
        graph = general(rng, rng.integers(3, 13))
        least = everything(graph)[1].min()
        check(recover(graph, method=method, prove=True), least, proved=method in ("auto", "cycles"))
        check(recover(graph, method=method, prove=True, time_limit=1e-9), least, proved=False)


@pytest.mark.parametrize("k", [1, 3, None])
def test_more_labels_equal_brute_force(k):
    for seed in range(40):
        rng = np.random.default_rng(seed)
        graph = general(rng, 8 if k else 6)
        check(recover(graph, k, prove=True), everything(graph, k or 6)[1].min())


@pytest.mark.parametrize("k", [2, 3])
def test_side_information_equals_brute_force(k):
    for seed in range(30):
        rng = np.random.default_rng(seed)
        graph, side = general(rng, 7), np.append(rng.integers(-1, k, 6), k - 1)
        if seed % 2:
            graph = graph_of(7, np.column_stack([graph.edges.source, graph.edges.target]), np.abs(graph.edges.weight))
        weight, (labels, costs) = np.abs(graph.edges.weight).mean(), everything(graph, k)
        costs = costs + weight * ((labels != side) & (side >= 0)).sum(axis=1)
        result = recover(graph, k, side=side, side_weight=weight, prove=True)
        check(result, costs.min())
        assert costs[np.ravel_multi_index(result.labels, (k,) * 7)] == pytest.approx(result.value)


def test_the_torus_is_exact_whatever_the_homology():
    stages = set()
    for seed in range(60):
        grid = Grid(*np.random.default_rng(seed).normal(size=(2, 3, 4)))
        around = {node: grid.rotation()[1][4 * node : 4 * node + 4] for node in range(12)}
        check(result := recover(planted.Graph(grid.nodes, grid.edges), embedding=around), everything(grid)[1].min())
        stages.add(result.stage)
    assert "matching" in stages
    assert len(stages) > 1
    assert recover(models.grid(16, noise=0.5, torus=True).graph).certificate.optimal


def exact_means(graph, noise):
    labels, costs = everything(graph)
    sizes = np.abs(graph.edges.weight)
    chances = np.exp(-np.log(1 / noise - 1) * (costs - costs.min()) / sizes.mean())
    return (2 * labels.T - 1) * chances @ (2 * labels - 1) / chances.sum()


def test_planar_marginals_equal_brute_force():
    for seed in range(150):
        rng = np.random.default_rng(seed)
        graph = planar(rng, 12)
        result, means = recover(graph, marginals=True, noise=0.2), exact_means(graph, 0.2)
        ours = (2 * result.confidence - 1) * (2 * result.labels - 1)
        for nodes in map(list, nx.connected_components(nx.Graph(np.abs(means) > 1e-12))):
            assert (
                not result.exact_marginals
                or min(np.abs(means[np.ix_(nodes, nodes)] - sign * ours[nodes]).max(axis=1).min() for sign in (1, -1))
                < 1e-5
            )
        assert result.exact_marginals or np.ptp(np.log(np.abs(graph.edges.weight))) > 8


def test_sampled_marginals_are_close():
    ends = np.argwhere(np.triu(np.ones((9, 9)), 1))
    graph = graph_of(9, ends, np.random.default_rng(1).normal(size=len(ends)))
    result = recover(graph, marginals=True, noise=0.3)
    assert not result.exact_marginals
    expected = np.abs(exact_means(graph, 0.3)[result.confidence.argmax()])
    assert 2 * result.confidence - 1 == pytest.approx(expected, abs=0.06)


@pytest.mark.parametrize("sample", [models.grid(40, noise=0.08), models.expander(2000, degree=6, noise=0.15)])
def test_noise_and_confidence_are_calibrated(sample):
    result = recover(sample.graph, marginals=True)
    assert result.noise == pytest.approx(sample.noisy.mean(), abs=0.015)
    assert theory.hamming_error(sample.truth, result.labels) == pytest.approx(np.sum(1 - result.confidence), rel=0.5)


@pytest.mark.parametrize("attacked", [False, True])
def test_the_flipping_lemma_and_its_filled_in_form(attacked):
    found = 0
    for seed in range(10):
        sample = models.grid(20, noise=0.12, rng=seed)
        sample = models.bounded_adversary(sample) if attacked else sample
        for members in theory.wrong_sets(sample, recover(sample.graph).labels):
            found += 1
            assert theory.is_bad(sample, members)
            assert theory.is_bad(sample, theory.filled_in(members, (20, 20)))
    assert found > 20
    assert not theory.is_bad(sample, np.arange(400) < 200)


def test_random_signs_are_not_significant():
    assert not any(
        recover(models.expander(30, degree=8, noise=0.5, rng=seed).graph, method="sdp").evidence.significant
        for seed in range(100)
    )
    assert recover(models.expander(100, degree=8, noise=0.1).graph).evidence.significant


@pytest.mark.parametrize("k", [2, 3, None])
def test_row_order_and_workers_change_nothing(k):
    edges = models.expander(200, degree=6, noise=0.3).graph.edges
    names = np.array([f"n{node}" for node in range(200)], object)
    order = np.random.default_rng(0).permutation(200)
    shuffled = planted.Edges(
        *(np.argsort(order)[ends[::-1]] for ends in (edges.target, edges.source)), edges.weight[::-1]
    )
    one, other = (
        recover(planted.Graph(names, edges), k, workers=1),
        recover(planted.Graph(names[order], shuffled), k, workers=3),
    )
    assert (one.labels[order] == other.labels).all()


def test_cuts_equal_brute_force(no_enumeration):
    for seed, method in product(range(30), BISECTION_METHODS.names):
        rng = np.random.default_rng(seed)
        graph = general(rng, rng.integers(2, 12))
        labels, edges = everything(graph)[0], graph.edges
        cuts = (labels[:, edges.source] != labels[:, edges.target]) @ edges.weight
        most, halves = max_cut(graph, prove=True), bisect(graph, prove=True, method=method)
        assert most.certificate.optimal
        assert most.value == pytest.approx(cuts.max(), rel=1e-6, abs=0)
        assert most.certificate.bound >= cuts.max() * (1 - 1e-9)
        assert abs(2 * halves.labels.sum() - graph.n_nodes) <= 1
        check(
            halves,
            cuts[np.abs(2 * labels.sum(axis=1) - graph.n_nodes) <= 1].min(),
            proved=np.ptp(np.log(abs(edges.weight))) < 8,
        )


def test_stable_cuts_are_certified_by_triangles_alone():
    sample = cut_models.stable_cut(50, density=0.4, stability=1.3)
    plain, tight = (max_cut(sample.graph, method=method) for method in ("sdp", "triangles"))
    assert (plain.certificate.optimal, tight.certificate.optimal, tight.stage) == (False, True, "triangles")
    assert theory.hamming_error(sample.truth, tight.labels) == 0


def test_commands(command, saved, tmp_path):
    rows = saved("a,b,weight\nx,y,2\ny,z,3\nx,z,-4\nz,x,-4\nz,w,-1\n")
    assert "disagree with a weight of 2, out of 14" in command("parities", rows, "--report", tmp_path / "r.html").stdout
    assert json.loads(command("parities", rows, "--signs", "-k", "free", "--json").stdout)["value"] == 1
    assert json.loads(command("maxcut", rows, "--json").stdout)["value"] == 5
    assert json.loads(command("bisect", rows, "--json").stdout)["value"] == -3
    side = saved("node,label\nx,cat\nw,dog\n", "side.csv")
    assert (
        command("parities", rows, "--side", side, "--marginals", "--noise", 0.1, "-o", tmp_path / "o.csv").exit_code
        == 0
    )
    assert (tmp_path / "o.csv").read_text().startswith("node,group,label,confidence\n")
    assert command("parities", rows, "-k", 3, "--marginals").exit_code == 2
