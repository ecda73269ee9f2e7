"""Figures of a graph and its groups. Each draws on `ax`, or on a new figure, and returns the figure."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from scipy import sparse

from planted.communities.bulk import density
from planted.communities.result import Communities
from planted.core.arrays import Array
from planted.core.errors import InputError
from planted.graph.conversion import as_graph
from planted.report.layout import force_layout
from planted.report.style import INK, NOISE, SIGNAL, axes, colours, figure_of

MOST_DRAWN_NODES = 3000
MOST_DRAWN_EDGES = 20_000
MOST_DRAWN_GROUPS = 60
MATRIX_CELLS = 400
# A cell of the matrix should expect about this many edges, or it shows only noise.
EDGES_PER_CELL = 8


def adjacency_of(graph: Any, result: Communities) -> sparse.csr_array:
    """Return a graph's adjacency matrix, once it is known to be the graph of this result."""
    converted = as_graph(graph)
    if converted.n_nodes != len(result.labels):
        raise InputError(f"the graph has {converted.n_nodes:,} nodes, and the result has {len(result.labels):,}.")
    return converted.adjacency


def is_summarised(result: Communities) -> bool:
    return int(result.sizes.sum()) > MOST_DRAWN_NODES


def _folded(adjacency: sparse.csr_array, bins: Array, count: int, weights: Array | None = None) -> Array:
    """Add up the edges between each two bins of nodes."""
    cells = np.repeat(bins * np.int32(count), np.diff(adjacency.indptr)) + bins[adjacency.indices]
    return np.bincount(cells, weights, count * count).reshape(count, count).astype(np.float64)


def plot_graph(graph: Any, result: Communities, ax: Axes | None = None) -> Figure:
    """Draw the graph coloured by group. Past 3,000 nodes, draw a disc for each of the largest groups."""
    ax = axes(ax, 6, 6)
    (_draw_groups if is_summarised(result) else _draw_nodes)(ax, adjacency_of(graph, result), result)
    ax.set_aspect("equal", "datalim")
    ax.set_axis_off()
    return figure_of(ax)


def _draw_nodes(ax: Axes, adjacency: sparse.csr_array, result: Communities) -> None:
    kept = np.flatnonzero(result.labels >= 0)
    links, labels = (adjacency[kept][:, kept] != 0).astype(np.float64), result.labels[kept]
    edges = sparse.triu(links).tocoo()
    shown = np.random.default_rng(0).permutation(edges.nnz)[:MOST_DRAWN_EDGES]
    ends = np.column_stack([edges.row, edges.col])[shown]
    places = force_layout(links if edges.nnz < 10 * MOST_DRAWN_EDGES else _symmetric(ends, len(kept)), labels)
    faint = float(np.clip(80 / len(ends) ** 0.8, 0.025, 0.6))
    ax.add_collection(LineCollection(list(places[ends]), colors="#57606a", linewidths=0.5, alpha=faint, zorder=1))
    degrees = np.diff(links.indptr)
    sizes = np.clip(12_000 / len(kept), 7, 110) * np.clip(np.sqrt(degrees / degrees.mean()), 0.5, 4)
    certainty = 0.35 + 0.65 * result.confidence[kept] ** 2
    faces = 1 - (1 - colours(labels if result.k > 1 else labels - 1)) * certainty[:, None]
    ax.scatter(places[:, 0], places[:, 1], s=sizes, c=faces, edgecolors="white", linewidths=0.3, zorder=2)
    for group in range(min(result.k, 18) if result.k > 1 else 0):
        x, y = np.median(places[labels == group], axis=0)
        box = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "edgecolor": "none", "alpha": 0.8}
        ax.text(x, y, str(group), ha="center", va="center", color=INK, bbox=box)


def _symmetric(ends: Array, n_nodes: int) -> sparse.csr_array:
    half = sparse.csr_array((np.ones(len(ends)), (ends[:, 0], ends[:, 1])), shape=(n_nodes, n_nodes))
    return half + half.T


def _draw_groups(ax: Axes, adjacency: sparse.csr_array, result: Communities) -> None:
    count = min(result.k, MOST_DRAWN_GROUPS)
    bins = np.clip(result.labels, 0, count).astype(np.int32)
    links = _folded(adjacency, bins, count + 1)[:count, :count] * (1 - np.eye(count))
    radii = 0.6 * np.sqrt(result.sizes[:count] / result.sizes[:count].sum())
    groups = np.arange(count)
    places = force_layout(sparse.csr_array(links), groups, radii)
    pairs = np.argwhere(np.triu(links))
    strengths = links[pairs[:, 0], pairs[:, 1]] / max(links.max(), 1)
    tints = np.column_stack([np.full((len(pairs), 3), 0.4), 0.05 + 0.5 * strengths])
    ax.add_collection(LineCollection(list(places[pairs]), colors=tints, linewidths=6 * strengths, zorder=1))
    faces = colours(groups if result.k > 1 else groups - 1)
    placing: dict[str, Any] = {"units": "xy", "offsets": places, "offset_transform": ax.transData, "zorder": 2}
    ax.add_collection(EllipseCollection(2 * radii, 2 * radii, 0, facecolors=faces, edgecolors="white", **placing))
    for group in groups[radii > 0.04]:
        text = f"{group}\n{result.sizes[group]:,} nodes" if radii[group] > 0.2 else str(group)
        x, y = places[group]
        ax.text(x, y, text if result.k > 1 else "no groups", ha="center", va="center", color=INK, size=9)
    ax.update_datalim(np.concatenate([places - radii[:, None], places + radii[:, None]]))
    ax.autoscale_view()


def plot_adjacency(graph: Any, result: Communities, ax: Axes | None = None) -> Figure:
    """Draw the adjacency matrix in group order. In a large graph, each cell stands for many nodes."""
    adjacency, ax = adjacency_of(graph, result), axes(ax, 6, 6)
    kept = np.flatnonzero(result.labels >= 0)
    # Sorting within a group by anything that the edges decide would draw patterns that are not there.
    kept = np.random.default_rng(0).permutation(kept)
    order = kept[np.lexsort([level[kept] for level in result.levels])]
    cells = len(kept) if len(kept) <= MATRIX_CELLS else int(np.clip((adjacency.nnz / EDGES_PER_CELL) ** 0.5, 60, 400))
    bins = np.zeros(len(result.labels), np.int32)
    bins[order] = np.arange(len(kept)) * cells // len(kept)
    members = np.bincount(bins[order])
    image = _folded(adjacency, bins, cells, np.abs(adjacency.data)) / np.outer(members, members)
    extent = 0, len(kept), len(kept), 0
    ax.imshow(
        image, cmap="Greys", vmin=0, vmax=np.quantile(image[image > 0], 0.97), extent=extent, interpolation="none"
    )
    starts = np.flatnonzero(np.diff(result.labels[order], prepend=-1))
    for group, start in zip(result.labels[order[starts]], starts, strict=True):
        if result.k > 1 and (size := result.sizes[group]) > len(kept) / 200:
            corners = start + size * np.array([[0, 1, 1, 0, 0], [0, 0, 1, 1, 0]])
            ax.plot(*corners, color=colours(np.array([group]))[0], linewidth=1.6, clip_on=False)
    ax.set(xticks=[], yticks=[], xlabel="Nodes, in group order", xlim=extent[:2], ylim=extent[2:])
    ax.spines[:].set(visible=True, color=NOISE)
    return figure_of(ax)


def plot_spectrum(graph: Any, ax: Axes | None = None) -> Figure:
    """Draw the spectrum of the scaled Bethe Hessian against the range, from −1 to 1, that noise fills."""
    spectrum, ax = density(graph), axes(ax, 9, 3)
    outside = np.abs(spectrum.values) > 1
    edges = np.linspace(-1, 1, int(np.clip(np.sqrt(spectrum.counts.sum()), 10, 50)) + 1)
    # Each value of the quadrature stands for the stretch round it, so its count is spread over that stretch.
    below = np.cumsum(spectrum.counts) - spectrum.counts / 2
    estimated = np.diff(np.interp(edges, spectrum.values, below))
    heights = np.histogram(spectrum.values, edges)[0] if spectrum.exact else estimated
    ax.axvspan(-1, 1, color="#eef1f4", label="The range of noise")
    ax.stairs(heights, edges, fill=True, color=NOISE)
    if outside.any():
        marks = np.full(outside.sum(), 0.12 * heights.max())
        ax.vlines(spectrum.values[outside], 0, marks, color=SIGNAL, linewidth=0.8)
        ax.plot(spectrum.values[outside], marks, "o", color=SIGNAL, markersize=5, label="Beyond it")
    reach = 1.08 * max(np.abs(spectrum.values).max(), 1.05)
    ax.set(xlim=(min(1.08 * spectrum.values.min(), -1.15), reach), yticks=[], xlabel="Eigenvalue")
    ax.spines["left"].set_visible(False)
    ax.legend(frameon=False, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    return figure_of(ax)


def plot_sizes(result: Communities, ax: Axes | None = None) -> Figure:
    """Draw each group's number of nodes."""
    ax, groups = axes(ax, 9, 2.4), np.arange(result.k)
    if result.k <= MOST_DRAWN_GROUPS:
        ax.bar(groups, result.sizes, color=colours(groups))
    else:
        ax.stairs(result.sizes, np.arange(result.k + 1) - 0.5, fill=True, color=colours(groups[:1])[0])
    ax.set(xlabel="Group", ylabel="Nodes")
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_locator(MaxNLocator("auto", integer=True))
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    return figure_of(ax)
