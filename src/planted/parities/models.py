"""Noisy judgements about known labels, on graphs from the worst to the best for recovery."""

from dataclasses import dataclass

import numpy as np

from planted.core.arrays import Array, Seed, generator
from planted.core.errors import InputError, probability, whole_number
from planted.core.limits import check_graph_size
from planted.graph import pairs
from planted.graph.graph import Edges, Graph
from planted.parities.grids import Grid


@dataclass(frozen=True, eq=False)
class Judged:
    """A signed `graph`, the `truth` behind it, and flags for the rows that noise touched."""

    graph: Graph
    truth: Array
    noisy: Array


def _judged(nodes: int, source: Array, target: Array, noise: float, labels: int, rng: np.random.Generator) -> Judged:
    truth = rng.integers(whole_number("labels", labels, least=2), size=nodes)
    noisy = rng.random(len(source)) < probability("noise", noise)
    signs = np.where((truth[source] == truth[target]) != noisy, 1.0, -1.0)
    return Judged(Graph(np.arange(nodes), Edges(source, target, signs)), truth, noisy)


def path(nodes: int, *, noise: float, rng: Seed = 0) -> Judged:
    """Judgements along a path, each wrong with chance `noise`. One error flips all that follows it."""
    check_graph_size(whole_number("nodes", nodes, least=2))
    return _judged(nodes, np.arange(nodes - 1), np.arange(1, nodes), noise, 2, generator(rng))


def grid(side: int, *, noise: float, torus: bool = False, rng: Seed = 0) -> Judged:
    """Judgements between neighbours in a square grid, or on a torus."""
    check_graph_size(whole_number("side", side, least=3) ** 2)
    random, length = generator(rng), side - (not torus)
    truth, signs, noisy = random.integers(2, size=(side, side)), [], []
    for axis in 1, 0:
        same = (truth == np.roll(truth, -1, axis)).take(range(length), axis)
        noisy.append(random.random(same.shape) < probability("noise", noise))
        signs.append(np.where(same != noisy[-1], 1.0, -1.0))
    return Judged(Grid(*signs), truth.ravel(), np.append(*noisy))


def expander(nodes: int, *, degree: int, noise: float, labels: int = 2, rng: Seed = 0) -> Judged:
    """Judgements on a random regular graph."""
    random = generator(rng)
    return _judged(nodes, *pairs.regular(nodes, degree, random), noise, labels, random)


def ring(nodes: int, *, reach: int, noise: float, rng: Seed = 0) -> Judged:
    """Each node on a ring is judged against the next `reach`. It is no expander, but its minimum cut is 2·reach."""
    if 2 * whole_number("reach", reach, least=1) >= whole_number("nodes", nodes, least=3):
        raise InputError(f"reach is {reach:,}, which needs more than {2 * reach:,} nodes.")
    check_graph_size(nodes, nodes * reach)
    source = np.repeat(np.arange(nodes), reach)
    return _judged(nodes, source, (source + np.tile(np.arange(1, reach + 1), nodes)) % nodes, noise, 2, generator(rng))


def bounded_adversary(sample: Judged, *, rng: Seed = 0) -> Judged:
    """Let an adversary set the noisy rows. It makes them agree with a false labelling, in which the nodes that noise
    hit hardest are flipped. So some of those rows become true, and no other row changes."""
    edges, size = sample.graph.edges, len(sample.truth)
    ends = np.append(edges.source, edges.target)
    hit = 2 * np.bincount(ends, np.tile(sample.noisy, 2), size) >= np.bincount(ends, minlength=size)
    false = np.where(hit, (sample.truth + 1) % (sample.truth.max() + 1), sample.truth)
    same = np.where(sample.noisy, *(labels[edges.source] == labels[edges.target] for labels in (false, sample.truth)))
    graph = Graph(sample.graph.nodes, Edges(edges.source, edges.target, np.where(same, 1.0, -1.0)))
    return Judged(graph, sample.truth, sample.noisy)
