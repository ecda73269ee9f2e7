"""Places for the nodes of a drawing."""

import numpy as np
from scipy import sparse

from planted.core.arrays import Array
from planted.core.jit import kernel

ROUNDS = 150
# Edges between groups pull this much less, so that groups stay apart.
ACROSS = 0.25
GRAVITY = 1.0


def force_layout(adjacency: sparse.csr_array, labels: Array, radii: Array | None = None) -> Array:
    """Lay a small graph out by springs (Fruchterman and Reingold), from a start that keeps groups together.

    With `radii`, nodes are discs that also push each other out of the way.
    """
    n_nodes, rng = len(labels), np.random.default_rng(0)
    turns = np.arange(labels.max() + 1)
    spiral = np.sqrt((turns + 0.5) / len(turns)) * np.exp(2.4j * turns)
    places = np.column_stack([spiral.real, spiral.imag])[labels] + rng.normal(0, 0.2 / len(turns) ** 0.5, (n_nodes, 2))
    edges = adjacency.tocoo()
    pulls = edges.data * np.where(labels[edges.row] == labels[edges.col], 1, ACROSS)
    if len(pulls):
        pulls = pulls / np.sqrt(np.prod(np.bincount(edges.row, pulls)[[edges.row, edges.col]], axis=0))
    ends = edges.row.astype(np.int32), edges.col.astype(np.int32)
    xs, ys = places.T.copy()
    for heat in np.geomspace(0.1, 0.002, ROUNDS):
        _relax(xs, ys, *ends, pulls * 2, np.zeros(n_nodes) if radii is None else radii, heat)
    return np.column_stack([xs, ys])


@kernel
def _relax(xs: Array, ys: Array, rows: Array, columns: Array, pulls: Array, radii: Array, heat: float) -> None:
    n_nodes = len(xs)
    push_x, push_y = np.empty(n_nodes), np.empty(n_nodes)
    for node in range(n_nodes):
        sum_x, sum_y = -GRAVITY * xs[node], -GRAVITY * ys[node]
        for other in range(n_nodes):
            dx, dy = xs[node] - xs[other], ys[node] - ys[other]
            square = dx * dx + dy * dy + 1e-7
            push = (1 / n_nodes + 0.5 * max(1.3 * (radii[node] + radii[other]) ** 2 - square, 0) ** 0.5) / square
            sum_x, sum_y = sum_x + dx * push, sum_y + dy * push
        push_x[node], push_y[node] = sum_x, sum_y
    for edge in range(len(rows)):
        push_x[rows[edge]] += (xs[columns[edge]] - xs[rows[edge]]) * pulls[edge]
        push_y[rows[edge]] += (ys[columns[edge]] - ys[rows[edge]]) * pulls[edge]
    for node in range(n_nodes):
        step = min(0.2, heat / (np.hypot(push_x[node], push_y[node]) + 1e-12))
        xs[node] += push_x[node] * step
        ys[node] += push_y[node] * step
