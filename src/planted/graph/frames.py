"""Graphs from pandas, Polars and Arrow tables."""

from typing import Any

import numpy as np
import pyarrow as pa

from planted.core.arrays import Array
from planted.core.errors import InputError
from planted.core.words import quoted
from planted.graph.columns import Content, Wanted, choose_roles
from planted.graph.graph import Edges, Graph
from planted.graph.matrices import from_labelled_matrix, two_sides
from planted.graph.names import encode_ends

SAMPLED_ROWS = 200


def from_frame(frame: Any, wanted: Wanted) -> Graph:
    """Convert a table of edges, or a pandas frame that is a labelled adjacency matrix."""
    keys = list(getattr(frame, "column_names", frame.columns))
    if hasattr(frame, "index") and not wanted.columns and _is_matrix(frame, wanted):
        rows, columns = (np.fromiter(axis, object) for axis in (frame.index, frame.columns))
        return from_labelled_matrix(frame.to_numpy(np.float64), rows, columns, wanted)
    if len(set(keys)) < len(keys):
        raise InputError("the table has two columns of the same name.")
    if not len(frame):
        raise InputError("the table has no rows, so the graph has no edges.")
    header = None if keys == list(range(len(keys))) else [str(key) for key in keys]
    roles = choose_roles(header, len(keys), lambda at: _content(np.asarray(frame[keys[at]][:SAMPLED_ROWS])), wanted)
    nodes, source, target = _encode(frame[keys[roles.source]], frame[keys[roles.target]], wanted.bipartite)
    weight = label = None
    if roles.weight is not None:
        try:
            weight = np.asarray(frame[keys[roles.weight]], np.float64)
        except (TypeError, ValueError):
            raise InputError(f"the weights in {quoted(keys[roles.weight])} are not all numbers.") from None
    if roles.label is not None:
        label = np.asarray(frame[keys[roles.label]]).astype(str).astype(object)
    sides = two_sides(source.max() + 1, len(nodes) - source.max() - 1) if wanted.bipartite else None
    edges = Edges(source, target, weight, label)
    return Graph(nodes, edges, directed=wanted.directed, sides=sides, notices=[roles.notice])


def _is_matrix(frame: Any, wanted: Wanted) -> bool:
    if not all(dtype.kind in "biuf" for dtype in frame.dtypes):
        return False
    if frame.shape[0] == frame.shape[1] and set(frame.index) == set(frame.columns):
        # Numbered rows and columns could also be two or three edges.
        return frame.index.dtype.kind not in "iu" or len(frame) > 3
    return frame.index.dtype.kind not in "iuM" or (wanted.bipartite and frame.shape[1] > 3)


def _content(sample: Array) -> Content:
    return Content.of_numbers(sample.tolist()) if sample.dtype.kind in "iuf" else Content.TEXT


def _arrow(values: Any) -> pa.ChunkedArray:
    column = values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([pa.array(values, from_pandas=True)])
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    return column.cast(pa.string() if kind in (pa.large_string(), pa.string_view()) else kind)


def _encode(source: Any, target: Any, apart: bool) -> tuple[Array, Array, Array]:
    try:
        columns = [_arrow(ends) for ends in (source, target)]
        kind = columns[0].type
        usable = kind == columns[1].type and (pa.types.is_string(kind) or pa.types.is_integer(kind))
    except (pa.ArrowException, OverflowError):
        usable = False
    if usable and not any(ends.null_count for ends in columns):
        names, sources, targets = encode_ends(*columns, apart=apart)
        return names.to_numpy(zero_copy_only=False), sources, targets
    # The names are of mixed or unusual types.
    rows = list(zip(*(np.asarray(ends, object) for ends in (source, target)), strict=True))
    for at, row in enumerate(rows):
        if any(name is None or type(name).__name__ == "NAType" or name != name for name in row):
            raise InputError(f"row {at} of the table lacks a source or a target.")
    keys = [[(side * apart, name) for side, name in enumerate(row)] for row in rows]
    order = sorted(dict.fromkeys(key for row in keys for key in row), key=lambda key: key[0])
    positions = {key: at for at, key in enumerate(order)}
    ends = np.array([[positions[key] for key in row] for row in keys], np.int32)
    return np.fromiter((name for _, name in order), object), ends[:, 0], ends[:, 1]
