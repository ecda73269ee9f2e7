"""The eigenvalues of the scaled Bethe Hessian that stand outside its bulk, and their vectors.

Those above 1 are groups that link inwards. Those below −1 are groups that link across.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from planted.communities.couplings import bethe_operator
from planted.communities.network import Network
from planted.core.arrays import Array
from planted.core.run import Run
from planted.numerics.lanczos import Lanczos
from planted.numerics.lanes import MOST_LANES
from planted.numerics.subspace import MOST_PRODUCTS, Subspace, leading_pairs

# Lanczos steps between looks at the spectrum. Together they lift an eigenvalue of 1.002,
# a signal-to-noise ratio near 1.13, out of a million others.
LOOKS = (6, 4, 4, 4, 4, 4, 6, 8, 12, 16, 24, 36)
LEAST_PRODUCTS = 26
# An eigenvalue counts as a group when noise would pass it less often than this.
COUNTED = 0.02
# An eigenvalue this large is a signal about seven times the threshold, where local moves do as well as eigenvectors.
STRONG = 1.5
MANY = 12
# Outliers are apart from the bulk when the weakest stands out by this part of the strongest, or has this small a tail.
CLEAR, BEYOND_DOUBT = 0.3, 1e-6
SPREAD = 0.15


@dataclass(frozen=True, eq=False)
class Eigenpairs:
    values: Array
    vectors: Array  # A column for each value.

    def __len__(self) -> int:
        return len(self.values)

    def pick(self, which: Array | slice) -> "Eigenpairs":
        return Eigenpairs(self.values[which], self.vectors[:, which])

    @cached_property
    def sizes(self) -> Array:
        """The size of a random matrix whose eigenvectors rest on as many nodes as each of these."""
        squares = np.square(self.vectors)
        return 3 / np.maximum(np.einsum("ij,ij->j", squares, squares), 1e-30).astype(np.float64)

    @cached_property
    def tails(self) -> Array:
        """Bound the chance that noise gives each eigenvalue, by the Tracy–Widom law of the bulk's edge.

        A vector that rests on few nodes is judged as the edge of a matrix of that size, which wanders further.
        """
        excess = 2 * np.maximum(np.abs(self.values) - 1, 0) * self.sizes ** (2 / 3)
        return np.where(excess > 0, np.exp(-2 / 3 * excess**1.5) / 4, 1)

    def counted(self) -> "Eigenpairs":
        """Keep those that clearly stand out, or else the first."""
        clear = self.tails < COUNTED
        return self.pick(clear if clear.any() else slice(1))


class Spectrum:
    """One operator's spectrum. Its ends are probed at once, and vectors are found on demand."""

    def __init__(
        self, network: Network, scores: Array, classes: Array, run: Run, triangles: Array | None = None
    ) -> None:
        self.scores = scores
        self.operator = bethe_operator(network, scores, classes, run, triangles)
        # A bipartite graph's spectrum is symmetric, so its lower half says nothing new.
        self._side = int(network.sides is not None)
        self._run = run
        self._lanczos = Lanczos(self.operator, run)
        self.values, self.counts = np.zeros(1), np.zeros(1)
        self._outliers: Eigenpairs | None = None

    @property
    def bottom(self) -> float:
        return float(self.values[0])

    @property
    def top(self) -> float:
        return float(self.values[-1])

    @property
    def radius(self) -> float:
        return max(self.top, -self.bottom)

    @property
    def rough_count(self) -> float:
        """An unbiased but noisy count of the outliers."""
        return float(self.counts[np.abs(self.values) > 1].sum()) / (1 + self._side)

    def look(self, steps: int) -> bool:
        """Probe further. Return whether an outlier has settled."""
        before = self.radius
        self._lanczos.advance(steps)
        self.values, self.counts = self._lanczos.density()
        return self.radius > 1 and self.radius - before < (self.radius - 1) * 0.75

    def outliers(self) -> Eigenpairs:
        """Return up to 32 eigenpairs outside the bulk, largest in size first; if there is none, the nearest."""
        if self._outliers is None:
            count = int(min(1.5 * self.rough_count + 3, MOST_LANES))
            while len(found := self._outside(count)) >= (count := 1 << (count - 1).bit_length()) < MOST_LANES:
                count *= 2
            self._outliers = found
        return self._outliers

    def _outside(self, count: int) -> Eigenpairs:
        if self.radius <= 1:
            return self.leading(1, 1 if self._side or self.top >= -self.bottom else -1)
        block = Subspace(self.operator, count, (self.bottom, self.top), self._run, self._side)
        low = -1.02 * self.radius if self._side else -1
        enough = np.arccosh(4 * np.sqrt(self.operator.size)) / np.arccosh((2 * self.radius - 1 - low) / (1 - low))
        least = int(np.clip(enough, LEAST_PRODUCTS, MOST_PRODUCTS))
        for _ in self._run.steps("finding eigenvectors", MOST_PRODUCTS):
            block.filter(low, 1, max(least - block.products, int(enough / 6), 4))
            sizes = block.values if self._side else np.abs(block.values)
            # A vector still in the bulk mixes its two ends, so its value stays near 0.
            rising = (sizes > 0.4) & (sizes + block.residuals > 1) & (block.residuals > _tolerance(sizes))
            finished = block.products >= least and not rising.any()
            found = sizes[sizes > 1] - 1
            # Once many outliers trail off into the bulk, the weakest would only take long to settle.
            trailing = len(found) > MANY and found.min() < CLEAR * found.max() and block.products >= least
            if finished or trailing or sizes.min() > 1 or block.products >= MOST_PRODUCTS:
                break
        return Eigenpairs(block.values, block.vectors).pick(slice(max(int((sizes > 1).sum()), 1)))

    def leading(self, count: int, side: int) -> Eigenpairs:
        """Return `count` eigenpairs from the top (1), the bottom (−1) or both (0), in the bulk or not."""
        ends = self.bottom, self.top
        return Eigenpairs(*leading_pairs(self.operator, count, ends, self._run, side, lambda at: _tolerance(at) / 4))

    @property
    def is_crowded(self) -> bool:
        """Whether there are so many outliers that local moves are the better way to find the groups."""
        return self.rough_count > (MANY if self.top > STRONG else 2 * MOST_LANES)

    @property
    def may_hide_groups(self) -> bool:
        """Whether the outliers spread wider than their gap to the bulk, so that smaller groups may lie within it."""
        excess = np.abs(self.outliers().counted().values) - 1
        return bool(np.ptp(excess) > excess.min())

    @cached_property
    def is_block_model(self) -> bool:
        """Whether there are a few outliers, spread over the graph and well apart from the bulk.

        Those of real graphs trail off into the bulk, and those of cliques rest on a few nodes.
        """
        if self.radius <= 1 or self.is_crowded:
            return False
        outliers = self.outliers().counted()
        excess = np.abs(outliers.values) - 1
        apart = excess.min() >= CLEAR * excess.max() or outliers.tails.max() < BEYOND_DOUBT
        # A vector of Gaussian entries gives 0.64. Unlike `sizes`, this is not thrown by a few hubs.
        spread = np.abs(outliers.vectors).sum(axis=0, dtype=np.float64).min() ** 2 / len(outliers.vectors)
        whole = len(self.outliers()) <= len(outliers) + 1 < MOST_LANES
        return bool(apart and whole and spread > SPREAD)


def probed(spectra: list[Spectrum], run: Run) -> Spectrum:
    """Probe several spectra in step until one has an outlier, and return the one that stands out most."""
    for look in run.steps("probing the spectrum", len(LOOKS)):
        if max((each.look(LOOKS[look]), each.radius) for each in spectra)[0]:
            break
    return max(spectra, key=lambda each: each.radius)


def _tolerance(sizes: Array) -> Array:
    return np.clip(2 * (sizes - 1), 0.004, 0.1)
