"""Exact correlations between spins on a planar graph.

Domain walls are perfect matchings of a graph with a vertex for each arc: an uncut edge joins its two arcs, and the rest
pair up within their faces. With Kasteleyn's signs, the mean of a product of edges along a path is a Pfaffian of entries
of the inverse matrix.
"""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import LinearOperator, onenormest, splu

from planted.core.arrays import Array
from planted.core.jit import kernel
from planted.parities.embedding import Embedding
from planted.parities.signed import Signed

MOST_NODES = 2500
LONGEST_FACE = 8
# Past this, rounding errors would show. It happens when the noise is tiny and yet the graph is frustrated.
WORST_CONDITION = 1e11
# A correlation of exactly 0 would be a pivot of 0, so the couplings are shaken by this much.
JITTER = 1e-8


def correlations(graph: Signed, embedding: Embedding, couplings: Array, reference: int) -> Array | None:
    """Return each spin's mean product with the reference, in a connected graph, under exp(Σ couplings·s·s)."""
    tails, faces = _split_faces(np.column_stack([graph.first, graph.second]).ravel().tolist(), embedding)
    order, parents = csgraph.breadth_first_order(graph.matrix, reference)
    keys, children = graph.first.astype(np.int64) * graph.n_nodes + graph.second, order[1:]
    ends = np.sort([children, parents[children]], axis=0).astype(np.int64)
    tree = np.zeros(graph.n_nodes, np.int64)
    tree[children] = keys.searchsorted(ends[0] * graph.n_nodes + ends[1])
    # Round each node, an odd number of the steps must go with their orientation. Each tree edge settles its child.
    signs, wraps = np.ones(len(tails) // 2), np.bincount(tails[[face[0] for face in faces]], minlength=graph.n_nodes)
    along = np.bincount(tails) - wraps + np.bincount(tails[::2], minlength=graph.n_nodes)
    for node in children[::-1]:
        if along[node] % 2 == 0:
            signs[tree[node]], along[parents[node]] = -1, along[parents[node]] + 1
    shaken = np.zeros(len(signs))
    shaken[: graph.n_edges] = couplings + JITTER * np.random.default_rng(0).uniform(0.5, 1.5, graph.n_edges)
    if np.abs(shaken).max() > 150:
        return None
    scales = np.repeat(np.exp(-shaken.clip(0)), 2)
    links = signs * np.exp(2 * shaken.clip(max=0))
    rows, columns = np.array([(face[a], face[b]) for face in faces for b in range(len(face)) for a in range(b)]).T
    arcs = np.arange(0, len(tails), 2)
    half = sparse.csc_array(
        (np.append(scales[rows] * scales[columns], links), (np.append(rows, arcs), np.append(columns, arcs + 1))),
        shape=(len(tails),) * 2,
    )
    try:
        factors = splu(sparse.csc_array(half - half.T))
    except RuntimeError:  # Singular, to working precision.
        return None
    if (
        onenormest(LinearOperator(half.shape, factors.solve, lambda x: factors.solve(x, "T"), dtype=float), t=1)
        > WORST_CONDITION
    ):
        return None
    wanted = (2 * tree[:, None] + np.arange(2)).ravel()
    blocks = np.array_split(wanted, len(wanted) // 256 + 1)
    inverse = np.vstack([factors.solve((np.arange(len(tails))[:, None] == block) * 1.0)[wanted].T for block in blocks])
    stretch = np.column_stack([2 * links[tree], np.ones(graph.n_nodes)]).ravel()
    inverse *= stretch
    inverse *= stretch[:, None]
    branches = sparse.csr_array((np.ones(len(children)), (parents[children], children)), shape=graph.matrix.shape)
    depths = csgraph.shortest_path(branches, indices=reference, unweighted=True).astype(np.int64)
    return _along_paths(inverse, csgraph.depth_first_order(branches, reference)[0], depths).clip(-1, 1)


def _split_faces(tails: list[int], embedding: Embedding) -> tuple[Array, list[list[int]]]:
    """List each face's arcs. Edges of no weight cut the long faces up, which keeps the matrix sparse."""
    faces, following = [], embedding.following.tolist()
    for start in np.unique(embedding.faces, return_index=True)[1].tolist():
        face = [start]
        while following[face[-1]] != start:
            face.append(following[face[-1]])
        while len(face) > LONGEST_FACE:
            faces.append([*face[-4:], len(tails)])
            face[-4:] = [len(tails) + 1]
            tails += [tails[face[0]], tails[faces[-1][0]]]
        faces.append(face)
    return np.array(tails), faces


@kernel
def _along_paths(inverse: Array, order: Array, depths: Array) -> Array:
    """Extend the parent's factorisation by the two rows of each node's edge. Its pivot is the Pfaffians' ratio."""
    size = depths.max() + 1
    rows, path = np.zeros((2 * size, 2 * size)), np.zeros(size, np.int64)
    pivots, products, means = np.ones(size), np.ones(size), np.ones(len(order))
    for node in order[1:]:
        depth = depths[node]
        path[depth] = node
        for row in 2 * depth, 2 * depth + 1:
            for column in range(2, row):
                value = inverse[2 * node + row % 2, 2 * path[column // 2] + column % 2]
                for earlier in range(1, column // 2):
                    one, two = 2 * earlier, 2 * earlier + 1
                    value -= (rows[row, one] * rows[column, two] - rows[column, one] * rows[row, two]) * pivots[earlier]
                rows[row, column] = value
        pivot = -rows[2 * depth + 1, 2 * depth] - 1
        pivots[depth] = 1 / pivot if pivot else 0.0
        means[node] = products[depth] = products[depth - 1] * pivot
    return means
