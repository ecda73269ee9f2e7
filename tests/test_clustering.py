import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import stochastic_balls
from scipy.spatial.distance import cdist
from sklearn import cluster, datasets
from sklearn.utils.estimator_checks import parametrize_with_checks

import planted
from planted.clustering import MEDIAN_METHODS, METHODS, certify, kmeans, kmedian, relaxations
from planted.estimators import KMeans, KMedoids

IRIS = datasets.load_iris().data


def small(rng):
    points = rng.normal(size=(8, rng.integers(1, 4))) + rng.integers(3, size=(8, 1)) * rng.choice([0, 3, 8])
    return (points.round() if rng.random() < 0.3 else points) * rng.choice([1, 1e-9, 1e9]), rng.integers(1, 4, 8)


def least_squares(points, weights, k):
    flags = np.eye(k)[np.indices((k,) * 8).reshape(8, -1).T] * weights[:, None]
    centred = points - points.mean(axis=0)
    explained = (np.einsum("lik,id->lkd", flags, centred) ** 2).sum(axis=2) / np.maximum(flags.sum(axis=1), 1)
    return weights @ (centred**2).sum(axis=1) - explained.sum(axis=1).max()


@pytest.mark.parametrize("method", METHODS.names)
def test_kmeans_bounds_against_brute_force(method):
    for seed in range(30):
        points, weights = small(rng := np.random.default_rng(seed))
        k = min(rng.integers(2, 4), len(np.unique(points, axis=0)) - 1)
        least = least_squares(points, weights, k)
        for options in {}, {"prove": True, "gap": 1e-4}, {"prove": True, "time_limit": 1e-9}:
            result = kmeans(points, k, weights=weights, method=method, **options)
            assert len(set(result.labels)) == k
            assert result.value == pytest.approx(
                weights @ ((points - result.centers[result.labels]) ** 2).sum(axis=1), rel=1e-9, abs=0
            )
            assert result.certificate.bound <= least * (1 + 1e-9) <= result.value * (1 + 2e-9)
            assert result.certificate.gap < 1e-4 or "gap" not in options
        assert certify(points, np.arange(8) % k, weights=weights).certificate.bound <= least * (1 + 1e-9)


@pytest.mark.parametrize("method", MEDIAN_METHODS.names)
def test_kmedian_bounds_against_brute_force(method):
    for seed in range(80):
        rng = np.random.default_rng(seed)
        points, k, weights = rng.normal(size=(12, 2)), int(rng.integers(1, 7)), rng.integers(1, 3, 12)
        matrix = [cdist(points, points), rng.integers(1, 9, (12, 12)) * (1 - np.eye(12)), rng.random((12, 12))][
            seed % 3
        ]
        least = min(weights @ matrix[:, each].min(axis=1) for each in map(list, combinations(range(12), k)))
        prove = method in ("auto", "lp")
        for options in {"prove": prove}, {"time_limit": 1e-9}:
            result = kmedian(matrix, k, "precomputed", weights=weights, method=method, **options)
            assert len(set(result.medoids)) == k
            assert result.value == pytest.approx(weights @ matrix[:, result.medoids].min(axis=1))
            assert result.certificate.bound <= least + 1e-9 <= result.value + 2e-9
            assert result.certificate.optimal or not options.get("prove")
            assert seed % 3 or result.value <= 6 * least


def test_iris_has_its_published_optimum_and_bound():
    assert kmeans(IRIS, 10).value == pytest.approx(25.8341, abs=1e-4)
    assert kmeans(IRIS, 3, method="sdp").certificate.bound == pytest.approx(75.537, abs=0.02)
    assert kmeans(IRIS, 3, prove=True, gap=1e-4).certificate.bound == pytest.approx(78.8514, rel=1e-4)


def test_large_separated_data_is_certified_and_a_far_speck_is_found():
    points = np.vstack([planted.clustering.models.stochastic_balls(20_000, 4, separation=4, dimensions=6).points])
    result = kmeans(points, 4)
    assert (result.certificate.optimal, result.integral) == (True, True)
    assert np.bincount(kmeans(np.vstack([points, 1000 + points[:3]]), 5).labels).tolist() == [20_000] * 4 + [3]


@pytest.mark.parametrize(("size", "doubt"), [(300, 0), (2000, 1e-3)])
def test_batches_bound_data_too_large_for_the_sdp(size, doubt, monkeypatch):
    monkeypatch.setattr(relaxations, "MOST_WHOLE", 100)
    monkeypatch.setattr(relaxations, "BATCH", 30)
    certificate = kmeans(
        datasets.make_blobs(size, centers=3, cluster_std=2, random_state=0)[0], 3, prove=True
    ).certificate
    assert 0 < certificate.gap < 0.4
    assert (certificate.failure_probability, certificate.optimal) == (doubt, False)


def test_k_is_chosen_and_may_be_one():
    rng = np.random.default_rng(0)
    for cloud in rng.normal(size=(300, 2)) * [5, 1], rng.random((500, 3)), rng.normal(size=(60, 30)), np.ones((9, 2)):
        result = kmeans(cloud)
        assert (result.k, result.evidence.significant) == (1, False)
    for k, width in (2, 1), (5, 4), (17, 10):
        assert kmeans(datasets.make_blobs(700, width, centers=k, cluster_std=0.3, random_state=1)[0]).k == k


@pytest.mark.parametrize("solver", [kmeans, kmedian])
def test_row_order_units_and_workers_change_nothing(solver):
    points, order = np.random.default_rng(0).normal(size=(400, 3)), np.random.default_rng(1).permutation(400)
    assert (solver(points, 12, workers=1).labels[order] == solver(1000 * points[order], 12, workers=3).labels).all()


def test_the_gallery():
    assert stochastic_balls.escapes("auto", 8, 5) == 1 > 0.5 > stochastic_balls.escapes("kmeans++", 8, 5)
    for name in stochastic_balls.RELAXATIONS:
        assert (
            stochastic_balls.integrality(name, 0.5, 10, runs=3)
            == 0
            < stochastic_balls.integrality(name, 3.6, 10, runs=3)
            == 1
        )


@pytest.mark.parametrize(
    ("points", "k", "cause"), [([[1, np.nan]], 1, "NaN"), ([[1], [1], [2]], 3, "2 distinct"), ([], 1, "non-empty")]
)
def test_bad_points_are_refused(points, k, cause):
    for solver in kmeans, kmedian:
        with pytest.raises(planted.InputError, match=cause):
            solver(points, k)


def test_a_distance_matrix_too_large_is_refused():
    with pytest.raises(planted.InputError, match="GB of memory"):
        kmedian(np.arange(1e6), 2)


def test_a_table_comes_back_with_its_clusters(command, saved, tmp_path):
    frame = pd.DataFrame(IRIS, columns=list("abcd")).assign(note="=x", SampleID=np.arange(150) * 7)
    table = saved("Flowers\n\n" + frame.to_csv(sep=";", decimal=","), "t.csv")
    files = "-o", tmp_path / "o.csv", "--report", tmp_path / "r.html"
    assert json.loads(command("kmeans", table, "-k", 3, "--json", *files).stdout)["value"] == pytest.approx(
        78.8514, abs=1e-4
    )
    written = pd.read_csv(tmp_path / "o.csv")
    assert (written.note[0], written.SampleID[149], written.cluster.value_counts().tolist()) == (
        "'=x",
        1043,
        [62, 50, 38],
    )
    assert "gap of 4.2" in command("kmeans", table, "--check", tmp_path / "o.csv").stdout
    assert "sum of squares of 300" in command("kmeans", table, "-k", 1, "--columns", "a,C", "--standardize").stdout
    assert command("kmedian", table, "-k", 3, *files).exit_code == command("kmeans", table, *files).exit_code == 0
    assert 'line 3: the value of "y" is missing' in command("kmeans", saved("x,y\n1,2\n3,\n4,5\n"), "-k", 2).stderr
    medians = saved(" 4 4 2\n 1 2 9\n 2 3 5\n 3 4 1\n 2 1 2\n", "pmed.txt")
    assert json.loads(command("kmedian", medians, "--json").stdout)["value"] == 3


def test_the_estimator_agrees_with_scikit_learn():
    ours, theirs = (each(3, init=IRIS[[0, 60, 120]], tol=0).fit(IRIS) for each in (KMeans, cluster.KMeans))
    assert ours.cluster_centers_ == pytest.approx(theirs.cluster_centers_)
    assert ours.score(IRIS) == pytest.approx(theirs.score(IRIS))
    assert KMeans(3).fit(IRIS.astype(np.float32)).cluster_centers_.dtype == np.float32


@parametrize_with_checks([KMeans(), KMedoids()])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_a_row_of_totals_is_no_point(command, saved):
    result = command("kmeans", saved("name,x\na,1\nb,2\nc,9\nTotal,12\n"), "-k", 2)
    assert (result.stdout[:8], "line 5, which is a total" in result.stderr) == ("3 points", True)


def test_a_table_can_come_back_as_an_archive(command, saved, tmp_path):
    assert command("kmeans", saved("name,x\na,1\nb,2\nc,9\n"), "-k", 2, "-o", tmp_path / "o.npz").exit_code == 0
    written = np.load(tmp_path / "o.npz")
    assert (written["name"].tolist(), written["cluster"].tolist()) == (["a", "b", "c"], [0, 0, 1])
