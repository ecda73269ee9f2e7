"""Two labels on a surface, by a minimum T-join in the dual graph.

The edges that a labelling disagrees with meet each frustrated face an odd number of times, and each other face an even
number. In the plane the converse holds, so the lightest such set is the answer. Elsewhere it is a bound, and it is the
answer when its homology is right.
"""

import heapq

import numpy as np
from scipy import sparse

from planted.core.arrays import Array
from planted.core.jit import kernel, signed
from planted.parities.embedding import Embedding
from planted.parities.signed import Signed, incidence

# PyMatching is exact on whole weights up to here. Others are rounded down, which keeps the bound valid.
HEAVIEST = 2**24 - 2


def solve(graph: Signed, embedding: Embedding, cap: float = np.inf) -> tuple[Array, float]:
    """Return spins and a bound. No edge counts for more than `cap`, which may be the cost of any labelling."""
    sides, sizes = embedding.faces.reshape(-1, 2), np.minimum(np.abs(graph.weights), cap)
    n_faces = int(sides.max()) + 1
    frustrated = (np.bincount(sides[graph.weights < 0].ravel(), minlength=n_faces) % 2).astype(np.uint8)
    scale = 1.0 if sizes.max() <= HEAVIEST and not (sizes % 1).any() else HEAVIEST / sizes.max()
    lengths, crossing = np.floor(sizes * scale), np.flatnonzero(sides[:, 0] != sides[:, 1])
    flipped = np.zeros(graph.n_edges, np.bool_)
    if frustrated.any():
        pairs = _matched_faces(sides[crossing], lengths[crossing], frustrated)
        flipped[crossing] = _join(
            *incidence(n_faces, *np.ascontiguousarray(sides[crossing].T)), lengths[crossing], pairs
        )
    return graph.follow(np.arange(graph.n_edges), flipped)[1], float(lengths @ flipped) / scale


def _matched_faces(sides: Array, lengths: Array, frustrated: Array) -> Array:
    from pymatching import Matching

    parts = np.ones(sides.size, np.uint8), np.sort(sides, axis=1).ravel(), np.arange(0, sides.size + 1, 2)
    checks = sparse.csc_matrix(parts, shape=(len(frustrated), len(sides)))
    # Asking for the paths too would double its time and memory.
    nothing = sparse.csc_matrix((0, len(sides)), dtype=np.uint8)
    matching = Matching.from_check_matrix(checks, lengths, faults_matrix=nothing, merge_strategy="smallest-weight")
    return matching.decode_to_matched_dets_array(frustrated)


@kernel
def _join(indptr: Array, neighbours: Array, edges: Array, lengths: Array, pairs: Array) -> Array:
    """Flip the edges of a shortest path between each pair."""
    size = len(indptr) - 1
    flipped, distances = np.zeros(len(lengths), np.bool_), np.empty(size)
    seen, arrivals, sources = np.full(size, -1), np.empty(size, np.int32), np.empty(size, np.int32)
    for pair in range(len(pairs)):
        start, goal = signed(pairs[pair, 0]), signed(pairs[pair, 1])
        seen[start], distances[start], heap = pair, 0, [(0.0, start)]
        while heap[0][1] != goal:
            distance, face = heapq.heappop(heap)
            for slot in range(indptr[face], indptr[face + 1] if distance == distances[face] else 0):
                other, further = signed(neighbours[slot]), distance + lengths[edges[slot]]
                if seen[other] != pair or further < distances[other]:
                    seen[other], distances[other], arrivals[other], sources[other] = pair, further, edges[slot], face
                    heapq.heappush(heap, (further, other))
        while goal != start:
            flipped[arrivals[goal]] ^= True
            goal = sources[goal]
    return flipped
