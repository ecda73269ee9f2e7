"""A rooted tree, some of whose labels are seen."""

from dataclasses import dataclass

import numpy as np

from planted.core.arrays import Array
from planted.core.errors import InputError, probability, whole_number
from planted.core.limits import check_memory


@dataclass(frozen=True, eq=False)
class Tree:
    """Attributes:
    parents: Each node's parent, which comes before it. Node 0 is the root, and has −1.
    observed: Each node's label from 0 to k − 1, or −1 where it is hidden.
    flip: The chance that a child's label differs from its parent's. The other labels are then equally likely.
    k: The number of labels.
    """

    parents: Array
    observed: Array
    flip: float
    k: int = 2

    def __post_init__(self) -> None:
        probability("flip", self.flip)
        whole_number("k", self.k, least=2)
        parents, observed = np.asarray(self.parents), np.asarray(self.observed)
        if parents.ndim != 1 or parents.shape != observed.shape or not len(parents):
            raise InputError("parents and observed must be lists of the same length, with an entry for each node.")
        if parents.dtype.kind not in "iu" or observed.dtype.kind not in "iu":
            raise InputError("parents and observed must hold whole numbers.")
        if parents[0] != -1 or (parents[1:] < 0).any() or (parents >= np.arange(len(parents))).any():
            raise InputError("the first node must be the root, with parent −1, and each parent must precede its child.")
        if observed.min() < -1 or observed.max() >= self.k:
            raise InputError(f"observed must hold labels from 0 to {self.k - 1}, or −1 for a hidden one.")
        check_memory(16 * len(parents) * self.k, f"a tree of {len(parents):,} nodes")
        object.__setattr__(self, "parents", parents.astype(np.int64))
        object.__setattr__(self, "observed", observed.astype(np.int64))
