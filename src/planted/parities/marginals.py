"""Each node's chance of either label, given that rows err at random, and an estimate of how often they do."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from planted.core.arrays import Array
from planted.core.run import Run
from planted.numerics.random_bits import seeded
from planted.parities import pfaffians
from planted.parities.planarity import planar_embedding
from planted.parities.search import metropolis
from planted.parities.signed import Signed

# Samples, within a budget of edges visited.
MOST_SAMPLES, LEAST_SAMPLES, BUDGET = 4000, 100, 60_000_000
FITTING_STEPS = 100


@dataclass(frozen=True, eq=False)
class Marginals:
    means: Array  # Of each spin, given the spin of its component's reference.
    exact: bool


def _step(graph: Signed, spins: Array, sharpness: float, run: Run) -> Array:
    """Sweep the nodes, and then flip whole clusters (Swendsen and Wang), which single flips would seldom do.

    Return the root of each node's cluster.
    """
    metropolis(*graph.arrays, spins, np.full(2, 1 / sharpness), seeded(run.rng))
    bonds = ~graph.disagreeing(spins) & (
        run.rng.standard_exponential(graph.n_edges) < sharpness * np.abs(graph.weights)
    )
    roots = graph.follow(np.flatnonzero(bonds))[0]
    spins *= (1 - 2 * run.rng.integers(2, size=graph.n_nodes, dtype=np.int8))[roots]
    return roots


def fit_sharpness(graph: Signed, best: Array, sizes: Array, constant: float, run: Run) -> float:
    """Return the log-odds that a row of weight 1 is right, by stochastic EM on the likelihood of the rows.

    `sizes` are those of the rows' weights, and `constant` is what rows that contradict each other always cost.
    """
    values, counts = np.unique(sizes, return_counts=True)
    if len(values) > 256:
        values, counts = np.quantile(sizes, (np.arange(256) + 0.5) / 256), np.full(256, len(sizes) / 256)
    unit = values @ counts / counts.sum()

    def explaining(cost: float) -> float:
        # Half a row's worth of error keeps the odds finite where nothing is frustrated.
        wanted = min(cost + constant + unit / 2, 0.499 * (values @ counts))
        return (
            optimize.brentq(lambda odds: (values * counts) @ special.expit(-odds * values / unit) - wanted, 0, 1e9)
            / unit
        )

    spins, history = best.copy(), [explaining(graph.cost(best))]
    for _ in run.steps("estimating the noise", int(np.clip(BUDGET // (4 * graph.n_edges + 1), 20, FITTING_STEPS))):
        _step(graph, spins, history[-1], run)
        history.append(explaining(graph.cost(spins)))
    return float(np.mean(history[len(history) // 2 :]))


def infer(graph: Signed, best: Array, sharpness: float, anchored: bool, run: Run) -> Marginals:
    """The reference is the last node if the graph is `anchored` by it, and otherwise the surest one."""
    priority = loyalty = best * (graph.matrix @ best)
    for _ in range(3):  # A reference that is itself in doubt would cast doubt on every other node.
        priority = loyalty + abs(graph.matrix) @ priority / np.maximum(graph.strengths, 1e-300)
    priority[-1] = np.inf if anchored else priority[-1]
    order = np.lexsort([-priority, graph.components])
    references = order[np.flatnonzero(np.diff(graph.components[order], prepend=-1))][graph.components]
    means, left = np.where(references == np.arange(graph.n_nodes), 1.0, 0.0), np.zeros(graph.n_nodes, np.bool_)
    for nodes, part in graph.parts():
        exact = None
        if part.n_nodes <= pfaffians.MOST_NODES and (embedding := planar_embedding(part)):
            # In the gauge of the best labels, the matrix is far better conditioned.
            gauge, reference = best[nodes], int(nodes.searchsorted(references[nodes[0]]))
            couplings = sharpness / 2 * part.weights * gauge[part.first] * gauge[part.second]
            exact = pfaffians.correlations(part, embedding, couplings, reference)
        if exact is None:
            left[nodes] = True
        else:
            means[nodes] = exact * gauge * gauge[reference]
    if left.any():
        spins, total, count = best.copy(), np.zeros(graph.n_nodes), 0
        samples = int(np.clip(BUDGET // graph.n_edges, LEAST_SAMPLES, MOST_SAMPLES))
        for _ in run.steps("sampling labels", samples):
            roots = _step(graph, spins, sharpness, run)
            total, count = total + spins * spins[references] * (roots == roots[references]), count + 1
        means[left] = total[left] / (count + 1)
    return Marginals(means * best[references], not left.any())
