import json
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import planted
from planted import lab

METHODS = """
import os, time
import numpy as np

def parity(graph):
    time.sleep(0.05)
    return np.diff(graph.adjacency.indptr) % 2

def raises(graph):
    raise ValueError("=no luck")

def crashes(graph):
    os._exit(3)
"""
SLOW = 'model = "sbm"\nmethods = "mine:parity"\nseeds = 40\n[parameters]\nnodes = 200\ndegree = 5\nsnr = 2\n'
DATA = Path(__file__).parent


@pytest.fixture
def spec(saved):
    saved(METHODS, "mine.py")
    return saved(SLOW, "spec.toml")


def scores(sweep):
    return sweep.to_frame().drop(columns="seconds")


def start(*arguments):
    return subprocess.Popen([sys.executable, "-m", *map(str, arguments)], stderr=subprocess.DEVNULL)


def wait_for_cells(journal, count):
    while not journal.exists() or journal.read_text().count("\n") < count:
        time.sleep(0.02)


def test_a_sweep_crosses_the_threshold(command, saved, tmp_path):
    text = (
        'model = "sbm"\nmethods = ["auto", "bethe-hessian"]\nseeds = 3\n'
        'adversaries = ["none", [{name = "cliques", count = 10}]]\n'
        "[parameters]\nnodes = 5000\ndegree = 4\nsizes = [1, 1]\n[grid]\nsnr = [0.5, 2]\n[options]\nk = 2\n"
    )
    files = ["-o", tmp_path / "r.csv", "--summary", tmp_path / "m.csv", "--plot", tmp_path / "p.svg"]
    printed = json.loads(command("sweep", saved(text, "spec.toml"), "--json", *files).stdout)
    assert lab.read_sweep(tmp_path / "r.csv").rows == printed["rows"]
    means = pd.read_csv(tmp_path / "m.csv").set_index(["snr", "adversary", "method"])
    assert means["mean"][0.5, "none", "auto"] < 0.1 < 0.7 < means["mean"][2, "cliques count=10", "auto"]
    assert means["mean"][2, "cliques count=10", "bethe-hessian"] < 0.3
    cells = pd.read_csv(tmp_path / "r.csv").query("snr == 2 and adversary == 'none' and method == 'auto'")
    interval = stats.ttest_1samp(cells.overlap, 0).confidence_interval()
    assert means.loc[(2, "none", "auto"), ["low", "high"]].tolist() == pytest.approx(interval)
    assert "threshold" in (tmp_path / "p.svg").read_text()


def test_failures_are_recorded_and_the_rest_go_on(spec, tmp_path):
    spec.write_text(SLOW.replace('"mine:parity"', '["mine:crashes", "mine:raises", "mine:parity"]').replace("40", "1"))
    rows = lab.sweep(spec, tmp_path / "r.csv", workers=1).rows
    assert [row["error"][:25] for row in rows] == ["RuntimeError: the process", "ValueError: =no luck", ""]
    assert lab.read_sweep(tmp_path / "r.csv").rows == rows


def test_a_killed_sweep_resumes(spec, tmp_path):
    output, journal = tmp_path / "r.csv", tmp_path / "r.csv.journal"
    with start("planted", "sweep", spec, "-o", output) as process:
        wait_for_cells(journal, 6)
        process.kill()
    with journal.open("a") as file:
        file.write('\n{"format": 1, "cell": "c12')
    before = lab.read_sweep(output).rows
    resumed = lab.sweep(spec, output)
    assert 5 <= resumed.resumed == len(before) < 40
    assert all(row in resumed.rows for row in before)
    assert scores(resumed).equals(scores(lab.sweep(spec, workers=1)))
    assert not journal.exists()
    spec.write_text(SLOW.replace("200", "300"))
    with pytest.raises(planted.InputError, match="40 finished cells of another sweep"):
        lab.sweep(spec, output)


def test_a_cluster_gives_the_same_results_after_losing_a_worker(spec, tmp_path):
    from distributed import Client

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address, local = (
        f"tcp://127.0.0.1:{port}",
        ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
    )
    processes = [start("dask", "scheduler", "--port", port, *local)]
    processes += [start("dask", "worker", address, "--no-nanny", "--nthreads", 1, *local) for _ in range(2)]
    try:
        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        processes.append(start("planted", "sweep", spec, "-o", tmp_path / "r.csv", "--scheduler", address))
        wait_for_cells(tmp_path / "r.csv.journal", 6)
        processes[1].kill()
        assert processes[-1].wait(90) == 0
    finally:
        for process in processes:
            process.kill()
            process.wait()
    assert scores(lab.read_sweep(tmp_path / "r.csv")).equals(scores(lab.sweep(spec)))


def test_results_in_format_1_open_whole():
    first, failed = lab.read_sweep(DATA / "format_1.csv").rows
    assert first["parameters"] == {"nodes": 200, "affinity": [[9, 1], [1, 9]]}
    assert (first["adversary"], first["seed"], first["scores"]) == (
        "cliques count=2",
        3,
        {"overlap": 0.5, "seconds": 1e-05},
    )
    assert failed["error"] == "ValueError: no luck"


def test_a_phase_diagram_has_its_threshold():
    spec = {
        "model": "degree-corrected",
        "parameters": {"nodes": 300},
        "seeds": 1,
        "methods": "degree",
        "options": {"k": 2},
    }
    sweep = lab.sweep(spec | {"grid": {"degree": np.arange(4, 8), "snr": [0.5, 1.5]}}, workers=1)
    (line,) = planted.report.plot_sweep(sweep).axes[0].collections[1].get_paths()
    assert line.vertices[:, 1] == pytest.approx(1)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"sbm"', '"sbn"', "model must be one of"),
        ("nodes", "node", "no parameter 'node'"),
        ("seeds = 40", "seed = 4", "unknown key 'seed'"),
        ("seeds = 40", "seeds = 4000000000", "above the limit"),
        ("mine:parity", "mine:absent", "cannot be imported"),
        ("seeds = 40", 'adversaries = "evil"', "no adversary 'evil'"),
        ("= 2\n", "= \n", "line 7"),
    ],
)
def test_a_bad_specification_is_refused_before_it_runs(command, spec, old, new, cause):
    spec.write_text(SLOW.replace(old, new))
    refusal = command("sweep", spec)
    assert refusal.exit_code == 2
    assert cause in refusal.stderr


def test_a_sample_reads_back_and_is_recovered(command, tmp_path):
    edges, truth = tmp_path / "e.csv", tmp_path / "t.csv"
    model = ["sbm", "--nodes", 2000, "--groups", 3, "--degree", 12, "--snr", 6]
    assert command("sample", *model, "--adversary", "delete:share=0.5", "-o", edges, "--truth", truth).exit_code == 0
    assert json.loads(command("communities", edges, "--truth", truth, "--json").stdout)["truth"]["overlap"] > 0.98
    assert command("sample", *model, "--adversary", "delete:part=1", "-o", edges).exit_code == 2
    assert command("sample", "sbm", "--nodes", "many", "-a", 3, "-o", edges).exit_code == 2
