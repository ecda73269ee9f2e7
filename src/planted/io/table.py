"""A table from any file, which knows where each of its rows came from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from planted.core.arrays import Array
from planted.graph.columns import Content
from planted.io.layout import SAMPLED_ROWS
from planted.io.numbers import BadNumber, is_number, parse_numbers
from planted.io.sources import FileError


@dataclass(frozen=True, eq=False)
class Table:
    """Columns as the file holds them. A null is a cell that a short row lacks.

    Text does not say whether its first row is a header. That depends on what the table is for, so each command
    decides, and then calls `with_header`.
    """

    columns: list[pa.ChunkedArray]
    place: Callable[[int], str]  # Names a row, as "line 50".
    above: list[str] = field(default_factory=list)  # The titles and comments over the table.
    header: list[str] | None = None
    decimal: str | None = None

    @classmethod
    def tidy(cls, columns: list[pa.ChunkedArray], place: Callable[[int], str], above: list[str]) -> "Table":
        """Make a table of text without its blank rows, which `place` does not count, and its blank outer columns."""
        blank = None
        for column in columns:
            blank = _is_blank(column) if blank is None else pc.and_(blank, _is_blank(column))
            if not pc.any(blank).as_py():
                break
        else:
            columns = [column.filter(pc.invert(blank)) for column in columns]
        for end in -1, 0:
            while columns and all(pc.all(_is_blank(part)).as_py() for part in (columns[end][:9], columns[end])):
                del columns[end]
        return cls(columns, place, above)

    @property
    def n_rows(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @property
    def width(self) -> int:
        return len(self.columns)

    def row(self, row: int) -> list[str]:
        return [_text(column[row].as_py()) for column in self.columns]

    def sample(self, column: int) -> list[str]:
        return [_text(cell) for cell in self.columns[column][:SAMPLED_ROWS].to_pylist()]

    def below(self, rows: int = 1) -> "Table":
        """Drop the first rows."""
        return replace(
            self, columns=[column[rows:] for column in self.columns], place=lambda row: self.place(row + rows)
        )

    def with_header(self) -> "Table":
        """Take the first row as the header, and drop its repeats, which joining files leaves."""
        table = replace(self.below(), header=self.row(0))
        repeated = None
        for column in self.columns:
            same = pc.equal(column[1:], column[0]).fill_null(not column[0].is_valid)
            repeated = same if repeated is None else pc.and_(repeated, same)
            if not pc.any(repeated).as_py():
                return table
        return table.take(np.flatnonzero(pc.invert(repeated)))

    def take(self, rows: Array) -> "Table":
        columns = [column.take(rows) for column in self.columns]
        return replace(self, columns=columns, place=lambda row: self.place(int(rows[row])))

    def content(self, column: int) -> Content:
        """Say what a column holds, from its first rows. A few bad cells do not make numbers into text."""
        cells = [cell for cell in self.sample(column) if cell]
        if not cells:
            return Content.EMPTY if pc.all(_is_blank(self.text(column))).as_py() is not False else Content.TEXT
        if 2 * sum(map(is_number, cells)) < len(cells):
            return Content.TEXT
        try:
            return Content.of_numbers([float(cell) for cell in cells])
        except ValueError:
            return Content.NUMBERS

    def text(self, column: int) -> pa.ChunkedArray:
        values = self.columns[column]
        if pa.types.is_string(values.type):
            return values
        try:
            return values.cast(pa.string())
        except pa.ArrowException:
            return pa.chunked_array([[_text(cell) for cell in values.to_pylist()]], pa.string())

    def trimmed(self, column: int) -> pa.ChunkedArray:
        """Return a column's text without the blanks round it. A cell that a short row lacks is empty."""
        return pc.utf8_trim_whitespace(self.text(column).fill_null(""))

    def numbers(self, column: int, what: str, advice: str = "") -> Array:
        """Return a column as finite floats, or refuse with the place of the first cell that is none."""
        try:
            values = parse_numbers(self.columns[column], self.decimal)
        except BadNumber as bad:
            raise self.refusal(bad.row, f"the {what} {bad.cause}. {advice}".strip()) from None
        if not (finite := np.isfinite(values)).all():
            row = int(finite.argmin())
            cause = "NaN, which is not a number" if np.isnan(values[row]) else "infinite"
            raise self.refusal(row, f"the {what} is {cause}. {advice}".strip())
        return values

    def refusal(self, row: int, cause: str) -> FileError:
        """Describe a fault in a row. If the row is short, that is the likelier cause."""
        cells = [column[row] for column in self.columns]
        if pa.types.is_string(cells[-1].type) and not cells[-1].is_valid:
            fields = sum(cell.is_valid for cell in cells)
            cause = f"the row has too few fields ({fields} of {self.width}), so {cause}"
        return FileError(self.place(row), cause)


def text_columns(rows: Sequence[Sequence[str]], width: int) -> list[pa.Array]:
    return [pa.array([row[at] if at < len(row) else None for row in rows], pa.string()) for at in range(width)]


def _text(cell: object) -> str:
    return "" if cell is None else str(cell).strip()


def _is_blank(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.or_(pc.equal(pc.binary_length(column), 0), pc.utf8_is_space(column)).fill_null(True)
