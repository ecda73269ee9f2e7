"""An operator's eigenvalues, against the semicircle or the circle."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from planted.communities.spectra import Spectrum
from planted.report.sections import Section
from planted.report.style import INK, NOISE, SIGNAL, axes, figure_of


def plot_eigenvalues(result: Spectrum, ax: Axes | None = None) -> Figure:
    """Draw the result of `communities.spectrum`, with its outliers marked."""
    values, centre, radius = result.eigenvalues, result.bulk_center, result.bulk_radius
    ax, turn = axes(ax, 8, 4), np.exp(1j * np.linspace(0, 2 * np.pi, 401))
    if result.operator == "nonbacktracking":
        ax.plot(values.real, values.imag, ".", color="#57606a", markersize=2)
        ax.plot(radius * turn.real, radius * turn.imag, color=INK, linewidth=0.8)
        ax.set(aspect="equal", xlabel="Real part", ylabel="Imaginary part")
    else:
        if result.complete:
            ax.hist(values, int(np.clip(2 * np.sqrt(len(values)), 10, 120)), density=True, color=NOISE)
        else:
            ax.plot(values, np.zeros(len(values)), "|", color=INK, markersize=12, clip_on=False)
        if centre is None:
            ax.axvline(0, color=INK, linewidth=0.8)
        else:
            ax.plot(centre + radius * turn.real[:201], 2 / (np.pi * radius) * turn.imag[:201], color=INK, linewidth=0.8)
        ax.set(xlabel="Eigenvalue", ylabel="Density", ylim=(0, None))
    ax.plot(result.outliers, np.zeros(len(result.outliers)), "o", color=SIGNAL, markersize=4, clip_on=False)
    return figure_of(ax)


def sections(_: Any, result: Spectrum) -> list[Section]:
    caption = (
        "The line shows what a random graph would fill, and red dots are the eigenvalues outside it. One belongs to "
        "the degrees. Others may be groups, hubs or cliques: planted communities tests whether groups are real."
    )
    return [Section("The spectrum", caption, plot_eigenvalues(result))]
