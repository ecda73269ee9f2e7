"""Edges with categorical labels, as in the labelled block model."""

from itertools import product

import numpy as np

from planted.communities.network import Network
from planted.core.arrays import Array, compact, inverse_permutation

MOST_KINDS = 32
# Every pattern of signs is tried for this many of the commonest kinds, and each alone for this many.
COMBINED, SINGLED_OUT = 3, 8


def with_categories(network: Network, slots: Array, labels: Array) -> Network:
    """Give each edge the kind of its label, commonest first. Rows give a slot, and may give one several labels.

    Each set of labels is then a kind of its own. The rarest kinds share the last.
    """
    names = sorted(set(labels.tolist()), key=str)
    codes = dict(zip(names, range(len(names)), strict=True))
    rows = np.unique(slots.astype(np.int64) * len(names) + np.array([codes[label] for label in labels.tolist()]))
    signatures = np.zeros(network.n_slots, np.uint64)
    marks = np.random.default_rng(0).integers(1 << 63, size=len(names), dtype=np.uint64)
    np.add.at(signatures, rows // len(names), marks[rows % len(names)])
    _, kinds, counts = np.unique(signatures, return_inverse=True, return_counts=True)
    ranks = np.minimum(inverse_permutation(np.argsort(-counts, kind="stable")), MOST_KINDS - 1)
    return network.with_kinds(compact(ranks[kinds]).astype(np.uint8), int(ranks.max()) + 1, ranked=False)


def category_views(n_kinds: int) -> list[Array]:
    """Return scores for the kinds. The best has each kind's contrast, which is unknown, so several are tried."""
    views = {(1,) * n_kinds}
    for signs in product((1, 0, -1), repeat=min(n_kinds, COMBINED)):
        views.add(signs + (0,) * (n_kinds - len(signs)))
    for kind, rest in product(range(min(n_kinds, SINGLED_OUT)), (0, -1)):
        views.add(tuple(1 if other == kind else rest for other in range(n_kinds)))
    # Both ends of a spectrum are searched, so a view and its negative are one.
    distinct = {max(view, tuple(-score for score in view)) for view in views if any(view)}
    return [np.array(view, np.float64) for view in sorted(distinct, reverse=True)]
