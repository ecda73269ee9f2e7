"""Delimited text, as columns of text. Arrow parses regular files, and Python's csv module the ragged ones."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pyarrow as pa
from pyarrow import csv as arrow_csv

from planted.core.errors import InputError
from planted.io.layout import COMMENT, SAMPLED_ROWS, filled, find_separator, find_start, split_rows, usual_width
from planted.io.sources import FileError
from planted.io.table import Table, text_columns

MOST_COLUMNS = 100_000
SAMPLED_BYTES = 1 << 22
BATCH = 1 << 16


def read_delimited(text: bytes, *, first_line: int = 1, separator: str | None = None) -> Table:
    """Read UTF-8 text. `first_line` numbers its first line, for text that is part of a file."""
    try:
        return _Parser(text, first_line, separator).table()
    except csv.Error as error:
        raise InputError(f"it cannot be split into cells ({error}). A quote may be left open.") from None


class _Parser:
    def __init__(self, text: bytes, first_line: int, separator: str | None) -> None:
        self._text, self._first_line = text, first_line
        self._separator = separator or find_separator(self._sample() or [""])
        if self._separator == " ":
            self._text = _single_spaced(text)
        reader: Any = split_rows(self._sample(), self._separator)
        numbered = [(row, reader.line_num) for row in reader]
        rows = [row for row, _ in numbered]
        start = find_start(rows, self._separator)
        self._above = [self._separator.join(row).strip(self._separator) for row in rows[:start] if filled(row)]
        self._skipped = numbered[start - 1][1] if start else 0
        self._width = max(usual_width(rows[start:])[0], len(rows[start]) if start < len(rows) else 0)
        if self._width > MOST_COLUMNS:
            raise InputError(f"it has {self._width:,} columns, above the limit of {MOST_COLUMNS:,}.")

    def _lines(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self._text), encoding="utf-8", newline="\n")

    def _sample(self) -> list[str]:
        lines, size, counted = [], 0, 0
        for line in self._lines():
            lines.append(line)
            if line.strip() and not COMMENT.match(line):
                size, counted = size + len(line), counted + 1
                if counted == SAMPLED_ROWS or (size > SAMPLED_BYTES and counted > 2):
                    break
        return lines

    def table(self) -> Table:
        columns = (self._by_arrow() or self._by_python()) if self._width else []
        return Table.tidy(columns, self._place, self._above)

    def _is_aside(self, row: list[str]) -> bool:
        """Say whether a row is blank, or a comment. Only where blanks part the cells can a full row be a comment."""
        full = len(row) == self._width and self._separator not in " \t"
        return not filled(row) or (not full and COMMENT.match(self._separator.join(row)) is not None and row[0] != "")

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        reader: Any = split_rows(islice(self._lines(), self._skipped, None), self._separator)
        line = offset = self._first_line + self._skipped
        for row in reader:
            if not self._is_aside(row) or (line == offset and filled(row)):
                yield line, row
            line = offset + reader.line_num

    def _place(self, row: int) -> str:
        return f"line {next(islice(self._rows(), row, None))[0]}"

    def _by_arrow(self) -> list[pa.ChunkedArray] | None:
        offset = sum(len(line) for line in islice(io.BytesIO(self._text), self._skipped))
        separator, text = self._separator.encode(), self._text
        has_quotes = b'"' in text
        spaced_quotes = has_quotes and separator != b" " and (separator + b' "' in text or b'\n "' in text)
        marks = [mark for mark in (b"#", b"%", b"/") if text.find(mark, offset) >= 0]
        if spaced_quotes or (marks and re.compile(rb"\n *(#+|%+|//)\s").search(text, offset)):
            return None
        names = [str(at) for at in range(self._width)]
        try:
            return arrow_csv.read_csv(
                pa.BufferReader(pa.py_buffer(text)[offset:]),
                arrow_csv.ReadOptions(column_names=names, block_size=max(1 << 20, 200 * self._width)),
                arrow_csv.ParseOptions(delimiter=self._separator, newlines_in_values=has_quotes),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            ).columns
        except pa.ArrowInvalid:
            return None

    def _by_python(self) -> list[pa.ChunkedArray]:
        batches, rows = [], self._rows()
        while batch := list(islice(rows, BATCH)):
            for line, row in batch:
                if len(row) > self._width and filled(row[self._width :]):
                    cause = f"the row has {len(row)} fields, and the others have {self._width}."
                    raise FileError(f"line {line}", f"{cause} Put quotes round a name that holds the separator.")
            batches.append(text_columns([row for _, row in batch], self._width))
        return [pa.chunked_array(chunks) for chunks in zip(*batches, strict=True)]


def _single_spaced(text: bytes) -> bytes:
    """Reduce each run of blanks to one space, with none at the ends of lines, and leave quoted names alone."""
    if b'"' in text:
        text = re.sub(rb'("[^"\n]*")|[ \t]+', lambda match: match[1] or b" ", text)
    else:
        text = text.replace(b"\t", b" ")
        while b"  " in text:
            text = text.replace(b"  ", b" ")
    return text.replace(b" \n", b"\n").replace(b"\n ", b"\n").strip(b" ")
