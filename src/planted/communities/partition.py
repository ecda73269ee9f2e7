"""A hard partition, and how much it shortens the description of a network."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from planted.communities.model import Mixing
from planted.communities.network import Network
from planted.communities.saturation import SimpleNull
from planted.core.arrays import Array, compact
from planted.core.jit import kernel, signed, unsigned
from planted.core.run import Run
from planted.numerics.chunks import Chunk


@dataclass(frozen=True, eq=False)
class Partition:
    """Labels numbered without gaps, with the counts that score them. Scores are in nats."""

    network: Network
    labels: Array
    inside_by_group: Array  # Shares of all the slots.
    inside_by_kind: Array

    @classmethod
    def of(cls, network: Network, labels: Array, run: Run) -> "Partition":
        labels = compact(labels)
        by_node = np.empty(network.n_nodes)

        def count(rows: Chunk) -> Array:
            by_kind = np.zeros(network.n_kinds, np.int64)
            _count_inside(*network.arrays, labels, by_node, by_kind, *rows)
            return by_kind

        by_kind = np.sum(run.map(count, network.chunks), axis=0)
        return cls(network, labels, np.bincount(labels, by_node) / network.n_slots, by_kind / network.n_slots)

    @property
    def k(self) -> int:
        return len(self.inside_by_group)

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.labels)

    @cached_property
    def shares(self) -> Array:
        return self.network.degree_shares(self.labels)

    @property
    def inside(self) -> float:
        """The share of the edges inside groups."""
        return min(float(self.inside_by_kind.sum()), 1.0)

    @property
    def by_chance(self) -> float:
        """The share that would be inside groups in the configuration model."""
        return float(self.shares @ self.shares)

    @cached_property
    def mixing(self) -> Mixing:
        return Mixing.fit(self.inside_by_kind, self.network.kind_shares, self.shares, self.network.n_edges)

    @cached_property
    def entropy(self) -> float:
        return float(special.entr(self.sizes / self.network.n_nodes).sum())

    @cached_property
    def gain(self) -> float:
        """The log-likelihood ratio against no groups, less the cost of stating the groups and the parameters."""
        if self.k == 1:
            return 0.0
        network = self.network
        rate = self.mixing.rate
        if self.inside > self.by_chance:
            per_edge = self.inside_by_group @ np.log1p((1 - rate) / rate / self.shares) + np.log(rate)
        else:
            per_edge = divergence(self.inside, self.by_chance)
        parameters = np.log(network.n_edges + 1)
        by_kind = np.array([self.inside_by_kind, np.maximum(network.kind_shares - self.inside_by_kind, 0)])
        from_kinds = special.rel_entr(by_kind, np.outer(by_kind.sum(axis=1), network.kind_shares)).sum()
        from_weights = max(network.n_edges * from_kinds - (network.n_kinds - 1) * parameters / 2, 0)
        return float(network.n_edges * per_edge + from_weights - parameters - partition_cost(self.sizes))

    @cached_property
    def density_bonus(self) -> float:
        """What `gain` misses in nearly complete groups, by treating their edges as Poisson and not as yes or no."""
        network = self.network
        pairs = self.sizes * (self.sizes - 1) / 2
        pairs = np.append(pairs, network.n_nodes * (network.n_nodes - 1) / 2 - pairs.sum())

        def bonus(inside: Array) -> float:
            density = np.minimum(network.n_edges * np.append(inside, 1 - inside.sum()) / np.maximum(pairs, 1), 1)
            return float(pairs @ (density - special.entr(1 - density)))

        return bonus(self.inside_by_group) - bonus(self.shares**2 * (1 - 1 / self.sizes))

    @property
    def score(self) -> float:
        """The figure that compares partitions. Tests use `sure_gain`, which is more cautious."""
        return self.gain + self.density_bonus if self.k > 1 else 0.0

    def sure_gain(self, null: SimpleNull) -> float:
        """Return the gain, less any part of it that the limit of one edge a pair could explain."""
        if self.k == 1:
            return 0.0
        low, high = sorted([self.by_chance, null.inside_share(self.labels)])
        excess = divergence(self.inside, self.by_chance) - divergence(self.inside, min(max(self.inside, low), high))
        return self.gain - self.network.n_edges * excess


def divergence(share: float, expected: float) -> float:
    """Return the Kullback–Leibler divergence between two coins."""
    expected = min(max(expected, 1e-15), 1 - 1e-15)
    return float(special.rel_entr(share, expected) + special.rel_entr(max(1 - share, 0), 1 - expected))


def partition_cost(sizes: Array) -> float:
    """Return the length of a code for a partition: k, then the sizes, then the members, with no order of groups."""
    n_nodes, k = sizes.sum(), len(sizes)
    log_factorial = special.gammaln
    compositions = log_factorial(n_nodes) - log_factorial(k) - log_factorial(n_nodes - k + 1)
    members = log_factorial(n_nodes + 1) - log_factorial(sizes + 1).sum() - log_factorial(k + 1)
    return float(np.log(k * max(k - 1, 1)) + compositions + members)


@kernel
def _count_inside(
    indptr: Array, indices: Array, kinds: Array, labels: Array, by_node: Array, by_kind: Array, first: int, last: int
) -> None:
    for node in range(first, last):
        count = 0
        for slot in range(unsigned(indptr[node]), unsigned(indptr[node + 1])):
            inside = signed(labels[indices[slot]] == labels[node])
            count += inside
            if len(by_kind) > 1:
                by_kind[kinds[slot]] += inside
        by_node[node] = count
        if len(by_kind) == 1:
            by_kind[0] += count
