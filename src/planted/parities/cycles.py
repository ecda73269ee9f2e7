"""Cycle inequalities on x, which says how far each edge is cut, and the proofs that they give."""

import heapq

import numpy as np
from scipy import sparse

from planted.core.arrays import Array
from planted.core.jit import kernel, signed
from planted.core.run import Run
from planted.numerics.branching import Incumbent
from planted.numerics.lp import Cuts, LinearProgram, Proof, branch_and_cut
from planted.parities.search import descend
from planted.parities.signed import Signed

VIOLATION = 1e-4
# Each edge is made a little longer, so that of equally violated cycles the shortest is found.
HOP = 1e-5
CYCLES_PER_NODE = 4


def odd_cycles(graph: Signed, cut: Array, run: Run) -> Cuts | None:
    """Find cycles that break the rule of two labels: none is cut an odd number of times."""
    cut = np.clip(cut, 0, 1)
    shares = np.array_split(np.arange(graph.n_nodes), 2)
    found = run.map(lambda sources: _odd_cycles(*graph.slots, cut, sources), shares)
    return _as_cuts(graph, np.concatenate([each[0] for each in found]), np.concatenate([each[1] for each in found]))


def _as_cuts(graph: Signed, terms: Array, lengths: Array) -> Cuts | None:
    """A term is twice an edge, plus 1 if it counts as 1 − x and not as x. Each cycle's terms add up to at least 1."""
    if not len(lengths):
        return None
    rows = np.repeat(np.arange(len(lengths)), lengths)
    matrix = sparse.csr_array((1.0 - 2 * (terms & 1), (rows, terms >> 1)), shape=(len(lengths), graph.n_edges))
    matrix.eliminate_zeros()
    distinct = np.unique(matrix @ np.random.default_rng(0).random(graph.n_edges), return_index=True)[1]
    return matrix[distinct], 1 - np.bincount(rows, terms & 1)[distinct]


@kernel
def _odd_cycles(indptr: Array, neighbours: Array, edges: Array, cut: Array, sources: Array) -> tuple[Array, Array]:
    """Search a graph with two copies of each node. An edge has length x within a copy, and 1 − x between them.

    Paths from a source that reach both copies of a node close an odd cycle, so each need only go half way.
    """
    size = 2 * (len(indptr) - 1)
    distances, seen, done = np.empty(size), np.full(size, -1), np.full(size, -1)
    parents, arrivals = np.empty(size, np.int64), np.empty(size, np.int64)
    branches, used = np.empty(size, np.int64), np.full(size, -1)
    terms, lengths = [0][:0], [0][:0]
    for source in sources:
        start, found = 2 * signed(source), 0
        seen[start], distances[start], branches[start], heap = source, 0, start, [(0.0, start)]
        while heap and found < CYCLES_PER_NODE:
            distance, state = heapq.heappop(heap)
            if done[state] == source or done[state ^ 1] == source:
                continue
            done[state] = source
            for slot in range(indptr[state >> 1], indptr[(state >> 1) + 1]):
                edge = signed(edges[slot])
                for switch in range(2):
                    other = 2 * signed(neighbours[slot]) + (state & 1 ^ switch)
                    further = distance + (1 - cut[edge] if switch else cut[edge]) + HOP
                    if done[other ^ 1] == source:
                        # Two paths that leave the source by the same edge close a cycle that does not pass through it.
                        one, two = branches[state], branches[other ^ 1]
                        fresh = one != two and (used[one] != source or used[two] != source)
                        if fresh and further + distances[other ^ 1] < 1 - VIOLATION:
                            before, found, used[one], used[two] = len(terms), found + 1, source, source
                            terms.append(2 * edge + switch)
                            for end in state, other ^ 1:
                                while end != start:
                                    terms.append(arrivals[end])
                                    end = parents[end]
                            lengths.append(len(terms) - before)
                    elif further < 0.5 and (seen[other] != source or further < distances[other]):
                        seen[other], distances[other] = source, further
                        parents[other], arrivals[other] = state, 2 * edge + switch
                        branches[other] = other if state == start else branches[state]
                        heapq.heappush(heap, (further, other))
    return np.array(terms), np.array(lengths)


def shortcuts(graph: Signed, cut: Array) -> Cuts | None:
    """Find cycles that break the rule of any number of labels: none is cut exactly once."""
    return _as_cuts(graph, *_shortcuts(*graph.slots, np.clip(cut, 0, 1)))


@kernel
def _shortcuts(indptr: Array, neighbours: Array, edges: Array, cut: Array) -> tuple[Array, Array]:
    size = len(indptr) - 1
    distances, seen = np.empty(size), np.full(size, -1)
    parents, arrivals = np.empty(size, np.int64), np.empty(size, np.int64)
    terms, lengths = [0][:0], [0][:0]
    for source in range(size):
        reach = 0.0
        for slot in range(indptr[source], indptr[source + 1]):
            reach = max(reach, cut[edges[slot]] - VIOLATION if neighbours[slot] > source else 0.0)
        seen[source], distances[source], heap = source, 0, [(0.0, source)]
        while heap:
            distance, node = heapq.heappop(heap)
            for slot in range(indptr[node], indptr[node + 1] if distance == distances[node] else 0):
                other, further = signed(neighbours[slot]), distance + cut[edges[slot]] + HOP
                if further < reach and (seen[other] != source or further < distances[other]):
                    seen[other], distances[other], parents[other], arrivals[other] = source, further, node, edges[slot]
                    heapq.heappush(heap, (further, other))
        for slot in range(indptr[source], indptr[source + 1]):
            end, before = signed(neighbours[slot]), len(terms)
            if end > source and seen[end] == source and distances[end] < cut[edges[slot]] - VIOLATION:
                terms.append(2 * signed(edges[slot]) + 1)
                while end != source:
                    terms.append(2 * arrivals[end])
                    end = parents[end]
                lengths.append(len(terms) - before)
    return np.array(terms), np.array(lengths)


def prove(graph: Signed, best: Incumbent, run: Run, most_nodes: int) -> Proof:
    """Bound the cost of two labels, and improve `best`."""
    # A last variable, fixed by its row, carries the cost of cutting nothing.
    program = LinearProgram(np.append(graph.weights, -graph.weights.clip(max=0).sum()))
    program.add(sparse.csr_array(sparse.eye_array(1, graph.n_edges + 1, k=graph.n_edges)), 1)

    def separate(point: Array) -> Cuts | None:
        return odd_cycles(graph, point[:-1], run)

    def rounding(point: Array) -> None:
        surest = np.argsort(-np.abs(point[:-1] - 0.5), kind="stable")
        spins = descend(graph, graph.follow(surest, (point[:-1] > 0.5) != (graph.weights < 0))[1])
        best.offer(graph.cost(spins), spins)

    binary = np.arange(graph.n_edges)
    return branch_and_cut(program, separate, rounding, binary, best, run, floor=0.0, most_nodes=most_nodes)
