"""Local search for two labels: annealing, then tabu search."""

from functools import partial, reduce

import numpy as np

from planted.core.arrays import Array, compact
from planted.core.jit import inlined, kernel
from planted.core.run import Run
from planted.numerics.random_bits import below, seeded, uniform
from planted.parities.signed import Signed

MOST_CHAINS = 12
# A chain's sweeps, within a budget of slots visited.
MOST_SWEEPS, LEAST_SWEEPS, BUDGET = 4000, 30, 400_000_000
# Temperatures, against the typical field on a node from random neighbours.
HOT, COLD = 0.75, 0.08
TABU_SWEEPS = 10
STAGES = 20


def improve(graph: Signed, start: Array, run: Run) -> Array:
    """Return spins at least as good as `start`. Half of the chains melt it whole, and the rest only in part."""
    sweeps = int(
        np.clip(min(BUDGET // (2 * graph.n_edges + graph.n_nodes), 10 * graph.n_nodes), LEAST_SWEEPS, MOST_SWEEPS)
    )
    field = float(np.median(np.sqrt((graph.matrix**2).sum(axis=1)[graph.strengths > 0])))

    def chain(task: tuple[float, Array]) -> Array:
        spins, temperatures = start.copy(), field * np.linspace(task[0], COLD, sweeps)
        for stage in np.array_split(temperatures, STAGES):
            if not run.out_of_time():
                metropolis(*graph.arrays, spins, stage, task[1])
        return tabu(graph, spins, min(TABU_SWEEPS, sweeps // 20) * graph.n_nodes * (not run.out_of_time()), task[1])

    count = int(np.clip(BUDGET // (4 * sweeps * graph.n_edges) // 2 * 2, 2, MOST_CHAINS))
    found = run.map(chain, [(HOT * (1 - 0.3 * (at % 2)), seeded(run.rng)) for at in range(count)])
    return reduce(partial(_fuse, graph), sorted([descend(graph, start), *found], key=graph.cost))


def _fuse(graph: Signed, best: Array, other: Array) -> Array:
    """Flip any region in which the other spins differ and do better."""
    differences = best * other
    regions = compact(graph.follow(np.flatnonzero(differences[graph.first] == differences[graph.second]))[0])
    return best * descend(graph.merged(regions, best), np.ones(regions.max() + 1, np.int8))[regions]


def descend(graph: Signed, start: Array) -> Array:
    spins = start.copy()
    metropolis(*graph.arrays, spins, np.zeros(8), np.zeros(1, np.uint64))
    return spins


@kernel
def _fields(indptr: Array, neighbours: Array, weights: Array, spins: Array) -> Array:
    fields = np.zeros(len(spins))
    for node in range(len(spins)):
        for slot in range(indptr[node], indptr[node + 1]):
            fields[node] += weights[slot] * spins[neighbours[slot]]
    return fields


@kernel
def metropolis(
    indptr: Array, neighbours: Array, weights: Array, spins: Array, temperatures: Array, state: Array
) -> None:
    """Sweep once at each temperature, for the distribution exp(−cost / temperature)."""
    fields = _fields(indptr, neighbours, weights, spins)
    for temperature in temperatures:
        for node in range(len(spins)):
            loss = spins[node] * fields[node]
            if loss <= 0 or (loss < 16 * temperature and uniform(state) < np.exp(-loss / temperature)):
                spins[node] = -spins[node]
                change = 2.0 * spins[node]
                for slot in range(indptr[node], indptr[node + 1]):
                    fields[neighbours[slot]] += change * weights[slot]


def tabu(graph: Signed, start: Array, moves: int, state: Array, *, balanced: bool = False) -> Array:
    """Make the best move that was not made lately, again and again. `balanced` keeps to equal halves."""
    return _tabu(*graph.arrays, start.copy(), moves, balanced, state)


@inlined
def _set(tree: Array, place: int, value: float) -> None:
    """Change a leaf of a tree in which each branch holds the least value below it."""
    tree[place] = value
    while place > 1:
        value, place = min(value, tree[place ^ 1]), place >> 1
        if tree[place] == value:
            break
        tree[place] = value


@kernel
def _tabu(
    indptr: Array, neighbours: Array, weights: Array, spins: Array, moves: int, balanced: bool, state: Array
) -> Array:
    size, leaves, fields = len(spins), 1, _fields(indptr, neighbours, weights, spins)
    while leaves < size:
        leaves *= 2
    # Branch 2 holds the losses of the free nodes of spin −1, and branch 3 those of spin 1.
    tree, excess = np.full(4 * leaves, np.inf), 0
    for node in range(size):
        _set(tree, (2 + (spins[node] > 0)) * leaves + node, spins[node] * fields[node])
        excess += spins[node]
    longest = max(size // 8, 1)
    releases, banned = np.full(2 * longest + 2, -1), np.zeros(size, np.bool_)
    best, made, saved = spins.copy(), np.empty(moves, np.int32), 0
    cost, least = 0.0, 0.0 if not balanced or abs(excess) <= 1 else np.inf
    for move in range(moves):
        place = 1 if not balanced or excess == 0 else 2 + (excess > 0)
        node = releases[move % len(releases)]
        if node >= 0:
            releases[move % len(releases)], banned[node] = -1, False
            _set(tree, (2 + (spins[node] > 0)) * leaves + node, spins[node] * fields[node])
        if tree[place] == np.inf:
            break
        while place < 2 * leaves:
            left, right = tree[2 * place], tree[2 * place + 1]
            place = 2 * place + (right < left or (right == left and uniform(state) < 0.5))
        node, cost = place % leaves, cost + tree[place]
        _set(tree, place, np.inf)
        spins[node], banned[node], made[move] = -spins[node], True, node
        excess += 2 * spins[node]
        due = move + 2 + below(state, 1 + below(state, longest))
        while releases[due % len(releases)] >= 0:
            due += 1
        releases[due % len(releases)] = node
        for slot in range(indptr[node], indptr[node + 1]):
            other = neighbours[slot]
            fields[other] += 2.0 * spins[node] * weights[slot]
            if not banned[other]:
                _set(tree, (2 + (spins[other] > 0)) * leaves + other, spins[other] * fields[other])
        if cost < least and (not balanced or abs(excess) <= 1):
            for earlier in range(saved, move + 1):
                best[made[earlier]] *= -1
            least, saved = cost, move + 1
    return best
