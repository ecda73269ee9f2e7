import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, sparse
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

from planted.core.result import Certificate
from planted.core.run import Run
from planted.numerics import eigenvalue_bounds, sdp
from planted.numerics.agreement import Agreement
from planted.numerics.lanczos import Lanczos
from planted.numerics.operator import Operator
from planted.numerics.subspace import leading_pairs


@pytest.fixture
def run():
    with Run() as opened:
        yield opened


def symmetric(size, seed=0):
    half = sparse.random_array((size, size), density=6 / size, random_state=np.random.default_rng(seed))
    return sparse.csr_array(sparse.triu(half, 1) + sparse.triu(half, 1).T)


def operator_of(matrix):
    return Operator.plain(matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), matrix.data)


@pytest.mark.parametrize("count", [1, 2, 4, 8, 16, 32])
def test_products_match_scipy_at_every_width(count, run):
    matrix = symmetric(300)
    vectors = operator_of(matrix).random_vectors(count, run.rng)
    out = np.ones_like(vectors)
    operator_of(matrix).multiply(vectors, out, run, scale=2, shift=0.5, keep=-1)
    assert out == pytest.approx(2 * (matrix @ vectors - 0.5 * vectors) - 1, abs=1e-5)


@pytest.mark.parametrize("side", [1, -1])
def test_lanczos_and_subspace_iteration_match_dense_eigenvalues(side, run):
    matrix = symmetric(400)
    exact, lanczos = np.linalg.eigvalsh(matrix.toarray()), Lanczos(operator_of(matrix), run)
    lanczos.advance(60)
    ends = lanczos.density()[0][[0, -1]]
    assert ends == pytest.approx(exact[[0, -1]], abs=1e-3)
    assert [lanczos.count_above(exact[-1] + gap)[0] > 0 for gap in (-0.01, 0.01)] == [True, False]
    values, vectors = leading_pairs(operator_of(matrix), 5, tuple(ends), run, side, lambda _: 2e-3)
    assert values == pytest.approx(exact[::-side][:5], abs=1e-3)
    assert matrix @ vectors == pytest.approx(vectors * values, abs=3e-3)


@pytest.mark.parametrize("factorised", [0, 10_000])
@pytest.mark.parametrize("steps", [2, 200])
def test_eigenvalue_bounds_hold_even_from_a_poor_estimate(factorised, steps, run, monkeypatch):
    monkeypatch.setattr(eigenvalue_bounds, "MOST_FACTORISED", factorised)
    monkeypatch.setattr(eigenvalue_bounds, "ESTIMATING_STEPS", steps)
    for seed in range(5):
        matrix, extra = symmetric(200, seed), np.random.default_rng(seed).normal(0, 0.1, 200)
        exact = np.linalg.eigvalsh(matrix.toarray() + np.outer(extra, extra))[0]
        bound = eigenvalue_bounds.lowest_eigenvalue_bound(matrix, extra, 1e-2, run)
        assert exact - (0.02 if steps > 2 else 10) < bound.value <= exact


def test_the_sdp_reaches_the_known_max_cut_value_of_the_five_cycle(run):
    program = sdp.Program(-nx.to_scipy_sparse_array(nx.cycle_graph(5), dtype=float), np.ones(5), 0.0)
    multipliers = program.multipliers(sdp.solve(program, run, tolerance=1e-10))
    exact = (25 + 5 * np.sqrt(5)) / 8
    assert (10 + multipliers.sum()) / 4 == pytest.approx(exact, abs=1e-5)
    assert exact <= (10 + program.upper_bound(multipliers, run, accuracy=1e-6).value) / 4 < exact + 1e-3


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 6)), min_size=12, max_size=60))
def test_agreement_matches_scikit_learn_and_the_hungarian_method(pairs):
    first, second = np.array(pairs).T
    agreement, table = Agreement.of(first, second), contingency_matrix(first, second)
    assert agreement.ami == pytest.approx(adjusted_mutual_info_score(first, second), abs=1e-8)
    assert agreement.accuracy == pytest.approx(table[optimize.linear_sum_assignment(-table)].sum() / len(pairs))


@pytest.mark.parametrize(
    ("value", "bound", "whole", "optimal"),
    [
        (10, 9.01, True, True),
        (10, 9, True, False),
        (10, 9.01, False, False),
        (10, 10 - 1e-6, False, True),
        (0, 0, False, True),
    ],
)
def test_only_a_closed_gap_is_optimal(value, bound, whole, optimal):
    assert Certificate.of(value, bound, whole=whole).optimal is optimal
