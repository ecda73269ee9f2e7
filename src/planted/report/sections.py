"""The parts of a report."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from planted.core.arrays import Array
from planted.core.result import Certificate
from planted.core.words import figure

if TYPE_CHECKING:
    from planted.trees.reconstruction import Reconstruction

MOST_ROWS, LONGEST_CELL = 200, 200


@dataclass(frozen=True, eq=False)
class Section:
    heading: str
    caption: str
    figure: Figure | None = None
    table: Sequence[Sequence[object]] = ()  # The header comes first.


def table_of(columns: dict[str, Array], order: Array | None = None) -> list[list[str]]:
    """Return a header, and the first rows in this order."""

    def cell(value: object) -> str:
        return f"{value:.4g}" if isinstance(value, float | np.floating) else str(value)[:LONGEST_CELL]

    shown = slice(MOST_ROWS) if order is None else order[:MOST_ROWS]
    return [
        list(columns),
        *([*map(cell, row)] for row in zip(*(each[shown] for each in columns.values()), strict=True)),
    ]


def bound_section(value: float, certificate: Certificate) -> Section:
    caption = (
        "No answer can pass the bound. The gap is the most that any could gain on this one, which may well be the "
        "best even where that is not proved."
    )
    row = [figure(value), figure(certificate.bound), f"{certificate.gap:.4%}", "yes" if certificate.optimal else "no"]
    return Section("Could any answer be better?", caption, table=[["This answer", "Bound", "Gap", "Proved best"], row])


def root_sections(_: object, result: "Reconstruction") -> list[Section]:
    columns = {"label": np.arange(len(result.probabilities)), "probability": result.probabilities}
    return [Section("The root", "The chance of each label, if the broadcast model holds.", table=table_of(columns))]
