"""The parts of a report."""

from collections.abc import Sequence
from dataclasses import dataclass

from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class Section:
    heading: str
    caption: str
    figure: Figure | None = None
    table: Sequence[Sequence[object]] = ()  # The header comes first.
