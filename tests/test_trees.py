from itertools import product

import numpy as np
import pytest
import tree_adversary

import planted
from planted.trees import Tree, models, reconstruct, theory


@pytest.mark.parametrize("seed", range(20))
def test_belief_propagation_equals_enumeration(seed):
    rng = np.random.default_rng(seed)
    k, flip = int(rng.integers(2, 4)), rng.uniform(0.05, 0.9)
    parents, observed = [-1, *rng.integers(np.arange(1, 7))], rng.integers(-1, k, 7) * rng.integers(2, size=7) - 1
    observed = observed.clip(-1)
    posterior = np.zeros(k)
    for labels in map(np.array, product(range(k), repeat=7)):
        if ((labels == observed) | (observed < 0)).all():
            posterior[labels[0]] += np.where(labels == labels[parents], 1 - flip, flip / (k - 1))[1:].prod()
    assert reconstruct(Tree(parents, observed, flip, k)).probabilities == pytest.approx(posterior / posterior.sum())


def test_the_two_majorities_differ():
    tree = Tree([-1, 0, 0, 0, 1, 1, 1, 2, 3], [-1] * 4 + [0, 0, 0, 1, 1], 0.1)
    assert [reconstruct(tree, method=name).root for name in ("majority", "recursive-majority")] == [0, 1]


def test_population_dynamics_predicts_sampled_trees():
    channel = {"children": 3, "flip": 0.15, "poisson": True, "depth": 5}
    samples = [models.broadcast(**channel, rng=seed) for seed in range(1500)]
    results = [reconstruct(sample.tree) for sample in samples]
    predicted = theory.best_accuracy(**channel)
    assert np.mean([result.confidence for result in results]) == pytest.approx(predicted, abs=0.015)
    right = [result.root == sample.truth[0] for result, sample in zip(results, samples, strict=True)]
    assert np.mean(right) == pytest.approx(predicted, abs=0.035)
    assert theory.best_accuracy(children=3, flip=0.3) == pytest.approx(0.5, abs=0.005)


def test_the_adversary_flips_the_majority_and_recursive_majority_survives():
    assert tree_adversary.measure(0.25, "majority", attacked=False) > 0.7
    assert tree_adversary.measure(0.25, "majority", attacked=True) < 0.5
    assert tree_adversary.measure(0.1, "recursive-majority", attacked=True) > 0.95


def test_the_adversary_keeps_every_faithful_line():
    def faithful(sample):
        kept = np.ones(len(sample.truth), bool)
        for node, parent in enumerate(sample.tree.parents[1:], 1):
            kept[node] = kept[parent] and sample.truth[node] == sample.truth[parent]
        return kept.sum()

    before = models.broadcast(5, children=3, flip=0.3)
    after = models.cut_subtrees(before)
    assert len(after.truth) < len(before.truth)
    assert faithful(after) == faithful(before)


@pytest.mark.parametrize(("parents", "observed"), [([0], [0]), ([-1, 1], [0, 0]), ([-1, 0], [0, 2]), ([-1, 0], [0, 1])])
def test_bad_trees_are_refused(parents, observed):
    with pytest.raises(planted.InputError):
        reconstruct(Tree(parents, observed, 0.0))
