"""A tensor from an array file, or from a table with a column for each mode and a last one of values."""

from typing import Any

import numpy as np
import pyarrow.compute as pc

from planted.core.arrays import Array, inverse_permutation
from planted.core.errors import InputError
from planted.graph.graph import name_order
from planted.io.records import Reading, is_numeric, value_column, with_gaps
from planted.io.sources import PathLike, blaming, read_bytes
from planted.io.table import Table
from planted.tensors.data import Coordinates


def read_tensor(
    path: PathLike, reading: Reading, array: str | None, unlisted: str | None
) -> tuple[Any, list[Array] | None]:
    """Return the tensor and, from a table, the names along each mode. `unlisted` is "zero", "missing" or None."""
    with blaming(path):
        table = reading.load(read_bytes(path), array)
        if not isinstance(table, Table):
            return table, None
        table = reading.headed(table)
        value = table.width - 1 if (named := value_column(table)) is None else named
        modes = [at for at in range(table.width) if at != value and (not table.header or table.header[at])]
        varied = [at for at in modes if pc.count_distinct(table.columns[at]).as_py() > 1]
        modes = varied if len(varied) >= 3 else modes
        if len(modes) < 3:
            raise InputError(
                "a table of coordinates needs a column for each of 3 or more modes, and then one of values."
            )
        values = with_gaps(table, value, "value")
        names, positions = zip(*(_mode(table, at) for at in modes), strict=True)
        shape = tuple(map(len, names))
        if (share := len(values) / np.prod(shape, dtype=float)) < 1:
            unlisted = unlisted or _unlisted(values, share)
            reading.notices.append(
                f"Took the {1 - share:.1%} of entries that are not listed as {unlisted}. To choose, pass --unlisted."
            )
        return Coordinates(np.column_stack(positions), values, shape, missing=unlisted != "zero"), list(names)


def _unlisted(values: Array, share: float) -> str:
    """A table that lists zeros leaves out only what is unknown. One of counts leaves out its zeros."""
    counts = values.min() > 0 and not (values % 1).any()
    if not values.all() or np.isnan(values).any() or (share > 0.5 and not counts):
        return "missing"
    if counts and share < 0.5:
        return "zero"
    raise InputError(
        "the entries that it does not list could be zeros or unknown. Pass --unlisted zero or --unlisted missing."
    )


def _mode(table: Table, column: int) -> tuple[Array, Array]:
    if is_numeric(table, column):
        levels, positions = np.unique(values := table.numbers(column, "coordinate"), return_inverse=True)
        first = min(levels[0], 1)
        if (
            not (levels % 1).any() and first >= 0 and levels[-1] < 2 * len(levels)
        ):  # Positions, of which a few are unused.
            return np.arange(first, levels[-1] + 1, dtype=np.int64), (values - first).astype(np.int64)
        return levels, positions
    encoded = table.trimmed(column).combine_chunks().dictionary_encode()
    order = name_order(names := encoded.dictionary.to_numpy(zero_copy_only=False))
    return names[order], inverse_permutation(order)[np.asarray(encoded.indices)]
