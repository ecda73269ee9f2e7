"""Reports of completed matrices, signals and tensors."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from planted.completion.completing import Completion
from planted.report.sections import Section, bound_section, table_of
from planted.report.style import INK, NOISE, SIGNAL, axes, colours, figure_of
from planted.signals.alignment import Alignment
from planted.signals.decoding import Decoding
from planted.signals.pursuit import SparseSignal
from planted.tensors.decomposition import Decomposition

MOST_DRAWN_COMPONENTS, MOST_DRAWN_LINES = 10, 200


def completion_sections(_: Any, result: Completion) -> list[Section]:
    ax, image = axes(None, 8, 2.6), axes(None, 8, 5)
    ax.bar(np.arange(result.rank) + 1, np.nansum(result.factors[0] ** 2, axis=0), color=INK)
    ax.set(xlabel="Component", ylabel="Singular value")
    ordered = (np.argsort(factor[:, 0]) for factor in result.factors)
    rows, columns = (order[:: len(order) // MOST_DRAWN_LINES + 1] for order in ordered)
    figure_of(image).colorbar(image.imshow(result.predict(rows[:, None], columns), aspect="auto", interpolation="none"))
    image.set(xticks=[], yticks=[])
    return [
        Section(
            "The fitted matrix",
            "Rows and columns are sorted by the first component. Blanks are unknown.",
            figure_of(image),
        ),
        Section("The components", "Each bar is how much of the matrix a component explains.", figure_of(ax)),
        *([bound_section(result.value or 0, result.certificate)] if result.certificate else []),
    ]


def sparse_sections(_: Any, result: SparseSignal) -> list[Section]:
    ax, support = axes(None, 9, 3), np.flatnonzero(result.signal)
    ax.vlines(support, 0, result.signal[support], color=SIGNAL)
    ax.plot([0, len(result.signal)], [0, 0], color=NOISE)
    table = table_of(result.columns(), support[np.argsort(-np.abs(result.signal[support]))])
    return [
        Section("The signal", "The table has its largest entries.", figure_of(ax), table),
        bound_section(result.value, result.certificate),
    ]


def decoding_sections(llrs: Any, result: Decoding) -> list[Section]:
    ax, flips = axes(None, 8, 3), np.atleast_2d(result.bits != (np.asarray(llrs) < 0)).sum(axis=1)
    failed = ~np.atleast_1d(result.decoded)
    ax.hist([flips[~failed], flips[failed]], 30, stacked=True, color=[NOISE, SIGNAL], label=["decoded", "failed"])
    ax.set(xlabel="Bits changed", ylabel="Frames")
    ax.legend(frameon=False)
    table = table_of(result.columns(), np.argsort(~failed, kind="stable"))
    return [Section("The frames", "Failures come first in the table.", figure_of(ax), table)]


def alignment_sections(copies: Any, result: Alignment) -> list[Section]:
    ax = axes(None, 9, 3.5)
    for copy, shift in zip(np.asarray(copies)[:30], result.shifts, strict=False):
        ax.plot(np.roll(copy, -shift), color=NOISE, linewidth=0.5)
    ax.plot(result.signal, color=SIGNAL)
    return [
        Section("The signal", "Grey lines are some of the copies, aligned.", figure_of(ax)),
        bound_section(result.value, result.certificate),
    ]


def plot_factors(result: Decomposition) -> Figure:
    """Draw each mode's factor, for the ten heaviest components."""
    figure = Figure((9, 2 * len(result.factors)), layout="constrained")
    for mode, (ax, factor) in enumerate(zip(figure.subplots(len(result.factors)), result.factors, strict=True)):
        for at, column in enumerate(factor.T[:MOST_DRAWN_COMPONENTS]):
            ax.plot(
                column,
                ".-" if len(column) < 30 else "-",
                color=colours(np.array([at]))[0],
                label=None if mode else str(at),
            )
        ax.set_ylabel(f"Mode {mode}")
    figure.legend(loc="outside right upper", frameon=False)
    return figure


def tensor_sections(_: Any, result: Decomposition) -> list[Section]:
    table = table_of({"component": np.arange(result.rank), "weight": result.weights})
    sections = [Section("The factors", "Each colour is one component.", plot_factors(result), table)]
    if result.evidence:
        ax, errors = axes(None, 8, 3), result.evidence.errors.clip(1e-16)
        ax.semilogy(np.arange(len(errors)) + 1, errors, "o-", color=INK, markersize=3)
        ax.axvline(result.rank, color=SIGNAL)
        ax.set(xlabel="Rank", ylabel="Relative error")
        sections.append(Section("Why this rank?", "Past the red line, further components gain little.", figure_of(ax)))
    return sections
