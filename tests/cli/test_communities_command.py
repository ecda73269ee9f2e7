import csv
import json
import os
import signal
import subprocess
import sys

import networkx as nx
import openpyxl
import pandas as pd
import pytest

import planted
from planted.io import writers

RISKY = ["=SUM(A1)", "<script>alert(1)</script>", '"quoted", & more', "007", "-5"]


@pytest.fixture
def risky(tmp_path, office):
    frame = pd.read_csv(office).replace({f"sales-0{at + 1}": name for at, name in enumerate(RISKY)})
    frame.to_csv(tmp_path / "risky.csv", index=False)
    return tmp_path / "risky.csv"


def test_the_examples_give_their_groups_or_none(command, office):
    assert "Found 5 groups" in command("communities", office).stdout
    assert "No groups stand out" in command("communities", office.with_name("noise.csv")).stdout


def test_json_is_alone_on_standard_output_and_standard_input_is_read(command, office):
    outcome = command("communities", "-", "--json", input=office.read_bytes())
    document, result = json.loads(outcome.stdout), planted.communities.recover(planted.read_graph(office))
    assert (document["labels"], document["nodes"]) == (result.labels.tolist(), result.nodes.tolist())
    assert document["evidence"]["significant"] is True
    assert "probabilities" not in document
    assert "note: Read edges" in outcome.stderr


READERS = {
    "xlsx": lambda path: dict(pd.read_excel(path, dtype={"node": str})[["node", "group"]].to_numpy()),
    "parquet": lambda path: dict(pd.read_parquet(path)[["node", "group"]].to_numpy()),
    "json": lambda path: dict(zip(*map(json.loads(path.read_text()).get, ["nodes", "labels"]), strict=True)),
    "graphml": lambda path: dict(nx.read_graphml(path).nodes(data="group")),
    "gexf": lambda path: dict(nx.read_gexf(path).nodes(data="group")),
}


@pytest.mark.parametrize("extension", READERS)
def test_other_libraries_read_the_output_with_exact_names(extension, command, risky, tmp_path):
    assert command("communities", risky, "-o", tmp_path / f"out.{extension}").exit_code == 0
    result = planted.communities.recover(planted.read_graph(risky))
    assert READERS[extension](tmp_path / f"out.{extension}") == dict(zip(result.nodes, result.labels, strict=True))


@pytest.mark.parametrize("extension", ["csv", "tsv", "xlsx"])
def test_no_name_becomes_a_formula_and_the_output_reads_back(extension, command, risky, tmp_path):
    out = tmp_path / f"out.{extension}"
    command("communities", risky, "-o", out)
    if extension == "xlsx":
        assert {cell.data_type for cell in openpyxl.load_workbook(out).active["A"]} == {"s"}
    else:
        header, *rows = csv.reader(out.read_text().splitlines(), delimiter="," if extension == "csv" else "\t")
        assert header == ["node", "group", "confidence"]
        assert {"'=SUM(A1)", *RISKY[1:]} < {row[0] for row in rows}
    assert "of 111 nodes: AMI 1.000" in command("communities", risky, "--truth", out).stdout
    assert "agree with real structure" in command("communities", risky, "--check", out).stdout


def test_truth_and_known_labels_are_matched_by_name(command, office, saved, tmp_path):
    names = sorted(planted.read_graph(office).nodes)
    truth = saved("Team;Person\n" + "".join(f"{name[:-3]};{name}\n" for name in names), "truth.csv")
    document = json.loads(command("communities", office, "--truth", truth, "--json").stdout)["truth"]
    assert document["ami"] > 0.9
    assert sum(count for _, _, count in document["confusion"]) == len(names)
    known = saved("".join(f"{name},{name[:-3]}\n" for name in names[::6]), "known.csv")
    command("communities", office, "--known", known, "-o", tmp_path / "out.csv")
    table = pd.read_csv(tmp_path / "out.csv")
    assert (table.node.str[:-3] == table.label).mean() > 0.95


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-k", 500], "only 111 nodes"),
        (["-k", "two"], "not a valid integer"),
        (["--method", "leiden"], "must be one of"),
        (["-o", "out.docx"], "must end in"),
        (["-o", "no/such/folder.csv"], "does not exist"),
        (["--truth", "absent.csv"], "absent.csv: no such file"),
        (["--check", "labels.csv", "-k", 2], "does not apply"),
        (["--weight", "hours"], 'no column "hours"'),
    ],
)
def test_bad_options_get_one_line(options, message, command, office):
    outcome = command("communities", office, *options)
    assert (outcome.exit_code, outcome.stdout, len(outcome.stderr.splitlines())) == (2, "", 1)
    assert message in outcome.stderr


def test_the_input_is_never_overwritten(command, risky):
    before = risky.read_bytes()
    assert command("communities", risky, "-o", risky).exit_code == 2
    assert risky.read_bytes() == before


def test_a_failed_write_leaves_the_old_file_and_nothing_else(command, office, saved, monkeypatch):
    def fail(file, _):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setitem(writers.WRITERS, ".csv", fail)
    out = saved("old", "out.csv")
    assert "no space left" in command("communities", office, "-o", out).stderr
    assert [(path.name, path.read_text()) for path in out.parent.iterdir()] == [("out.csv", "old")]


def test_help_loads_no_numerical_library():
    code = (
        "import sys; from planted.cli import main; main(['-h'], standalone_mode=False); print('numpy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("False\n")


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_a_long_run_shows_progress_and_ends_on_ctrl_c():
    arguments = [sys.executable, "-m", "planted", "communities", "-"]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        arguments, **pipes, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        assert process.stderr.readline().startswith(b"progress:")
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
        assert b"Traceback" not in process.stderr.read()
