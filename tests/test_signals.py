import json
from itertools import combinations, product

import convex_recovery
import numpy as np
import pytest
from scipy import fft, optimize
from scipy.sparse.linalg import LinearOperator

import planted
from planted.signals import ALIGN_METHODS, DECODE_METHODS, align, decode, models, sparse, theory


@pytest.mark.parametrize("method", ["auto", "first-order"])
def test_basis_pursuit_equals_the_lp(method):
    for seed in range(40 if method == "auto" else 8):
        rng = np.random.default_rng(seed)
        matrix = rng.normal(size=(12, 30)) if seed % 2 else rng.integers(2, size=(12, 30)) * 1.0
        target = matrix @ (rng.integers(-2, 3, 30) * (rng.random(30) < 0.2)) + matrix[:, 0] / 2
        least = optimize.linprog(np.ones(60), A_eq=np.hstack([matrix, -matrix]), b_eq=target).fun
        result = sparse(matrix, target, method=method)
        assert result.certificate.bound <= least + 1e-7
        assert result.value == pytest.approx(least, rel=1e-6 if method == "auto" else 1e-2)
        assert result.certificate.optimal or result.stop != "converged"
        assert result.residual < 1e-6


def test_uniqueness_is_claimed_only_where_it_holds():
    sample = models.sparse_signal(100, measurements=50, nonzeros=5)
    assert sparse(sample.matrix, sample.measurements).unique
    assert sparse(np.hstack([sample.matrix] * 2), sample.measurements).unique is None


def test_noisy_pursuit_is_soft_thresholding_for_the_identity():
    target = np.array([3.0, -1, 0.2, 0])
    result = sparse(np.eye(4), target, noise=np.linalg.norm([0.5, 0.5, 0.2]))
    assert (result.signal.tolist(), result.certificate.optimal) == (pytest.approx([2.5, -0.5, 0, 0]), True)


def test_a_large_operator():
    rng = np.random.default_rng(0)
    rows, truth = rng.choice(8192, 2000, replace=False), rng.normal(size=8192) * (rng.random(8192) < 0.02)
    operator = LinearOperator(
        (2000, 8192),
        lambda x: fft.dct(x.ravel(), norm="ortho")[rows],
        lambda y: fft.idct(np.bincount(rows, y.ravel(), 8192), norm="ortho"),
    )
    result = sparse(operator, operator @ truth)
    assert (np.abs(result.signal - truth).max() < 1e-6, result.certificate.optimal) == (True, True)


def test_the_donoho_tanner_transition():
    edge = theory.donoho_tanner(0.19)
    assert edge == pytest.approx(0.5, abs=0.01)
    assert [convex_recovery.pursuit_recovery(0.19, edge + step) for step in (-0.12, 0.12)] == [0, 1]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: sparse([[1, 1], [1, 1]], [1, 2]), "no signal fits"),
        (lambda: sparse([[1, 1]], [1, 2]), "a row for each measurement"),
        (lambda: sparse([[1, np.inf]], [1]), "infinite"),
        (lambda: decode([[1, 1, 1]], [1, 2]), "3 bits"),
        (lambda: decode([[1, 2]], [1, 2]), "only 0 and 1"),
        (lambda: align([1, 2, 3]), "2 dimensions"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(planted.InputError, match=cause):
        call()


def small_code(seed):
    rng = np.random.default_rng(seed)
    checks, words = (rng.random((6, 11)) < 0.35) * 1, np.indices((2,) * 11).reshape(11, -1).T
    words = words[~(words @ checks.T % 2).any(axis=1)]
    return checks, words, models.awgn(words[rng.integers(len(words), size=15)], 0.5, 1, rng)


@pytest.mark.parametrize("method", [*DECODE_METHODS.names, "prove"])
def test_certified_frames_are_the_likeliest(method):
    certified = 0
    for seed in range(15):
        checks, words, llrs = small_code(seed)
        result = decode(checks, llrs, prove=True) if method == "prove" else decode(checks, llrs, method=method)
        assert (result.decoded == ~(result.bits @ checks.T % 2).any(axis=1)).all()
        assert (result.bits == words[(llrs @ words.T).argmin(axis=1)])[result.certified].all()
        certified += result.certified.sum()
    assert certified >= {"bp": 0, "prove": 225}.get(method, 50)


def test_the_lp_optimum_equals_that_of_the_whole_program():
    for seed in range(6):
        checks, _, llrs = small_code(seed)
        odd = [
            (row, list(chosen))
            for row in checks
            for size in range(1, 12, 2)
            for chosen in combinations(np.flatnonzero(row), size)
        ]
        rows, limits = (
            [2 * np.isin(np.arange(11), chosen) - row for row, chosen in odd],
            [len(chosen) - 1 for _, chosen in odd],
        )
        optima = [optimize.linprog(frame, rows, limits, bounds=(0, 1)).fun for frame in llrs]
        assert decode(checks, llrs, method="lp").bound == pytest.approx(optima, abs=1e-6)


def test_the_default_fails_no_more_often_than_belief_propagation():
    sample = models.ldpc(240, snr=2, frames=300)
    errors = [
        decode(sample.matrix, sample.measurements, method=name).bits.any(axis=1).mean() for name in ("auto", "bp")
    ]
    assert errors[0] <= errors[1] < 0.3


def test_commands(command, saved, tmp_path):
    hamming = (
        "7 3\n3 4\n1 1 2 1 2 2 3\n4 4 4\n1 0 0\n2 0 0\n1 2 0\n3 0 0\n1 3 0\n2 3 0\n1 2 3\n1 3 5 7\n2 3 6 7\n4 5 6 7\n"
    )
    files, frame = ("--json", "-o", tmp_path / "o.csv", "--report", tmp_path / "r.html"), saved("-4,-4,1,4,4,4,4\n")
    for text in hamming, hamming.replace(" 0", ""):
        assert json.loads(command("decode", saved(text, "h.alist"), frame, *files).stdout)["bits"] == [
            1,
            1,
            1,
            0,
            0,
            0,
            0,
        ]
    assert "disagree" in command("decode", saved(hamming.replace("4 5 6 7", "3 5 6 7"), "h.alist"), frame).stderr
    assert json.loads(command("sparse", saved("1,0,1\n0,1,1\n"), saved("b\n2\n2\n", "b.csv"), *files).stdout)[
        "signal"
    ] == pytest.approx([0, 0, 2])
    assert json.loads(command("align", saved("1,5,2,0\n0,1,5,2\n5,2,0,1\n"), *files).stdout)["shifts"] == [0, 1, 3]


@pytest.mark.parametrize("method", ALIGN_METHODS.names)
def test_alignment_at_low_noise_is_as_good_as_known_shifts(method):
    sample = models.shifted_copies(20, length=15, noise=0.2)
    result = align(sample.copies, method=method)
    assert result.shifts.tolist() == ((sample.shifts - sample.shifts[0]) % 15).tolist()
    assert result.signal == pytest.approx(np.mean([*map(np.roll, sample.copies, -result.shifts)], axis=0), abs=0.01)


def test_alignment_bounds_against_brute_force():
    for seed in range(30):
        copies = models.shifted_copies(4, length=4 + seed % 2, noise=seed / 10, rng=seed).copies
        every = product(range(copies.shape[1]), repeat=3)
        least = min(4 * np.var([*map(np.roll, copies, (0, *shifts))], axis=0).sum() for shifts in every)
        for result in align(copies), align(copies, prove=True), align(copies, prove=True, time_limit=1e-9):
            assert result.certificate.bound <= least + 1e-9 <= result.value + 2e-9
    assert convex_recovery.alignment_regimes(0.2, 5)[0] == 1


@pytest.mark.parametrize("length", [20, 300])
def test_em_works_where_no_copy_can_be_aligned(length):
    sample = models.shifted_copies(4000, length=length, noise=0.33 * length**0.5)
    assert 2.5 * sample.error(align(sample.copies).signal) < sample.error(align(sample.copies, method="first").signal)
