"""Belief propagation for many groups, in memory that does not grow with their number.

Each node keeps a shortlist of its likeliest groups. An unlisted group r has probability rest · q_r, for one number
`rest`. The model is the planted-partition form, and q is updated node by node, as in `propagation`.
"""

import numpy as np
from scipy import sparse

from planted.communities.model import Mixing
from planted.communities.network import Network
from planted.core.arrays import Array
from planted.core.jit import inlined, kernel, signed, single, unsigned
from planted.core.run import Run
from planted.numerics import lanes
from planted.numerics.chunks import Chunk, row_phases, within

# A node's row is one cache line: its list's length, its groups, then `rest` and its groups' probabilities.
LISTED = 7
REST = LISTED + 1
LOOK_AHEAD = 12
# A group is dropped when it would stay less likely than this even without the node's strongest edge.
NEGLIGIBLE = 1e-2
START_CONFIDENCE = 0.9
# The log-odds, for each edge, that hold a known node in its group.
CERTAIN = 100
ONE, TINY = single(1), single(1e-25)


class Shortlists:
    """Each node's likeliest groups, with the messages and the model fitted along the way."""

    def __init__(self, network: Network, labels: Array, mixing: Mixing, known: Array | None = None) -> None:
        """`known` has the group that each node must stay in, or −1."""
        self._known = np.full(network.n_nodes, -1, np.int32) if known is None else known.astype(np.int32)
        self.network = network
        self.mixing = mixing
        self.shares = network.degree_shares(labels)
        self.k = len(self.shares)
        self.gain = 0.0  # The Bethe log-likelihood less that of no groups, in nats.
        # The second half takes a phase's new rows, while its other chunks still read the first.
        self._chances = lanes.zeros(2 * network.n_nodes, lanes.width(2 * REST))
        self._lists = self._chances.view(np.uint32)
        start = slice(network.n_nodes)
        self._lists[start, 0], self._lists[start, 1] = 1, labels
        self._chances[start, REST] = 1 - START_CONFIDENCE
        self._chances[start, REST + 1] = (START_CONFIDENCE + (1 - START_CONFIDENCE) * self.shares)[labels]
        # What each slot's row last sent about each group on its list. Places that no list reaches stay unallocated.
        self._sent = np.zeros((LISTED, network.n_slots), np.float32)
        self._swept = False
        self._phases = row_phases(network.indptr, cost=8)

    @property
    def probabilities(self) -> sparse.csr_array:
        n_nodes = self.network.n_nodes
        lengths = self._lists[:n_nodes, 0].astype(np.int32)
        rows = np.repeat(np.arange(n_nodes), lengths)
        indptr = np.concatenate([[0], np.cumsum(lengths)])
        places = 1 + np.arange(len(rows)) - indptr[rows]
        entries = self._chances[rows, REST + places], self._lists[rows, places].astype(np.int32), indptr
        return sparse.csr_array(entries, shape=(n_nodes, self.k))

    def likeliest(self) -> Array:
        """Return each node's first listed group, unless the prior alone makes the largest group likelier."""
        rows, largest = slice(self.network.n_nodes), self.shares.argmax()
        by_prior = self._chances[rows, REST] * self.shares[largest]
        return np.where(self._chances[rows, REST + 1] < by_prior, largest, self._lists[rows, 1].astype(np.int32))

    def sweep(self, run: Run) -> float:
        """Update every node, then refit the model. Return the mean change of a node's belief."""
        network, n_nodes = self.network, self.network.n_nodes
        state = self._known, self._lists, self._chances, self._sent, self._swept, self.mixing.table

        def update(rows: Chunk) -> tuple[Array, ...]:
            ends, inside, sums = np.zeros((2, self.k)), np.zeros(network.n_kinds), np.zeros(3)
            longest = int(network.degrees[rows[0] : rows[1]].max(initial=0))
            _sweep(*network.arrays, *state, self.shares.astype(np.float32), ends, inside, sums, longest, *rows)  # type: ignore[arg-type]
            return ends, inside, sums

        totals: list[Array] = []
        for phase in self._phases:
            parts = [np.sum(each, axis=0) for each in zip(*run.map(update, phase), strict=True)]
            totals = [a + b for a, b in zip(totals, parts, strict=True)] if totals else parts
            self._set_shares(self.shares + (parts[0][1] - parts[0][0]) / network.n_slots)
            first, last = phase[0][0], phase[-1][1]
            self._lists[first:last] = self._lists[n_nodes + first : n_nodes + last]
        ends, inside, (self.gain, change, unlisted) = totals
        self._swept = True
        self._set_shares((ends[1] + unlisted * self.shares) / network.n_slots)
        self.mixing = Mixing.fit(inside / network.n_slots, network.kind_shares, self.shares, network.n_edges)
        return change / n_nodes

    def _set_shares(self, shares: Array) -> None:
        self.shares = np.maximum(shares, 1 / self.network.n_slots)
        self.shares /= self.shares.sum()


@inlined
def _folded(gain: float, norms: float) -> tuple[float, float]:
    """Move a running product into the gain before it overflows. The product spares most logarithms."""
    return (gain, norms) if 1e-100 < norms < 1e100 else (gain + np.log(norms) / 2, 1.0)


@kernel
def _sweep(
    indptr: Array,
    indices: Array,
    kinds: Array,
    known: Array,
    lists: Array,
    chances: Array,
    sent: Array,
    swept: bool,
    mixing: Array,
    shares: Array,
    ends: Array,
    inside_counts: Array,
    sums: Array,
    longest: int,
    first: int,
    last: int,
) -> None:
    """Update a chunk's nodes. `ends` takes each group's listed share of their edges' ends, before and after."""
    n_nodes, final = len(indptr) - 1, unsigned(len(indices) - 1)
    place = np.zeros(len(shares), np.uint8)  # Each group's place on the current node's list, from 1.
    odds, spilled = np.zeros(len(shares)), np.zeros(len(shares))  # A product, and the log of what it overflowed.
    candidates = np.empty(len(shares) + 1, np.uint32)
    heard_groups = np.empty(longest * LISTED, np.uint32)
    heard = np.empty((longest * LISTED, 2), np.float32)  # Each factor over its base, and the part of it from inside.
    heard_ends, unheard_inside = np.empty(longest, np.uint64), np.empty(longest, np.float32)
    cavity, best = np.empty(REST, np.float32), np.zeros(REST)
    gain, norms, change, unlisted = 0.0, 1.0, 0.0, 0.0
    step = unsigned(1)
    for node in range(unsigned(first), unsigned(last)):
        start, stop, new = unsigned(indptr[node]), unsigned(indptr[node + step]), node + unsigned(n_nodes)
        degree, done = np.float64(stop - start), (first, signed(node))
        for at in range(1, lists[node, 0] + 1):
            place[lists[node, at]] = at

        # Gather each neighbour's belief, without what this node told it.
        n_candidates = n_heard = unsigned(0)
        overflowed = known[node] >= 0
        if overflowed:
            candidates[0], n_candidates = known[node], step
            odds[known[node]], spilled[known[node]] = 1, CERTAIN * degree
        for slot in range(start, stop):
            ahead = signed(indices[min(slot + unsigned(LOOK_AHEAD), final)])
            lanes.prefetch(lists, ahead + n_nodes * within(ahead, done))
            other = unsigned(indices[slot] + n_nodes * within(signed(indices[slot]), done))
            across, inside, per_share = mixing[kinds[slot], 0], mixing[kinds[slot], 1], mixing[kinds[slot], 2]
            rest, norm, free = chances[other, REST], TINY, ONE
            for at in range(step, lists[other, 0] + step):
                group = lists[other, at]
                told = sent[unsigned(max(signed(place[group]) - 1, 0)), slot]
                cavity[at] = chances[other, unsigned(REST) + at] / lanes.choose(swept & (place[group] > 0), told, ONE)
                norm += cavity[at]
                free -= shares[group]
            per_norm = ONE / (norm + rest * max(free, TINY))
            base = across + per_share * min(rest * per_norm, ONE)
            per_base = ONE / base
            gain, norms = _folded(gain, norms * base)
            for at in range(step, lists[other, 0] + step):
                group, chance = lists[other, at], cavity[at] * per_norm
                from_inside = (inside + per_share / shares[group]) * chance
                factor = from_inside + across * max(ONE - chance, single(1e-6))
                heard_groups[n_heard] = group
                heard[n_heard, 0], heard[n_heard, 1] = factor * per_base, from_inside / factor
                n_heard += step
                unseen = odds[group] == 0
                candidates[n_candidates] = group
                n_candidates += unsigned(unseen)
                odds[group] = (odds[group] + np.float64(unseen)) * (factor * per_base)
                if not 1e-80 < odds[group] < 1e80:
                    spilled[group] += np.log(odds[group])
                    odds[group], overflowed = 1, True
            heard_ends[slot - start], unheard_inside[slot - start] = n_heard, ONE - across * per_base

        # Shortlist the likeliest groups.
        scale = 0.0
        if overflowed:
            for group in candidates[:n_candidates]:
                spilled[group] += np.log(odds[group])
                scale = max(scale, spilled[group])
            for group in candidates[:n_candidates]:
                odds[group], spilled[group] = np.exp(max(spilled[group] - scale, -100)), 0
        top, leader, unseen_share, norm_of_all = 0.0, candidates[0], 1.0, 0.0
        for group in candidates[:n_candidates]:
            odds[group] *= shares[group]
            unseen_share -= shares[group]
            norm_of_all += odds[group]
            leader = lanes.choose(odds[group] > top, group, leader)
            top = max(top, odds[group])
        dropped = max(unseen_share, 1e-7) * (np.exp(-scale) if overflowed else 1.0)
        norm_of_all += dropped
        length, cutoff = 0, top * shares[leader] * NEGLIGIBLE
        for group in candidates[:n_candidates]:
            if odds[group] >= cutoff:
                if length == LISTED:
                    dropped += min(odds[group], best[LISTED])
                if length < LISTED or odds[group] > best[LISTED]:
                    at = length = min(length + 1, LISTED)
                    while at > 1 and best[at - 1] < odds[group]:
                        best[at], lists[new, at] = best[at - 1], lists[new, at - 1]
                        at -= 1
                    best[at], lists[new, at] = odds[group], group
            odds[group] = 0
        gain, norms = _folded(gain + scale, norms * norm_of_all)
        gain, norms = _folded(gain, norms * norm_of_all)

        # Swap the old belief for the new one in the groups' shares.
        before = chances[node, REST + place[leader]] if place[leader] else 0.0
        change += abs(best[1] / norm_of_all - before)
        free = ONE
        for at in range(1, length + 1):
            free -= shares[lists[new, at]]
        free = max(free, single(1e-7))
        rest = single(max(dropped / norm_of_all / free, 1e-20))
        lists[new, 0], chances[new, REST] = length, rest
        unlisted += rest * degree
        for at in range(1, length + 1):
            best[at] /= norm_of_all
            chances[new, REST + at] = best[at]
        for after in range(2):
            row = new if after else node
            for at in range(1, lists[row, 0] + 1):
                group = lists[row, at]
                held = (chances[row, REST + at] - chances[row, REST] * shares[group]) * degree
                ends[after, group] += held
                shares[group] = max(shares[group] + (2 * after - 1) * held / len(indices), 1 / len(indices))
                place[group] = after * at

        # Record what this node now tells each neighbour.
        n_heard = unsigned(0)
        for slot in range(start, stop):
            across, inside, per_share = mixing[kinds[slot], 0], mixing[kinds[slot], 1], mixing[kinds[slot], 2]
            for at in range(step, unsigned(length + 1)):
                cavity[at] = best[at]
            is_inside = unheard = unheard_inside[slot - start]
            for entry in range(n_heard, heard_ends[slot - start]):
                listed = place[heard_groups[entry]]  # Place 0 stands for every unlisted group, and holds 0.
                cavity[listed] = single(best[listed]) / heard[entry, 0]
                is_inside += single(best[listed]) * (heard[entry, 1] - unheard)
            n_heard = heard_ends[slot - start]
            inside_counts[kinds[slot]] += is_inside
            norm = rest * free + TINY
            for at in range(step, unsigned(length + 1)):
                norm += cavity[at]
            gain, norms = _folded(gain, norms * norm)
            per_norm = ONE / norm
            per_base = ONE / (across + per_share * min(rest * per_norm, ONE))
            for at in range(step, unsigned(length + 1)):
                chance = cavity[at] * per_norm
                from_inside = (inside + per_share / shares[lists[new, at]]) * chance
                sent[at - step, slot] = (from_inside + across * max(ONE - chance, single(1e-6))) * per_base
        for at in range(1, length + 1):
            place[lists[new, at]] = 0
    sums[0], sums[1], sums[2] = gain + np.log(norms) / 2, change, unlisted
