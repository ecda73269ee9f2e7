"""Reports of cliques and bicliques: the matrix before and after reordering."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy import sparse

from planted.cliques.bicliques import Biclique, as_matrix
from planted.cliques.binary import Binary
from planted.cliques.maximum import Clique
from planted.core.arrays import Array, inverse_permutation
from planted.graph.conversion import as_graph
from planted.report.sections import Section, bound_section, table_of
from planted.report.style import SIGNAL, binned

CAPTION = "Dark cells are ones. On the right, the block comes first, with a sample of the rest for scale."


def plot_block(matrix: sparse.csr_array, rows: Array, columns: Array) -> Figure:
    """Draw a 0/1 matrix as given, and with these rows and columns moved to the front."""
    figure, entries = Figure((9, 4.6), layout="constrained"), matrix.tocoo()
    before, after = figure.subplots(1, 2)
    before.imshow(
        binned(entries.row, entries.col, None, matrix.shape), cmap="Greys", vmin=0, aspect="auto", interpolation="none"
    )
    down, across = (
        inverse_permutation(
            np.append(first, np.random.default_rng(0).permutation(np.setdiff1d(np.arange(size), first)))
        )
        for first, size in zip((rows, columns), matrix.shape, strict=True)
    )
    shape = min(matrix.shape[0], 5 * len(rows) + 20), min(matrix.shape[1], 5 * len(columns) + 20)
    near = (down[entries.row] < shape[0]) & (across[entries.col] < shape[1])
    image = binned(down[entries.row[near]], across[entries.col[near]], None, shape)
    after.imshow(image, cmap="Greys", vmin=0, aspect="auto", extent=(0, shape[1], shape[0], 0), interpolation="none")
    after.plot([0, len(columns), len(columns)], [len(rows), len(rows), 0], color=SIGNAL)
    for ax, title in (before, "As given"), (after, "Reordered"):
        ax.set(title=title, xticks=[], yticks=[])
    return figure


def sections(graph: Any, result: Clique) -> list[Section]:
    return [
        Section("The clique", CAPTION, plot_block(as_graph(graph).adjacency, result.members, result.members)),
        bound_section(result.value, result.certificate),
        Section("The members", "", table=table_of({"node": result.nodes[result.members]})),
    ]


def block_sections(matrix: Any, result: Biclique) -> list[Section]:
    ones = Binary.of(as_matrix(matrix), result.threshold).matrix
    return [
        Section("The block", CAPTION, plot_block(ones, result.rows, result.columns)),
        *([bound_section(result.value, result.certificate)] if result.certificate else []),
        Section("Its rows and columns", "", table=table_of(result.table())),
    ]
