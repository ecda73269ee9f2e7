"""Tables of measurements, with a row for each item: their headers, their columns of numbers, and their gaps."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from planted.core.arrays import Array, numbers
from planted.core.errors import InputError
from planted.core.words import listed, quoted
from planted.graph.columns import AMOUNT_WORDS, INDEX_WORDS, Content, find_column, plain
from planted.io.array_files import read_array
from planted.io.layout import COMMENT
from planted.io.numbers import is_number
from planted.io.sources import PathLike, blaming, read_bytes
from planted.io.table import Table
from planted.io.tables import parse_table

GAPS = ("", "na", "nan", "n/a", "#n/a", "null", "none", "?", "-", ".")
# Columns of numbers that name or classify the items, and do not measure them.
ID_NAME = re.compile(r"(.*[\W_])?(?i:id)|.*[a-z](Id|ID)")
TOTAL_WORDS = {"total", "totals", "grandtotal"}
VALUE_WORDS = AMOUNT_WORDS - {"n"} | {"rating", "weight", "amount", "intensity"}
LABEL_WORDS = {"cluster", "class", "label", "target", "group", "species", "component", "topic"}


@dataclass(frozen=True)
class Reading:
    """How to read a table. The fields are the options of `read_graph` with the same names."""

    header: bool | None = None
    sheet: str | int | None = None
    encoding: str | None = None
    decimal: str | None = None
    notices: list[str] = field(default_factory=list)

    def load(self, data: bytes, array: str | None = None) -> Any:
        """Return the array that a file holds, or else its table."""
        if (found := read_array(data, array)) is not None:
            return found
        table = replace(parse_table(data, self.sheet, self.encoding, self.notices), decimal=self.decimal)
        if not table.n_rows:
            raise InputError("there are no rows.")
        if titles := [line for line in table.above if not COMMENT.match(line)]:
            self.notices.append(f"Skipped the title {quoted(titles[0])}.")
        return table

    def headed(self, table: Table, guess: bool | None = None) -> Table:
        """Take the header off, if there is one: by default, where a word stands over a column of numbers."""
        if table.header is None:
            if self.header is None and guess is None:
                first, body = table.row(0), table.below()
                guess = any(is_word(cell) and is_numeric(body, at) for at, cell in enumerate(first[:200]))
                # pandas numbers unnamed columns, with a blank over its index.
                guess = guess or (
                    len(first) > 1
                    and first in ([*map(str, range(len(first)))], ["", *map(str, range(len(first) - 1))])
                    and any("." in cell for cell in table.row(-1))
                )
            table = table.with_header() if (guess if self.header is None else self.header) else table
        if table.n_rows > 2 and any(plain(cell) in TOTAL_WORDS for cell in table.row(table.n_rows - 1)[:2]):
            self.notices.append(f"Left out {table.place(table.n_rows - 1)}, which is a total.")
            table = table.take(np.arange(table.n_rows - 1))
        if not table.n_rows:
            raise InputError("there are no rows below the header.")
        return table


def is_word(cell: str) -> bool:
    return not is_number(cell) and cell.lower() not in (*GAPS, "inf", "-inf")


def is_numeric(table: Table, column: int) -> bool:
    """A few bad cells do not make numbers into text. They are refused later, with their place."""
    cells = [cell for cell in table.sample(column) if cell.lower() not in GAPS]
    return 2 * sum(not is_word(cell) for cell in cells) > len(cells)


def with_gaps(table: Table, column: int, what: str) -> Array:
    """Return a column's numbers, with NaN for the cells that are empty or say so."""
    values = table.columns[column]
    if not pa.types.is_string(values.type):
        values = table.text(column).fill_null("")
    elif values.null_count:
        raise table.refusal(pc.index(values.is_null(), True).as_py(), f"the {what} is missing.")
    gaps = np.asarray(pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(values)), pa.array(GAPS)))
    found = replace(table, columns=[pc.if_else(gaps, "0", values) if gaps.any() else values]).numbers(0, what)
    return np.where(gaps, np.nan, found)


def title(table: Table, column: int) -> str:
    return table.header[column] if table.header and table.header[column] else f"column {column + 1}"


def value_column(table: Table) -> int | None:
    """Return the only column whose name says that it holds the values, if there is one."""
    named = [at for at in range(table.width) if plain(title(table, at)) in VALUE_WORDS and is_numeric(table, at)]
    return named[0] if len(named) == 1 else None


def is_text(table: Table, column: int) -> bool:
    return not is_numeric(table, column) and any(map(is_word, table.sample(column)))


def is_index(table: Table, column: int) -> bool:
    """Say whether a column of numbers only identifies the rows."""
    name = table.header[column] if table.header else None
    counts_up = column == 0 and table.width > 1 and table.content(0) == Content.ROW_NUMBERS and table.n_rows > 9
    if name is None:
        return counts_up
    return (
        (counts_up and plain(name) not in ("x", "x1"))
        or bool(ID_NAME.fullmatch(name))
        or plain(name) in INDEX_WORDS - {"edge"}
    )


@dataclass(frozen=True, eq=False)
class Records:
    """The chosen columns' `values` and `names`, and the whole `table` where there was one."""

    values: Array
    names: list[str]
    table: Table | None = None

    def with_columns(self, added: dict[str, Array]) -> dict[str, Any]:
        """Return the table as it was read, with more columns. A name that is taken gets a number."""
        own = (
            zip(self.names, self.values.T, strict=True)
            if self.table is None
            else ((title(self.table, at), column) for at, column in enumerate(self.table.columns))
        )
        columns: dict[str, Any] = {}
        for name, column in *own, *added.items():
            free = next(
                each
                for count in range(1, len(columns) + 2)
                if (each := f"{name}_{count}" if count > 1 else name) not in columns
            )
            columns[free] = column
        return columns


def read_records(path: PathLike, reading: Reading, columns: Sequence[str] = (), data: bytes | None = None) -> Records:
    """Read the named columns, or else every column of numbers that is not an id or a label.

    `data` is the file's content, if it has been read already.
    """
    with blaming(path):
        table = reading.load(data or read_bytes(path))
        if not isinstance(table, Table):
            values = numbers("the array", table.toarray() if hasattr(table, "toarray") else table, keep=True)
            if values.ndim not in (1, 2):
                raise InputError(f"the array must have a row for each item, and it has shape {values.shape}.")
            values = values.reshape(len(values), -1)
            chosen = [find_column(None, values.shape[1], each) for each in columns] or list(range(values.shape[1]))
            return Records(values[:, chosen], [f"x{at + 1}" for at in chosen])
        table = reading.headed(table, True if any(not each.isdecimal() for each in columns) else None)
        chosen = [find_column(table.header, table.width, each) for each in columns] or _measurements(table, reading)
        advice = "Fix the row, or choose other columns with --columns."
        values = np.column_stack([table.numbers(at, f"value of {quoted(title(table, at))}", advice) for at in chosen])
        return Records(values, [title(table, at) for at in chosen], table)


def read_numbers(path: PathLike, reading: Reading, array: str | None = None) -> Any:
    """Read a matrix, dense or sparse, in which every column counts. Only a first column of row names is left out."""
    with blaming(path):
        table = reading.load(read_bytes(path), array)
        if not isinstance(table, Table):
            if array is None and table.ndim not in (1, 2):
                raise InputError(f"the array must have 1 or 2 dimensions, and it has shape {table.shape}.")
            return table.tocsc() if hasattr(table, "tocsc") else table.reshape(len(table), -1)
        table = reading.headed(table)
        named = table.width > 1 and (not is_numeric(table, 0) or (table.header is not None and is_index(table, 0)))
        return np.column_stack([table.numbers(at, "entry") for at in range(named, table.width)])


def _measurements(table: Table, reading: Reading) -> list[int]:
    numeric = [at for at in range(table.width) if is_numeric(table, at)]
    chosen = [at for at in numeric if not is_index(table, at) and plain(title(table, at)) not in LABEL_WORDS]
    if not chosen:
        raise InputError("no column holds measurements. To choose some, pass --columns.")
    if others := [title(table, at) for at in sorted(set(range(table.width)) - set(chosen))]:
        used = listed([title(table, at) for at in chosen])
        reading.notices.append(f"Used the columns {used}, and not {listed(others)}. To choose, pass --columns.")
    return chosen


def read_row_labels(path: PathLike, reading: Reading, count: int) -> list[str]:
    """Read a label for each of `count` rows: the only column, the one called cluster or the like, or else the last."""
    with blaming(path):
        table = Reading(encoding=reading.encoding).load(read_bytes(path))
        if not isinstance(table, Table):
            return [*map(str, np.ravel(table).tolist())]
        table = table.with_header() if table.header is None and table.n_rows == count + 1 else table
        if table.n_rows != count:
            raise InputError(f"it has {table.n_rows:,} rows, and there are {count:,} points.")
        words = [plain(name).rstrip("0123456789") for name in table.header or []]
        named = [
            at
            for word in ("cluster", "label", "group", "class")
            for at in reversed(range(len(words)))
            if words[at] == word
        ]
        return [(cell or "").strip() for cell in table.text(named[0] if named else table.width - 1).to_pylist()]
