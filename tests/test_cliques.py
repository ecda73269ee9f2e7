import json

import igraph
import numpy as np
import pandas as pd
import planted_cliques
import pytest
from scipy import sparse

import planted
from planted.cliques import BICLIQUE_METHODS, METHODS, biclique, clique, models
from planted.communities import models as graphs
from planted.numerics.norms import schatten_norm


@pytest.mark.parametrize("method", METHODS.names)
def test_cliques_are_true_and_bounds_hold(method):
    for seed in range(40):
        rng = np.random.default_rng(seed)
        nodes = int(rng.integers(3, 150 if method == "auto" else 40))
        graph = models.planted_clique(
            nodes,
            size=rng.integers(2, min(nodes, 9) + 1),
            density=rng.uniform(0, 0.95 if nodes < 40 else 0.55),
            rng=seed,
        ).graph
        most = igraph.Graph.Adjacency(graph.adjacency.toarray().tolist(), "undirected").clique_number()
        for options in {}, {"prove": True}, {"prove": True, "time_limit": 1e-9}:
            result = clique(graph, method=method, **options)
            assert graph.adjacency[result.members][:, result.members].sum() == result.value * (result.value - 1)
            assert result.value <= most <= result.certificate.bound
            assert result.certificate.optimal or options != {"prove": True}


def test_a_clique_of_root_n_is_recovered_and_significant():
    sample = models.planted_clique(2000, size=45, rng=1)
    result = clique(sample.graph)
    assert result.members.tolist() == sample.truth.tolist()
    assert result.evidence.significant
    assert planted_cliques.recovery("message-passing", 1.3, 400, 3) > planted_cliques.recovery("degree", 0.5, 400, 3)


def test_the_nuclear_norm_survives_decoys_that_mislead_degrees():
    clean = models.planted_clique(300, size=20, density=0.02)
    sample = models.add_decoy(clean, epsilon=1)
    assert 0 < sample.graph.n_edges - clean.graph.n_edges <= 400
    assert sample.graph.adjacency.sum(axis=1).argmax() not in sample.truth
    result = clique(sample.graph, method="nuclear")
    assert (result.members.tolist(), result.certificate.optimal) == (sample.truth.tolist(), True)


def test_noise_and_hubs_are_not_significant():
    found = 0
    for seed in range(40):
        noises = [
            graphs.erdos_renyi(60, degree=30, rng=seed),
            graphs.erdos_renyi(500, degree=3, rng=seed),
            graphs.barabasi_albert(500, links=6, rng=seed),
            graphs.degree_corrected(500, degree=15, snr=0, exponent=2.1, rng=seed),
        ]
        found += sum(clique(each.graph).evidence.significant for each in noises)
        for kind in "xor", "barabasi-albert":
            noise = models.planted_biclique(80, 50, height=0, width=0, noise=0.03 + seed / 100, kind=kind, rng=seed)
            found += biclique(noise.matrix, exact=seed % 8 == 0).evidence.significant
    assert found <= 1


@pytest.mark.parametrize(
    "shape",
    [
        {"height": 40, "width": 40, "noise": 0.1},
        {"height": 12, "width": 14, "noise": 0.02},
        {"height": 300, "width": 400, "noise": 0.2},
        {"height": 600, "width": 30, "noise": 0.02},
    ],
)
def test_noisy_blocks_are_recovered(shape):
    sample = models.planted_biclique(600, 700, **shape)
    result = biclique(sample.matrix)
    assert (result.rows.tolist(), result.columns.tolist()) == (sample.rows.tolist(), sample.columns.tolist())
    assert [result.noise_inside, result.noise_outside] == pytest.approx([shape["noise"]] * 2, abs=0.03)


def test_a_block_is_found_behind_hubs():
    sample = models.planted_biclique(1000, 1000, height=30, width=30, noise=0.05, kind="barabasi-albert")
    result = biclique(sample.matrix)
    assert result.evidence.significant
    assert len(set(result.rows) ^ set(sample.rows)) + len(set(result.columns) ^ set(sample.columns)) <= 2


@pytest.mark.parametrize("method", BICLIQUE_METHODS.names)
def test_biclique_bounds_against_brute_force(method):
    subsets = np.indices((2,) * 7).reshape(7, -1).T
    for seed in range(40):
        rng = np.random.default_rng(seed)
        matrix = (rng.random((7, 9)) < rng.uniform(0.1, 0.9)) | np.eye(7, 9, dtype=bool)
        if method in ("auto", "nuclear"):
            most = ((subsets @ matrix == subsets.sum(axis=1)[:, None]) * subsets.sum(axis=1)[:, None]).sum(axis=1).max()
            quick, proved = (biclique(matrix, True, method=method, prove=prove) for prove in (False, True))
            assert matrix[np.ix_(quick.rows, quick.columns)].all()
            assert quick.value <= most == proved.value == proved.certificate.bound <= quick.certificate.bound
            continue
        most, result = (subsets @ (2 * matrix - 1)).clip(0).sum(axis=1).max(), biclique(matrix, method=method)
        assert matrix.sum() - result.value <= 2 * (matrix.sum() - most)
        assert result.value <= most <= (result.certificate.bound if result.certificate else most)


def test_several_blocks_from_named_pairs(command, saved, tmp_path):
    matrix = np.random.default_rng(0).random((200, 150)) < 0.02
    matrix[:20, :15] = matrix[50:62, 70:82] = True
    pairs = pd.DataFrame(
        [(f"=a{row}", f"p{column}") for row, column in np.argwhere(matrix)], columns=["account", "product"]
    )
    assert [block.value for block in biclique(pairs, top=2).blocks] == [300, 144]
    for text in (
        pairs.to_csv(index=False),
        pd.DataFrame(matrix * 1).add_prefix("c").to_csv(),
        pd.DataFrame(matrix * 1).to_csv(index=False, header=False),
    ):
        files = "-o", tmp_path / "o.csv", "--report", tmp_path / "r.html"
        printed = json.loads(command("biclique", saved(text), "--top", 2, "--json", *files).stdout)
        assert [block["value"] for block in printed["blocks"]] == [300, 144]
    assert biclique(sparse.coo_matrix(matrix), True).certificate.optimal


def test_other_values_are_refused_with_a_way_out(command, saved, office, tmp_path):
    with pytest.raises(planted.InputError, match="--threshold"):
        biclique(np.array([[0, 2.5], [1, 1]]))
    assert biclique(np.array([[0.1, 2.5], [1, 3]]), True, threshold=2).value == 2
    assert "proved" in command("clique", office, "--report", tmp_path / "r.html", "-o", tmp_path / "o.gexf").stdout


def test_schatten_norms():
    matrix = np.random.default_rng(0).normal(size=(5, 7))
    expected = [np.linalg.norm(matrix, order) for order in ("nuc", "fro", 2)]
    assert [schatten_norm(matrix, p) for p in (1, 2, np.inf)] == pytest.approx(expected)


def test_a_sample_with_nothing_planted_is_a_plain_random_graph():
    graph = models.planted_clique(300, size=0, density=0.9).graph
    assert (graph.notices, graph.n_edges) == ((), pytest.approx(0.9 * 300 * 299 / 2, rel=0.01))
