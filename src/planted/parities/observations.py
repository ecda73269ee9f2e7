"""From a user's graph to the signed graph that is solved: every row counts, and nodes go in sorted-name order."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from planted.core.arrays import Array, inverse_permutation, is_whole
from planted.core.errors import InputError
from planted.core.words import quoted
from planted.graph.graph import Graph
from planted.graph.merging import MERGING
from planted.parities.embedding import Embedding
from planted.parities.grids import Grid
from planted.parities.signed import Signed


@dataclass(frozen=True, eq=False)
class Observations:
    """Rows between nodes, numbered by rank. Any nodes after the graph's own stand for labels."""

    n_nodes: int
    source: Array
    target: Array
    weights: Array

    @classmethod
    def of(cls, graph: Graph, signs: bool) -> "Observations":
        edges, ranks = graph.edges, inverse_permutation(graph.name_order)
        weights = np.ones(len(edges)) if edges.weight is None else np.sign(edges.weight) if signs else edges.weight
        if not weights.any():
            raise InputError("the graph has no edges of any weight.")
        return cls(graph.n_nodes, ranks[edges.source], ranks[edges.target], weights)

    def with_side(self, codes: Array, weights: Array, k: int) -> "Observations":
        """Join each node that has a noisy label to a node that stands for it. Two labels need only one such node."""
        nodes = np.flatnonzero(codes >= 0)
        anchors = self.n_nodes + (codes[nodes] if k > 2 else 0 * nodes)
        pulls = weights[nodes] * (1 if k > 2 else 1 - 2 * codes[nodes])
        rows = np.append(self.source, nodes), np.append(self.target, anchors), np.append(self.weights, pulls)
        return Observations(self.n_nodes + (k if k > 2 else 1), *rows)

    @cached_property
    def signed(self) -> Signed:
        return Signed.of(self.n_nodes, self.source, self.target, self.weights)

    @property
    def whole(self) -> bool:
        return is_whole(self.weights)

    def cost(self, labels: Array) -> float:
        return float(np.abs(self.weights) @ ((labels[self.source] == labels[self.target]) != (self.weights > 0)))

    @cached_property
    def constant(self) -> float:
        """What every labelling pays, for negative loops and for rows that contradict each other."""
        return max(float(self.signed.weights.clip(max=0).sum() - self.weights.clip(max=0).sum()), 0.0)


def reading_notices(graph: Graph) -> list[str]:
    """Leave out what merging did, as every row counts here."""
    return [notice for notice in graph.notices if not notice.startswith(MERGING)]


def embedding_of(graph: Graph, signed: Signed, given: Mapping[Any, Any] | None) -> Embedding | None:
    """`given` maps each node to its neighbours in cyclic order."""
    if given is None:
        rotation = graph.rotation() if isinstance(graph, Grid) else None
        return Embedding.of(signed, *rotation) if rotation and signed.n_edges else None
    if not isinstance(given, Mapping):
        raise InputError("embedding must map each node to its neighbours, in their order round it.")
    ranks = {str(name): rank for rank, name in enumerate(graph.nodes[graph.name_order].tolist())}
    try:
        rows = [(ranks[str(node)], ranks[str(other)]) for node, others in given.items() for other in others]
    except KeyError as error:
        raise InputError(f"the embedding names {quoted(error.args[0])}, which is not a node.") from None
    return Embedding.of(signed, *np.array(rows, np.int32).reshape(-1, 2).T) if signed.n_edges else None
