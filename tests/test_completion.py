import convex_recovery
import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import planted
from planted.completion import METHODS, complete, models
from planted.estimators import LowRankImputer


@pytest.mark.parametrize("method", METHODS.names)
def test_every_method_recovers_an_easy_matrix_and_its_rank(method):
    sample = models.low_rank(80, 120, rank=3, oversampling=6)
    result = complete(sample.matrix * 1e-9, method=method)
    assert result.rank == 3
    assert result.to_array() * 1e9 == pytest.approx(sample.left @ sample.right.T, abs=1e-4)


@pytest.mark.parametrize(("condition", "rank"), [(1, None), (100, 6)])
def test_twice_the_degrees_of_freedom_are_enough(condition, rank):
    sample = models.low_rank(300, 300, rank=6, oversampling=2.2, condition=condition)
    assert sample.error(complete(sample.matrix, rank).factors) < 1e-6


@pytest.mark.parametrize("penalty", [0.3, 2.0])
def test_the_noisy_nuclear_solution_of_a_whole_matrix_shrinks_its_singular_values(penalty):
    matrix = np.random.default_rng(0).normal(size=(12, 9))
    left, sizes, right = np.linalg.svd(matrix, full_matrices=False)
    least = np.sum(np.minimum(sizes, penalty) ** 2 / 2 + penalty * (sizes - penalty).clip(0))
    result = complete(matrix, method="nuclear", penalty=penalty)
    assert result.certificate.optimal
    assert result.to_array() == pytest.approx(left * (sizes - penalty).clip(0) @ right, abs=1e-2)
    assert complete(matrix, method="nuclear", penalty=penalty, time_limit=1e-9).certificate.bound <= least


def test_the_nuclear_bound_holds_where_recovery_fails():
    sample = models.low_rank(20, 20, rank=3, oversampling=1.1)
    result = complete(sample.matrix, prove=True, gap=1e-3)
    assert result.predict(*sample.matrix.coords) == pytest.approx(sample.matrix.data, abs=1e-3)
    assert result.certificate.bound <= result.value < np.linalg.norm(sample.left @ sample.right.T, "nuc")
    assert result.certificate.gap < 1e-3


def test_held_out_error_is_honest_and_noise_is_not_significant():
    sample = models.low_rank(200, 200, rank=3, oversampling=8, noise=0.5)
    result = complete(sample.matrix)
    assert (result.rank, result.evidence.significant) == (3, True)
    assert result.evidence.error == pytest.approx(np.hypot(0.5, sample.error(result.factors)), rel=0.06)
    assert not any(
        complete(3 + np.random.default_rng(seed).normal(size=(30, 20))).evidence.significant for seed in range(30)
    )


def test_extra_entries_break_plain_alternation_and_not_the_default():
    assert (
        convex_recovery.completion_error("alternating", True)
        > 1e-3
        > 1e-6
        > convex_recovery.completion_error("auto", True)
    )


def test_extra_entries_do_not_break_the_reweighted_method():
    assert convex_recovery.completion_error("reweighted", True) < 1e-6


def test_what_was_never_seen_stays_missing():
    matrix = np.outer(np.arange(1.0, 9), np.arange(1.0, 7))
    matrix[2], matrix[:, 4], matrix[0, 0] = np.nan, np.nan, np.nan
    result = complete(pd.DataFrame(matrix, index=list("hgfedcba")), 1)
    assert result.predict([0, 2, 1], [0, 0, 4]) == pytest.approx([1, np.nan, np.nan], nan_ok=True, abs=1e-4)
    assert any('"f"' in notice for notice in result.notices)
    apart = complete(np.where(np.kron(np.eye(2), np.ones((4, 4))), 2.0, np.nan), 1)
    assert np.isnan(apart.predict(0, 7))


@pytest.mark.parametrize("matrix", [np.full((3, 3), np.nan), [[1, np.inf], [1, 1]], [1, 2]])
def test_bad_matrices_are_refused(matrix):
    with pytest.raises(planted.InputError):
        complete(matrix)


def test_the_command_takes_entries_or_a_matrix(command, saved, tmp_path):
    sample = models.low_rank(30, 25, rank=2, oversampling=5)
    truth, output = sample.left @ sample.right.T, tmp_path / "o.csv"
    frame = pd.DataFrame(
        {"userId": sample.matrix.row, "movieId": sample.matrix.col, "rating": sample.matrix.data, "timestamp": 10**9}
    )
    wanted = saved("userId,movieId\n3,4\n999,1\n", "pairs.csv")
    assert command("complete", saved(frame.to_csv(index=False)), "--predict", wanted, "-o", output).exit_code == 0
    assert pd.read_csv(output).value.tolist() == pytest.approx([truth[3, 4], np.nan], nan_ok=True, abs=1e-6)
    wide = frame.pivot(index="userId", columns="movieId", values="rating").add_prefix("m").to_csv(na_rep="NA")
    assert command("complete", saved(wide), "-o", output, "--report", tmp_path / "r.html").exit_code == 0
    assert pd.read_csv(output, index_col=0).to_numpy() == pytest.approx(truth, abs=1e-6)


def test_the_imputer_fills_new_rows():
    sample = models.low_rank(200, 20, rank=2)
    truth = sample.left @ sample.right.T
    gappy = np.where(np.random.default_rng(0).random(truth.shape) < 0.3, np.nan, truth)
    assert LowRankImputer().fit(gappy[:150]).transform(gappy[150:]) == pytest.approx(truth[150:], abs=1e-4)


@parametrize_with_checks([LowRankImputer()])
def test_estimator_checks(estimator, check):
    check(estimator)
