"""What the gallery's examples share."""

import sys
from pathlib import Path

from matplotlib.figure import Figure

from planted.report import save


def panels(across, down=1):
    figure = Figure((4.2 * across, 3.4 * down), layout="constrained")
    axes = figure.subplots(down, across, squeeze=False).ravel()
    for ax in axes:
        ax.spines[["top", "right"]].set_visible(False)
    return figure, axes


def finish(figure):
    """Save the figure under the example's name, in the current folder."""
    path = Path(sys.argv[0]).with_suffix(".png").name
    save(figure, path)
    print(f"Wrote {path}")
