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
from planted.numerics.subspace import Subspace

# Lanczos steps between looks at the spectrum. Together they lift an eigenvalue of 1.002,
# a signal-to-noise ratio near 1.13, out of a million others.
LOOKS = (6, 4, 4, 4, 4, 4, 6, 8, 12, 16, 24, 36)
LEAST_PRODUCTS = 28
MOST_PRODUCTS = 400
# An eigenvalue counts as a group when noise would pass it less often than this.
COUNTED = 0.02


@dataclass(frozen=True, eq=False)
class Eigenpairs:
    values: Array
    vectors: Array  # A column for each value.

    def __len__(self) -> int:
        return len(self.values)

    def pick(self, which: Array | slice) -> "Eigenpairs":
        return Eigenpairs(self.values[which], self.vectors[:, which])

    @cached_property
    def tails(self) -> Array:
        """Bound the chance that noise gives each eigenvalue, by the Tracy–Widom law of the bulk's edge.

        A vector that rests on few nodes is judged as the edge of a matrix of that size, which wanders further.
        """
        squares = np.square(self.vectors)
        sizes = 3 / np.maximum(np.einsum("ij,ij->j", squares, squares), 1e-30).astype(np.float64)
        excess = 2 * np.maximum(np.abs(self.values) - 1, 0) * sizes ** (2 / 3)
        return np.where(excess > 0, np.exp(-2 / 3 * excess**1.5) / 4, 1)

    def counted(self) -> "Eigenpairs":
        """Keep those that clearly stand out, or else the first."""
        clear = self.tails < COUNTED
        return self.pick(clear if clear.any() else slice(1))


class Spectrum:
    """One operator's spectrum. Its ends are probed at once, and vectors are found on demand."""

    def __init__(self, network: Network, scores: Array, classes: Array, run: Run) -> None:
        self.scores = scores
        self.operator = bethe_operator(network, scores, classes, run)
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
        return float(self.counts[np.abs(self.values) > 1].sum())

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
            return self.leading(1, 1 if self.top >= -self.bottom else -1)
        block = Subspace(self.operator, count, (self.bottom, self.top), self._run)
        enough = np.arccosh(4 * np.sqrt(self.operator.size)) / np.arccosh(self.radius)
        least = int(np.clip(enough, LEAST_PRODUCTS, MOST_PRODUCTS))
        for _ in self._run.steps("finding eigenvectors", MOST_PRODUCTS):
            block.filter(-1, 1, max(least - block.products, 12))
            sizes = np.abs(block.values)
            # A vector still in the bulk mixes its two ends, so its value stays near 0.
            rising = (sizes > 0.4) & (sizes + block.residuals > 1) & (block.residuals > _tolerance(sizes))
            finished = block.products >= least and not rising.any()
            if finished or sizes.min() > 1 or block.products >= MOST_PRODUCTS:
                break
        return Eigenpairs(block.values, block.vectors).pick(slice(max(int((sizes > 1).sum()), 1)))

    def leading(self, count: int, side: int) -> Eigenpairs:
        """Return `count` eigenpairs from the top (1), the bottom (−1) or both (0), in the bulk or not."""
        ends = self.bottom - 0.02, self.top + 0.02
        block = Subspace(self.operator, max(count + 1, 4) if count < MOST_LANES else count, ends, self._run, side)
        edge = min(1, 0.9 * (ends[1] if side > 0 else -ends[0] if side else self.radius))
        for _ in self._run.steps("finding eigenvectors", MOST_PRODUCTS):
            low, high = (ends[0], edge) if side > 0 else (-edge, ends[1]) if side else (-edge, edge)
            block.filter(min(low, high - 0.01), high, 16)
            sizes = side * block.values if side else np.abs(block.values)
            edge = max(min(sizes[-1], sizes[count - 1] - 0.002), 0.01 if not side else -np.inf)
            if (block.residuals <= _tolerance(sizes))[:count].all() or block.products >= MOST_PRODUCTS:
                break
        return Eigenpairs(block.values, block.vectors).pick(slice(count))


def _tolerance(sizes: Array) -> Array:
    return np.clip(np.sqrt(np.maximum(sizes - 1, 0)) / 8, 0.004, 0.1)
