import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import tensor_factors
import tensorly
from scipy import io, sparse

import planted
from planted.tensors import Coordinates, decompose, models, similarity
from planted.tensors.uniqueness import kruskal_rank


@pytest.mark.parametrize(
    ("side", "options", "method"),
    [
        (20, {"rank": 8}, "auto"),
        (20, {"rank": 8}, "power"),
        (20, {"rank": 8, "collinearity": 0.95}, "jennrich"),
        (20, {"rank": 8, "noise": 0.1, "missing": 0.3}, "auto"),
        (60, {"rank": 3, "missing": 0.95}, "auto"),
        (6, {"rank": 20, "order": 6}, "auto"),
        (15, {"rank": 20}, "auto"),
        (15, {"rank": 20}, "sos"),
        (5, {"rank": 1, "order": 4}, "als"),
    ],
)
def test_factors_are_recovered(side, options, method):
    sample = models.cp_tensor(side, **options)
    result = decompose(sample.tensor * 1e9, options["rank"], method=method)
    assert similarity(sample.factors, result.factors) > 0.99
    rest = result.to_array() / 1e9 - sample.tensor
    assert result.error == pytest.approx(np.sqrt(np.nansum(rest**2) / np.nansum(sample.tensor**2)), abs=1e-9)
    assert (result.excess_rank, result.degenerate) == (0, False)
    assert result.unique or side == 15


def test_the_rank_is_chosen_and_noise_has_none():
    for rank, noise in (1, 0.1), (7, 0.1), (4, 0):
        assert decompose(models.cp_tensor(25, rank=rank, noise=noise).tensor).rank == rank
    for seed, shape in enumerate([(10, 10, 10), (4, 30, 8), (5, 5, 5, 5)] * 5):
        assert not decompose(np.random.default_rng(seed).normal(size=shape)).evidence.significant


def test_the_answer_has_a_fixed_order_and_sign():
    tensor = models.cp_tensor(15, rank=4, noise=0.01).tensor
    for one, other in zip(decompose(tensor, 4).factors, decompose(tensor, 4, rng=5).factors, strict=True):
        assert one == pytest.approx(other, abs=1e-3)


def test_tensorly_rebuilds_the_tensor():
    tensor = models.cp_tensor(7, rank=3, order=4).tensor
    assert tensorly.cp_to_tensor(decompose(tensor, 3).to_tensorly()) == pytest.approx(tensor, abs=1e-8)


def test_trouble_is_reported():
    for noise in 0, 0.05:
        result = decompose(models.cp_tensor(15, rank=3, noise=noise).tensor, 5)
        assert result.excess_rank > 0
        assert noise or not result.unique
    border = np.zeros((2, 2, 2))
    border[0, 0, 1] = border[0, 1, 0] = border[1, 0, 0] = 1
    assert decompose(border, 2).degenerate
    assert decompose(np.einsum("ij,k->ijk", np.eye(3), np.ones(3)), 3).unique is None


def test_kruskal_ranks_against_brute_force():
    for seed in range(60):
        matrix = np.random.default_rng(seed).integers(-1, 2, (4, 6)) + np.eye(4, 1) / 2 * (seed % 2)
        matrix = matrix / np.maximum(np.linalg.norm(matrix, axis=0), 1e-9)
        exact = max(
            k
            for k in range(7)
            if not k or all(np.linalg.matrix_rank(matrix[:, each]) == k for each in combinations(range(6), k))
        )
        assert kruskal_rank(matrix.T @ matrix, 0) <= kruskal_rank(matrix.T @ matrix) == exact


@pytest.mark.parametrize("order", [3, 4])
def test_symmetric_tensors(order):
    factor, weights = np.random.default_rng(0).normal(size=(8, 3)), np.array([2, -1, 1])
    tensor = sum(
        weight * np.prod(np.meshgrid(*[column] * order), axis=0)
        for weight, column in zip(weights, factor.T, strict=True)
    )
    result = decompose(tensor, 3, symmetric=True)
    assert result.to_array() == pytest.approx(tensor, abs=1e-6)
    assert all((each == result.factors[0]).all() for each in result.factors)


def test_sparse_nonnegative_factors_and_sparse_tensors():
    rng = np.random.default_rng(0)
    factors = [rng.random((70, 4)) * rng.permuted(np.tile(np.arange(70)[:, None] < 9, 4), axis=0) for _ in range(3)]
    tensor = np.einsum("ir,jr,kr->ijk", *factors)
    result = decompose(tensor + 0.01 * rng.normal(size=tensor.shape), 4, nonnegative=True, nonzeros=9)
    assert all(each.min() >= 0 and np.count_nonzero(each, axis=0).max() <= 9 for each in result.factors)
    for found in (
        result,
        decompose(sparse.coo_array(tensor)),
        decompose(Coordinates(np.argwhere(tensor), tensor[tensor > 0], tensor.shape), 4),
    ):
        assert similarity(factors, found.factors) > 0.99


def test_the_gallery():
    matrix, tensor = tensor_factors.rotation_problem(0)
    assert matrix < 0.9 < 0.9999 < tensor
    assert tensor_factors.smoothed(0.5, 12)[1] > 0.9999


@pytest.mark.parametrize(
    "tensor", [np.ones((3, 3)), np.zeros((2, 2, 2)), np.full((2, 2, 2), np.inf), np.full((2, 2, 2), np.nan)]
)
def test_bad_tensors_are_refused(tensor):
    with pytest.raises(planted.InputError):
        decompose(tensor)


def test_the_command_reads_every_form(command, tmp_path):
    tensor = models.cp_tensor(8, rank=2).tensor
    np.save(tmp_path / "t.npy", tensor)
    np.savez(tmp_path / "t.npz", data=tensor, axis=np.arange(8))
    io.savemat(tmp_path / "t.mat", {"X": tensor, "note": "text"})
    table = pd.DataFrame(np.argwhere(tensor) + 1, columns=list("ijk")).assign(
        k=lambda each: "s" + each.k.astype(str), value=tensor.ravel()
    )
    table.sample(frac=0.9, random_state=0).to_csv(tmp_path / "t.csv", index=False)
    for kind in "npy", "npz", "mat", "csv":
        files = "-o", tmp_path / f"o.{kind if kind == 'npz' else 'csv'}", "--report", tmp_path / "r.html"
        printed = json.loads(command("tensor", tmp_path / f"t.{kind}", "--json", *files).stdout)
        assert (printed["rank"], printed["unique"], printed["weights"]) == (2, True, pytest.approx([1, 1], abs=1e-5))
    table.sample(frac=0.3, random_state=0).to_csv(tmp_path / "t.csv", index=False)
    assert "--unlisted" in command("tensor", tmp_path / "t.csv").stderr
