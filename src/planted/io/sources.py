"""The bytes of a file or of standard input, unpacked within limits, and their text."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from planted.core.errors import InputError
from planted.core.limits import check_memory, memory_limit
from planted.core.progress import announce

PathLike = str | os.PathLike[str]

# Reading takes about this many times the size of the text.
MEMORY_PER_BYTE = 4
# A packed file may grow to this many times its size, or to the second figure if that is more.
MOST_EXPANSION, ALWAYS_ALLOWED = 100, 500_000_000
# Ordinary files grow less than this. Past it, the rest is measured before any more is kept.
USUAL_EXPANSION = 25
BLOCK = 1 << 22
ZIP = b"PK\x03\x04"
PACKERS: dict[str, tuple[tuple[bytes, ...], Callable[..., Any]]] = {
    "gzip": ((b"\x1f\x8b",), gzip.open),
    "bzip2": (tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)), bz2.open),
    "xz": ((b"\xfd7zXZ\x00",), lzma.open),
}


class FileError(InputError):
    """Bad input at a known place in a file, such as "line 50"."""

    def __init__(self, place: str, cause: str = "") -> None:
        super().__init__(f"{place}: {cause}" if cause else place)


def file_name(path: PathLike) -> str:
    return "standard input" if path == "-" else os.fspath(path)


@contextmanager
def blaming(path: PathLike) -> Iterator[None]:
    """Put a file's name at the start of any error about it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{file_name(path)}{',' if isinstance(error, FileError) else ':'} {error}") from None
    except OSError as error:
        raise InputError(f"{file_name(path)}: {(error.strerror or str(error)).lower()}.") from None


def read_bytes(path: PathLike) -> bytes:
    """Read a file, or standard input for "-", and unpack it if it is compressed."""
    announce("reading")
    if path == "-":
        data = _read_within(sys.stdin.buffer, memory_limit() // MEMORY_PER_BYTE)
    else:
        check_memory(Path(path).stat().st_size * MEMORY_PER_BYTE, "reading it")
        with Path(path).open("rb") as file:
            data = file.read() if Path(path).is_file() else _read_within(file, memory_limit() // MEMORY_PER_BYTE)
    for name, (signatures, opener) in PACKERS.items():
        if data.startswith(signatures):
            data = _unpacked(data, name, opener)
    if data.startswith(ZIP):
        data = _unzipped(data)
    if not data or (len(data) < BLOCK and not data.strip()):
        raise InputError("the file is empty.")
    return data


def _read_within(stream: Any, limit: int) -> bytes:
    blocks, size = [], 0
    while block := stream.read(BLOCK):
        blocks.append(block)
        if (size := size + len(block)) > limit:
            raise InputError(f"it is longer than {limit / 1e9:,.1f} GB, which is all that fits in memory.")
    return b"".join(blocks)


def _check_expansion(packed: int, unpacked: int) -> None:
    limit = min(max(MOST_EXPANSION * packed, ALWAYS_ALLOWED), memory_limit() // MEMORY_PER_BYTE)
    if unpacked > limit:
        raise InputError(f"it expands past the limit of {limit / 1e6:,.0f} MB for a compressed file of its size.")


def _unpacked(data: bytes, name: str, opener: Callable[..., Any]) -> bytes:
    blocks, size = [], 0
    usual = max(USUAL_EXPANSION * len(data), BLOCK)
    try:
        with opener(io.BytesIO(data)) as stream:
            while block := stream.read(BLOCK):
                _check_expansion(len(data), size := size + len(block))
                if size <= usual:
                    blocks.append(block)
            if size <= usual:
                return b"".join(blocks)
            stream.seek(0)
            return stream.read()
    except EOFError:
        raise InputError(f"the {name} data is truncated. Download or compress the file again.") from None
    except (OSError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"the {name} data is damaged ({error}).") from None


def _unzipped(data: bytes) -> bytes:
    """Return the one file in a zip archive. Workbooks and npz files, which are zip archives too, stay whole."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_expansion(len(data), sum(member.file_size for member in archive.infolist()))
            names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
            if any(name.endswith((".npy", "[Content_Types].xml", "mimetype")) for name in names):
                return data
            if len(names) != 1:
                raise InputError(f"the zip archive holds {len(names)} files. Unpack it, and choose one.")
            return archive.read(names[0])
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"the zip data is damaged or locked ({error}).") from None


def as_utf8(data: bytes, encoding: str | None, notices: list[str]) -> bytes:
    """Return a file's text as UTF-8, with a plain line feed at the end of each line."""
    from charset_normalizer import from_bytes

    if encoding is None:
        matches = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=2)
        # Valid UTF-8 is UTF-8, even where a short text would look tidier in another encoding.
        match = min(matches, key=lambda each: each.encoding != "utf_8", default=None)
        if match is not None and match.encoding == "cp1252":
            notices.append("Read the text as Windows-1252. If names look wrong, pass --encoding.")
        data = b"\0" if match is None else data if match.encoding == "utf_8" else str(match).encode()
    else:
        try:
            data = data.decode(encoding).encode()
        except (LookupError, UnicodeError) as error:
            raise InputError(f"it cannot be read as {encoding} ({error}). Check --encoding.") from None
    if b"\0" in data:
        raise InputError("it holds binary data, or text in an unusual encoding. If it is text, pass --encoding.")
    data = data.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")  # DOS ended files with Ctrl-Z.
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data
