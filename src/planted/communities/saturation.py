"""What degrees alone do to a simple graph.

Two hubs would be joined many times in the configuration model, and can be joined only once. So a random simple graph
with hubs has structure between its high and low degrees. That structure must never count as groups.
"""

from dataclasses import dataclass

import numpy as np

from planted.communities.network import Network
from planted.core.arrays import Array, compact

# A pair that expects fewer edges than this is hardly affected by the limit of one.
SATURATED = 0.1
BIN_RATIO = 1.25
FITTING_ROUNDS = 100


def degree_classes(network: Network, ratio: float = 2.0) -> Array:
    """Class the nodes by degree, in steps of `ratio`. All those that no hub saturates are class 0."""
    least = SATURATED * network.n_slots / network.degrees.max()
    if least >= network.degrees.max():
        return np.zeros(network.n_nodes, np.int32)
    steps = np.ceil(np.log(np.maximum(network.degrees / least, 1)) / np.log(ratio))
    return compact(steps.astype(np.int32))


@dataclass(frozen=True, eq=False)
class SimpleNull:
    """The most random simple graph with a network's degrees: p_ij = x_i x_j / (1 + x_i x_j), fitted by class."""

    classes: Array
    sizes: Array  # Each node's degree over its class's mean.
    probabilities: Array

    @classmethod
    def fit(cls, network: Network) -> "SimpleNull":
        classes = degree_classes(network, BIN_RATIO)
        counts = np.bincount(classes)
        degrees = np.bincount(classes, network.degrees) / counts
        partners = counts - np.eye(len(counts))
        odds = degrees / np.sqrt(network.n_slots)
        for _ in range(FITTING_ROUNDS if len(counts) > 1 else 1):
            pairs = np.outer(odds, odds)
            probabilities = pairs / (1 + pairs)
            odds = odds * np.sqrt(degrees / (probabilities * partners).sum(axis=1))
        return cls(classes, network.degrees / degrees[classes], probabilities)

    def inside_share(self, labels: Array) -> float:
        """Return the share of the edges that would fall inside these groups."""
        n_classes = len(self.probabilities)
        cells = labels.astype(np.int64) * n_classes + self.classes
        members = np.bincount(cells, self.sizes, (labels.max() + 1) * n_classes).reshape(-1, n_classes)
        itself = self.sizes**2 @ np.diag(self.probabilities)[self.classes]
        everyone = members.sum(axis=0)
        inside = np.sum(members @ self.probabilities * members) - itself
        return float(inside / (everyone @ self.probabilities @ everyone - itself))
