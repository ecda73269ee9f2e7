"""Reading a graph from a file in any known format, which is told by its content and never by its name."""

from dataclasses import replace
from typing import Any

from planted.core.errors import InputError
from planted.core.words import counted, quoted
from planted.graph.columns import Wanted
from planted.graph.graph import Graph
from planted.io import array_files, documents, matrix_files, numbered
from planted.io.delimited import read_delimited
from planted.io.edge_tables import from_edge_table
from planted.io.layout import COMMENT
from planted.io.matrix_tables import from_matrix_table
from planted.io.sources import PathLike, as_utf8, blaming, file_name, read_bytes
from planted.io.table import Table
from planted.io.tables import binary_table

# Each text format's opening, and its reader. Text that opens like none of them is a table.
TEXT_FORMATS = [
    (array_files.MATRIX_MARKET, matrix_files.read_matrix_market),
    (documents.XML, documents.read_xml),
    (documents.JSON, documents.read_json),
    (documents.GML, documents.read_gml),
    (numbered.PAJEK, numbered.read_pajek),
    (numbered.DIMACS, numbered.read_dimacs),
    (numbered.GSET, numbered.read_gset),
]


def read_graph(
    path: PathLike,
    *,
    source: str | int | None = None,
    target: str | int | None = None,
    weight: str | int | None = None,
    label: str | int | None = None,
    unweighted: bool = False,
    bipartite: bool = False,
    header: bool | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> Graph:
    """Read a graph from a file, or from standard input for "-". What was chosen or changed is in its `notices`.

    Args:
        source, target, weight: Columns, by name or by position from 1. `weight` may also name an edge attribute.
        label: A column or attribute of categories, for the labelled block model.
        unweighted: Give every row weight 1.
        bipartite: Sources and targets, or a matrix's rows and columns, are two kinds of node.
        header: Whether a table's first row names its columns. By default this is worked out.
        sheet: A workbook's sheet, by name or by position from 1.
        encoding: The text's encoding. By default UTF-8, UTF-16 and Windows-1252 are told apart.
        decimal: "." or ",", where numbers such as 1,234 leave it open.

    Raises:
        InputError: The file cannot be read as a graph. The message gives the cause and, if it has one, the line.
    """
    wanted = Wanted(
        source=source, target=target, weight=weight, label=label, unweighted=unweighted, bipartite=bipartite
    )
    if decimal not in (None, ".", ","):
        raise InputError(f'decimal must be "." or ",", not {decimal!r}.')
    notices: list[str] = []
    with blaming(path):
        content: Any = _parse(read_bytes(path), wanted, sheet, encoding, notices)
        if isinstance(content, Table):
            content = replace(content, decimal=decimal)
            if titles := [line for line in content.above if not COMMENT.match(line)]:
                notices.append(f"Skipped {counted(len(titles), 'line')} above the table, from {quoted(titles[0])}.")
            content = from_matrix_table(content, wanted, notices) or from_edge_table(content, wanted, header, notices)
        content = content() if callable(content) else content
        if not (content.n_edges or len(content.edges)):
            raise InputError("there are no edges.")
    if content.first_negative:
        content.first_negative = f"{file_name(path)}, {content.first_negative}"
    return content


def _parse(
    data: bytes, wanted: Wanted, sheet: str | int | None, encoding: str | None, notices: list[str]
) -> Graph | Table:
    if array_files.is_numpy(data) or array_files.MATLAB.match(data):
        return matrix_files.read_numpy(data, wanted, notices)
    if table := binary_table(data, sheet, notices):
        return table
    data = as_utf8(data, encoding, notices)
    for opening, reader in TEXT_FORMATS:
        if match := opening.match(data):
            return reader(data, match, wanted, notices)
    return read_delimited(data)
