"""A sweep's files: its specification, its results, and the journal that holds cells until the results are written."""

import json
import os
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from planted.core.errors import InputError
from planted.io.sources import PathLike, as_utf8, blaming, read_bytes
from planted.io.tables import read_table
from planted.io.writers import Output, write

Row = dict[str, Any]

FORMAT = 1
# The parameters' columns lie between model and adversary, and the scores' between seed and error.
LANDMARKS = ("format", "cell", "model", "adversary", "method", "seed", "error")


def read_spec(path: PathLike) -> dict[str, Any]:
    with blaming(path):
        try:
            return tomllib.loads(as_utf8(read_bytes(path), None, []).decode())
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"it is not valid TOML. {error}.") from None


def _journal_of(path: PathLike) -> Path:
    return Path(f"{os.fspath(path)}.journal")


@contextmanager
def journal(path: PathLike) -> Iterator[Callable[[Row], None]]:
    """Yield a function that puts a row safely on disk."""
    if Path(path).suffix.lower() != ".csv":
        raise InputError(f"{path}: a sweep's results are a CSV file, so the name must end in .csv.")

    def record(row: Row) -> None:
        with blaming(_journal_of(path)), _journal_of(path).open("a", encoding="utf-8") as file:
            # The line starts with its break, in case a kill left the one before it unfinished.
            file.write("\n" + json.dumps({"format": FORMAT} | row))
            file.flush()
            os.fsync(file.fileno())

    yield record


def flattened(row: Row) -> Row:
    middle = {name: row[name] for name in ("adversary", "method", "seed")}
    head = {"format": FORMAT, "cell": row["cell"], "model": row["model"]}
    return head | row["parameters"] | middle | row.get("scores", {}) | {"error": row["error"]}


def write_rows(path: PathLike, rows: list[Row]) -> None:
    """Write the results whole, and only then remove the journal."""
    parameters, scores = ({name: 0 for row in rows for name in row.get(key, ())} for key in ("parameters", "scores"))
    flat, columns = [flattened(row) for row in rows], {}
    for name in *LANDMARKS[:3], *parameters, *LANDMARKS[3:6], *scores, LANDMARKS[6]:
        cells = (row.get(name, "") for row in flat)
        columns[name] = np.array([cell if isinstance(cell, str) else json.dumps(cell) for cell in cells], object)
    write(path, Output(columns))
    _journal_of(path).unlink(missing_ok=True)


def read_rows(path: PathLike, *, missing_ok: bool = False) -> list[Row]:
    """Return the rows of the results and of their journal."""
    unfinished = _journal_of(path).exists()
    rows = _stored(path) if Path(path).exists() or not (missing_ok or unfinished) else []
    with blaming(_journal_of(path)):
        for line in _journal_of(path).read_bytes().splitlines() if unfinished else []:
            try:
                rows.append(json.loads(line))
            except ValueError:  # A line that a kill cut short.
                continue
    with blaming(path):
        if newer := {row.pop("format") for row in rows} - {FORMAT}:
            raise InputError(f"its format is {newer.pop()}, and this version reads {FORMAT}. Upgrade planted.")
    return list({row["cell"]: row for row in rows}.values())


def _stored(path: PathLike) -> list[Row]:
    table = read_table(path).with_header()
    header, rows = table.header or [], []
    with blaming(path):
        if not set(LANDMARKS) <= set(header):
            raise InputError("it does not hold the results of a sweep. Choose another name.")
        model, adversary, seed, error = map(header.index, ("model", "adversary", "seed", "error"))
        for cells in zip(*(column.to_pylist() for column in table.columns), strict=True):
            values = [(name, _value(cell)) for name, cell in zip(header, cells, strict=True)]
            row = {name: "" if value is None else value for name, value in values if name in LANDMARKS}
            for key, part in ("parameters", values[model + 1 : adversary]), ("scores", values[seed + 1 : error]):
                row[key] = {name: value for name, value in part if value is not None}
            rows.append(row if row["scores"] else {key: value for key, value in row.items() if key != "scores"})
    return rows


def _value(cell: str | None) -> Any:
    try:
        return json.loads(cell) if cell else None
    except ValueError:
        return cell
