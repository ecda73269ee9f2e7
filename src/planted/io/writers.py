"""Writing a table with a row for each node, in the format that a file's extension names."""

import io
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from planted.core.arrays import Array
from planted.core.errors import InputError
from planted.core.words import counted
from planted.graph.graph import Graph
from planted.io.output import whole_file
from planted.io.sources import PathLike
from planted.io.xml_writers import write_gexf, write_graphml

DECIMALS = 4
MOST_SHEET_ROWS, LONGEST_CELL = 1_048_576, 32_767
# What a spreadsheet would run. A plain number such as -5 is harmless.
FORMULA, NUMBER = r"^\s*[=+\-@]|^[\t\r]", r"^[+-]?\d+(\.\d+)?$"
BATCH = 1 << 18


@dataclass(frozen=True, eq=False)
class Output:
    """Everything that a format may hold: the table, the graph for graph formats, and the whole result for JSON."""

    columns: dict[str, Array]
    graph: Graph | None = None
    document: Callable[[], dict[str, Any]] | None = None
    notices: list[str] = field(default_factory=list)

    def table(self) -> pa.Table:
        return pa.table({name: _arrow(values) for name, values in self.columns.items()})


def _arrow(values: Array) -> pa.Array:
    if values.dtype.kind in "OTU":
        return pa.array([str(value) for value in values.tolist()], pa.string())
    return pa.array(np.round(values.astype(np.float64), DECIMALS) if values.dtype.kind == "f" else values)


def _delimited(separator: str) -> Callable[[BinaryIO, Output], None]:
    def write(file: BinaryIO, output: Output) -> None:
        table, guarded = output.table(), 0
        columns = []
        for column in table.columns:
            if pa.types.is_string(column.type):
                risky = pc.and_not(pc.match_substring_regex(column, FORMULA), pc.match_substring_regex(column, NUMBER))
                guarded += pc.sum(risky).as_py() or 0
                column = pc.if_else(risky, pc.binary_join_element_wise("'", column, ""), column)
                # Other separators are quoted too, as a spreadsheet in another locale would split on them.
                enclosed = pc.binary_join_element_wise('"', pc.replace_substring(column, '"', '""'), '"', "")
                column = pc.if_else(pc.match_substring_regex(column, r'[",;\t\r\n]'), enclosed, column)
            columns.append(column.cast(pa.string()))
        file.write(f"{separator.join(table.column_names)}\n".encode())
        lines = pc.binary_join_element_wise(*columns, separator)
        for start in range(0, len(lines), BATCH):
            file.write("\n".join([*lines[start : start + BATCH].to_pylist(), ""]).encode())
        if guarded:
            output.notices.append(
                f"Put ' before {counted(guarded, 'name')} that a spreadsheet would run as a formula. "
                "The other formats keep names exactly."
            )

    return write


def _workbook(file: BinaryIO, output: Output) -> None:
    import xlsxwriter

    table = output.table()
    if len(table) >= MOST_SHEET_ROWS:
        raise InputError(
            f"a sheet holds {MOST_SHEET_ROWS - 1:,} rows, and there are {len(table):,}. Use CSV or Parquet."
        )
    buffer = io.BytesIO()  # XlsxWriter would hide a full disk behind an error of its own.
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for at, name in enumerate(table.column_names):
            sheet.write_string(0, at, name)
            write = sheet.write_string if pa.types.is_string(table[name].type) else sheet.write_number
            for row, value in enumerate(table[name].to_pylist(), 1):
                if write(row, at, value):
                    raise InputError(f"a cell holds {LONGEST_CELL:,} characters, and a name is longer. Use CSV.")
    file.write(buffer.getbuffer())


def _parquet(file: BinaryIO, output: Output) -> None:
    from pyarrow import parquet

    parquet.write_table(output.table(), file)


def _json(file: BinaryIO, output: Output) -> None:
    document = output.document() if output.document else output.table().to_pydict()
    file.write(json.dumps(document).encode() + b"\n")


def _graph_format(writer: Callable[[BinaryIO, Graph, pa.Table], None]) -> Callable[[BinaryIO, Output], None]:
    def write(file: BinaryIO, output: Output) -> None:
        if output.graph is None:
            raise InputError("this format holds a graph, and there is none to write.")
        writer(file, output.graph, output.table())

    return write


WRITERS = {
    ".csv": _delimited(","),
    ".tsv": _delimited("\t"),
    ".xlsx": _workbook,
    ".parquet": _parquet,
    ".json": _json,
    ".graphml": _graph_format(write_graphml),
    ".gexf": _graph_format(write_gexf),
}


def find_writer(path: PathLike) -> Callable[[BinaryIO, Output], None]:
    if (writer := WRITERS.get(Path(path).suffix.lower())) is None:
        raise InputError(f"{path}: the name must end in one of {', '.join(WRITERS)}, which chooses the format.")
    return writer


def write(path: PathLike, output: Output) -> None:
    writer = find_writer(path)
    with whole_file(path) as file:
        writer(file, output)
