"""Judgements between the neighbouring cells of a grid."""

import numpy as np
from numpy.typing import ArrayLike

from planted.core.arrays import Array, numbers
from planted.core.errors import InputError
from planted.graph.graph import Edges, Graph


class Grid(Graph):
    """A graph whose nodes are cells, numbered row by row. Reshape a result's labels to its `shape`.

    `right[i, j]` is the weight between a cell and the next in its row, and `down[i, j]` the next in its column.
    Each is one short of the grid in its own direction. At full size it wraps round, which makes a torus.
    """

    def __init__(self, right: ArrayLike, down: ArrayLike) -> None:
        across, along = numbers("right", right, 2, empty=True), numbers("down", down, 2, empty=True)
        self.shape = height, width = len(across), along.shape[1]
        if width - across.shape[1] not in (0, 1) or height - len(along) not in (0, 1):
            raise InputError(
                f"right has shape {across.shape} and down has {along.shape}. "
                "For h rows and w columns they must be (h, w − 1) and (h − 1, w), or (h, w) to wrap round."
            )
        cells = np.arange(height * width, dtype=np.int32).reshape(self.shape)
        east, south = np.s_[:, : across.shape[1]], np.s_[: len(along)]
        source = np.append(cells[east], cells[south])
        target = np.append(np.roll(cells, -1, axis=1)[east], np.roll(cells, -1, axis=0)[south])
        super().__init__(cells.ravel(), Edges(source, target, np.append(across, along)))

    def rotation(self) -> tuple[Array, Array] | None:
        """Return rows of a cell and a neighbour, in cyclic order. A grid under 3 cells wide has no such four."""
        if min(self.shape) < 3:
            return None
        cells = self.nodes.reshape(self.shape)
        around = [np.roll(cells, step, axis) for step in (-1, 1) for axis in (1, 0)]
        return np.repeat(self.nodes, 4), np.stack(around, axis=2).ravel()
