"""Saving a figure, whole or not at all."""

from pathlib import Path

from matplotlib.figure import Figure

from planted.core.errors import InputError
from planted.io.output import whole_file
from planted.report.style import DOTS_PER_INCH

FORMATS = (".png", ".svg", ".pdf")


def checked_image(path: str) -> str:
    if Path(path).suffix.lower() not in FORMATS:
        raise InputError(f"{path}: the name must end in one of {', '.join(FORMATS)}, which chooses the format.")
    return path


def save(figure: Figure, path: str) -> None:
    """Write a figure as PNG, SVG or PDF."""
    with whole_file(checked_image(path)) as file:
        figure.savefig(file, format=Path(path).suffix.lower()[1:], dpi=DOTS_PER_INCH)
