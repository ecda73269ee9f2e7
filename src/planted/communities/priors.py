"""What is believed about a node's group before its edges are seen."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from planted.communities.model import PSEUDOCOUNT
from planted.core.arrays import Array


def in_proportion(members: Array) -> Array:
    members = members + PSEUDOCOUNT / members.shape[1]
    return members / members.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Priors:
    """Nodes of one class share a prior. `fit` turns each class's expected members of each group into priors."""

    classes: Array
    fit: Callable[[Array], Array] = in_proportion

    @classmethod
    def allowing(cls, classes: Array, allowed: Array) -> "Priors":
        """Confine each class to the groups that its row of flags allows."""

        def fit(members: Array) -> Array:
            priors = in_proportion(members) * allowed
            return priors / priors.sum(axis=1, keepdims=True)

        return cls(classes, fit)

    def members(self, beliefs: Array) -> Array:
        return np.column_stack([np.bincount(self.classes, column) for column in beliefs.T])
