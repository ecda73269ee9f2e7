"""A model of two-state variables and pairwise factors is a signed graph, with one more node for the unary costs."""

import numpy as np

from planted.core.arrays import Array
from planted.markov.energy import Energy
from planted.parities.signed import Signed


def as_signed(energy: Energy) -> tuple[Signed, Array] | None:
    """Return the graph, and for each variable the states that spins 1 and −1 stand for. The last node has spin 1.

    Each factor must allow every combination of the states that are left.
    """
    alive = np.flatnonzero(energy.unary < np.inf)
    counts = np.bincount(energy.variable_of[alive])
    arities, n_variables = np.diff(energy.scope_starts), len(counts)
    if (
        counts.max() > 2
        or (arities != 2).any()
        or (np.diff(energy.entry_starts) != counts[energy.scopes].reshape(-1, 2).prod(axis=1)).any()
    ):
        return None
    choices = alive[np.cumsum(counts)[:, None] - np.column_stack([counts, np.ones_like(counts)])]
    spins = np.zeros(len(energy.unary))
    spins[choices[:, 0]] += 1
    spins[choices[:, 1]] -= 1
    # These are the Fourier coefficients of the costs. A disagreement costs twice the size of one.
    members, shares = energy.members.reshape(-1, 2), energy.costs / np.diff(energy.entry_starts)[energy.factor_of]
    pairs = np.bincount(energy.factor_of, shares * spins[members].prod(axis=1), len(arities))
    fields = np.bincount(energy.variable_of[alive], energy.unary[alive] * spins[alive] / 2, n_variables)
    fields += np.bincount(energy.variable_of[energy.members], np.repeat(shares, 2) * spins[energy.members], n_variables)
    source = np.append(energy.scopes[::2], np.arange(n_variables))
    target = np.append(energy.scopes[1::2], np.full(n_variables, n_variables))
    return Signed.of(n_variables + 1, source, target, -2 * np.append(pairs, fields)), choices
