"""The methods for a clique. Each offers cliques to `best`, and returns a bound on their size."""

import numpy as np
from scipy import special
from scipy.sparse.linalg import LinearOperator, eigsh

from planted.cliques import nuclear
from planted.cliques.evidence import clique_p_value
from planted.cliques.exact import Search
from planted.cliques.heuristics import degrees_within, members_of, peel, wander
from planted.cliques.ordering import MOST_DENSE, Ordered
from planted.core.arrays import Array
from planted.core.limits import check_memory
from planted.core.run import Run
from planted.numerics.branching import Incumbent
from planted.numerics.norms import top_eigenvalue_bound
from planted.numerics.random_bits import seeded

FIRST_BUDGET, BUDGET = 1_000_000, 100_000_000
MOST_CERTIFIED = 3000
# Peeling starts from the neighbourhoods of this many nodes, and of each with a few of its own neighbours.
SEEDS, PARTNERS = 32, 3
MESSAGE_STEPS = 40


def choose(graph: Ordered, best: Incumbent, search: Search, run: Run) -> float:
    # In a sparse graph each node's search is short, and the whole proof is cheap.
    search.advance(FIRST_BUDGET + 40 * len(graph.below) * (graph.density < 0.05))
    if -search.bound >= best.cutoff:
        return np.inf
    rows = graph.bits(np.arange(min(graph.core_size(1 - int(best.value)), MOST_DENSE)))
    planted = _peeled(graph, rows, best, run)
    start = (best.solution if best.solution.max() < len(rows) else np.arange(1)).astype(np.int64)
    steps = len(start) + (300 if planted else min(20_000_000 // len(rows), 30 * len(rows)))
    for members in run.map(lambda state: wander(rows, start, steps, state), [seeded(run.rng) for _ in range(2)]):
        best.offer(-len(members), members)
    search.advance(BUDGET / (4 if planted else 1))
    promising = best.value**2 * (1 - graph.density) > 3 * graph.size * graph.density
    return (
        _certificate(graph, best)
        if -search.bound < best.cutoff and promising and graph.size <= MOST_CERTIFIED
        else np.inf
    )


def _peeled(graph: Ordered, rows: Array, best: Incumbent, run: Run) -> bool:
    """Among a member's neighbours, a planted clique is √2 times as plain. Say whether one was found."""
    everyone = np.arange(len(rows))

    def around(seed: int) -> Array:
        near = members_of(rows[seed])
        partners = near[np.argsort(-degrees_within(rows, near), kind="stable")[:PARTNERS]]
        starts = [near, *(members_of(rows[seed] & rows[partner]) for partner in partners)]
        return max((peel(rows, nodes) for nodes in starts), key=len)

    seeds = np.argsort(-degrees_within(rows, everyone), kind="stable")[: min(SEEDS, len(rows) // 50 + 2)].tolist()
    for step in run.steps("peeling", len(seeds) // 2):
        for members in run.map(around, seeds[2 * step : 2 * step + 2]):
            best.offer(-len(members), members)
        if clique_p_value(graph.degrees, best.solution) < 1e-30:
            return True
    return False


def _offer_top(graph: Ordered, scores: Array, best: Incumbent) -> None:
    """Clean up the leading nodes into a clique, for several guesses at how many there are."""
    ranked = np.argsort(-scores, kind="stable")[:MOST_DENSE]
    rows, size = graph.bits(ranked), 4
    while size < 2 * len(ranked) and (size <= 4 * graph.size**0.5 or size <= -4 * best.value):
        members = peel(rows, np.arange(min(size, len(ranked))))
        best.offer(-len(members), ranked[members])
        size *= 2


def by_degree(graph: Ordered, best: Incumbent, search: Search, run: Run) -> float:
    _offer_top(graph, graph.degrees, best)
    return np.inf


def by_spectrum(graph: Ordered, best: Incumbent, search: Search, run: Run) -> float:
    centred = LinearOperator(
        (graph.size,) * 2, lambda x: graph.times(x) - graph.density * (x.sum() - x), dtype=np.float32
    )
    if graph.density < 1:
        vector = eigsh(centred, 1, which="LA", v0=run.rng.standard_normal(graph.size), tol=1e-3)[1][:, 0]
        _offer_top(graph, vector * np.sign(np.sum(vector**3)), best)
    return by_degree(graph, best, search, run) if graph.density == 1 else np.inf


def by_messages(graph: Ordered, best: Incumbent, search: Search, run: Run) -> float:
    """Track each node's chance of membership, for several guesses at the clique's size at once."""
    density = min(graph.density, 0.999)
    spread = (1 - density) / density
    sizes = np.clip(np.sqrt(graph.size / spread) * np.array([0.7, 1, 1.4, 2.5]), 3, None).clip(max=graph.size / 2)
    chances = np.tile(sizes / graph.size, (graph.size, 1))
    previous, fields = np.zeros_like(chances), chances
    for _ in run.steps("passing messages", MESSAGE_STEPS):
        fields = graph.times(chances.astype(np.float32)) / density - (chances.sum(axis=0) - chances)
        fields -= spread * (chances * (1 - chances)).sum(axis=0) * previous  # Onsager's term removes each node's echo.
        shift = special.logit(sizes / graph.size) - np.quantile(fields, 0.99, axis=0)
        for _ in range(20):
            shift += np.log(sizes / (special.expit(fields + shift).sum(axis=0) + 1e-30))
        previous, chances = chances, special.expit(fields + shift)
    for scores in fields.T:
        _offer_top(graph, scores, best)
    return np.inf


def _allowed(graph: Ordered) -> Array:
    check_memory(30 * graph.size**2, f"the certificate for {graph.size:,} nodes")
    lower = graph.matrix.toarray() > 0
    return lower | lower.T | np.eye(graph.size, dtype=np.bool_)


def _certificate(graph: Ordered, best: Incumbent) -> float:
    return top_eigenvalue_bound(nuclear.dual_matrix(_allowed(graph), best.solution, best.solution))


def by_nuclear_norm(graph: Ordered, best: Incumbent, search: Search, run: Run) -> float:
    """Try the certificate of the spectral guess, which spares solving the program."""
    by_spectrum(graph, best, search, run)
    if (bound := _certificate(graph, best)) < 1 - best.value:
        return bound
    diagonal, solved = nuclear.relax(np.ones((graph.size,) * 2), _allowed(graph), 0.99 - best.value, run)
    _offer_top(graph, diagonal, best)
    return min(bound, solved)
