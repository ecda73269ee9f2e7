"""Could noise with the same degrees hold such a block?

In the null model each entry is 1 with a chance in proportion to the degrees of its ends. A block's own chance is
multiplied by the number of blocks of its size, and by a weight for the choice of size. By Kraft's inequality, that
allows for any search.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from planted.core.arrays import Array
from planted.core.result import LEVEL, Evidence
from planted.core.words import p_text


@dataclass(frozen=True, kw_only=True)
class BlockEvidence(Evidence):
    """`p_value` bounds the chance that a random graph or matrix with the same degrees has any block as surprising."""

    p_value: float

    @classmethod
    def of(cls, p_value: float) -> "BlockEvidence":
        return cls(significant=p_value <= LEVEL, p_value=p_value)

    def sentence(self) -> str:
        if not self.significant:
            return "Noise with the same degrees could have made it."
        return f"It is stronger than chance, allowing for the search and for the degrees ({p_text(self.p_value)})."


def naming_cost(total: int, chosen: Array | int) -> Array:
    """Return the nats that it takes to name a subset, and its size."""
    return np.log(chosen * (chosen + 1.0) / (total + 1)) - special.betaln(total - chosen + 1, chosen + 1)


def clique_p_value(degrees: Array, members: Array) -> float:
    if len(members) < 3:
        return 1.0
    own = degrees[members].astype(np.float64)
    # A node cannot link to itself, which raises its chance with each of the others.
    chances = np.minimum(np.outer(own, own) / (degrees.sum() - own.max()), 1)
    surprise = -np.triu(np.log(chances), 1).sum()
    return float(np.exp(min(naming_cost(int(np.count_nonzero(degrees)), len(members)) - surprise, 0)))


def block_surprise(ones: Array, expected: Array, area: Array) -> Array:
    """Return Chernoff's exponent for this many ones, or 0 if they are no more than expected."""
    expected = np.clip(expected, 1e-300, area)
    exponent = special.rel_entr(ones, expected) + special.rel_entr(area - ones, area - expected)
    return np.where(ones > expected, exponent, 0.0)
