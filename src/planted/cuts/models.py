"""Graphs with a planted cut."""

from dataclasses import dataclass

import numpy as np

from planted.core.arrays import Array, Seed, generator
from planted.core.errors import positive_number, probability, whole_number
from planted.core.limits import check_graph_size
from planted.graph import pairs
from planted.graph.graph import Edges, Graph


@dataclass(frozen=True, eq=False)
class Split:
    graph: Graph
    truth: Array


def _split(nodes: int, inside: float, across: float, rng: np.random.Generator) -> Split:
    check_graph_size(whole_number("nodes", nodes, least=2))
    truth = rng.permutation(nodes) % 2
    chances = np.where(np.eye(2), probability("inside", inside), probability("across", across))
    return Split(Graph(np.arange(nodes), Edges(*pairs.in_blocks(truth, chances, rng))), truth)


def planted_bisection(nodes: int, *, inside: float, across: float, rng: Seed = 0) -> Split:
    """Two halves, with these chances of an edge inside each and across them."""
    return _split(nodes, inside, across, generator(rng))


def stable_cut(nodes: int, *, density: float, stability: float, rng: Seed = 0) -> Split:
    """A random graph whose maximum cut had its edges made `stability` times heavier.

    That cut then stays the best when any weights grow by up to that factor (Bilu and Linial). It is found by search, so
    past about 60 nodes it may not be the true maximum.
    """
    from planted.cuts.cutting import max_cut

    graph = _split(nodes, probability("density", density), density, random := generator(rng)).graph
    truth, edges = max_cut(graph, prove=nodes <= 60, rng=random).labels, graph.edges
    weights = np.where(truth[edges.source] != truth[edges.target], positive_number("stability", stability), 1.0)
    return Split(Graph(graph.nodes, Edges(edges.source, edges.target, weights)), truth)
