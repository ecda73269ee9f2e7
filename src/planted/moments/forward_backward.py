"""Passes along hidden Markov chains. Step t has the likelihoods in row `rows[t]` of `chances`."""

import numpy as np

from planted.core.arrays import Array
from planted.core.jit import kernel


@kernel
def expectations(
    start: Array, transitions: Array, chances: Array, rows: Array, bounds: Array, visits: Array
) -> tuple[float, Array, Array]:
    """Add each step's posterior to its row of `visits`. Return the log-likelihood, and expected starts and moves."""
    k, value, scale = len(start), 0.0, 1.0
    starts, moves, reverse = np.zeros(k), np.zeros((k, k)), transitions.T.copy()
    forward, totals = np.empty((np.diff(bounds).max(), k)), np.empty(np.diff(bounds).max())
    ahead, behind = np.empty(k), np.empty(k)
    for sequence in range(len(bounds) - 1):
        first, length = bounds[sequence], bounds[sequence + 1] - bounds[sequence]
        for at in range(length):
            total = 0.0
            for state in range(k):
                reach = start[state] if at == 0 else 0.0
                for other in range(k if at else 0):
                    reach += forward[at - 1, other] * reverse[state, other]
                ahead[state] = reach * chances[rows[first + at], state]
                total += ahead[state]
            totals[at], scale = 1 / total, scale * total
            for state in range(k):
                forward[at, state] = ahead[state] * totals[at]
            if scale < 1e-100:
                value, scale = value + np.log(scale), 1.0
        behind[:] = 1
        for at in range(length - 1, -1, -1):
            row = rows[first + at]
            for state in range(k):
                visits[row, state] += forward[at, state] * behind[state]
                ahead[state] = behind[state] * chances[row, state] * totals[at]
            for state in range(k):
                if at == 0:
                    starts[state] += forward[0, state] * behind[state]
                    continue
                total, before = 0.0, forward[at - 1, state]
                for other in range(k):
                    total += transitions[state, other] * ahead[other]
                    moves[state, other] += before * ahead[other]
                behind[state] = total
    return value + np.log(scale), starts, moves * transitions


@kernel
def likeliest_states(start: Array, transitions: Array, logs: Array, rows: Array) -> Array:
    """Viterbi's algorithm, on logs."""
    k, states = len(start), np.empty(len(rows), np.int64)
    scores, sources, following = start + logs[rows[0]], np.zeros((len(rows), k), np.int32), np.empty(k)
    for at in range(1, len(rows)):
        for state in range(k):
            following[state] = -np.inf
            for other in range(k):
                if scores[other] + transitions[other, state] > following[state]:
                    following[state], sources[at, state] = scores[other] + transitions[other, state], other
        for state in range(k):
            scores[state] = following[state] + logs[rows[at], state]
    state = scores.argmax()
    for at in range(len(rows) - 1, -1, -1):
        states[at], state = state, sources[at, state]
    return states
