"""A network, with what every method and test may need to know about it, worked out once."""

from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from planted.communities.network import Network
from planted.communities.outliers import MOST_LOOKS, Spectrum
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
        spectra = [Spectrum(self.network, scores, self.classes, self.run) for scores in self.views]
        for _ in self.run.steps("probing the spectrum", MOST_LOOKS):
            if max((each.look(), each.radius) for each in spectra)[0]:
                break
        return max(spectra, key=lambda each: each.radius)

    @cached_property
    def quotient(self) -> Quotient:
        """The network as local moves see it. Weights count only where the spectrum says that they help."""
        network = self.network
        if network.n_kinds == 1 or np.ptp(self.spectrum.scores) == 0:
            return Quotient.of(network, np.ones(network.n_slots, np.float32))
        return Quotient.of(network, (2 * mid_ranks(network)).astype(np.float32)[network.kinds])
