"""How far two labellings of the same items agree."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse, special

from planted.core.arrays import Array

# The hypergeometric law is summed this many standard deviations either side of its mean.
SPREAD = 12


@dataclass(frozen=True, eq=False)
class Agreement:
    """The confusion table of two labellings, and the scores that follow from it. Information is in nats."""

    table: sparse.csr_array

    @classmethod
    def of(cls, first: Array, second: Array) -> "Agreement":
        """Both hold labels from 0. The first gives the rows."""
        return cls(sparse.coo_array((np.ones(len(first), np.int64), (first, second))).tocsr())

    @cached_property
    def _margins(self) -> tuple[Array, Array, int]:
        return self.table.sum(axis=1), self.table.sum(axis=0), int(self.table.sum())

    @property
    def entropies(self) -> tuple[float, float]:
        rows, columns, count = self._margins
        return float(special.entr(rows / count).sum()), float(special.entr(columns / count).sum())

    @cached_property
    def information(self) -> float:
        return sum(self.entropies) - float(special.entr(self.table.data / self._margins[2]).sum())

    @cached_property
    def by_chance(self) -> float:
        """The expected information when one labelling is shuffled (Vinh, Epps and Bailey, 2010)."""
        rows, columns, count = self._margins
        log_factorial = special.gammaln(np.arange(count + 1) + 1)
        others, repeats = np.unique(columns[columns > 0], return_counts=True)
        total = 0.0
        for size, times in zip(*np.unique(rows[rows > 0], return_counts=True), strict=True):
            mean = size * others / count
            reach = SPREAD * (np.sqrt(mean) + 2)
            low = np.maximum(np.maximum(size + others - count, 1), mean - reach).astype(np.int64)
            lengths = np.minimum(np.minimum(size, others), mean + reach).astype(np.int64) - low + 1
            which = np.repeat(np.arange(len(others)), lengths)
            shared = np.arange(len(which)) + (low - np.cumsum(lengths) + lengths)[which]
            other = others[which]
            ways = sum(log_factorial[part] for part in (size, other, count - size, count - other))
            cells = count, shared, size - shared, other - shared, count - size - other + shared
            chances = np.exp(ways - sum(log_factorial[cell] for cell in cells))
            total += times * np.sum(repeats[which] * chances * shared / count * np.log(shared / mean[which]))
        return float(total)

    @property
    def ami(self) -> float:
        """Adjusted mutual information: 0 by chance, and 1 for the same partition."""
        room = sum(self.entropies) / 2 - self.by_chance
        return 1.0 if room < 1e-12 else (self.information - self.by_chance) / room

    @cached_property
    def accuracy(self) -> float:
        """The share of items that agree, under the best one-to-one matching of labels."""
        from scipy.sparse.csgraph import min_weight_full_bipartite_matching

        # Each row may also take a spare column, so that a full matching exists. Every row gains 1 either way.
        weights = self.table.astype(np.float64)
        weights.data += 1
        choices = sparse.csr_matrix(sparse.hstack([weights, sparse.eye_array(weights.shape[0])]))
        rows, columns = min_weight_full_bipartite_matching(choices, maximize=True)
        return float(choices[rows, columns].sum() - len(rows)) / self._margins[2]

    @property
    def overlap(self) -> float:
        """Accuracy, rescaled so that guessing among the first labelling's k groups gives 0: |2a − 1| for two."""
        k = np.count_nonzero(self._margins[0])
        return max((k * self.accuracy - 1) / (k - 1), 0.0) if k > 1 else self.accuracy


def label_scores(truth: Array, labels: Array) -> dict[str, float]:
    """Score labels of any kind against true ones, which are numbered from 0."""
    groups, found = np.unique(labels, return_inverse=True)
    agreement = Agreement.of(truth, found)
    return {"overlap": agreement.overlap, "ami": agreement.ami, "found_k": len(groups)}
