"""Belief propagation on the block model, with a message for every group, for up to 32 groups.

Each slot stores only the factor that its row last received. From that and its own belief, a node works out what it
sent back, and divides that out of the neighbour's belief. So a sweep streams through the slots, and its only
random reads are of beliefs.

The usual external field is absent. Rates are written per share of the edges' ends, q, which is updated node by node:
that makes the field the same for every group. Updated once a sweep, it oscillates and every node joins one group.
"""

import numpy as np

from planted.communities.model import PSEUDOCOUNT, Mixing
from planted.communities.network import Network
from planted.communities.priors import Priors
from planted.core.arrays import Array
from planted.core.jit import inlined, kernel, signed, single, unsigned
from planted.core.run import Run
from planted.numerics import lanes
from planted.numerics.chunks import Chunk, row_phases, within

LOOK_AHEAD = 16
# Beliefs stop here, well above float32's slow denormal numbers.
FLOOR_EXPONENT = -60.0
# Counts are gathered in float32 over this many nodes at a time.
FLUSH_EVERY = 128


class Beliefs:
    """Each node's probability of each group, with the messages and the model fitted along the way."""

    def __init__(self, network: Network, start: Array, *, general: bool, priors: Priors | None = None) -> None:
        """Begin from rows of probabilities.

        `general` fits a full affinity matrix in place of the planted-partition form.
        """
        self.network = network
        self.general = general
        self.k = start.shape[1]
        self._width = lanes.width(self.k)
        # Three copies: the settled beliefs, a phase's new ones while it runs, and those of the sweep before.
        self._beliefs = lanes.zeros(3 * network.n_nodes, self._width)
        self._beliefs[: network.n_nodes, : self.k] = start
        self._factors = lanes.zeros(network.n_slots, self._width)
        self._prior_model = priors or Priors(np.zeros(network.n_nodes, np.uint32))
        self._classes = self._prior_model.classes.astype(np.uint32, copy=False)
        self.priors = self._prior_model.fit(
            priors.members(start) if priors else np.ones((1, len(start)), np.float32) @ start
        )
        self._reverse = np.arange(network.n_kinds) if network.reverse is None else network.reverse
        self.shares = network.degrees.astype(np.float32) @ start / np.float64(network.n_slots)
        self.mixing = Mixing(1.0, np.ones(network.n_kinds), np.ones(network.n_kinds))
        # For each kind, the share of all slots that lead from group r to group s.
        self.flows = network.kind_shares[:, None, None] * np.outer(self.shares, self.shares)
        self.gain = 0.0  # The Bethe log-likelihood less that of no groups, in nats.
        self._sweeps = 0

    @property
    def probabilities(self) -> Array:
        return self._beliefs[: self.network.n_nodes, : self.k].copy()

    def group_flows(self) -> Array:
        """Return the share of all slots that the model expects to lead from each group to each."""
        if self.general:
            return self.flows.sum(axis=0)
        across, inside, per_share = self.network.kind_shares @ self.mixing.table
        rates = across + np.diag(inside - across + per_share / self.shares)
        return rates * np.outer(self.shares, self.shares)

    def likeliest(self) -> Array:
        return self._beliefs[: self.network.n_nodes].argmax(axis=1)

    def count_flows(self, labels: Array) -> None:
        """Start the affinity matrix from the edges between these groups."""
        network = self.network
        cells = (network.kinds.astype(np.int32) * self.k + labels[network.sources()]) * self.k + labels[network.indices]
        self._fit_flows(np.bincount(cells, minlength=self.flows.size))

    def sweep(self, run: Run) -> float:
        """Update every node, then refit the model. Return the mean change of a node's belief."""
        network, n_nodes = self.network, self.network.n_nodes
        # Row s of a kind's table is the rate to each group r, per share of s.
        onward = self.flows / np.maximum(self.flows.sum(axis=(0, 2)), 1e-30)[:, None]
        tables = lanes.padded(
            onward.transpose(0, 2, 1) / np.maximum(network.kind_shares, 1e-30)[:, None, None] + 1e-9, self._width, 1
        )
        model = (
            self.mixing.table,
            tables if self.general else None,
            self._reverse,
            lanes.padded(self.priors, self._width),
            self._classes,
        )
        state = self._beliefs, self._factors
        flags = self.k, self._sweeps

        def update(rows: Chunk) -> tuple[Array, ...]:
            counts = np.zeros((network.n_kinds * (self.k if self.general else 1), len(self._width)))
            members = np.zeros((len(self.priors), len(self._width)))
            moved, sums = np.zeros(len(self._width)), np.zeros(2)
            outputs = counts, members, moved, sums
            _sweep(*network.arrays, *state, *model, shares, *flags, *outputs, *span, *rows, self._width)  # type: ignore
            return outputs

        parts = []
        for phase in row_phases(network.indptr, cost=len(self._width) // 4):
            shares = lanes.padded(self.shares, self._width, 1)
            span = phase[0][0], phase[-1][1]
            parts += run.map(update, phase)
            for (first, last), part in zip(phase, parts[-len(phase) :], strict=True):
                self._beliefs[first:last] = self._beliefs[n_nodes + first : n_nodes + last]
                self.shares = self.shares + part[2][: self.k]
            self.shares = np.maximum(self.shares, 1e-12)
        counts, members, _, (self.gain, change) = (np.sum(each, axis=0) for each in zip(*parts, strict=True))
        self._sweeps += 1
        self._refit(counts[:, : self.k], members[:, : self.k])
        return change / n_nodes

    def _refit(self, counts: Array, members: Array) -> None:
        network = self.network
        self.priors = self._prior_model.fit(members)
        if self.general:
            self._fit_flows(counts.reshape(self.flows.shape)[self._reverse])
        else:
            inside = counts.sum(axis=1) / network.n_slots
            self.mixing = Mixing.fit(inside, network.kind_shares, self.shares, network.n_edges)

    def _fit_flows(self, counts: Array) -> None:
        flows = counts.reshape(self.flows.shape)
        by_chance = self.network.kind_shares[:, None, None] * np.outer(self.shares, self.shares)
        flows = (flows + flows[self._reverse].transpose(0, 2, 1)) / 2 + 2 * PSEUDOCOUNT * self.flows[
            :, 0
        ].size * by_chance
        self.flows = flows / flows.sum()


@inlined
def _rates(
    cavity: lanes.Lanes, per_share: lanes.Lanes, tables: Array, kind: int, k: int, width: lanes.Width
) -> lanes.Lanes:
    """Return the factor that a neighbour with this belief sends, under a full affinity matrix."""
    scaled = cavity * per_share
    factor = lanes.full(0, width)
    for group in range(k):
        factor += lanes.load(tables, kind * k + group, width) * lanes.lane(scaled, group)
    return factor


@kernel
def _sweep(
    indptr: Array,
    indices: Array,
    kinds: Array,
    beliefs: Array,
    factors: Array,
    mixing: Array,
    tables: Array | None,
    reverse: Array,
    priors: Array,
    classes: Array,
    start_shares: Array,
    k: int,
    sweeps: int,
    counts: Array,
    members: Array,
    moved: Array,
    sums: Array,
    phase_first: int,
    phase_last: int,
    first: int,
    last: int,
    width: lanes.Width,
) -> None:
    n_nodes, final = len(indptr) - 1, unsigned(len(indices) - 1)
    recent_counts = np.zeros(counts.shape, np.float32)
    recent_members = np.zeros(members.shape, np.float32)
    shares = lanes.load(start_shares, 0, width)
    shift = lanes.full(0, width)
    one = single(1)
    gain = change = 0.0
    norms = 1.0  # A running product, which spares most logarithms.
    # Two chunks that run together take turns to refresh the edges between them, so that each still knows what it sent.
    waiting = (phase_first, first) if sweeps % 2 else (last, phase_last)
    refreshing = (last, phase_last) if sweeps % 2 else (phase_first, first)
    for node in range(first, last):
        per_share = one / lanes.maximum(shares + shift, 1 / len(indices))
        old = lanes.load(beliefs, node, width)
        prior = lanes.load(priors, classes[node], width)
        product, exponents = lanes.full(1, width), lanes.full(0, width)
        for slot in range(unsigned(indptr[node]), unsigned(indptr[node + 1])):
            lanes.prefetch(beliefs, indices[min(slot + unsigned(LOOK_AHEAD), final)])
            other, kind = signed(indices[slot]), signed(kinds[slot])
            theirs = lanes.load(beliefs, other + n_nodes * within(other, (first, node)), width)
            mine, stored = old, old
            if sweeps:
                stored = lanes.load(factors, slot, width)
                mine = lanes.load(beliefs, node + 2 * n_nodes * within(other, refreshing), width) / stored
            mine *= one / lanes.total(mine)
            across = mixing[kind, 0]
            inside = per_share * mixing[kind, 2] + mixing[kind, 1]
            if tables is not None:
                sent = _rates(mine, per_share, tables, reverse[kind], k, width)
            else:
                sent = inside * mine + (one - mine) * across
            posterior = theirs / sent
            cavity = posterior if sweeps else theirs
            norm = lanes.total(cavity)
            cavity *= one / norm
            if tables is not None:
                received = _rates(cavity, per_share, tables, kind, k, width)
                scaled = mine * per_share
                for group in range(k):
                    row = reverse[kind] * k + group
                    joint = posterior * lanes.load(tables, row, width) * lanes.lane(scaled, group)
                    lanes.store(recent_counts, row, lanes.load(recent_counts, row, width) + joint)
            else:
                received = inside * cavity + (one - cavity) * across
                lanes.store(recent_counts, kind, lanes.load(recent_counts, kind, width) + posterior * inside * mine)
            received = lanes.choose((sweeps > 0) & within(other, waiting), stored, received)
            lanes.store(factors, slot, received)
            product, exponent = lanes.frexp(product * received)
            exponents += exponent
            norms *= norm
            if not 1e-200 < norms < 1e200:
                gain += np.log(norms) / 2
                norms = 1.0
        product, exponent = lanes.frexp(product * prior)
        # A lane with no prior, such as the padding, must not set the scale.
        exponents += exponent - lanes.maximum(-100 - exponent, 0) * 1e6
        top = lanes.largest(exponents)
        new = product * lanes.exp2(lanes.maximum(exponents - top, FLOOR_EXPONENT))
        norm = lanes.total(new)
        new *= one / norm
        norms *= np.float64(norm) ** 2
        gain += top * np.log(2)
        lanes.store(beliefs, 2 * n_nodes + node, old)
        lanes.store(beliefs, n_nodes + node, new)
        change += lanes.largest(lanes.maximum(new - old, old - new))
        shift += (new - old) * ((indptr[node + 1] - indptr[node]) / len(indices))
        lanes.store(recent_members, classes[node], lanes.load(recent_members, classes[node], width) + new)
        if node % FLUSH_EVERY == 0 or node == last - 1:
            _flush(recent_counts, counts)
            _flush(recent_members, members)
    for group in range(k):
        moved[group] = lanes.lane(shift, group)
    sums[0], sums[1] = gain + np.log(norms) / 2, change


@inlined
def _flush(recent: Array, totals: Array) -> None:
    for row in range(recent.shape[0]):
        for column in range(recent.shape[1]):
            totals[row, column] += recent[row, column]
            recent[row, column] = 0
