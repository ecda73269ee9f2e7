"""The Bethe Hessian, scaled so that the bulk of its spectrum lies within ±1.

With a coupling x on each edge, H = I + diag(Σ x²/(1 − x²)) − x/(1 − x²). Equal couplings x = 1/r give the usual
(r² − 1)I − rA + D, up to a factor. Scaling H by its diagonal turns its negative eigenvalues into eigenvalues above 1
of the off-diagonal part, and those for −x into eigenvalues below −1.
"""

import numpy as np

from planted.communities.network import Network
from planted.core.arrays import Array
from planted.core.jit import kernel, single, unsigned
from planted.core.run import Run
from planted.numerics.operator import Operator

# A graph that barely branches, such as a chain, would get couplings of 1, where H is singular.
MOST_COUPLING = 0.9


def bethe_operator(
    network: Network, scores: Array, classes: Array, run: Run, triangles: Array | None = None
) -> Operator:
    """Build the scaled operator for couplings in proportion to each kind's score.

    The couplings are set where noise just stops spreading: a non-backtracking walk with weights x² branches by 1.
    What the degrees explain is projected out, within each of the nodes' `classes`. If those cover only part of the
    network, it is several graphs of that size, which each get their own operator.

    With `triangles`, an edge that has t of them is taken as part of a clique of t + 2 nodes, and the walk may not
    return through the clique that it came by.
    """
    size, copies = len(classes), network.n_nodes // len(classes)
    scores = scores.astype(np.float32)
    sides = [slice(None)] if network.sides is None else [network.sides[:size] == side for side in (0, 1)]
    damping = np.empty(size, np.float32)
    for side in sides:
        damping[side] = _node_factors(network.degrees[:size][side], network.n_slots / copies)
    triangles = np.zeros(network.n_slots, np.uint8) if triangles is None else triangles
    strongest = MOST_COUPLING / (np.abs(scores).max() * damping.max() ** 2)
    damping = np.tile(damping, copies)
    values = np.empty(network.n_slots, np.float32)
    squares, fourths, diagonal, totals = np.empty((4, network.n_nodes))
    arrays = network.indptr, network.indices
    run.map(
        lambda rows: _couple(*network.arrays, triangles, scores, damping, values, squares, fourths, *rows),
        network.chunks,
    )
    onward, arriving = np.maximum(squares**2 - fourths, 0).reshape(copies, -1), squares.reshape(copies, -1) + 1e-300
    # A walk on a bipartite graph alternates between the sides, so it branches by their geometric mean.
    branching = np.prod([onward[:, side].sum(axis=1) / arriving[:, side].sum(axis=1) for side in sides], axis=0)
    branching **= 1 / len(sides)
    strength = np.repeat(1 / np.sqrt(np.maximum(branching, strongest**-2)), size)
    run.map(lambda rows: _weigh(network.indptr, triangles, strength, values, diagonal, totals, *rows), network.chunks)
    scale = (1 / np.sqrt(diagonal * _dense_bulk(network, scores, size))).astype(np.float32)
    run.map(lambda rows: _scale(*arrays, scale, values, *rows), network.chunks)
    classes = (classes + (classes.max() + 1) * np.arange(copies)[:, None]).ravel()
    removed = scale * totals
    removed /= np.sqrt(np.bincount(classes, removed**2) + 1e-300)[classes]
    return Operator(*arrays, values, removed.astype(np.float32), classes.astype(np.uint32), copies)


def _node_factors(degrees: Array, n_slots: float) -> Array:
    """Return each node's factor in the couplings of its edges. It is 1 for degrees that chance could give.

    A hub past √(2m) edges is damped, or it alone would set every coupling. A node far below the usual degree is
    raised, or a group of such nodes would be lost in the noise of the others.
    """
    hubs = np.minimum(np.sqrt(n_slots) / degrees, 1)
    usual = (degrees * (degrees - 1)) @ hubs**2 / degrees.sum()
    quiet = np.maximum(usual / (degrees + 2 * np.sqrt(degrees + 1)), 1)
    return np.sqrt(hubs * np.sqrt(quiet)).astype(np.float32)


def _dense_bulk(network: Network, scores: Array, size: int) -> float:
    """Return how much the bulk shrinks at density p, where an entry's variance is p(1 − p), and no longer p."""
    degree = network.n_slots / network.n_nodes
    density = degree / (size - 1) * (network.kind_shares @ scores) ** 2 / (network.kind_shares @ scores**2)
    return min(np.sqrt(max(1 - density, 0)) + density / np.sqrt(degree), 1)


@kernel
def _couple(
    indptr: Array,
    indices: Array,
    kinds: Array,
    triangles: Array,
    scores: Array,
    damping: Array,
    values: Array,
    squares: Array,
    fourths: Array,
    first: int,
    last: int,
) -> None:
    for node in range(first, last):
        square_sum = fourth_sum = single(0)
        for slot in range(unsigned(indptr[node]), unsigned(indptr[node + 1])):
            value = scores[kinds[slot]] * (damping[node] * damping[indices[slot]])
            values[slot] = value
            square_sum += value * value
            fourth_sum += value * value * value * value * (single(1) + single(triangles[slot]))
        squares[node], fourths[node] = square_sum, fourth_sum


@kernel
def _weigh(
    indptr: Array,
    triangles: Array,
    strength: Array,
    values: Array,
    diagonal: Array,
    totals: Array,
    first: int,
    last: int,
) -> None:
    one = single(1)
    for node in range(first, last):
        on_diagonal, total = 1.0, 0.0
        for slot in range(unsigned(indptr[node]), unsigned(indptr[node + 1])):
            coupling = single(strength[node]) * values[slot]
            values[slot] = coupling / ((one - coupling) * (one + coupling + single(triangles[slot]) * abs(coupling)))
            on_diagonal += coupling * values[slot]
            total += abs(values[slot])
        diagonal[node], totals[node] = on_diagonal, total


@kernel
def _scale(indptr: Array, indices: Array, scale: Array, values: Array, first: int, last: int) -> None:
    for node in range(first, last):
        for slot in range(unsigned(indptr[node]), unsigned(indptr[node + 1])):
            values[slot] *= scale[node] * scale[indices[slot]]
