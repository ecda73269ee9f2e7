import numpy as np
import pytest

import planted
from planted.communities import adversaries, models, recover


def densities(sample):
    flags = np.eye(sample.truth.max() + 1)[sample.truth]
    sizes = flags.sum(axis=0)
    return flags.T @ (sample.graph.adjacency @ flags) / np.outer(sizes, sizes) * len(flags)


@pytest.mark.parametrize(
    ("given", "affinity"),
    [
        ({"degree": 8, "snr": 2}, [[12, 4], [4, 12]]),
        ({"degree": 8, "snr": -2}, [[4, 12], [12, 4]]),
        ({"a": 9, "b": 3, "c": 5}, [[9, 3], [3, 5]]),
        ({"affinity": [[9, 0, 4], [0, 6, 8], [4, 8, 12]], "sizes": [1, 2, 2]}, [[9, 0, 4], [0, 6, 8], [4, 8, 12]]),
    ],
)
def test_block_model_has_the_densities_asked_for(given, affinity):
    sample = models.sbm(100_000, **given)
    assert densities(sample) == pytest.approx(np.array(affinity), rel=0.03)
    assert not sample.graph.notices


def test_each_pair_is_equally_likely():
    total = sum(models.erdos_renyi(6, degree=3, rng=seed).graph.adjacency.toarray() for seed in range(1000))
    assert np.abs(total - 500 * (1 - np.eye(6))).max() < 65


def test_unbalanced_groups_have_equal_degrees():
    sample = models.unbalanced(100_000, share=0.1, degree=10, snr=2)
    degrees = sample.graph.adjacency.sum(axis=1)
    assert np.bincount(sample.truth).tolist() == [10_000, 90_000]
    assert np.bincount(sample.truth, degrees) / np.bincount(sample.truth) == pytest.approx([10, 10], rel=0.02)


@pytest.mark.parametrize(("nodes", "degree"), [(4, 3), (10, 3), (10, 8), (30, 14), (5000, 7)])
def test_regular_graphs_are_simple(nodes, degree):
    links = models.regular(nodes, degree=degree).graph.adjacency
    assert set(np.diff(links.indptr)) == {degree}
    assert set(links.data) == {1}


def test_preferential_attachment_follows_its_law():
    degrees = models.barabasi_albert(100_000, links=3).graph.adjacency.sum(axis=1)
    for degree in 3, 4, 10:
        assert np.mean(degrees == degree) == pytest.approx(24 / (degree * (degree + 1) * (degree + 2)), rel=0.06)


def test_degree_correction_keeps_the_threshold():
    below, above = (recover(models.degree_corrected(30_000, degree=5, snr=snr).graph).k for snr in (0.7, 1.6))
    assert (below, above) == (1, 2)


def test_labels_and_overlaps_follow_the_groups():
    sample = models.labelled(20_000, degree=6)
    edges = sample.graph.edges
    inside = sample.truth[edges.source] == sample.truth[edges.target]
    assert np.mean((edges.label == "L0") == inside) == pytest.approx(0.9, abs=0.01)
    sample = models.overlapping(1200, shared=400, a=9)
    edges = sample.graph.edges
    assert (sample.memberships.sum(axis=1) == 2).sum() == 400
    assert (sample.memberships[edges.source] & sample.memberships[edges.target]).any(axis=1).all()


@pytest.mark.parametrize("attack", adversaries.ADVERSARIES.values())
def test_adversaries_are_monotone_and_their_reverse_is_not(attack):
    before = models.sbm(2000, degree=3, snr=1)
    after = attack(before)
    assert adversaries.is_monotone(before.graph, after.graph, before.truth)
    assert not adversaries.is_monotone(after.graph, before.graph, before.truth)


@pytest.mark.parametrize("given", [{}, {"degree": 3}, {"degree": 3, "snr": 4}, {"affinity": [[1, 2], [3, 1]]}])
def test_impossible_models_are_refused(given):
    with pytest.raises(planted.InputError):
        models.sbm(100, **given)
