"""OR-Library's p-median files: a line with the numbers of nodes, edges and medians, and then a line for each edge."""

import re

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from planted.core.arrays import Array
from planted.core.errors import InputError
from planted.core.limits import check_memory

HEADING = re.compile(rb"\s*(\d{1,9})[ \t]+(\d{1,9})[ \t]+(\d{1,9})[ \t]*\r?\n[\d\s]*")


def read_medians(data: bytes) -> tuple[Array, int] | None:
    """Return the lengths of the shortest paths, and k. Return None for any other file."""
    if not (match := HEADING.fullmatch(data)):
        return None
    (size, count, k), words = map(int, match.groups()), data.split()[3:]
    if len(words) != 3 * count or not 0 < k <= size:
        return None
    edges = np.array(words, np.float64).reshape(-1, 3)
    if not count or edges[:, :2].min() < 1 or edges[:, :2].max() > size:
        return None
    check_memory(30 * size**2, f"the distance matrix of {size:,} nodes")
    ends = np.sort(edges[::-1, :2].astype(np.int32) - 1, axis=1)
    ends, last = np.unique(ends, axis=0, return_index=True)  # The last repeat of an edge is the one that counts.
    distances = csgraph.shortest_path(
        sparse.csr_array((edges[::-1, 2][last], tuple(ends.T)), shape=(size, size)), directed=False
    )
    if np.isinf(distances).any():
        raise InputError("the graph is not connected, so some distances are infinite.")
    return distances, k
