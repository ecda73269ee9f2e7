"""A matrix with named rows and columns, from a whole table or from a list of its entries."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from planted.core.arrays import Array
from planted.core.errors import InputError
from planted.core.words import listed, quoted
from planted.graph.columns import TIME_WORDS, Content, find_column, plain
from planted.graph.labelled import Labelled
from planted.graph.names import numbered
from planted.io.edge_tables import NODE_WORDS
from planted.io.records import Reading, is_index, is_numeric, is_text, title, value_column, with_gaps
from planted.io.sources import PathLike, blaming, read_bytes
from planted.io.table import Table
from planted.io.tables import read_table

NAME_WORDS = NODE_WORDS | {"row", "col", "column", "source", "target", "from", "to", "i", "j", "condition", "sample"}
# Row, column and value, each by name or by number from 1.
Roles = tuple[str | None, str | None, str | None]


def read_matrix(
    path: PathLike,
    reading: Reading,
    layout: str | None = None,
    roles: Roles = (None, None, None),
    *,
    pairs: bool = False,
) -> Labelled:
    """`layout` is "matrix" or "entries", or None to decide. With `pairs`, entries need no values, and a blank is 0."""
    with blaming(path):
        table = reading.load(read_bytes(path))
        if not isinstance(table, Table):
            return Labelled.of(table)
        if layout == "entries" or (layout is None and (any(roles) or _lists_entries(table, pairs))):
            found = _entries(table, reading, roles, pairs)
        else:
            found = _whole(table, reading, pairs)
        return replace(found, notices=tuple(reading.notices))


def _stem(cell: str) -> str:
    return plain(cell).removesuffix("s").removesuffix("id").removesuffix("name")


def _lists_entries(table: Table, pairs: bool) -> bool:
    """Entries have two columns of names, which repeat. A matrix has at most one, which does not."""
    first, body = table.header or table.row(0), table if table.header else table.below()
    if not (2 if pairs else 3) <= table.width <= 6 or not body.n_rows:
        return False
    if sum(_stem(cell) in NAME_WORDS for cell in first[:3]) >= 2:
        return True
    samples = [body.sample(at) for at in (0, 1)]
    worded = [is_text(body, at) for at in (0, 1)]
    if worded[1]:
        return True
    whole = [worded[at] or all(cell.isdecimal() for cell in samples[at]) for at in (0, 1)]
    if not all(whole) or set(samples[1]) <= {"0", "1"} or (len(set(samples[0])) == body.n_rows and table.width > 2):
        return False
    repeats = pc.count_distinct(body.columns[0]).as_py() < body.n_rows
    if table.width == 2 or (repeats and (worded[0] or table.width == 3 or body.content(3) == Content.TIMES)):
        return True
    if not repeats:
        return False
    raise InputError("it could be a matrix or a list of entries. Pass --layout matrix or --layout entries.")


def _entries(table: Table, reading: Reading, roles: Roles, pairs: bool) -> Labelled:
    if table.width < (2 if pairs else 3):
        raise InputError(
            f"a list of entries needs columns for the row and the column{'' if pairs else ', and the value'}."
        )
    named = (
        any(role and not role.isdecimal() for role in roles)
        or sum(_stem(cell) in NAME_WORDS and len(cell) > 1 for cell in table.row(0)) >= 2
    )
    table = reading.headed(table, named or None)
    given = [None if role is None else find_column(table.header, table.width, role) for role in roles]
    given[2] = value_column(table) if given[2] is None and value_column(table) not in given else given[2]
    spare = [at for at in range(table.width) if at not in given and not (table.header and not table.header[at])]
    if len(spare) < given[:2].count(None):
        raise InputError("there are too few columns. Choose them with --row, --column and --value.")
    row, column = (spare.pop(0) if at is None else at for at in given[:2])
    timed = [at for at in spare if table.content(at) == Content.TIMES or TIME_WORDS.fullmatch(plain(title(table, at)))]
    choices = [given[2]] if given[2] is not None else [at for at in spare if at not in timed and is_numeric(table, at)]
    if len(choices) > 1 or not (choices or pairs):
        raise InputError(
            f"the value could be in {listed([title(table, at) for at in choices]) or 'no column'}. Choose with --value."
        )
    names = [table.text(at).fill_null("") for at in (row, column)]
    if (blank := pc.index(pc.or_(*(pc.equal(pc.utf8_trim_whitespace(each), "") for each in names)), True).as_py()) >= 0:
        raise table.refusal(blank, "the row or the column has no name.")
    held = f", with values in {quoted(title(table, choices[0]))}" if choices else ""
    reading.notices.append(f"Read entries of {quoted(title(table, row))} by {quoted(title(table, column))}{held}.")
    return Labelled.of_entries(names[0], names[1], with_gaps(table, choices[0], "value") if choices else None)


def _whole(table: Table, reading: Reading, zero_blanks: bool) -> Labelled:
    cornered = (
        table.width > 1
        and table.n_rows > 1
        and not table.row(0)[0]
        and all(table.row(0)[1:])
        and all(table.below().sample(0))
    )
    cornered = cornered and (table.below().content(0) in (Content.TEXT, Content.ROW_NUMBERS))
    table = reading.headed(table, cornered or None)
    indexed = [0] if table.width > 1 and table.header is not None and is_index(table, 0) else []
    named = sorted({*indexed, *(at for at in range(table.width) if is_text(table, at))})
    if not (kept := sorted(set(range(table.width)) - set(named))):
        raise InputError("no column holds numbers.")
    if named[1:]:
        reading.notices.append(f"Left out the text in {listed([title(table, at) for at in named[1:]])}.")
    values: Array = np.column_stack([with_gaps(table, at, "entry") for at in kept])
    rows = table.trimmed(named[0]).to_numpy() if named else numbered(table.n_rows, 0)
    columns = np.array(table.header, object)[kept] if table.header else numbered(len(kept), 0)
    reading.notices.append(f"Read a matrix of {len(rows):,} rows and {len(columns):,} columns.")
    return Labelled(np.nan_to_num(values) if zero_blanks else values, rows, columns)


def read_pairs(path: PathLike, encoding: str | None) -> tuple[Array, Array]:
    """Read the names of some rows and columns, from a table's first two columns."""
    table = read_table(path, encoding=encoding)
    with blaming(path):
        if table.width < 2:
            raise InputError("it needs two columns: the row, and the column.")
        table = Reading().headed(table, all(_stem(cell) in NAME_WORDS for cell in table.row(0)[:2]) or None)
        rows, columns = (table.trimmed(at).to_numpy() for at in (0, 1))
        return rows, columns
