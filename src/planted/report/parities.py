"""Reports of labellings, cuts and assignments."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from planted.core.arrays import inverse_permutation
from planted.cuts.cutting import Cut
from planted.graph.conversion import as_graph
from planted.markov.inference import Assignment
from planted.markov.model import Model
from planted.parities.result import Labelling
from planted.report.sections import MOST_ROWS, Section, bound_section, table_of
from planted.report.style import axes, binned, figure_of


def plot_signs(graph: Any, result: Labelling | Cut, ax: Axes | None = None) -> Figure:
    """Draw the signed weights with the nodes in label order."""
    edges, ax, size = as_graph(graph).edges, axes(ax, 7, 5.5), len(result.labels)
    ranks = inverse_permutation(np.argsort(result.labels, kind="stable"))
    ends = ranks[np.append(edges.source, edges.target)], ranks[np.append(edges.target, edges.source)]
    image = binned(*ends, None if edges.weight is None else np.tile(edges.weight, 2), (size, size))
    reach = np.quantile(np.abs(image[image != 0]), 0.95) if image.any() else 1
    ax.imshow(image, cmap="RdBu", vmin=-reach, vmax=reach, extent=(0, size, size, 0), interpolation="none")
    for edge in np.cumsum(np.bincount(result.labels))[:-1][:30]:
        ax.plot([edge, edge, np.nan, 0, size], [0, size, np.nan, edge, edge], color="k", linewidth=0.5)
    ax.set(xticks=[], yticks=[], xlabel="Nodes, in label order")
    return figure_of(ax)


def sections(graph: Any, result: Labelling | Cut) -> list[Section]:
    confidence = getattr(result, "confidence", None)
    order = np.argsort(result.labels if confidence is None else confidence, kind="stable")
    return [
        Section(
            "The weights", "Blue is positive and red is negative. Lines divide the labels.", plot_signs(graph, result)
        ),
        bound_section(result.value, result.certificate),
        Section(
            "The nodes",
            f"Up to {MOST_ROWS} of them, with any doubtful ones first.",
            table=table_of(result.columns(), order),
        ),
    ]


def assignment_sections(_: Model, result: Assignment) -> list[Section]:
    states = Section("The assignment", f"Up to {MOST_ROWS} variables.", table=table_of(result.columns()))
    return [bound_section(result.value, result.certificate), states]
