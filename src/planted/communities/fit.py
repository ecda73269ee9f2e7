"""A partition refined by belief propagation, with the score that chooses among such fits."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from planted.communities.partition import Partition
from planted.communities.priors import Priors
from planted.communities.problem import Problem
from planted.communities.propagation import Beliefs
from planted.communities.shortlists import Shortlists
from planted.communities.significance import Verdict
from planted.core.arrays import Array, regrouping
from planted.core.result import Certificate
from planted.numerics.lanes import MOST_LANES

MOST_SWEEPS = 200
MOST_SHORTLIST_SWEEPS = 16
HELD_SWEEPS = 3
# Sweeps end when a node's belief has less than this left to change, on average, at the current rate of decay.
TOLERANCE = 0.01
# They also end when the likelihood has stopped rising, although the beliefs of some nodes never settle.
STALLED, SHORTLISTS_STALLED = 2e-3, 6e-3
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
    flows: Array | None = None  # The share of all slots that the model expects between each two groups.
    certificate: Certificate | None = None
    cut: float | None = None  # The weight between two halves, which `certificate` bounds.
    verdict: Verdict | None = None  # Set where a fit was tested on another form of the graph.

    @property
    def labels(self) -> Array:
        return self.partition.labels

    @property
    def k(self) -> int:
        return self.partition.k

    @property
    def penalty(self) -> float:
        """Schwarz's penalty for the model's parameters."""
        network, k = self.partition.network, self.k
        rates = network.n_kinds * (k * (k + 1) / 2 if self.general else 2) - (k if self.general else 1)
        return (k - 1 + rates) * np.log(network.n_edges) / 2

    @cached_property
    def score(self) -> float:
        """The penalised gain, or the hard partition's score if that is higher."""
        soft = self.gain + self.partition.density_bonus - self.penalty
        return max(soft, self.partition.score) if self.k > 1 else 0.0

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
        return replace(self, partition=coarser, probabilities=self._folded(grouping), gain=gain, flows=None)

    @classmethod
    def single_group(cls, problem: Problem) -> "Fit":
        n_nodes = problem.network.n_nodes
        return cls(problem.partition(np.zeros(n_nodes, np.int32)), np.ones((n_nodes, 1), np.float32), 0.0)


def refine(
    problem: Problem, labels: Array, *, general: bool = False, hold: bool = False, priors: Priors | None = None
) -> Fit:
    """Run belief propagation from a partition, learning the model as it goes.

    Groups may die out. With `hold`, the labels stay as given, and only their probabilities are found.
    """
    start = problem.partition(labels)
    if start.k == 1:
        return Fit.single_group(problem)
    state = _begin(start, general, priors)
    if not hold:
        return converge(problem, state)
    for _ in problem.run.steps("finding confidences", HELD_SWEEPS):
        state.sweep(problem.run)
    return Fit(start, state.probabilities, start.gain, general)


def converge(problem: Problem, state: Beliefs | Shortlists, *, least_sweeps: int = 1) -> Fit:
    """Sweep until the beliefs settle, and keep the groups that are some node's likeliest."""
    gains, change, settled = [-np.inf] * 3, 0.0, False
    calmest = np.inf, 0
    limit, stall = (MOST_SWEEPS, STALLED) if isinstance(state, Beliefs) else (MOST_SHORTLIST_SWEEPS, SHORTLISTS_STALLED)
    for sweep in problem.run.steps("belief propagation", limit):
        before, change = change, state.sweep(problem.run)
        gains.append(state.gain)
        # The first sweep counts each edge's evidence twice, so its gain cannot be compared.
        stalled = np.ptp(gains[-3:]) < stall * abs(state.gain) if sweep > 2 else False
        if settled := sweep >= least_sweeps and (
            change**2 <= TOLERANCE * (before - change) or change < 1e-4 or stalled
        ):
            break
        calmest = min(calmest, (change / CALMER**sweep, sweep))
        if sweep > max(calmest[1], least_sweeps) + PATIENCE:
            break
    labels, probabilities = state.likeliest(), state.probabilities
    partition, alive = problem.partition(labels), np.flatnonzero(np.bincount(labels))
    kept = probabilities if partition.k == state.k else probabilities[:, alive]
    if isinstance(state, Shortlists):
        return Fit(partition, kept, state.gain)
    # While full messages still swing, their likelihood means nothing.
    gain = state.gain if settled else min(state.gain, partition.gain)
    return Fit(partition, kept, gain, state.general, settled, state.group_flows()[np.ix_(alive, alive)])


def _begin(start: Partition, general: bool, priors: Priors | None) -> Beliefs | Shortlists:
    if start.k > MOST_LANES:
        return Shortlists(start.network, start.labels, start.mixing)
    rows = START_CONFIDENCE * np.eye(start.k) + (1 - START_CONFIDENCE) * start.sizes / len(start.labels)
    beliefs = Beliefs(start.network, rows.astype(np.float32)[start.labels], general=general, priors=priors)
    beliefs.mixing = start.mixing
    if general:
        beliefs.count_flows(start.labels)
    return beliefs
