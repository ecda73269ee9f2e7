"""What all figures share."""

import base64
import io

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from planted.core.arrays import Array

INK, NOISE, SIGNAL = "#24292f", "#b6bec7", "#d1495b"
_PAIRS = np.array([colormaps["tab20"](at)[:3] for at in range(20) if at not in (14, 15)])  # Grey is for no group.
PALETTE = np.concatenate([_PAIRS[::2], _PAIRS[1::2]])
DOTS_PER_INCH = 130
MOST_CELLS = 300


def colours(labels: Array) -> Array:
    """Return a row of red, green and blue for each group's number. They repeat after 18, and −1 is grey."""
    return np.where((labels >= 0)[:, None], PALETTE[labels % len(PALETTE)], to_rgb(NOISE))


def axes(ax: Axes | None, width: float, height: float) -> Axes:
    """Use the caller's axes, or make a figure that pyplot does not track and that needs no display."""
    ax = ax or Figure((width, height), layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def figure_of(ax: Axes) -> Figure:
    figure = ax.figure
    return figure if isinstance(figure, Figure) else figure.figure


def data_url(figure: Figure) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=DOTS_PER_INCH, metadata={"Software": None})
    return "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()


def binned(rows: Array, columns: Array, weights: Array | None, shape: tuple[int, int]) -> Array:
    """Shrink a sparse matrix to an image, in which each cell is the mean of a block."""
    cells = [min(size, MOST_CELLS) for size in shape]
    down, across = (np.arange(size) * count // size for size, count in zip(shape, cells, strict=True))
    sums = np.bincount(down[rows] * cells[1] + across[columns], weights, cells[0] * cells[1])
    return sums.reshape(cells) / np.outer(np.bincount(down), np.bincount(across))
