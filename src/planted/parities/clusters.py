"""More than two labels, or any number of them: multilevel moves, with a bound from cycles."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from planted.core.arrays import Array, compact, regrouping
from planted.core.jit import kernel
from planted.core.run import Run
from planted.numerics.eigenvalue_bounds import Bound
from planted.numerics.lp import Cuts, LinearProgram, branch_and_cut
from planted.numerics.random_bits import seeded, uniform
from planted.parities.cycles import shortcuts
from planted.parities.packing import packed_weight
from planted.parities.signed import Signed
from planted.parities.spins import MOST_TIGHTENED, Goal, Solved

CHAINS, MOST_CYCLES, PATIENCE = 2, 30, 4
# The annealing sweeps of a cycle, within a budget of slots that a chain visits.
MOST_SWEEPS, BUDGET = 60, 60_000_000


def solve(graph: Signed, k: int | None, anchors: int, goal: Goal, run: Run) -> Solved:
    """Use at most k labels. The last `anchors` nodes, which carry side information, keep the labels 0, 1, 2...."""
    labels = _pieces(graph, graph.weights > 0)
    if not (graph.cost(labels) or anchors) and labels.max() < (k or graph.n_nodes):
        return Solved(labels, Bound(0.0), "propagation")
    starts = [
        (run.rng.integers(k, size=graph.n_nodes) if k else np.arange(graph.n_nodes), rng)
        for rng in run.rng.spawn(CHAINS)
    ]
    labels = min(run.map(lambda start: _search(graph, k, anchors, *start, run), starts), key=graph.cost)
    best, bound = goal.incumbent(graph, labels), packed_weight(graph, labels, run, two_labels=False)
    if bound >= best.cutoff or not (goal.prove or graph.n_nodes <= MOST_TIGHTENED):
        return Solved(labels, Bound(bound), "packing")
    program, n_edges = _program(graph, k, anchors), graph.n_edges

    def separate(point: Array) -> Cuts | None:
        return shortcuts(graph, point[:n_edges])

    def rounding(point: Array) -> None:
        near = point[n_edges + 1 :].reshape(-1, k).argmax(axis=1) if k else _pieces(graph, point[:n_edges] < 0.5)
        near = _moved(graph, k, anchors, near, np.zeros(5), run.rng)
        best.offer(graph.cost(near), near)

    binary = np.arange(n_edges + 1, len(program.cost)) if k else np.arange(n_edges)
    proof = branch_and_cut(program, separate, rounding, binary, best, run, floor=bound, most_nodes=goal.most_nodes)
    return Solved(best.solution, Bound(proof.bound), proof.stage)


def _pieces(graph: Signed, edges: Array) -> Array:
    links = sparse.coo_array((np.ones(edges.sum()), (graph.first[edges], graph.second[edges])), (graph.n_nodes,) * 2)
    return csgraph.connected_components(links, directed=False)[1]


def connected(graph: Signed, labels: Array) -> Array:
    """Split each group into the parts that positive edges join. That adds no disagreement."""
    return _pieces(graph, (labels[graph.first] == labels[graph.second]) & (graph.weights > 0))


def _search(graph: Signed, k: int | None, anchors: int, labels: Array, rng: np.random.Generator, run: Run) -> Array:
    """Each cycle anneals the nodes, and then moves ever larger pieces of the groups."""
    unit, effort = float(np.abs(graph.weights).mean()), BUDGET // (2 * graph.n_edges + (k or 1) * graph.n_nodes)
    sweeps, best, least, idle = int(np.clip(effort // 10, 1, MOST_SWEEPS)), labels, np.inf, 0
    melting = 0.6 * np.sqrt(2 * graph.n_edges / graph.n_nodes) if k else 0.0
    for cycle in range(int(np.clip(effort // (sweeps + 10), 2, MOST_CYCLES))):
        heat = unit * (rng.uniform(0.1, 0.5) if cycle else melting)
        labels = _moved(
            graph, k, anchors, best, np.linspace(heat, 0, sweeps * (1 if cycle else 5 if k else 0) + 3), rng
        )
        labels = _coarsened(graph, k, anchors, labels, rng)
        idle = 0 if (cost := graph.cost(labels)) < least else idle + 1
        best, least = (labels, cost) if cost <= least else (best, least)
        if idle >= PATIENCE or not least or run.out_of_time():
            break
    return best


def _coarsened(graph: Signed, k: int | None, anchors: int, labels: Array, rng: np.random.Generator) -> Array:
    free = graph.second < graph.n_nodes - anchors
    inside = graph.keeping((labels[graph.first] == labels[graph.second]) & free & (graph.weights > 0))
    # Each node joins the neighbour that matters most to them both. Hubs seldom do, so the pieces stay small.
    ties = inside.weights**2 / (inside.strengths[inside.first] * inside.strengths[inside.second])
    ties, closest = ties * rng.uniform(0.5, 1, len(ties)), np.zeros(graph.n_nodes)
    for ends in inside.first, inside.second:
        np.maximum.at(closest, ends, ties)
    chosen = (ties == closest[inside.first]) * 1 + (ties == closest[inside.second])
    pieces = compact(inside.follow(np.flatnonzero(chosen + (rng.random(len(ties)) < 0.6) >= 2))[0])
    if pieces.max() + 1 > 0.95 * graph.n_nodes:
        return labels
    coarse, grouping = graph.merged(pieces), regrouping(pieces, labels if k else compact(labels))
    grouping = _coarsened(coarse, k, anchors, _moved(coarse, k, anchors, grouping, np.zeros(4), rng), rng)
    return _moved(graph, k, anchors, grouping[pieces], np.zeros(2), rng)


def _moved(
    graph: Signed, k: int | None, anchors: int, labels: Array, temperatures: Array, rng: np.random.Generator
) -> Array:
    labels, free = labels.astype(np.int32), graph.n_nodes - anchors
    labels[free:] = np.arange(anchors)
    _move(*graph.arrays, labels, k or 0, free, temperatures, seeded(rng))
    return labels


@kernel
def _move(
    indptr: Array,
    neighbours: Array,
    weights: Array,
    labels: Array,
    k: int,
    free: int,
    temperatures: Array,
    state: Array,
) -> None:
    """Give each free node the label that pulls hardest, after Gumbel noise. With k of 0 it may start a new group."""
    count = k or len(labels) + 1
    pulls, sizes = np.zeros(count), np.zeros(count, np.int32)
    options, listed = np.arange(count), np.zeros(count, np.bool_)
    for label in labels:
        sizes[label] += 1
    empty = [label for label in range(count) if sizes[label] == 0]
    for temperature in temperatures:
        moved = False
        for node in range(free):
            own, found = labels[node], k
            sizes[own] -= 1
            if not k:
                if sizes[own] == 0:
                    empty.append(own)
                options[0], found = empty[-1], 1
            for slot in range(indptr[node], indptr[node + 1]):
                label = labels[neighbours[slot]]
                pulls[label] += weights[slot]
                if not k and not listed[label]:
                    options[found], listed[label], found = label, True, found + 1
            best, top = own, pulls[own] if temperature == 0 else -np.inf
            for at in range(found):
                label = options[at]
                pull, pulls[label], listed[label] = pulls[label], 0, False
                if temperature > 0 and pull > top - 10 * temperature:
                    pull -= temperature * np.log(-np.log(uniform(state)))
                if pull > top:
                    best, top = label, pull
            if not k and sizes[best] == 0:
                empty.pop()
            labels[node], moved = best, moved or best != own
            sizes[best] += 1
        if temperature == 0 and not moved:
            break


def _program(graph: Signed, k: int | None, anchors: int) -> LinearProgram:
    """The variables are each edge's cut, a constant and, with k given, a flag for each node and label."""
    n_edges, n_nodes, k = graph.n_edges, graph.n_nodes, k or 0
    allowed = np.ones((n_nodes, k))
    if anchors:
        allowed[-anchors:] = np.eye(k)
    else:  # Labels can be renamed in the order in which they first appear.
        allowed[np.argsort(-graph.strengths, kind="stable")] = np.tri(n_nodes, k)
    cost = np.concatenate([graph.weights, [-graph.weights.clip(max=0).sum()], np.zeros(allowed.size)])
    program = LinearProgram(cost, np.append(np.ones(n_edges + 1), allowed))

    def add(columns: Array, values: list[int], low: float, high: float = np.inf) -> None:
        parts = np.tile(values, len(columns)), columns.ravel(), np.arange(len(columns) + 1) * len(values)
        program.add(sparse.csr_array(parts, shape=(len(columns), len(cost))), low, high)

    add(np.array([[n_edges]]), [1], 1)
    if k:
        flags = n_edges + 1 + np.arange(allowed.size).reshape(-1, k)
        add(flags, [1] * k, 1, 1)
        terms = np.stack(
            np.broadcast_arrays(np.arange(n_edges)[:, None], flags[graph.first], flags[graph.second]), axis=2
        )
        for sign in 1, -1:
            add(terms[graph.weights > 0].reshape(-1, 3), [1, sign, -sign], 0)
        add(terms[graph.weights < 0].reshape(-1, 3), [-1, -1, -1], -2)
    return program
