"""Branch and bound with greedy colouring on bitsets. Each node in turn is tried as the clique's last member."""

import numpy as np

from planted.cliques.ordering import Ordered
from planted.core.arrays import Array
from planted.core.jit import kernel, unsigned
from planted.core.limits import check_memory
from planted.core.run import Run
from planted.numerics.bitsets import bit, lowest
from planted.numerics.branching import Incumbent

# The lanes share out the nodes, and learn of each other's cliques between slices of work.
LANES, FIRST_SLICE, LONGEST_SLICE = 2, 100_000, 30_000_000


class Search:
    """A search that can be paused. `best` holds minus the size of a clique, and its members."""

    def __init__(self, graph: Ordered, best: Incumbent, run: Run) -> None:
        self._graph, self._best, self._run, self._slice = graph, best, run, FIRST_SLICE
        self._colours, width = graph.colours(), int(np.diff(graph.indptr).max()) + 1
        words, depth = (width + 63) // 64, self._colours + 1
        check_memory(LANES * (8 * (depth + width) * words + 8 * depth * width), "the search for a clique")
        self._lanes = [
            (
                np.array([lane, -1]),  # The node in hand, and the depth.
                np.zeros((width, words), np.uint64),
                np.zeros((depth + 1, words), np.uint64),
                np.zeros((depth, width, 2), np.int32),
                np.zeros(depth, np.int64),
                np.full(graph.size, -1, np.int32),
            )
            for lane in range(LANES)
        ]

    @property
    def bound(self) -> int:
        """The most members that a clique can have."""
        left = np.diff(self._graph.indptr)[min(lane[0][0] for lane in self._lanes) :]
        return max(int(-self._best.value), min(self._colours, int(left.max(initial=-1)) + 1))

    def advance(self, budget: float) -> None:
        """Go on until the gap closes, or each lane has done about this many operations on words."""
        for _ in self._run.steps("searching for a larger clique", 1 << 60):
            if budget <= 0 or -self.bound >= self._best.cutoff:
                break
            shared = self._graph.indptr, self._graph.below, int(-self._best.value), self._slice
            for members in self._run.map(lambda lane: _search(*shared, *lane), self._lanes):  # noqa: B023
                self._best.offer(-len(members), members)
            budget, self._slice = budget - self._slice, min(2 * self._slice, LONGEST_SLICE)


@kernel
def _search(
    indptr: Array,
    below: Array,
    size: int,
    budget: int,
    state: Array,
    rows: Array,
    candidates: Array,
    branches: Array,
    counts: Array,
    places: Array,
) -> Array:
    """Return the largest clique above `size` that was met, or nothing. `branches` holds nodes and their colours."""
    root, depth, found = state[0], state[1], np.empty(0, np.int64)
    uncoloured, allowed = np.empty(rows.shape[1], np.uint64), np.empty(rows.shape[1], np.uint64)
    while root < len(indptr) - 1 and budget > 0:
        start, width = indptr[root], indptr[root + 1] - indptr[root]
        words = (width + 63) // 64
        if depth < 0:
            if width < size:
                root += LANES
                continue
            budget -= _load(indptr, below, root, rows, candidates[0], places)
        else:
            if counts[depth] == 0 or depth + 1 + branches[depth, counts[depth] - 1, 1] <= size:
                depth -= 1
                root += LANES * (depth < 0)
                continue
            counts[depth] -= 1
            node = branches[depth, counts[depth], 0]
            candidates[depth, node >> 6] &= ~bit(node)
            for word in range(words):
                candidates[depth + 1, word] = candidates[depth, word] & rows[node, word]
        depth += 1
        if depth + 1 > size:
            size, found = depth + 1, np.full(depth + 1, root)
            for level in range(depth):
                found[level] = below[start + branches[level, counts[level], 0]]
        first, colour, count = 0, 0, 0
        for word in range(words):
            uncoloured[word] = candidates[depth, word]
        while first < words:
            if uncoloured[first] == 0:
                first += 1
                continue
            colour += 1
            for word in range(first, words):
                allowed[word] = uncoloured[word]
            for word in range(first, words):
                while allowed[word]:
                    node = 64 * word + lowest(allowed[word])
                    uncoloured[word] &= ~bit(node)
                    allowed[word] &= allowed[word] - unsigned(1)
                    for later in range(word, words):
                        allowed[later] &= ~rows[node, later]
                    budget -= 4 + words - word
                    if depth + 1 + colour > size:
                        branches[depth, count, 0], branches[depth, count, 1], count = node, colour, count + 1
        counts[depth] = count
    state[0], state[1] = root, depth
    return found


@kernel
def _load(indptr: Array, below: Array, root: int, rows: Array, candidates: Array, places: Array) -> int:
    """Set up the graph among a node's earlier neighbours. Return the work done."""
    start, width, work = indptr[root], indptr[root + 1] - indptr[root], 0
    candidates[:] = 0
    for at in range(width):
        node = below[start + at]
        places[node] = at
        rows[at, : (width + 63) // 64] = 0
        candidates[at >> 6] |= bit(at)
        work += 10 + indptr[node + 1] - indptr[node]
        for slot in range(indptr[node], indptr[node + 1]):
            other = places[below[slot]]
            if other >= 0:
                rows[at, other >> 6] |= bit(other)
                rows[other, at >> 6] |= bit(at)
    for at in range(width):
        places[below[start + at]] = -1
    return work
