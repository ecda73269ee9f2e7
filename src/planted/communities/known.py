"""Recovery when some nodes' groups are known. They break the symmetry, so they help even below the threshold."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from planted.communities.auto import choose
from planted.communities.fit import Fit, converge, refine
from planted.communities.model import Mixing
from planted.communities.preparation import Prepared
from planted.communities.priors import Priors
from planted.communities.problem import Problem
from planted.communities.propagation import Beliefs
from planted.communities.shortlists import Shortlists
from planted.core.arrays import Array, inverse_permutation
from planted.core.errors import InputError
from planted.core.words import counted, quoted
from planted.graph.labellings import encode_labels
from planted.numerics.lanes import MOST_LANES

# The model is learned slowly where the signal is weak, while the beliefs hardly change.
LEAST_SWEEPS = 20
MOST_SPREADS = 50


@dataclass(frozen=True, eq=False)
class Known:
    """The known labels. Group i stands for `labels[i]`, and any further groups are new ones."""

    labels: list[Any]
    codes: Array  # For each of the graph's nodes, its label's place in `labels`, or −1.
    positions: Array
    k: int

    @classmethod
    def of(cls, known: Any, prepared: Prepared, k: int | None) -> "Known":
        codes, labels = encode_labels(known, prepared.graph.nodes, "known")
        linked = codes[prepared.positions]
        if lone := set(range(len(labels))) - set(np.unique(linked).tolist()):
            raise InputError(f"the known label {quoted(labels[min(lone)])} is only on nodes without edges.")
        if k is None and len(labels) < 2:
            raise InputError(f"known has {counted(len(labels), 'label')}. Give at least two, or give k too.")
        k = len(labels) if k is None else k
        if not len(labels) or not len(labels) <= k <= len(labels) + (linked < 0).sum():
            raise InputError(f"k is {k:,}, which does not fit the {counted(len(labels), 'known label')}.")
        if all(str(label) in map(str, range(k)) for label in labels) and len(labels) < k:
            # Labels that are group numbers keep them, so the missing numbers stand for the new groups.
            codes = np.array([*map(int, labels), -1], np.int32)[codes]
            labels = [type(labels[0])(group) for group in range(k)]
        return cls(labels, codes, prepared.positions, k)

    @property
    def numbers(self) -> Array:
        """Each of a fit's groups, which has the known ones first, as the result numbers it."""
        used = np.unique(self.codes[self.codes >= 0])
        return np.concatenate([used, np.setdiff1d(np.arange(self.k), used)]).astype(np.int32)

    def solve(self, problem: Problem) -> Fit:
        known = np.append(inverse_permutation(self.numbers), -1)[self.codes[self.positions]].astype(np.int32)
        return _solve(problem, known, self.k) if self.k > 1 else Fit.single_group(problem)

    def place_lone_nodes(self, labels: Array, confidence: Array) -> None:
        """A known node is in its group, whether or not it has edges."""
        given = self.codes >= 0
        labels[given], confidence[given] = self.codes[given], 1


def _solve(problem: Problem, known: Array, k: int) -> Fit:
    """Find k groups. `known` has each node's group, numbered from 0 without gaps, or −1."""
    named = known.max() + 1
    if k > MOST_LANES:
        start = problem.partition(
            _spread(problem, known) if named == k else _matched(choose(problem, k).labels, known, k)
        )
        fit = converge(problem, Shortlists(problem.network, start.labels, start.mixing, known))
        return fit if fit.k == k else refine(problem, start.labels, hold=True)
    free = choose(problem, k)
    labels = _matched(free.labels, known, k)
    priors = Priors.allowing(
        known + 1 - (known.min() == 0), np.vstack([np.ones(k), np.eye(k)[:named]])[known.min() + 1 :]
    )
    fits = [refine(problem, labels, general=free.general, priors=priors)]
    if named == k:
        fits += [converge(problem, start, least_sweeps=LEAST_SWEEPS) for start in _fresh_starts(problem, known, priors)]
    fits = [fit for fit in fits if fit.k == k] or [refine(problem, labels, hold=True)]
    return max(fits, key=lambda fit: fit.gain - fit.penalty)


def _spread(problem: Problem, known: Array) -> Array:
    """Pass the known labels outwards, each node taking the commonest among its labelled neighbours."""
    labels, links = known.copy(), problem.network.matrix(np.ones(problem.network.n_slots, np.float32))
    for _ in problem.run.steps("spreading the known labels", MOST_SPREADS):
        done, waiting = np.flatnonzero(labels >= 0), np.flatnonzero(labels < 0)
        flags = sparse.csr_array((np.ones(len(done), np.float32), (done, labels[done])), (len(labels), known.max() + 1))
        votes = (links[waiting] @ flags).tocoo()
        if not votes.nnz:
            break
        order = np.argsort(votes.data + problem.run.rng.random(votes.nnz) / 2, kind="stable")
        labels[waiting[votes.row[order]]] = votes.col[order]  # The last assignment to a node stands.
    return np.where(labels < 0, np.bincount(labels[labels >= 0]).argmax(), labels)


def _matched(labels: Array, known: Array, k: int) -> Array:
    """Renumber found groups to agree with the known nodes, and put those nodes right, leaving no group empty."""
    from scipy.optimize import linear_sum_assignment  # It is slow to import.

    given = known >= 0
    votes = np.bincount(labels[given].astype(np.int64) * k + known[given], minlength=k * k).reshape(k, k)
    labels = np.where(given, known, linear_sum_assignment(votes, maximize=True)[1][labels])
    for group in np.flatnonzero(np.bincount(labels, minlength=k) == 0):
        spare = ~given & (np.bincount(labels, minlength=k)[labels] > 1)
        labels[spare.argmax()] = group
    return labels


def _fresh_starts(problem: Problem, known: Array, priors: Priors) -> list[Beliefs]:
    """Start from the known nodes alone, with groups that link inwards and then across, at the threshold's strength."""
    network, k = problem.network, known.max() + 1
    shares = np.bincount(known[known >= 0]) + 1.0
    rows = np.vstack([np.eye(k), shares / shares.sum()]).astype(np.float32)[known]
    contrast = min(np.sqrt(network.n_slots / (network.degrees @ network.degrees)), 0.8)
    inward, across = (Beliefs(network, rows, general=general, priors=priors) for general in (False, True))
    inward.mixing = Mixing(1 - contrast, inward.mixing.inside, inward.mixing.across)
    across.flows *= 1 - contrast / (k - 1) * (k * np.eye(k) - 1)
    return [inward, across]
