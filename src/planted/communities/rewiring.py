"""Random graphs with a network's degrees and weights, to calibrate tests on small graphs."""

import numpy as np

from planted.communities.network import Network
from planted.core.arrays import Array
from planted.core.jit import kernel

# Swaps tried for each edge before the first sample, and between samples.
FIRST_SWAPS = 20
LATER_SWAPS = 3


class Rewiring:
    """A Markov chain of edge swaps, which is uniform over the simple graphs with these degrees."""

    def __init__(self, network: Network, rng: np.random.Generator) -> None:
        self._network = network
        self._rng = rng
        sources = network.sources()
        once = sources < network.indices
        self._ends = np.column_stack([sources[once], network.indices[once]]).astype(np.int32)
        if network.sides is not None:
            flipped = network.sides[self._ends[:, 0]] == 1
            self._ends[flipped] = self._ends[flipped, ::-1]
        self._kinds = network.kinds[once]
        self._linked = np.eye(network.n_nodes, dtype=np.bool_)  # The diagonal bars self-loops.
        self._linked[sources, network.indices] = True
        self._advance(FIRST_SWAPS)

    def _advance(self, swaps: int) -> None:
        n_edges = len(self._ends)
        draws = self._rng.integers(2 * n_edges, size=(swaps * n_edges, 2), dtype=np.int32)
        # In a bipartite graph, ends are swapped only within a side.
        _swap(self._ends, self._linked, draws if self._network.sides is None else draws & ~1)

    def sample(self, copies: int) -> Network:
        """Return several rewired graphs, each with its kinds shuffled, as the components of one network."""
        network = self._network
        indices = np.empty((copies, network.n_slots), np.uint32)
        kinds = np.empty((copies, network.n_slots), np.uint8)
        for copy in range(copies):
            self._advance(LATER_SWAPS)
            if network.n_kinds > 1:
                self._rng.shuffle(self._kinds)
            offset = copy * network.n_nodes
            _fill_rows(self._ends, self._kinds, network.indptr[:-1].copy(), offset, indices[copy], kinds[copy])
        indptr = np.concatenate([[0], np.cumsum(np.tile(np.diff(network.indptr), copies))])
        return Network(indptr, indices.ravel(), kinds.ravel(), network.n_kinds, sides=network.sides)


@kernel
def _swap(ends: Array, linked: Array, draws: Array) -> None:
    """Try to turn a–b and c–d into a–d and c–b. A draw picks an edge and which end comes first."""
    for attempt in range(len(draws)):
        one, side = draws[attempt, 0] >> 1, draws[attempt, 0] & 1
        two, other_side = draws[attempt, 1] >> 1, draws[attempt, 1] & 1
        a, b = ends[one, side], ends[one, 1 - side]
        c, d = ends[two, other_side], ends[two, 1 - other_side]
        if not (linked[a, d] or linked[c, b]):
            linked[a, b] = linked[b, a] = linked[c, d] = linked[d, c] = False
            linked[a, d] = linked[d, a] = linked[c, b] = linked[b, c] = True
            ends[one, 1 - side], ends[two, 1 - other_side] = d, b


@kernel
def _fill_rows(ends: Array, edge_kinds: Array, cursors: Array, offset: int, indices: Array, kinds: Array) -> None:
    for edge in range(len(ends)):
        for side in range(2):
            node = ends[edge, side]
            indices[cursors[node]] = ends[edge, 1 - side] + offset
            kinds[cursors[node]] = edge_kinds[edge]
            cursors[node] += 1
