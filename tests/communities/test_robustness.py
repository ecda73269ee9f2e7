from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from graphs import overlap, partition, sparse_groups

import planted
from planted.communities import Sample, adversaries, models, recover
from planted.communities.network import Network
from planted.communities.triangles import count_triangles
from planted.core.run import Run


def sample_of(matrix, truth):
    return Sample(planted.as_graph(matrix), truth)


ATTACKS = {
    "cliques": adversaries.add_cliques,
    "many cliques": lambda sample: adversaries.add_cliques(sample, count=1000, size=5),
    "hubs": lambda sample: adversaries.add_hubs(sample, count=3, degree=1000),
    "deletions": adversaries.delete_across,
    "Moitra, Perry and Wein": adversaries.moitra_perry_wein,
    "all": lambda sample: adversaries.delete_across(adversaries.add_hubs(adversaries.add_cliques(sample)), share=0.1),
}


@pytest.mark.parametrize("attack", ATTACKS)
def test_the_default_survives_monotone_adversaries(attack):
    clean = sample_of(*sparse_groups(20_000, 2, 4, 1.5))
    attacked = ATTACKS[attack](clean)
    assert attacked.graph.n_edges != clean.graph.n_edges
    assert adversaries.is_monotone(clean.graph, attacked.graph, clean.truth)
    assert not adversaries.is_monotone(attacked.graph, clean.graph, clean.truth)
    for k in 2, None:
        assert overlap(clean.truth, recover(attacked.graph, k)) > 0.95 * overlap(clean.truth, recover(clean.graph, 2))


def test_cliques_break_the_plain_spectrum_and_not_the_robust_methods():
    sample = adversaries.add_cliques(sample_of(*sparse_groups(20_000, 2, 4, 2)))
    scores = {
        name: overlap(sample.truth, recover(sample.graph, 2, method=name))
        for name in ("bethe-hessian", "sdp", "nonbacktracking-cliques")
    }
    assert scores["bethe-hessian"] < 0.2
    assert min(scores["sdp"], scores["nonbacktracking-cliques"]) > 0.65


@pytest.mark.parametrize(("count", "size"), [(20, 10), (200, 6), (3000, 3)])
def test_cliques_in_a_random_graph_make_no_large_groups(count, size):
    noise = sample_of(sparse_groups(10_000, 2, 4, 0)[0], np.zeros(10_000, int))
    result = recover(adversaries.add_cliques(noise, count=count, size=size).graph)
    assert result.k == 1 or result.sizes[1] < 100


def test_a_filled_group_defeats_common_neighbours_and_not_the_sdp():
    sample = sample_of(*partition([200, 200], 0.5, 0.25))
    filled = adversaries.fill_group(sample).graph
    assert overlap(sample.truth, recover(sample.graph, 2, method="common-neighbours")) == 1
    assert overlap(sample.truth, recover(filled, 2, method="common-neighbours")) < 0.2
    assert overlap(sample.truth, recover(filled, 2, method="sdp")) == 1


@pytest.mark.parametrize("half", [200, 1500])
def test_the_sdp_certifies_a_planted_bisection_above_the_exact_threshold(half):
    scale = np.log(2 * half) / (2 * half)
    sample = sample_of(*partition([half, half], 9 * scale, scale))
    for graph in sample.graph, ATTACKS["all"](sample).graph:
        result = recover(graph, 2, method="sdp")
        assert overlap(sample.truth, result) == 1
        assert result.certificate.optimal
        assert result.value == graph.adjacency[sample.truth == 0][:, sample.truth == 1].sum()


def least_bisection(matrix):
    halves = (np.isin(np.arange(len(matrix)), half) for half in combinations(range(len(matrix)), len(matrix) // 2))
    return min(matrix[half][:, ~half].sum() for half in halves)


def test_bisection_bounds_never_pass_the_brute_force_optimum():
    proved = 0
    for seed in range(150):
        rng = np.random.default_rng(seed)
        matrix = partition([rng.integers(3, 6), 5], rng.uniform(0.4, 1), rng.uniform(0.05, 0.5), seed)[0].toarray()
        weights = np.triu(rng.choice([[1.0], [1, 2, 5], [0.3, 1e-3, 2.7]][seed % 3], matrix.shape))
        matrix *= (weights + weights.T) * (1e-6 if seed % 10 == 0 else 1)
        matrix = matrix[matrix.any(axis=0)][:, matrix.any(axis=0)]
        result, best = (
            recover(matrix, balanced=True, time_limit=1e-9 if seed % 5 == 1 else None),
            least_bisection(matrix),
        )
        assert np.ptp(result.sizes) <= 1
        assert result.value == pytest.approx(matrix[result.labels == 0][:, result.labels == 1].sum())
        assert result.certificate.bound <= best * (1 + 1e-12)
        assert not result.certificate.optimal or result.value == pytest.approx(best, rel=1e-6)
        proved += result.certificate.optimal
    assert 40 < proved < 150


def test_triangle_counts_match_the_matrix_square():
    matrix = nx.to_scipy_sparse_array(nx.powerlaw_cluster_graph(500, 5, 0.7, seed=0), dtype=float)
    network = Network.of(matrix)
    with Run() as run:
        counts = network.matrix(count_triangles(network, run))
    assert np.array_equal(counts.toarray(), (matrix @ matrix).toarray() * matrix.toarray())


def test_groups_too_faint_to_be_significant_survive_cliques_when_k_is_given():
    sample = adversaries.add_cliques(models.sbm(10_000, degree=4, snr=1.2, rng=3))
    assert recover(sample.graph, 2).compare(sample.truth).overlap > 0.3
