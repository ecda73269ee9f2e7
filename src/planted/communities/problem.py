"""A network, with what every method and test may need to know about it, worked out once."""

from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from planted.communities.network import Network
from planted.communities.outliers import LOOKS, Eigenpairs, Spectrum
from planted.communities.partition import Partition
from planted.communities.quotient import Quotient
from planted.communities.saturation import SimpleNull, degree_classes
from planted.communities.weights import mid_ranks
from planted.core.arrays import Array, compact
from planted.core.run import Run


class Problem:
    def __init__(self, network: Network, run: Run) -> None:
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
        splits = (self.partition(np.int32(classes > level)) for level in range(classes.max()))
        return np.zeros_like(classes) if any(split.sure_gain(self.null) > 0 for split in splits) else classes

    @cached_property
    def views(self) -> list[Array]:
        """Scores for the kinds of edge: groups may show in the edges alone, in their weights alone, or in both."""
        if self.network.n_kinds == 1:
            return [np.ones(1)]
        ranks = mid_ranks(self.network)
        return [np.ones(len(ranks)), 2 * ranks, 2 * ranks - 1]

    @cached_property
    def spectrum(self) -> Spectrum:
        """The spectrum of the view that stands out most."""
        return self._probed([Spectrum(self.network, scores, self.classes, self.run) for scores in self.views])

    @cached_property
    def sides(self) -> Eigenpairs:
        """The lowest eigenpair, with the degrees' part left in: the two sides of a bipartite graph differ in degree."""
        spectrum = self.spectrum
        if self.classes.any():
            spectrum = self._probed([Spectrum(self.network, spectrum.scores, np.zeros_like(self.classes), self.run)])
        elif (known := spectrum.outliers()).values.min() < 0:
            return known.pick(known.values.argmin(keepdims=True))
        return spectrum.leading(1, -1)

    def _probed(self, spectra: list[Spectrum]) -> Spectrum:
        for look in self.run.steps("probing the spectrum", len(LOOKS)):
            if max((each.look(LOOKS[look]), each.radius) for each in spectra)[0]:
                break
        return max(spectra, key=lambda each: each.radius)

    @cached_property
    def quotient(self) -> Quotient:
        """The network as local moves see it. Weights count only where the spectrum says that they help."""
        network = self.network
        if network.n_kinds == 1 or np.ptp(self.spectrum.scores) == 0:
            return Quotient.of(network, np.ones(network.n_slots, np.float32))
        # Exponential scores favour the few heaviest edges, which is where many small groups show.
        scores = -np.log1p(-mid_ranks(network))
        return Quotient.of(network, (scores / (scores @ network.kind_shares)).astype(np.float32)[network.kinds])
