"""What must hold for every model and solver alike."""

import copy
import json
import multiprocessing
import pickle
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import planted
from planted.lab import catalogue, cells

BLOCKS = {"nodes": 200, "degree": 10, "snr": 5}
BALLS = {"each": 20, "separation": 3}
# For each model, small parameters, and the command that reads its sample.
MODELS = {
    "sbm": (BLOCKS, "communities"),
    "degree-corrected": (BLOCKS, "communities"),
    "unbalanced": (BLOCKS | {"share": 0.3}, "communities"),
    "labelled": (BLOCKS, "communities --label label"),
    "overlapping": ({"nodes": 200, "shared": 20, "a": 20}, "communities --overlap"),
    "erdos-renyi": ({"nodes": 50, "degree": 4}, "spectrum"),
    "regular": ({"nodes": 50, "degree": 4}, "spectrum"),
    "barabasi-albert": ({"nodes": 50, "links": 2}, "clique"),
    "spiked-wigner": ({"nodes": 30, "strength": 3}, None),
    "broadcast": ({"depth": 3, "children": 2, "flip": 0.1}, None),
    "path": ({"nodes": 30, "noise": 0.1}, "parities"),
    "grid": ({"side": 6, "noise": 0.1}, "parities --marginals"),
    "expander": ({"nodes": 80, "degree": 6, "noise": 0.2}, "parities -k free"),
    "ring": ({"nodes": 30, "reach": 3, "noise": 0.1}, "parities"),
    "planted-bisection": ({"nodes": 70, "inside": 0.3, "across": 0.2}, "bisect"),
    "stable-cut": ({"nodes": 25, "density": 0.4, "stability": 2}, "maxcut"),
    "side-chains": ({"residues": 10}, "map"),
    "stereo": ({"side": 4}, "map"),
    "tagging": ({"words": 8}, "map"),
    "matching": ({"items": 4}, "map"),
    "spin-glass": ({"side": 4}, "map"),
    "planted-clique": ({"nodes": 100, "size": 15}, "clique"),
    "planted-biclique": ({"rows": 60, "columns": 50, "height": 10, "width": 10, "noise": 0.05}, "biclique"),
    "balls": (BALLS, "kmeans -k 2"),
    "lloyd-traps": ({"each": 10, "copies": 3}, "mixture -k 9"),
    "median-balls": (BALLS, "kmedian -k 2"),
    "low-rank": ({"rows": 30, "columns": 30, "rank": 2, "noise": 0.1}, "complete"),
    "sparse-signal": ({"length": 40, "measurements": 20, "nonzeros": 3}, "sparse"),
    "ldpc": ({"bits": 48, "snr": 3, "frames": 5}, "decode"),
    "shifted-copies": ({"copies": 30, "length": 8, "noise": 1}, "align"),
    "cp-tensor": ({"side": 6, "rank": 2, "noise": 0.05}, "tensor"),
    "corpus": ({"documents": 60, "k": 2, "words": 40}, "topics -k 2"),
    "gaussians": ({"points": 80, "k": 2, "dimensions": 3}, "mixture"),
    "many-views": ({"samples": 80, "k": 2, "dimensions": 2}, None),
    "hidden-chain": ({"length": 50, "k": 2, "sequences": 3}, "hmm -k 2"),
}
SUFFIXES = {"map": "uai", "decode": "npz", "tensor": "npy"}


def plain(result):
    return json.dumps(result.to_dict() | {"seconds": 0}, allow_nan=False)


def solved(model, **options):
    experiment = catalogue.find(model)[1]
    return experiment.solver(*experiment.inputs(catalogue.draw(model, MODELS[model][0], [], 0)), **options)


@pytest.mark.parametrize("model", [name for name, _ in catalogue.models()])
def test_a_model_works_in_sample_sweep_and_its_command(model, command, tmp_path):
    parameters, reader = MODELS[model]
    row = cells.run(cells.Cell(model, parameters, [], "auto", {}, 0), [])
    assert not row["error"]
    assert np.isfinite(list(row["scores"].values())).all()
    data, flags = (
        tmp_path / f"data.{SUFFIXES.get(reader, 'csv')}",
        [f"--{name}={value}" for name, value in parameters.items()],
    )
    assert command("sample", model, *flags, "-o", data, "--truth", tmp_path / "truth.npz").exit_code == 0
    if reader:
        result = command(*reader.split(), data, "-o", tmp_path / "out.xlsx", "--json")
        assert result.exit_code == 0, result.stderr
        assert json.loads(result.stdout)["stop"] in ("converged", "iteration limit")


@pytest.mark.parametrize("model", {experiment.solver: name for name, experiment in catalogue.models()}.values())
def test_a_solver_is_repeatable_from_any_thread_and_leaves_its_input_alone(model):
    experiment = catalogue.find(model)[1]
    inputs = experiment.inputs(catalogue.draw(model, MODELS[model][0], [], 0))
    arrays = [each for each in inputs if isinstance(each, np.ndarray)]
    before, first = copy.deepcopy(arrays), experiment.solver(*inputs, workers=1)
    with ThreadPoolExecutor(3) as pool:
        assert {*map(plain, pool.map(lambda workers: experiment.solver(*inputs, workers=workers), (1, 2, 5)))} == {
            plain(first)
        }
    assert all(map(np.array_equal, arrays, before))
    assert plain(pickle.loads(pickle.dumps(first))) == plain(first)
    if model != "spiked-wigner":
        assert experiment.solver(*inputs, time_limit=1e-9).summary()
        assert "<h2>" in planted.report.page(inputs[-1 if model == "ldpc" else 0], first)


def in_child(model):
    return plain(solved(model))


def test_calls_work_after_a_fork():
    models = "sbm", "expander", "spin-glass", "balls", "low-rank"
    expected = [*map(in_child, models)]
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.map_async(in_child, models).get(60) == expected


def test_ctrl_c_during_a_proof_prints_the_best_answer_and_writes_nothing(command, tmp_path):
    command("sample", "planted-clique", "--nodes=500", "--size=0", "--density=0.9", "-o", tmp_path / "g.csv")
    command("clique", tmp_path / "g.csv")
    call = [
        sys.executable,
        "-m",
        "planted",
        "clique",
        tmp_path / "g.csv",
        "--prove",
        "--json",
        "-o",
        tmp_path / "o.csv",
    ]
    with subprocess.Popen(call, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        while "larger clique" not in process.stderr.readline():
            assert process.poll() is None
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        printed = json.loads(process.stdout.read())
    assert (process.returncode, printed["stop"], printed["certificate"]["optimal"]) == (130, "interrupted", False)
    assert [path.name for path in tmp_path.iterdir()] == ["g.csv"]


SEEDS = {
    "map": "MARKOV 2 2 2 2 1 0 2 0 1 2 1 2 4 1 2 3 4",
    "kmedian -k 2": "3 2 1 \n 1 2 4 \n 2 3 5 \n",
    "kmeans -k 2": "x,y \n 1,2 \n 3,4 \n 5,7 \n",
    "complete": "row,column,value \n a,x,1 \n a,y,2 \n b,x,3 \n",
    "biclique": "a,x \n a,y \n b,x \n",
    "tensor": "0,0,0,1 \n 0,1,0,2 \n 1,0,1,3 \n 1,1,1,1 \n",
    "hmm -k 2": "symbol \n a \n b \n a \n a \n b \n b \n a \n",
    "topics -k 1": "text \n one two \n two three \n",
    "sparse": "1,0,1 \n 0,1,2 \n",
    "decode": "3 1 1 3 1 1 1 3 1 1 1 1 2 3",
}
DAMAGE = st.sampled_from(["", "0", "1", "3", "-1", "1e9", "99999999999", "nan", "x", ",", ",,", "\n", '"', "0.5", "é"])


@pytest.mark.parametrize("reader", SEEDS)
@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(edits=st.lists(st.tuples(st.integers(0, 99), DAMAGE), min_size=1, max_size=3))
def test_damaged_files_get_an_answer_or_one_line(reader, edits, command, saved):
    words = SEEDS[reader].replace(",", " , ").split(" ")
    for place, word in edits:
        words[place % len(words)] = word
    others = [saved("1,2,-3\n", "llrs.csv")] if reader == "decode" else []
    result = command(*reader.split(), saved(" ".join(words).replace(" , ", ",")), *others)
    assert result.exit_code == 0 or (result.exit_code, result.stderr.count("error: ")) == (2, 1), repr(result.exception)
