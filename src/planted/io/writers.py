"""Writing a table or an array, in the format that a file's extension names."""

import io
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from planted.core.errors import InputError
from planted.core.experiment import Content
from planted.core.words import counted
from planted.graph.graph import Graph
from planted.io.output import whole_file
from planted.io.sources import PathLike
from planted.io.xml_writers import write_gexf, write_graphml

MOST_SHEET_ROWS, MOST_SHEET_COLUMNS, LONGEST_CELL = 1_048_576, 16_384, 32_767
# What a spreadsheet would run. A plain number such as -5 is harmless.
FORMULA, NUMBER = r"^\s*[=+\-@]|^[\t\r]", r"^[+-]?\d+(\.\d+)?([eE][+-]?\d+)?$"
BATCH_CELLS = 1 << 21


@dataclass(frozen=True, eq=False)
class Output:
    """Everything that a format may hold: the table, the graph for graph formats, and the whole result for JSON."""

    content: Content
    graph: Graph | None = None
    document: Callable[[], dict[str, Any]] | None = None
    decimals: int | None = None
    notices: list[str] = field(default_factory=list)

    def table(self) -> pa.Table:
        """A matrix's columns are called x1, x2 and so on. NaN becomes an empty cell."""
        columns = self.content
        if not isinstance(columns, dict):
            columns = {f"x{at}": column for at, column in enumerate(np.reshape(columns, (len(columns), -1)).T, 1)}
        return pa.table({name: self._arrow(values) for name, values in columns.items()})

    def _arrow(self, values: Any) -> pa.Array:
        if not isinstance(values, np.ndarray):
            return values  # A column that came from a file, and goes back as it was.
        if values.dtype.kind in "OTU":
            return pa.array([str(value) for value in values.tolist()], pa.string())
        if values.dtype.kind != "f":
            return pa.array(values)
        values = values if self.decimals is None else np.round(values.astype(np.float64), self.decimals)
        return pa.array(values, mask=np.isnan(values))


def _as_cells(column: pa.Array) -> tuple[pa.Array, int]:
    """Return a column's text for a delimited file, and how many cells were kept from running as formulas."""
    if not (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
        column = column.cast(pa.string()).fill_null("")
        risky = pc.and_not(pc.match_substring_regex(column, FORMULA), pc.match_substring_regex(column, NUMBER))
        column = pc.if_else(risky, pc.binary_join_element_wise("'", column, ""), column)
        # Other separators are quoted too, as a spreadsheet in another locale would split on them.
        enclosed = pc.binary_join_element_wise('"', pc.replace_substring(column, '"', '""'), '"', "")
        return pc.if_else(pc.match_substring_regex(column, r'[",;\t\r\n]'), enclosed, column), pc.sum(
            risky
        ).as_py() or 0
    return column.cast(pa.string()).fill_null(""), 0


def _delimited(separator: str) -> Callable[[BinaryIO, Output], None]:
    def write(file: BinaryIO, output: Output) -> None:
        table = output.table()
        header, guarded = _as_cells(pa.array(table.column_names))
        file.write(f"{separator.join(header.to_pylist())}\n".encode())
        for batch in table.to_batches(max(BATCH_CELLS // table.num_columns, 1)):
            columns, counts = zip(*map(_as_cells, batch.columns), strict=True)
            lines = pa.ListArray.from_arrays([0, len(batch)], pc.binary_join_element_wise(*columns, separator))
            file.writelines([pc.binary_join(lines, "\n")[0].as_buffer(), b"\n"])
            guarded += sum(counts)
        if guarded:
            output.notices.append(
                f"Put ' before {counted(guarded, 'name')} that a spreadsheet would run as a formula. "
                "The other formats keep names exactly."
            )

    return write


def _workbook(file: BinaryIO, output: Output) -> None:
    import xlsxwriter

    table = output.table()
    if table.num_columns > MOST_SHEET_COLUMNS:
        raise InputError(f"a sheet holds {MOST_SHEET_COLUMNS:,} columns. Use CSV or Parquet.")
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
            for row, value in enumerate(table[name].to_pylist(), 1):
                if isinstance(value, int | float) and np.isfinite(value):
                    sheet.write_number(row, at, value)
                elif value is not None and sheet.write_string(row, at, str(value)):
                    raise InputError(f"a cell holds {LONGEST_CELL:,} characters, and a name is longer. Use CSV.")
    file.write(buffer.getbuffer())


def _parquet(file: BinaryIO, output: Output) -> None:
    from pyarrow import parquet

    parquet.write_table(output.table(), file)


def _json(file: BinaryIO, output: Output) -> None:
    document = output.document() if output.document else output.table().to_pydict()
    file.write(json.dumps(document).encode() + b"\n")


def _numpy(file: BinaryIO, output: Output) -> None:
    np.save(file, np.asarray(output.content), allow_pickle=False)


def _archive(file: BinaryIO, output: Output) -> None:
    named = output.content if isinstance(output.content, dict) else {"array": output.content}
    arrays: dict[str, Any] = {name: np.asarray(each) for name, each in named.items()}
    np.savez(file, **{name: each.astype(str) if each.dtype.kind in "OT" else each for name, each in arrays.items()})


def _text(file: BinaryIO, output: Output) -> None:
    file.write(str(output.content).encode())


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
    ".npy": _numpy,
    ".npz": _archive,
    ".graphml": _graph_format(write_graphml),
    ".gexf": _graph_format(write_gexf),
}


def find_writer(path: PathLike, content: Content | None = None) -> Callable[[BinaryIO, Output], None]:
    """Return the writer that a name asks for, if it can hold the content. Text goes under any name."""
    if isinstance(content, str):
        return _text
    suffixes = list(WRITERS)
    if isinstance(content, dict):
        ragged = len({len(each) for each in content.values()}) > 1 or any(
            getattr(each, "ndim", 1) > 1 for each in content.values()
        )
        suffixes = [".npz"] if ragged else [suffix for suffix in suffixes if suffix != ".npy"]
    elif content is not None and content.ndim > 2:
        suffixes = [".npy", ".npz"]
    if (suffix := Path(path).suffix.lower()) not in suffixes:
        raise InputError(f"{path}: the name must end in one of {', '.join(suffixes)}, which chooses the format.")
    return WRITERS[suffix]


def write(path: PathLike, output: Output) -> None:
    writer = find_writer(path, None if Path(path).suffix.lower() == ".json" and output.document else output.content)
    with whole_file(path) as file:
        writer(file, output)
