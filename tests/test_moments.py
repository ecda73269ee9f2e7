import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from sklearn.utils.estimator_checks import parametrize_with_checks

import planted
from planted.core.run import Run
from planted.estimators import GaussianMixture, Topics
from planted.moments import MIXTURE_METHODS, hmm, mixture, mixtures, models, multiview, topics, words
from planted.numerics.agreement import label_scores
from planted.tensors import similarity


def overlap(sample, labels):
    return label_scores(sample.truth, labels)["overlap"]


@pytest.mark.parametrize("concentration", [None, 1.0])
def test_moments_alone_find_the_topics_and_em_keeps_them(concentration):
    sample = models.corpus(6000, k=5, words=200, concentration=concentration)
    truth = [sample.parameters["topics"].T]
    with Run() as run:
        assert similarity(truth, [words.by_moments(sample.data, 5, concentration or 0, run).T]) > 0.99
    result = topics(sample.data, 5, model="lda" if concentration else "single")
    assert similarity(truth, [result.topics.T]) > 0.995
    assert result.log_likelihood == pytest.approx(result.score(sample.data))


def test_topics_reach_the_likelihood_of_the_truth():
    sample = models.corpus(2000, k=15, words=500, length=10)
    logs = sample.data @ np.log(sample.parameters["topics"].T + 1e-300) + np.log(sample.parameters["weights"])
    assert topics(sample.data, 15).log_likelihood > special.logsumexp(logs, axis=1).sum()


def test_moments_alone_find_the_means():
    sample = models.gaussians(50_000, k=4, dimensions=8, separation=5)
    with Run() as run:
        means = mixtures._spherical_means(sample.data - sample.data.mean(axis=0), 4, run) + sample.data.mean(axis=0)
    assert np.linalg.norm(means[:, None] - sample.parameters["means"], axis=2).min(axis=0).max() < 0.4


def log_likelihood(points, weights, means, covariances):
    logs = [stats.multivariate_normal(mean, each).logpdf(points) for mean, each in zip(means, covariances, strict=True)]
    return special.logsumexp(np.transpose(logs) + np.log(weights), axis=1).sum()


@pytest.mark.parametrize(("covariance", "dimensions"), [("spherical", 12), ("diagonal", 3), ("full", 3)])
def test_mixtures_reach_the_likelihood_of_the_truth(covariance, dimensions):
    sample = models.gaussians(3000, k=8, dimensions=dimensions, separation=9, skew=0.5 * (covariance == "full"))
    result = mixture(sample.data, 8, covariance=covariance)
    assert result.log_likelihood == pytest.approx(
        log_likelihood(sample.data, result.weights, result.means, result.covariances)
    )
    assert result.log_likelihood > log_likelihood(sample.data, **sample.parameters)


def test_the_number_of_gaussians_is_chosen_and_may_be_one():
    assert mixture(models.gaussians(1000, k=4, dimensions=3, separation=15, skew=0.5).data).k == 4
    assert not any(
        mixture(np.random.default_rng(seed).normal(size=(150, 2))).evidence.significant for seed in range(10)
    )
    for method in MIXTURE_METHODS.names:
        sample = models.gaussians(300, k=2, dimensions=4, separation=15)
        assert overlap(sample, mixture(sample.data, 2, method=method).labels) > 0.95


def test_views_with_more_classes_than_dimensions():
    sample = models.many_views(6000, k=7, dimensions=2, views=6, noise=0.5)
    assert overlap(sample, multiview(sample.data, 7, method="moments").labels) > 0.97
    categories = [np.eye(4)[np.digitize(view, [0]) @ [1, 2]] for view in sample.data]
    assert multiview(categories, 7).means[0].sum(axis=1) == pytest.approx(1)


def chain_likelihood(steps, start, transitions, chances):
    value, reach = 0, start
    for row in chances(steps):
        value, reach = value + np.log(reach @ row), (reach * row / (reach @ row)) @ transitions
    return value


@pytest.mark.parametrize("options", [{"symbols": 8}, {"symbols": 3}, {"dimensions": 2}])
def test_chains_reach_the_likelihood_of_the_truth(options):
    sample = models.hidden_chain(1000, k=4, sequences=10, stay=0.7, **options)
    start, transitions, emissions = sample.parameters.values()

    def chances(steps):
        return stats.norm.pdf(steps[:, None] - emissions).prod(axis=2) if steps.ndim > 1 else emissions.T[steps]

    result = hmm(sample.data, 4)
    assert result.log_likelihood > sum(chain_likelihood(each, start, transitions, chances) for each in sample.data)
    assert result.decode(sample.data[0]).tolist() == result.states[0].tolist()


def test_likelihood_and_path_against_enumeration():
    sequences = models.hidden_chain(7, k=2, sequences=40, symbols=3).data
    result, paths = hmm(sequences, 2), np.array(list(product(range(2), repeat=7)))
    priors = result.start[paths[:, 0]] * result.transitions[paths[:, :-1], paths[:, 1:]].prod(axis=1)
    joint = np.array(
        [priors * result.emissions[paths, result.symbols.searchsorted(each)].prod(axis=1) for each in sequences]
    )
    assert result.log_likelihood == pytest.approx(np.log(joint.sum(axis=1)).sum(), abs=0.1)
    assert joint[np.arange(40), np.array(result.states) @ 2 ** np.arange(6, -1, -1)] == pytest.approx(joint.max(axis=1))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: mixture(np.ones((20, 2))), "constant"),
        (lambda: mixture(np.eye(3), 2), "cannot fit"),
        (lambda: topics(np.zeros((5, 4)), 2), "have any words"),
        (lambda: hmm([[1] * 20], 2), "constant"),
        (lambda: hmm([[1, 2]], 2), "too few"),
        (lambda: multiview([np.eye(9)] * 2, 2), "three or more"),
    ],
)
def test_too_little_data_is_refused(call, cause):
    with pytest.raises(planted.InputError, match=cause):
        call()


def test_awkward_data_gives_no_nan():
    rng = np.random.default_rng(0)
    results = [
        mixture(np.column_stack([rng.integers(3, size=60), np.ones(60)]), 3),
        topics([[1, 0, 0], [0, 0, 0], [1, 0, 0], [0, 2, 0]], 3),
        topics([[1, 0, 0], [0, 0, 0], [1, 0, 0], [0, 2, 0]], 3, model="lda"),
        hmm(["ab" * 20], 4),
        hmm([np.tile([0.5, 1.5], 20), []], 2),
    ]
    assert not any(
        np.isnan(each).any()
        for result in results
        for each in vars(result).values()
        if isinstance(each, np.ndarray) and each.dtype.kind == "f"
    )
    assert results[1].labels[1] == -1


def test_commands(command, saved, tmp_path):
    texts = [
        "The cat, a dog and a pet",
        "Bank loan rates, money",
        "my dog is a pet cat",
        "money in the bank for a loan",
    ] * 5
    (tmp_path / "docs").mkdir()
    for at, text in enumerate(texts):
        saved(text, f"docs/{at:02}.txt")
    files = "--json", "-o", tmp_path / "o.csv", "--report", tmp_path / "r.html"
    tables = pd.DataFrame({"id": range(20), "note": texts}), pd.DataFrame({"Text": texts})
    for path in (
        tmp_path / "docs",
        saved("\n".join(texts), "t.txt"),
        *(saved(each.to_csv(index=False), f"{at}.csv") for at, each in enumerate(tables)),
    ):
        assert json.loads(command("topics", path, "-k", 2, *files).stdout)["labels"] in ([0, 1] * 10, [1, 0] * 10)
    points = pd.DataFrame(models.gaussians(200, k=2, dimensions=2, separation=20).data).to_csv()
    assert json.loads(command("mixture", saved(points), *files).stdout)["k"] == 2
    steps = pd.DataFrame({"sequence": [0, 1] * 30, "symbol": list("aabb" * 15)})
    for text in steps.to_csv(index=False), "abababababababab\n" * 2, "1 2 " * 9 + "\n" + "1 2 " * 12:
        assert json.loads(command("hmm", saved(text), "-k", 2, *files).stdout)["transitions"][0] == pytest.approx(
            [0, 1], abs=1e-3
        )


@parametrize_with_checks([GaussianMixture(), Topics(2)])
def test_estimator_checks(estimator, check):
    check(estimator)
