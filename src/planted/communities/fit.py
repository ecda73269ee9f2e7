"""A partition refined by belief propagation, with the score that chooses among such fits."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from planted.communities.partition import Partition
from planted.communities.problem import Problem
from planted.communities.propagation import Beliefs
from planted.communities.shortlists import Shortlists
from planted.core.arrays import Array, regrouping
from planted.numerics.lanes import MOST_LANES

MOST_SWEEPS = 200
MOST_SHORTLIST_SWEEPS = 16
# Sweeps end when a node's belief has less than this left to change, on average, at the current rate of decay.
TOLERANCE = 0.01
# They also end when the likelihood has stopped rising, although the beliefs of some nodes never settle.
STALLED = 2e-3
# They are given up when the change has not shrunk at this rate for this many sweeps: the messages are swinging.
CALMER, PATIENCE = 0.98, 15
START_CONFIDENCE = 0.8


@dataclass(frozen=True, eq=False)
class Fit:
    """Groups, with each node's probability of each."""

    partition: Partition
    probabilities: Array | sparse.csr_array
    gain: float  # The Bethe log-likelihood less that of no groups, in nats.
    general: bool = False  # Whether the model has a full affinity matrix.
    settled: bool = True

    @property
    def labels(self) -> Array:
        return self.partition.labels

    @property
    def k(self) -> int:
        return self.partition.k

    @cached_property
    def score(self) -> float:
        """The gain less Schwarz's penalty for the parameters, or the hard partition's score if that is higher."""
        network, k = self.partition.network, self.k
        rates = network.n_kinds * (k * (k + 1) / 2 if self.general else 2) - (k if self.general else 1)
        soft = self.gain + self.partition.density_bonus - (k - 1 + rates) * np.log(network.n_edges) / 2
        return max(soft, self.partition.score) if k > 1 else 0.0

    def likely_groups(self, least: float) -> tuple[Array, Array, Array]:
        """Return the nodes, groups and probabilities that reach `least`."""
        if sparse.issparse(self.probabilities):
            entries = sparse.coo_array(self.probabilities)
            kept = entries.data >= least
            return entries.row[kept], entries.col[kept], entries.data[kept]
        cells = np.flatnonzero(self.probabilities >= least)
        return *np.divmod(cells, self.k), np.ravel(self.probabilities)[cells]

    def chance_of(self, grouping: Array) -> Array:
        """Return the probability that each node is in its own group, once groups are merged by `grouping`."""
        folded = self.probabilities if grouping.max() + 1 == self.k else self._folded(grouping)
        labels = self.labels if folded is self.probabilities else grouping[self.labels]
        chances = np.asarray(folded[np.arange(len(labels)), labels], np.float64)
        # A group that a node's shortlist leaves out has about its prior.
        return np.where(chances > 0, chances, (np.bincount(labels) / len(labels))[labels])

    def _folded(self, grouping: Array) -> Array | sparse.csr_array:
        return self.probabilities @ sparse.csr_array((np.ones(self.k, np.float32), (np.arange(self.k), grouping)))

    def regrouped(self, problem: Problem, coarser: Partition) -> "Fit":
        """Merge groups into those of a coarser partition, adding up their probabilities."""
        if coarser.k == 1:
            return Fit.single_group(problem)
        grouping = regrouping(self.labels, coarser.labels)
        gain = self.gain + min(coarser.gain - self.partition.gain, 0)
        return Fit(coarser, self._folded(grouping), gain, self.general, self.settled)

    @classmethod
    def single_group(cls, problem: Problem) -> "Fit":
        n_nodes = problem.network.n_nodes
        return cls(problem.partition(np.zeros(n_nodes, np.int32)), np.ones((n_nodes, 1), np.float32), 0.0)


def refine(problem: Problem, labels: Array, *, general: bool = False, hold: bool = False) -> Fit:
    """Run belief propagation from a partition, learning the model as it goes.

    Groups may die out. With `hold`, the labels stay as given, and only their probabilities are found.
    """
    start = problem.partition(labels)
    if start.k == 1:
        return Fit.single_group(problem)
    state = _begin(start, general)
    gains, change, settled = [-np.inf] * 3, 0.0, False
    calmest = np.inf, 0
    limit = MOST_SWEEPS if isinstance(state, Beliefs) else MOST_SHORTLIST_SWEEPS
    for sweep in problem.run.steps("belief propagation", 3 if hold else limit):
        before, change = change, state.sweep(problem.run)
        gains.append(state.gain)
        # The first sweep counts each edge's evidence twice, so its gain cannot be compared.
        stalled = np.ptp(gains[-3:]) < STALLED * abs(state.gain) if sweep > 2 else False
        if settled := sweep > 0 and (change**2 <= TOLERANCE * (before - change) or change < 1e-4 or stalled):
            break
        calmest = min(calmest, (change / CALMER**sweep, sweep))
        if sweep > calmest[1] + PATIENCE:
            break
    probabilities = state.probabilities
    if hold:
        return Fit(start, probabilities, start.gain, general)
    labels = state.likeliest()
    alive = np.bincount(labels, minlength=start.k) > 0
    kept = probabilities if alive.all() else probabilities[:, np.flatnonzero(alive)]
    partition = problem.partition(labels)
    # While full messages still swing, their likelihood means nothing.
    gain = state.gain if settled or isinstance(state, Shortlists) else min(state.gain, partition.gain)
    return Fit(partition, kept, gain, general, settled or isinstance(state, Shortlists))


def _begin(start: Partition, general: bool) -> Beliefs | Shortlists:
    if start.k > MOST_LANES:
        return Shortlists(start.network, start.labels, start.mixing)
    rows = START_CONFIDENCE * np.eye(start.k) + (1 - START_CONFIDENCE) * start.sizes / len(start.labels)
    beliefs = Beliefs(start.network, rows.astype(np.float32)[start.labels], general=general)
    beliefs.mixing = start.mixing
    if general:
        beliefs.count_flows(start.labels)
    return beliefs
