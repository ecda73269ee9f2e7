"""Sequences from a table with a row for each step, or from a file with a line of symbols for each sequence."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from planted.core.arrays import Array
from planted.core.errors import InputError
from planted.core.words import listed, quoted
from planted.graph.columns import TIME_WORDS, find_column, plain
from planted.io.labels import usual_spellings
from planted.io.records import Reading, Records, is_index, is_numeric, title
from planted.io.sources import PathLike, as_utf8, blaming, read_bytes
from planted.io.table import Table

SEQUENCE_WORDS = ("sequence", "sequenceid", "seq", "series", "session", "subject", "user", "id")
STEP_WORDS = ("step", "position", "index", "state")
SYMBOL_WORDS = ("symbol", "observation", "obs", "event", "value", "x", "x1")
# A line of this many symbols is a sequence, and not one step's values.
LONG = 12


def read_sequences(
    path: PathLike, reading: Reading, columns: Sequence[str], sequence: str | None, lines: bool
) -> tuple[list[Array], Records | None, Array]:
    """Return the sequences and, from a table, its records and the row of each step in turn."""
    with blaming(path):
        data = read_bytes(path)
        if b"\0" not in data and not (columns or sequence):
            found = [
                re.findall(r"[^\s,;]+", line)
                for line in as_utf8(data, reading.encoding, []).decode().split("\n")
                if line.strip()
            ]
            found = [
                list(line[0]) if len(line) == 1 and len(line[0]) >= LONG and not re.search(r"[.,_]", line[0]) else line
                for line in found
            ]
            symbols = {symbol for line in found[:200] for symbol in line}
            if lines or (
                np.median([*map(len, found)]) >= LONG
                and len(symbols) < 1000
                and not any("." in each for each in symbols)
            ):
                whole = all(symbol.isdecimal() and len(symbol) < 18 for line in found for symbol in line)
                return [np.array(line, np.int64 if whole else str) for line in found], None, np.zeros(0, np.int64)
        table = reading.load(data)
        if not isinstance(table, Table):
            return table, None, np.zeros(0, np.int64)
        worded = any(plain(cell) in (*SEQUENCE_WORDS, *SYMBOL_WORDS) and len(cell) > 1 for cell in table.row(0))
        return _steps(reading.headed(table, bool(worded or columns or sequence) or None), reading, columns, sequence)


def _steps(
    table: Table, reading: Reading, columns: Sequence[str], sequence: str | None
) -> tuple[list[Array], Records, Array]:
    names = [plain(title(table, at)) for at in range(table.width)]
    owners = (
        [find_column(table.header, table.width, sequence)]
        if sequence
        else [
            at
            for word in SEQUENCE_WORDS
            for at, name in enumerate(names)
            if name == word and len(set(table.sample(at))) < len(table.sample(at))
        ]
    )
    spare = [
        at
        for at, name in enumerate(names)
        if at not in owners[:1]
        and name not in STEP_WORDS
        and not TIME_WORDS.fullmatch(name)
        and not is_index(table, at)
    ]
    spare = [at for at in spare if names[at] in SYMBOL_WORDS[:4]] or spare
    chosen = (
        [find_column(table.header, table.width, each) for each in columns]
        or [at for at in spare if is_numeric(table, at)]
        or spare
    )
    values: Any
    if chosen and all(is_numeric(table, at) for at in chosen):
        values = np.column_stack([table.numbers(at, "value") for at in chosen])
        values = (
            values[:, 0].astype(np.int64)
            if len(chosen) == 1 and not (values % 1).any() and np.abs(values).max() < 1e15
            else values
        )
    elif len(chosen) == 1:
        values = _words(table, chosen[0], reading)
    else:
        raise InputError("choose one column of symbols, or some of numbers, with --columns.")
    reading.notices.append(
        f"Read the steps from {listed([title(table, at) for at in chosen])}, in the order of the rows."
    )
    labels = (
        np.unique(_words(table, owners[0], reading), return_inverse=True)[1]
        if owners
        else np.zeros(table.n_rows, np.int64)
    )
    order = np.argsort(labels, kind="stable")
    return np.split(values[order], np.cumsum(np.bincount(labels))[:-1]), Records(np.zeros((0, 0)), [], table), order


def _words(table: Table, column: int, reading: Reading) -> Array:
    """Return a column of symbols or names, each in its commonest spelling."""
    cells = [(cell or "").strip() for cell in table.text(column).to_pylist()]
    if "" in (counts := Counter(cells)):
        raise table.refusal(cells.index(""), f"{quoted(title(table, column))} is missing.")
    spellings = usual_spellings(counts, reading.notices, title(table, column))
    return np.array([spellings[cell] for cell in cells])
