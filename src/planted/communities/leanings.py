"""Groups that show in how much of each node's traffic leads out, as when one group mostly points to another.

Nodes differ in this in any directed graph. They form groups only if their leanings take a few distinct values,
and not a continuous range.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from planted.core.arrays import Array

MOST_GROUPS = 4
ROUNDS = 200
GRID = np.linspace(0.005, 0.995, 34)
# Distinct values fit when they are within this many nats of the best law on the grid.
MISFIT = 10


@dataclass(frozen=True, eq=False)
class Leanings:
    labels: Array
    gain: float  # Nats over the best beta law of leanings, less the parameters' cost.


def distinct_leanings(outs: Array, ins: Array, k: int | None) -> Leanings:
    """Fit each node's numbers of links out and in as a mixture of k binomial laws, or of the fewest that fit."""
    from scipy.optimize import minimize  # It is slow to import.

    base = int(ins.max()) + 1
    keys, classes, counts = np.unique(outs * base + ins, return_inverse=True, return_counts=True)
    outs, ins = np.divmod(keys, base)

    def mixture(values: Array, *, movable: bool) -> tuple[float, Array]:
        weights = np.full(len(values), 1 / len(values))
        for _ in range(ROUNDS):
            joint = np.log(weights) + np.outer(outs, np.log(values)) + np.outer(ins, np.log1p(-values))
            members = counts[:, None] * special.softmax(joint, axis=1)
            weights = (members.sum(axis=0) + 1e-9) / counts.sum()
            values = (outs @ members + 0.5) / ((outs + ins) @ members + 1) if movable else values
        return float(counts @ special.logsumexp(joint, axis=1)), joint.argmax(axis=1)

    def beta_loss(logs: Array) -> float:
        first, second = np.exp(logs)
        return float(counts @ (special.betaln(first, second) - special.betaln(outs + first, ins + second)))

    smooth = -minimize(beta_loss, [1.0, 1.0], method="Nelder-Mead", bounds=[(-6, 14)] * 2).fun
    anything = mixture(GRID, movable=False)[0]
    for count in [k] if k else range(2, MOST_GROUPS + 1):
        fit, labels = mixture(np.linspace(0.3, 0.7, count), movable=True)
        if fits := fit > anything - MISFIT:
            break
    return Leanings(labels[classes], fit - smooth - (count - 1.5) * np.log(counts.sum()) if fits else 0.0)
