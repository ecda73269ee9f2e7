"""Arrays in Matrix Market, npy, npz and MATLAB files. Pickled objects are never loaded."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from planted.core.errors import InputError
from planted.core.limits import check_graph_size
from planted.core.words import listed, quoted
from planted.io.sources import ZIP, FileError

MATRIX_MARKET = re.compile(rb"\s*%%?MatrixMarket[^\n]*\n(?:[ \t]*(?:%[^\n]*)?\n)*+", re.I)
MATLAB = re.compile(rb"MATLAB \d\.\d MAT-file")
DAMAGED = (ValueError, KeyError, TypeError, IndexError, EOFError, OSError, MemoryError, zipfile.BadZipFile, zlib.error)


def read_array(data: bytes, name: str | None = None) -> Any:
    """Return a file's dense or sparse array, or None if it is in none of these formats. `name` picks among several."""
    if match := MATRIX_MARKET.match(data):
        return read_matrix_market(data, match, lambda shape: check_graph_size(sum(shape)))
    if not (is_numpy(data) or MATLAB.match(data)):
        return None
    try:
        if MATLAB.match(data):
            from scipy.io import loadmat

            return _chosen({key: each for key, each in loadmat(io.BytesIO(data)).items() if key[:2] != "__"}, name)
        loaded = np.load(io.BytesIO(data), allow_pickle=False)
        return (
            loaded
            if isinstance(loaded, np.ndarray)
            else _sparse(loaded, data)
            if "format" in loaded
            else _chosen(loaded, name)
        )
    except InputError:
        raise
    except NotImplementedError:
        raise InputError("it is a MATLAB 7.3 file. Save it with the option -v7.") from None
    except DAMAGED as error:
        raise InputError(f"it is not a usable NumPy or MATLAB file ({error}).") from None


def is_numpy(data: bytes) -> bool:
    if data.startswith(ZIP):
        return all(name.endswith(".npy") for name in zipfile.ZipFile(io.BytesIO(data)).namelist())
    return data.startswith(b"\x93NUMPY")


def _sparse(archive: Any, data: bytes) -> Any:
    check_graph_size(int(archive["shape"].max()))
    matrix = sparse.load_npz(io.BytesIO(data))
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)  # The kernels trust its indices.
    return matrix


def _chosen(arrays: Any, name: str | None) -> Any:
    """Without a name, take the only array of numbers with the most dimensions."""
    if name is not None:
        if name not in arrays:
            raise InputError(f"it has no array {quoted(name)}. It holds {listed(list(arrays))}.")
        return arrays[name]
    orders = {key: sum(size > 1 for size in each.shape) for key, each in arrays.items() if each.dtype.kind in "biuf"}
    if len(leading := [key for key in orders if orders[key] == max(orders.values())]) != 1:
        raise InputError(f"it holds {len(leading)} arrays that could be the data: {listed(leading)}. Save only one.")
    return arrays[leading[0]]


def read_matrix_market(text: bytes, match: re.Match[bytes], check_shape: Callable[[tuple[int, int]], None]) -> Any:
    from scipy.io import mmread

    place = "line " + str(match[0].count(b"\n") + 1)
    sizes = re.compile(rb"[ \t]*(\d{1,30})[ \t]+(\d{1,30})(?:[ \t]+(\d{1,30}))?").match(text, match.end())
    if not sizes:
        raise FileError(place, "the numbers of rows and columns should be here.")
    shape = int(sizes[1]), int(sizes[2])
    try:
        check_shape(shape)
    except InputError as error:
        raise FileError(place, str(error)) from None
    # SciPy allocates what the header declares. An entry takes two bytes, and a symmetric array omits half.
    if (declared := int(sizes[3]) if sizes[3] else shape[0] * shape[1] // 2) > len(text):
        raise FileError(place, f"it declares {declared:,} entries, far more than the file holds.")
    banner, _, rest = text.lstrip().partition(b"\n")
    try:
        return mmread(
            io.BytesIO(b"%%MatrixMarket " + b" ".join(banner.lower().split()[1:]) + b"\n" + rest.rstrip() + b"\n")
        )
    except (ValueError, OverflowError) as error:
        raise InputError(f"it is not valid Matrix Market. {error}") from None
