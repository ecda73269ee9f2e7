"""Output files, which appear whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from planted.core.errors import InputError
from planted.io.sources import PathLike, blaming


def check_destination(path: PathLike, *others: PathLike | None) -> None:
    """Refuse, before any work is done, a place that cannot be written or that is another file of this command."""
    place = Path(path).resolve()
    if place.is_dir():
        raise InputError(f"{path} is a folder. Give a file's name.")
    if not place.parent.is_dir():
        raise InputError(f"{path}: the folder {Path(path).parent} does not exist.")
    if not os.access(place if place.exists() else place.parent, os.W_OK):
        raise InputError(f"{path}: there is no permission to write it.")
    for other in (Path(each) for each in others if each is not None):
        if other.resolve() == place or (place.exists() and other.exists() and place.samefile(other)):
            raise InputError(f"{path} is also used by this command, and would be overwritten. Choose another name.")


@contextmanager
def whole_file(path: PathLike) -> Iterator[BinaryIO]:
    """Write beside the destination, and move the file there only once it is complete."""
    place = Path(path).resolve()
    draft = place.with_name(f".{place.name[:100]}.{secrets.token_hex(4)}.partial")
    with blaming(path):
        try:
            with draft.open("xb") as file:
                if place.exists():
                    shutil.copymode(place, draft)  # A private file stays private.
                yield file
            draft.replace(place)
        finally:
            draft.unlink(missing_ok=True)
