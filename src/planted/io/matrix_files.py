"""Matrices in Matrix Market, npz and npy files."""

import io
import re
import zipfile
import zlib
from typing import Any

import numpy as np
from scipy import sparse

from planted.core.errors import InputError
from planted.core.limits import check_graph_size
from planted.graph.columns import Wanted
from planted.graph.graph import Graph
from planted.graph.matrices import check_shape, from_matrix
from planted.graph.names import numbered
from planted.io.sources import ZIP, FileError

MATRIX_MARKET = re.compile(rb"\s*%%?MatrixMarket[^\n]*\n(?:[ \t]*(?:%[^\n]*)?\n)*+", re.I)


def read_matrix_market(text: bytes, match: re.Match[bytes], wanted: Wanted, notices: list[str]) -> Graph:
    from scipy.io import mmread

    place = "line " + str(match[0].count(b"\n") + 1)
    sizes = re.compile(rb"[ \t]*(\d{1,30})[ \t]+(\d{1,30})(?:[ \t]+(\d{1,30}))?").match(text, match.end())
    if not sizes:
        raise FileError(place, "the numbers of rows and columns should be here.")
    shape = int(sizes[1]), int(sizes[2])
    try:
        check_shape(shape, wanted)
    except InputError as error:
        raise FileError(place, str(error)) from None
    # SciPy allocates what the header declares. An entry takes two bytes, and a symmetric array omits half.
    if (declared := int(sizes[3]) if sizes[3] else shape[0] * shape[1] // 2) > len(text):
        raise FileError(place, f"it declares {declared:,} entries, far more than the file holds.")
    banner, _, rest = text.lstrip().partition(b"\n")
    try:
        matrix = mmread(
            io.BytesIO(b"%%MatrixMarket " + b" ".join(banner.lower().split()[1:]) + b"\n" + rest.rstrip() + b"\n")
        )
    except (ValueError, OverflowError) as error:
        raise InputError(f"it is not valid Matrix Market. {error}") from None
    return _numbered_matrix(matrix, 1, wanted, notices)


def is_numpy(data: bytes) -> bool:
    if data.startswith(ZIP):
        return all(name.endswith(".npy") for name in zipfile.ZipFile(io.BytesIO(data)).namelist())
    return data.startswith(b"\x93NUMPY")


def read_numpy(data: bytes, wanted: Wanted, notices: list[str]) -> Graph:
    """Read what `scipy.sparse.save_npz`, `numpy.save` or `numpy.savez` wrote. Pickled objects are never loaded."""
    try:
        matrix = np.load(io.BytesIO(data), allow_pickle=False)
        if not isinstance(matrix, np.ndarray):
            matrix = _from_archive(matrix, data)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"it is not a usable NumPy file ({error}).") from None
    return _numbered_matrix(matrix, 0, wanted, notices)


def _from_archive(archive: Any, data: bytes) -> Any:
    if "format" in archive:
        check_graph_size(int(archive["shape"].max()))
        matrix = sparse.load_npz(io.BytesIO(data))
        if hasattr(matrix, "check_format"):
            matrix.check_format(full_check=True)  # The kernels trust its indices.
        return matrix
    if len(archive.files) != 1:
        raise InputError(f"it holds {len(archive.files)} arrays. Save one matrix, with scipy.sparse.save_npz.")
    return archive[archive.files[0]]


def _numbered_matrix(matrix: Any, first: int, wanted: Wanted, notices: list[str]) -> Graph:
    check_shape(matrix.shape, wanted)
    rows, columns = matrix.shape
    return from_matrix(matrix, wanted, numbered(rows, first), numbered(columns * wanted.bipartite, first), notices)
