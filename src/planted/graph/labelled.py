"""A matrix whose rows and columns have names."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from planted.core.arrays import Array, inverse_permutation, numbers
from planted.core.errors import InputError
from planted.core.limits import check_graph_size
from planted.graph.graph import name_order


@dataclass(frozen=True, eq=False)
class Labelled:
    """`values` is dense, with NaN for a gap, or is a list of entries in which a cell may come more than once."""

    values: Array | sparse.coo_array
    rows: Array
    columns: Array
    notices: tuple[str, ...] = ()

    @classmethod
    def of(cls, matrix: Any) -> "Labelled":
        """Take an array, a SciPy matrix, or a data frame: either a whole matrix, or rows of (row, column[, value])."""
        if isinstance(matrix, Labelled):
            return matrix
        if hasattr(matrix, "columns"):
            return _from_frame(matrix)
        if sparse.issparse(matrix):
            if matrix.ndim != 2:
                raise InputError(f"matrix must have 2 dimensions, and it has shape {matrix.shape}.")
            check_graph_size(sum(matrix.shape))
            values = sparse.coo_array(matrix)
            values = sparse.coo_array((numbers("matrix", values.data, empty=True), values.coords), shape=values.shape)
        else:
            values = numbers("matrix", matrix, 2, gaps=True, keep=True)
        return cls(values, np.arange(values.shape[0]), np.arange(values.shape[1]))

    @classmethod
    def of_entries(cls, rows: Any, columns: Any, values: Array | None) -> "Labelled":
        """Take two Arrow columns of names. Without values, every entry is 1."""
        from planted.graph.names import encode_ends

        names, down, across = encode_ends(rows, columns, apart=True, trim=str(rows.type) == "string")
        names, height = names.to_numpy(zero_copy_only=False), int(down.max()) + 1
        entries = np.ones(len(down)) if values is None else values, (down, across - height)
        return cls(sparse.coo_array(entries, shape=(height, len(names) - height)), names[:height], names[height:])

    def filled(self, fitted: Array) -> Array:
        """Write the observed entries over a fit, and return it. Repeats are averaged."""
        if isinstance(self.values, np.ndarray):
            return np.where(np.isnan(self.values), fitted, self.values)
        places, values = self.averaged()
        fitted[places] = values
        return fitted

    def averaged(self) -> tuple[tuple[Array, ...], Array]:
        """Return the places of the observed entries, in row order, and the mean value at each."""
        if isinstance(self.values, np.ndarray):
            places = np.nonzero(~np.isnan(self.values))
            return places, self.values[places].astype(np.float64)
        known = ~np.isnan(self.values.data)
        entries = self.values.data[known] + 1j, tuple(each[known] for each in self.values.coords)
        sums = sparse.csr_array(entries, shape=self.values.shape).tocoo()  # The imaginary part counts the repeats.
        return sums.coords, sums.data.real / sums.data.imag

    def by_name(self) -> tuple["Labelled", Array, Array]:
        """Return the matrix with its rows and columns sorted by name, and where each of those was."""
        down, across = name_order(self.rows), name_order(self.columns)
        if (np.diff(down) > 0).all() and (np.diff(across) > 0).all():
            return self, down, across
        if isinstance(self.values, np.ndarray):
            values = self.values[np.ix_(down, across)]
        else:
            places = inverse_permutation(down)[self.values.row], inverse_permutation(across)[self.values.col]
            values = sparse.coo_array((self.values.data, places), shape=self.values.shape)
        return replace(self, values=values, rows=self.rows[down], columns=self.columns[across]), down, across


def _from_frame(frame: Any) -> Labelled:
    import pyarrow as pa

    columns = [np.asarray(frame[name]) for name in frame.columns]
    if len(columns) in (2, 3) and len(frame) and all(is_like_names(column) for column in columns[:2]):
        if any(
            any(cell is None or cell != cell for cell in column) for column in columns[:2] if column.dtype == object
        ):
            raise InputError("a row or a column of the data frame's entries has no name.")
        names = [
            pa.chunked_array([column if column.dtype.kind in "iu" else column.astype(str)]) for column in columns[:2]
        ]
        names = names if names[0].type == names[1].type else [each.cast(pa.string()) for each in names]
        values = numbers("the third column", columns[2], 1, gaps=True) if len(columns) == 3 else None
        return Labelled.of_entries(names[0], names[1], values)
    rows = np.asarray(frame.index) if hasattr(frame, "index") else np.arange(len(frame))
    return Labelled(numbers("matrix", frame.to_numpy(), 2, gaps=True), rows, np.asarray(frame.columns))


def is_like_names(column: Array) -> bool:
    """Text, or whole numbers that are not just flags."""
    return column.dtype.kind in "OUT" or (column.dtype.kind in "iu" and column.max() > 1)
