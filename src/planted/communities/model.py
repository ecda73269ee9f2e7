"""The degree-corrected block model that every method is scored on.

Group r holds a share q_r of all the edges' ends. An edge joins nodes i and j, of groups r and s, at the rate
d_i d_j ω_rs / 2m, so that ω = 1 everywhere is the random graph with the same degrees.

In the planted-partition form, an edge stays in its group with probability 1 − μ and otherwise ends anywhere:
ω_rs = μ + (1 − μ) δ_rs / q_r. This keeps every degree, and has one parameter however uneven the groups are.
Edges inside groups and across them each have their own distribution of kinds.
"""

from dataclasses import dataclass

import numpy as np

from planted.core.arrays import Array

# Half an edge of each sort is added to every count, so that no rate is fitted as 0.
PSEUDOCOUNT = 0.5


@dataclass(frozen=True, eq=False)
class Mixing:
    """The parameters of the planted-partition form."""

    rate: float  # μ
    inside: Array  # For each kind, how much likelier it is inside groups than overall.
    across: Array

    @classmethod
    def fit(cls, inside_shares: Array, kind_shares: Array, degree_shares: Array, n_edges: int) -> "Mixing":
        """Fit from the share of all edges that are inside groups and of each kind."""
        extra = PSEUDOCOUNT / n_edges
        inside = np.minimum(inside_shares, kind_shares)
        across = kind_shares - inside + extra * kind_shares * len(kind_shares)
        inside = inside + extra * kind_shares * len(kind_shares)
        across_by_chance = max(1 - degree_shares @ degree_shares, extra)
        rate = min(across.sum() / (across.sum() + inside.sum()) / across_by_chance, 1.0)
        return cls(rate, inside / inside.sum() / kind_shares, across / across.sum() / kind_shares)

    @property
    def table(self) -> Array:
        """For each kind, the terms of its rate: ω = table[0] across groups, and table[1] + table[2] / q inside."""
        terms = self.rate * self.across, self.rate * self.inside, (1 - self.rate) * self.inside
        return np.column_stack(terms).astype(np.float32)
