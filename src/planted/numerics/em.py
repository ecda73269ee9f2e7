"""Expectation-maximisation, with the squared extrapolation of Varadhan and Roland."""

from collections.abc import Callable, Sequence

import numpy as np

from planted.core.arrays import Array
from planted.core.result import Stop
from planted.core.run import Run

Parameters = tuple[Array, ...]
# From parameters to their log-likelihood, and to better ones. It must accept any extrapolated parameters.
Step = Callable[[Parameters], tuple[float, Parameters]]


def climb(step: Step, start: Parameters, run: Run, *, gain: float, most_rounds: int) -> tuple[float, Parameters]:
    """Go on until a round of three steps raises the log-likelihood by less than `gain`."""
    value, current, longest = -np.inf, start, 4.0
    for _ in run.steps("expectation-maximisation", most_rounds):
        once = step(current)[1]
        reached, twice = step(once)
        if reached - value < gain:
            return reached, twice
        moves = [(b - a, c - 2 * b + a) for a, b, c in zip(current, once, twice, strict=True)]
        first, second = (sum(np.vdot(move[at], move[at]) for move in moves) for at in (0, 1))
        stride = float(np.clip(np.sqrt(first / max(second, 1e-300)), 1, longest))
        leap = tuple(a + 2 * stride * move[0] + stride**2 * move[1] for a, move in zip(current, moves, strict=True))
        # A probability or a variance may fall a long way, but not through 0.
        leap = tuple(
            np.maximum(far, near / 10) if near.min() >= 0 else far for far, near in zip(leap, twice, strict=True)
        )
        landed, beyond = step(leap)
        value, current, longest = (
            (reached, beyond, 2 * longest) if landed >= reached else (reached, twice, max(stride / 4, 2))
        )
    run.reached(Stop.ITERATION_LIMIT)
    return value, current


def best_of(step: Step, starts: Sequence[Parameters], run: Run, *, gain: float, rounds: int = 5) -> Parameters:
    """Give each start a few rounds, and return where the likeliest has got to."""
    if len(starts) == 1:
        return starts[0]
    with run.optional():
        return max(
            (climb(step, start, run, gain=gain, most_rounds=rounds) for start in starts), key=lambda each: each[0]
        )[1]
