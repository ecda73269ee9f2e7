"""A network, with what every method and test may need to know about it, worked out once."""

from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from planted.communities.categories import category_views
from planted.communities.network import Network
from planted.communities.outliers import Eigenpairs, Spectrum, probed
from planted.communities.partition import Partition
from planted.communities.quotient import Quotient
from planted.communities.saturation import SimpleNull, degree_classes
from planted.communities.triangles import clique_triangles
from planted.communities.weights import mid_ranks
from planted.core.arrays import Array, compact
from planted.core.run import Run


class Problem:
    """`weights` has each slot's weight as given, or is None where all are 1."""

    def __init__(self, network: Network, run: Run, weights: Array | None = None) -> None:
        self._weights = weights
        self.network = network
        self.run = run
        self._between: WeakKeyDictionary[Partition, Quotient] = WeakKeyDictionary()
        self._finer: WeakKeyDictionary[Partition, tuple[Quotient, Array]] = WeakKeyDictionary()

    def partition(self, labels: Array) -> Partition:
        return Partition.of(self.network, labels, self.run)

    def merged(self, partition: Partition, grouping: Array) -> Partition:
        """Merge a partition's groups that share a value in `grouping`."""
        grouping = compact(grouping)
        if (grouping == np.arange(partition.k)).all():
            return partition
        merged = self.partition(grouping[partition.labels])
        self._finer[merged] = self.between(partition), grouping
        return merged

    def between(self, partition: Partition) -> Quotient:
        """Return the graph of a partition's groups, contracted from the smallest graph at hand."""
        if partition not in self._between:
            finer, labels = self._finer.pop(partition, (self.quotient, partition.labels))
            self._between[partition] = finer.contract(labels, self.run)
        return self._between[partition]

    def counted_between(self, labels: Array) -> Quotient:
        """Return the graph of some groups, with every edge counted as 1."""
        return Quotient.of(self.network, np.ones(self.network.n_slots, np.float32)).contract(labels, self.run)

    @cached_property
    def weighted_matrix(self) -> sparse.csr_array:
        """The adjacency matrix with the weights as given, for methods whose objective is their sum."""
        return self.network.matrix(np.ones(self.network.n_slots) if self._weights is None else self._weights)

    @cached_property
    def clique_triangles(self) -> Array:
        return clique_triangles(self.network, self.run)

    @cached_property
    def null(self) -> SimpleNull:
        return SimpleNull.fit(self.network)

    @cached_property
    def classes(self) -> Array:
        """The degree classes whose mixing the spectrum ignores.

        There is one class where high and low degrees avoid each other far more than a random simple graph makes
        them, as the two sides of a bipartite graph may.
        """
        classes = degree_classes(self.network)
        if (strata := self.network.sides if self.network.strata is None else self.network.strata) is not None:
            return compact(classes * (int(strata.max()) + 1) + strata)
        splits = (self.partition((classes > level).astype(np.int32)) for level in range(classes.max()))
        return np.zeros_like(classes) if any(split.sure_gain(self.null) > 0 for split in splits) else classes

    @cached_property
    def views(self) -> list[Array]:
        """Scores for the kinds of edge: groups may show in the edges alone, in their weights alone, or in both."""
        network = self.network
        # A few odd edges, such as repeated rows give, are too sparse to show groups by themselves.
        if (1 - network.kind_shares.max()) * network.n_slots < network.n_nodes / 2:
            return [np.ones(network.n_kinds)]
        if not network.ranked:
            return category_views(network.n_kinds)
        ranks = mid_ranks(self.network)
        return [np.ones(len(ranks)), 2 * ranks, 2 * ranks - 1]

    @cached_property
    def spectrum(self) -> Spectrum:
        """The spectrum of the view that stands out most."""
        return probed([Spectrum(self.network, scores, self.classes, self.run) for scores in self.views], self.run)

    @cached_property
    def two_sides(self) -> Eigenpairs:
        """The lowest eigenpair, with the degrees' part left in: the two sides of a bipartite graph differ in degree."""
        spectrum = self.spectrum
        if self.classes.any():
            spectrum = probed(
                [Spectrum(self.network, spectrum.scores, np.zeros_like(self.classes), self.run)], self.run
            )
        elif (known := spectrum.outliers()).values.min() < 0:
            return known.pick(np.array([known.values.argmin()]))
        return spectrum.leading(1, -1)

    @cached_property
    def quotient(self) -> Quotient:
        """The network as local moves see it. Weights count only where the spectrum says that they help."""
        network = self.network
        if network.n_kinds == 1 or np.ptp(self.spectrum.scores) == 0:
            return Quotient.of(network, np.ones(network.n_slots, np.float32))
        # Exponential scores favour the few heaviest edges, which is where many small groups show.
        scores = -np.log1p(-mid_ranks(network))
        if not network.ranked:
            scores = 1.1 + self.spectrum.scores * (1 if self.spectrum.top > -self.spectrum.bottom else -1)
        return Quotient.of(network, (scores / (scores @ network.kind_shares)).astype(np.float32)[network.kinds])
