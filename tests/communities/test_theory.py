import json

import adjacency_spectra
import networkx as nx
import nonbacktracking_spectra
import numpy as np
import pytest
import spiked_wigner
import unbalanced_phases

from planted.communities import OPERATORS, models, spectrum, theory


def test_thresholds_match_the_closed_forms():
    assert theory.kesten_stigum(a=7, b=1) == pytest.approx(36 / 16)
    assert theory.kesten_stigum(groups=4, a=9, b=2) == pytest.approx(49 / (4 * 15))
    assert theory.kesten_stigum(degree=9, snr=1.3, sizes=[1, 6]) == pytest.approx(1.3)
    assert theory.exact_recovery(1000, a=9 * np.log(1000), b=np.log(1000)) == pytest.approx(2)
    assert theory.exact_recovery(1000, groups=5, a=16 * np.log(1000), b=np.log(1000)) == pytest.approx(9 / 5)


@pytest.mark.parametrize(("snr", "overlap"), [(0.9, 0), (1.2, 0.388), (2, 0.828)])
def test_best_overlap_matches_known_values(snr, overlap):
    assert theory.best_overlap(degree=3, snr=snr) == pytest.approx(overlap, abs=0.015)


def test_a_hard_region_opens_at_the_critical_share():
    assert theory.unbalanced_thresholds(0.22) == (1, 1)
    spinodal, possible = theory.unbalanced_thresholds(0.2)
    assert 0.99 < spinodal <= possible < 1
    regions = [theory.outlook(degree=20_000, snr=snr, sizes=[1, 19]).region for snr in (0.4, 0.8, 1.2)]
    assert regions == ["impossible", "hard", "easy"]
    assert [unbalanced_phases.measure(0.3, snr, nodes=10_000) for snr in (0.7, 1.5)] == [False, True]


def test_the_spinodal_agrees_with_population_dynamics():
    spinodal = theory.unbalanced_thresholds(0.05)[0]
    below, above = (
        theory.best_overlap(informed=True, degree=1e5, snr=spinodal * factor, sizes=[1, 19]) for factor in (0.85, 1.2)
    )
    assert below == pytest.approx(0.9, abs=0.002)
    assert above > 0.93


def test_theory_answers_in_words(command):
    assert command("theory", "--degree", 3, "--snr", 0.8).stdout.startswith("No:")
    assert "Every node can be placed" in command("theory", "--nodes", 1000, "--affinity", "70,5;5,70").stdout
    assert json.loads(command("theory", "--spike", 2, "--json").stdout)["overlap"] == 0.75
    assert command("theory", "--degree", 3).exit_code == 2


def test_ihara_bass_gives_the_nonbacktracking_spectrum():
    graph = nx.karate_club_graph()
    arcs = list(graph.to_directed().edges)
    matrix = np.array([[first[1] == second[0] and first[0] != second[1] for second in arcs] for first in arcs])
    direct, ours = np.linalg.eigvals(matrix.astype(float)), spectrum(graph).eigenvalues
    direct, ours = (np.sort_complex(each[np.abs(each) > 1.01].round(5)) for each in (direct, ours))
    assert ours == pytest.approx(direct, abs=1e-4)


def test_symmetric_spectra_match_networkx():
    graph = nx.karate_club_graph()
    graph.add_node("alone")
    for name in "adjacency", "laplacian", "normalized_laplacian":
        expected = np.sort(getattr(nx, f"{name}_spectrum")(graph).real)[::-1]
        assert spectrum(graph, name).eigenvalues == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("operator", OPERATORS.names)
def test_outliers_agree_with_the_whole_spectrum(operator):
    graph = models.sbm(500, 3, degree=20, snr=5).graph
    whole, ends = (spectrum(graph, operator, method=method) for method in ("dense", "iterative"))
    assert ends.outliers[:3] == pytest.approx(whole.outliers[:3], rel=2e-3, abs=1e-3)
    assert operator == "laplacian" or len(whole.outliers) == 3


@pytest.mark.parametrize(
    ("graph", "second", "ramanujan"),
    [
        (nx.petersen_graph(), 2, True),
        (nx.heawood_graph(), 2**0.5, True),
        (nx.circular_ladder_graph(40), 1 + 2 * np.cos(np.pi / 20), False),
        (nx.disjoint_union(*[nx.complete_graph(4)] * 2), 3, False),
    ],
)
def test_ramanujan_graphs_are_told_apart(graph, second, ramanujan):
    regular = spectrum(graph, "adjacency").regular
    assert (regular.second, regular.ramanujan) == (pytest.approx(second), ramanujan)
    assert (regular.alon_boppana or 0) <= second


def test_spectrum_command(command, office, tmp_path):
    files = ["--plot", tmp_path / "s.png", "-o", tmp_path / "s.csv", "--report", tmp_path / "s.html"]
    values = json.loads(command("spectrum", office, "--json", *files).stdout)["eigenvalues"]
    assert np.shape(values) == (222, 2)
    assert np.loadtxt(tmp_path / "s.csv", delimiter=",", skiprows=1).tolist() == values
    assert (tmp_path / "s.png").read_bytes().startswith(b"\x89PNG")
    assert "Noise fills a disc" in (tmp_path / "s.html").read_text()


def test_gallery_spectra_match_theory():
    result = adjacency_spectra.measure(50)
    assert [*result.eigenvalues[:2], result.bulk_radius] == pytest.approx([51, 15, 14.14], rel=0.025)
    assert adjacency_spectra.predicted(3) == pytest.approx([4, 3.67, 3.46], abs=0.01)
    assert adjacency_spectra.measure(3).eigenvalues[5] > 3.67 > adjacency_spectra.measure(3, trim=True).eigenvalues[2]
    noise, groups, *_ = (spectrum(make(), method="iterative") for make in nonbacktracking_spectra.GRAPHS.values())
    assert [*noise.outliers, noise.bulk_radius] == pytest.approx([4, 2], rel=0.1)
    assert groups.outliers == pytest.approx([3, 2.45], rel=0.06)
    assert spiked_wigner.measure(2, nodes=800) == pytest.approx((2.5, 0.75), abs=0.07)
    assert spiked_wigner.measure(0.5, nodes=800) == pytest.approx((2, 0), abs=0.05)
