"""The manual's examples run, and it names every method."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from planted.cli import main
from planted.lab import catalogue

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, command, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.S | re.M):
        if language == "python":
            exec(code, names)
        for line in re.findall(r"^(?:\$ )?planted (.*)", code if language in ("sh", "console") else "", re.M):
            result = command(*shlex.split(line))
            assert result.exit_code == 0, result.stderr
            assert language == "sh" or result.stdout in code
    assert all((page.parent / link).exists() for link in re.findall(r"\]\(([\w./]+)\)", page.read_text()))


def test_every_command_and_method_is_in_the_manual():
    words = {
        word
        for page in PAGES
        for code in re.findall(r"`([^`\n]+)`|\"([\w-]+)\"", page.read_text())
        for word in " ".join(code).split()
    }
    assert set(main.commands) <= words
    assert {name for _, experiment in catalogue.models() for name in experiment.methods.names} <= words
