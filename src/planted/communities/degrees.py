"""What degrees alone say about groups."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from planted.communities.network import Network
from planted.core.arrays import Array, compact

MOST_ROUNDS = 50
MIXTURE_ROUNDS = 200
# A mixture fits when it leaves under this part of the misfit of a single law.
MISFIT = 0.01
# Overlapping laws hardly fix their weights, which are therefore pulled this much towards equal.
EVENING = 0.02


def split_by_degree(network: Network, k: int) -> Array:
    """Cut the degrees into at most k ranges, by k-means on their square roots, which have equal variance."""
    degrees = np.diff(network.indptr)
    counts = np.bincount(degrees)
    present = np.flatnonzero(counts)
    roots, counts = np.sqrt(present), counts[present]
    centres = np.linspace(roots[0], roots[-1], 2 * k + 1)[1::2]
    for _ in range(MOST_ROUNDS):
        groups = compact(np.searchsorted((centres[1:] + centres[:-1]) / 2, roots))
        before, centres = centres, np.bincount(groups, counts * roots) / np.bincount(groups, counts)
        if np.array_equal(before, centres):
            break
    by_degree = np.zeros(present[-1] + 1, np.int32)
    by_degree[present] = groups
    return by_degree[degrees]


@dataclass(frozen=True, eq=False)
class PoissonMixture:
    """Degrees as the plain block model has them: Poisson, with a mean for each group, and without the zeros."""

    degrees: Array  # The degrees that occur.
    counts: Array
    classes: Array  # Each node's place in `degrees`.

    @classmethod
    def of(cls, network: Network) -> "PoissonMixture":
        degrees, classes, counts = np.unique(network.degrees, return_inverse=True, return_counts=True)
        return cls(degrees, counts, classes)

    def _log_joint(self, members: Array) -> Array:
        sizes = members.sum(axis=0) + 1e-9
        observed = np.maximum(self.degrees @ members / sizes, 1 + 1e-6)
        # The mean c whose positive part has this mean: c / (1 − exp(−c)).
        means = observed + special.lambertw(-observed * np.exp(-observed)).real
        by_degree = self.degrees[:, None] * np.log(means) - special.gammaln(self.degrees + 1)[:, None]
        weights = sizes / sizes.sum() + EVENING / len(sizes)
        return np.log(weights / weights.sum()) + by_degree - means - np.log(-np.expm1(-means))

    def posterior(self, members: Array) -> Array:
        """Refit from each degree's expected members of each group, and return each degree's chance of each."""
        return np.maximum(special.softmax(self._log_joint(members), axis=1), 1e-20)

    def explains(self, k: int) -> Array | None:
        """Return each degree's chance of k groups, if the degrees need more than one Poisson law and fit k of them."""
        everyone = self.counts[:, None].astype(np.float64)
        ranks = (np.cumsum(self.counts) - self.counts / 2) / self.counts.sum()
        members = everyone * special.softmax(-k * np.abs(ranks[:, None] * k - np.arange(k) - 0.5), axis=1)
        for _ in range(MIXTURE_ROUNDS):
            members = everyone * self.posterior(members)
        mixed, single = (self.counts @ special.logsumexp(self._log_joint(each), axis=1) for each in (members, everyone))
        exact = self.counts @ np.log(self.counts / self.counts.sum())
        needed = mixed - single > np.log(self.counts.sum())
        fits = exact - mixed < len(self.degrees) + MISFIT * (exact - single)
        return self.posterior(members) if needed and fits else None
