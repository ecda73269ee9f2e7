"""Figures of a sweep: curves over one parameter, or a phase diagram over two, with theory drawn on top."""

import json
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from planted.lab.cells import Row
from planted.lab.results import Sweep
from planted.report.style import INK, SIGNAL, colours

MOST_PANELS = 24


def plot_sweep(sweep: Sweep, score: str | None = None) -> Figure:
    """Draw a score against the last varied parameter, or the last two. The rest, and adversaries, get panels."""
    means = [row for row in sweep.means(score) if row["runs"]]
    numeric = [name for name in sweep.varied if all(np.isscalar(row["parameters"].get(name)) for row in means)]
    axes = numeric[-2:] if len(numeric) > 1 and len(_values(means, numeric[-2])) > 3 else numeric[-1:]
    apart = [name for name in ("model", "adversary") if len({row[name] for row in means}) > 1]
    panels: dict[str, list[Row]] = {}
    for row in means:
        rest = [f"{name} = {row['parameters'].get(name)}" for name in sweep.varied if name not in axes]
        words = [f"{name}: {row[name]}" for name in apart] + rest + [row["method"]] * (len(axes) == 2)
        panels.setdefault(", ".join(words), []).append(row)
    shown = list(panels.items())[:MOST_PANELS]
    across = min(max(len(shown), 1), 3)
    down = max(-(-len(shown) // across), 1)
    figure = Figure((2.2 + 4.2 * across, 3.8 * down), layout="constrained")
    points = {json.dumps([row["model"], row["parameters"]]): row for row in means}
    theory = {key: sweep.theory(row) for key, row in points.items()}
    for row in means:
        row["theory"] = dict(theory[json.dumps([row["model"], row["parameters"]])])
        if row["score"] != sweep.scores[0]:
            row["theory"].pop("best", None)
    for at, (title, rows) in enumerate(shown, 1):
        ax = figure.add_subplot(down, across, at)
        ax.set_title(title, size=10, parse_math=False)
        ax.spines[["top", "right"]].set_visible(False)
        (_phases if len(axes) == 2 else _curves)(ax, rows, axes)
    if len(axes) < 2 and shown:
        entries = {
            label: line for ax in figure.axes for line, label in zip(*ax.get_legend_handles_labels(), strict=True)
        }
        figure.legend(entries.values(), entries.keys(), loc="outside right upper", frameon=False, fontsize=9)
    return figure


def _values(rows: list[Row], name: str) -> list[Any]:
    return sorted({row["parameters"][name] for row in rows})


def _curves(ax: Axes, rows: list[Row], axes: list[str]) -> None:
    def place(row: Row) -> Any:
        return row["parameters"][axes[0]] if axes else row["method"]

    for at, method in enumerate(dict.fromkeys(row["method"] for row in rows)):
        own = sorted((row for row in rows if row["method"] == method), key=place)
        mean, low, high = np.array([[row[key] for row in own] for key in ("mean", "low", "high")], float)
        errors = np.nan_to_num(np.abs([mean - low, high - mean]))
        colour = colours(np.array([at]))[0]
        ax.errorbar([*map(place, own)], mean, errors, fmt="o-", ms=3, elinewidth=0.6, color=colour, label=method)
    ax.set(xlabel=axes[0] if axes else "", ylabel=rows[0]["score"])
    low, high = min(row["mean"] for row in rows), max(row["mean"] for row in rows)
    if high > low:  # A few wide intervals must not flatten the curves.
        ax.set_ylim(max(ax.get_ylim()[0], low - 0.15 * (high - low)), min(ax.get_ylim()[1], high + 0.15 * (high - low)))
    theory = sorted({place(row): row["theory"] for row in rows}.items())
    if best := [(x, each["best"]) for x, each in theory if "best" in each]:
        ax.plot(*zip(*best, strict=True), "--", color=INK, label="theory", zorder=3)
    margins = [(x, each["margin"]) for x, each in theory if "margin" in each and axes and not isinstance(x, str)]
    for (left, below), (right, above) in pairwise(margins):
        if (below > 1e-9) != (above > 1e-9):
            ax.axvline(left + (right - left) * below / (below - above), color=INK, ls=":", label="threshold")


def _phases(ax: Axes, rows: list[Row], axes: list[str]) -> None:
    across, up = (_values(rows, name) for name in axes)
    means, margins = np.full((2, len(up), len(across)), np.nan)
    for row in rows:
        cell = up.index(row["parameters"][axes[1]]), across.index(row["parameters"][axes[0]])
        means[cell], margins[cell] = row["mean"], row["theory"].get("margin", np.nan)
    ax.figure.colorbar(ax.pcolormesh(across, up, means, shading="nearest"), ax=ax, label=rows[0]["score"])
    if (margins > 0).any() and (margins <= 0).any() and min(margins.shape) > 1:
        ax.clabel(ax.contour(across, up, margins, [0], colors=SIGNAL), fmt="threshold", fontsize=8)
    ax.set(xlabel=axes[0], ylabel=axes[1])
