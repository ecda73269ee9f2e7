"""Reports of clusterings."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from planted.clustering.means import Clustering
from planted.clustering.medians import Medoids
from planted.clustering.points import as_points
from planted.core.arrays import Array
from planted.report.sections import Section, bound_section, table_of
from planted.report.style import INK, SIGNAL, axes, colours, figure_of

MOST_DRAWN, MOST_AXES = 5000, 300


def plot_clusters(points: Any, labels: Array, ax: Axes | None = None) -> Figure:
    """Draw up to 5,000 points, coloured by cluster. Past two dimensions, draw their two principal axes."""
    values, ax, random = as_points(points), axes(ax, 8, 5), np.random.default_rng(0)
    rows = random.permutation(len(values))[:MOST_DRAWN]
    values = values[rows][:, np.sort(random.permutation(values.shape[1])[:MOST_AXES])]
    if values.shape[1] > 2:
        values = values - values.mean(axis=0)
        values = values @ np.linalg.eigh(values.T @ values)[1][:, :-3:-1]
        ax.set(xlabel="First principal axis", ylabel="Second principal axis")
    heights = values[:, 1] if values.shape[1] > 1 else random.random(len(values))
    ax.scatter(values[:, 0], heights, s=np.clip(6000 / len(rows), 4, 30), c=colours(labels[rows]), linewidths=0)
    return figure_of(ax)


def cluster_sections(points: Any, labels: Array) -> list[Section]:
    sizes = np.bincount(labels)
    table = table_of({"cluster": np.arange(len(sizes)), "points": sizes})
    return [
        Section(
            "The clusters",
            "Clusters that overlap here may lie apart in other directions.",
            plot_clusters(points, labels),
            table,
        )
    ]


def sections(points: Any, result: Clustering | Medoids) -> list[Section]:
    found = [*cluster_sections(points, result.labels), bound_section(result.value, result.certificate)]
    if isinstance(result, Clustering) and result.evidence:
        ax, gaps = axes(None, 8, 3), result.evidence.gaps
        ax.errorbar(np.arange(len(gaps)) + 1, gaps, result.evidence.errors, fmt="o-", color=INK, markersize=3)
        ax.plot(result.k, gaps[result.k - 1], "o", color=SIGNAL, zorder=3)
        ax.set(xlabel="k", ylabel="Gap")
        caption = (
            "The gap is how much tighter the clusters are than in a cloud that has none. The red dot is the choice."
        )
        found.append(Section("Why this many?", caption, figure_of(ax)))
    return found
