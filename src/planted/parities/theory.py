"""Why the best labelling is near the truth, and how near (after Globerson, Roughgarden, Sontag and Yildirim)."""

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse import csgraph

from planted.core.arrays import Array
from planted.core.errors import positive_number, probability
from planted.graph.graph import Graph
from planted.parities.models import Judged


def hamming_error(truth: Array, labels: Array) -> int:
    """Count the wrong nodes, for two labels whose names may be swapped."""
    wrong = int(np.count_nonzero(np.asarray(truth) != labels))
    return min(wrong, len(truth) - wrong)


def wrong_sets(sample: Judged, labels: Array) -> list[Array]:
    """Return flags for each maximal connected set of wrong nodes."""
    wrong, edges = sample.truth != labels, sample.graph.edges
    wrong = wrong if 2 * wrong.sum() <= len(wrong) else ~wrong
    inside = wrong[edges.source] & wrong[edges.target]
    links = sparse.coo_array((np.ones(inside.sum()), (edges.source[inside], edges.target[inside])), (len(wrong),) * 2)
    pieces = csgraph.connected_components(links, directed=False)[1]
    return [pieces == piece for piece in np.unique(pieces[wrong])]


def is_bad(sample: Judged, members: Array) -> bool:
    """Say whether noise touched at least half of the edges that leave a set.

    The flipping lemma: every wrong set of a best labelling is bad, or flipping it would do better.
    """
    edges = sample.graph.edges
    leaving = members[edges.source] != members[edges.target]
    return bool(2 * sample.noisy[leaving].sum() >= leaving.sum())


def filled_in(members: Array, shape: tuple[int, int]) -> Array:
    """Add to a connected set of a grid's cells all but the largest of the pieces outside it. The lemma still holds."""
    pieces, count = ndimage.label(~members.reshape(shape))
    return pieces.ravel() != 1 + np.bincount(pieces.ravel())[1:].argmax() if count else members


def expansion(graph: Graph) -> float:
    """For a regular graph of degree d, return a c such that c·d·|S| edges leave every set S of up to half the nodes."""
    from scipy.sparse.linalg import eigsh

    links = abs(graph.adjacency).sign()
    second, first = eigsh(links, 2, which="LA", v0=np.random.default_rng(0).random(graph.n_nodes), tol=1e-6)[0]
    return float(1 - second / first) / 2


def expander_error(noise: float, expansion: float) -> float:
    """Return the bound 2p/c on the expected share of wrong nodes."""
    return 2 * probability("noise", noise) / positive_number("expansion", expansion)
