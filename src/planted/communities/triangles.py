"""Triangles, and the edges that lie in small cliques.

The block model takes a node's neighbours as independent witnesses. In a clique they only repeat each other.
"""

import numpy as np
from scipy import special

from planted.communities.network import Network
from planted.core.arrays import Array
from planted.core.jit import kernel, signed, unsigned
from planted.core.run import Run

# An edge is in a clique when chance, at twice the configuration model's rate, gives its triangles less often than this.
UNLIKELY = 0.03
MOST_COUNTED = 255


def count_triangles(network: Network, run: Run) -> Array:
    """Return the number of triangles on each slot's edge, up to 255."""
    counts = np.zeros(network.n_slots, np.uint8)
    run.map(lambda rows: _count(network.indptr, network.indices, counts, *rows), network.chunks)
    return counts


def clique_triangles(network: Network, run: Run) -> Array:
    """Return, for each slot, its triangles if they are far more than the degrees explain, and otherwise 0."""
    counts, onward = count_triangles(network, run), network.degrees - 1
    slots = np.flatnonzero(counts)
    sources = np.searchsorted(network.indptr, slots, side="right") - 1
    expected = onward[sources] * onward[network.indices[slots]] * (onward @ network.degrees / network.n_slots**2)
    # The largest mean at which each count is unlikely.
    limits = special.gammaincinv(np.arange(1, MOST_COUNTED + 1), UNLIKELY)
    counts[slots[2 * expected > limits[counts[slots] - 1]]] = 0
    return counts


@kernel
def _count(indptr: Array, indices: Array, counts: Array, first: int, last: int) -> None:
    """The end of higher degree counts each edge and writes both its slots, so threads never share one."""
    marked = np.zeros(len(indptr) - 1, np.uint8)
    for node in range(first, last):
        start, stop = unsigned(indptr[node]), unsigned(indptr[node + 1])
        for slot in range(start, stop):
            marked[indices[slot]] = 1
        for slot in range(start, stop):
            other = signed(indices[slot])
            if (indptr[other + 1] - indptr[other], other) < (indptr[node + 1] - indptr[node], node):
                shared, back = 0, indptr[other]
                for theirs in range(unsigned(indptr[other]), unsigned(indptr[other + 1])):
                    shared += marked[indices[theirs]]
                    back += indices[theirs] < node  # Rows are sorted.
                counts[slot] = counts[back] = min(shared, MOST_COUNTED)
        for slot in range(start, stop):
            marked[indices[slot]] = 0
