"""The one table reader: delimited text, workbooks and Parquet, told apart by their content."""

import io
from dataclasses import replace
from typing import Any

import pyarrow as pa

from planted.core.errors import InputError
from planted.core.limits import check_memory
from planted.core.words import quoted
from planted.io.delimited import read_delimited
from planted.io.layout import SAMPLED_ROWS, filled, find_start
from planted.io.sources import ZIP, PathLike, as_utf8, blaming, read_bytes
from planted.io.table import Table, text_columns

PARQUET = b"PAR1"
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
BYTES_PER_CELL = 30


def read_table(
    path: PathLike, *, sheet: str | int | None = None, encoding: str | None = None, notices: list[str] | None = None
) -> Table:
    """Read a table from a file, or from standard input for "-". Choices that were made are added to `notices`."""
    notices = [] if notices is None else notices
    with blaming(path):
        return parse_table(read_bytes(path), sheet, encoding, notices)


def parse_table(data: bytes, sheet: str | int | None, encoding: str | None, notices: list[str]) -> Table:
    return binary_table(data, sheet, notices) or read_delimited(as_utf8(data, encoding, notices))


def binary_table(data: bytes, sheet: str | int | None, notices: list[str]) -> Table | None:
    """Read a workbook or a Parquet file. Return None for anything else."""
    if data.startswith((ZIP, OLD_EXCEL)):
        return _workbook(data, sheet, notices)
    if sheet is not None:
        raise InputError("--sheet applies to workbooks, and this is not one.")
    return _parquet(data) if data.startswith(PARQUET) and b"\0" in data else None


def _parquet(data: bytes) -> Table:
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(data))
        check_memory(file.metadata.num_rows * file.metadata.num_columns * BYTES_PER_CELL, "reading it")
        table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"the Parquet data is damaged ({error}).") from None
    # pandas stores its index last, and spreadsheets put it first.
    indexes = [name for name in (table.schema.pandas_metadata or {}).get("index_columns", []) if isinstance(name, str)]
    order = sorted(range(table.num_columns), key=lambda at: table.column_names[at] not in indexes)
    header = ["" if name.startswith("__index_level_") else name for name in table.select(order).column_names]
    return replace(Table(table.select(order).columns, lambda row: f"row {row + 1}"), header=header)


def _workbook(data: bytes, sheet: str | int | None, notices: list[str]) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = book.sheet_names if sheet is None else [_sheet_name(book.sheet_names, sheet)]
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
    except CalamineError as error:
        raise InputError(f"the workbook cannot be read ({error}).") from None
    tables = [name for name, each in sheets.items() if each.height > 1 and each.width > 1]
    if len(tables) > 1:
        raise InputError(f"the sheets {', '.join(map(quoted, tables[:8]))} each hold a table. Choose one with --sheet.")
    name = tables[0] if tables else max(names, key=lambda each: sheets[each].height)
    if len(book.sheet_names) > 1:
        notices.append(f"Read the sheet {quoted(name)}. To choose another, pass --sheet.")
    rows = [[_cell_text(cell) for cell in row] for row in sheets[name].to_python(skip_empty_area=False)]
    start = find_start(rows[:SAMPLED_ROWS])
    kept = [at for at in range(start, len(rows)) if filled(rows[at])]
    columns = text_columns([rows[at] for at in kept], len(rows[0]) if kept else 0)
    above = [" ".join(row).strip() for row in rows[:start] if filled(row)]
    return Table.tidy([pa.chunked_array([column]) for column in columns], lambda row: f"row {kept[row] + 1}", above)


def _sheet_name(names: list[str], sheet: str | int) -> str:
    for name in names:
        if name.casefold() == str(sheet).casefold():
            return name
    if str(sheet).isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    raise InputError(f"there is no sheet {quoted(sheet)}. The sheets are {', '.join(map(quoted, names[:12]))}.")


def _cell_text(cell: Any) -> str:
    """A workbook stores every number as a float, so 7 comes back as 7.0."""
    if isinstance(cell, bool):
        return str(cell).upper()
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16 else str(cell)
