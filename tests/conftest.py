from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from planted.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture
def real_graphs():
    folder = ROOT.parent / "shared" / "data" / "graphs"
    if not folder.is_dir():
        pytest.skip("the labelled graphs are other people's data, and are not in the repository")
    return folder


@pytest.fixture
def office():
    return ROOT / "examples" / "office.csv"


@pytest.fixture
def command():
    return lambda *arguments, **options: CliRunner().invoke(main, list(map(str, arguments)), **options)


@pytest.fixture
def saved(tmp_path):
    def save(content, name="edges.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save
