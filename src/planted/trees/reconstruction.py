"""The entry point: from a tree's leaves to its root."""

from dataclasses import dataclass

import numpy as np

from planted.core.arrays import Array, Seed
from planted.core.errors import InputError
from planted.core.result import Result
from planted.core.run import Run
from planted.trees.methods import METHODS
from planted.trees.tree import Tree
from planted.trees.votes import beliefs


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Reconstruction(Result):
    """Attributes:
    root: The guess at the root's label. Ties are broken at random.
    confidence: The chance that it is right, if the broadcast model holds and no adversary has acted.
    probabilities: That chance for every label.
    """

    root: int
    confidence: float
    probabilities: Array

    def summary(self) -> str:
        return f"The root's label is {self.root}, with probability {self.confidence:.3f}."


def reconstruct(
    tree: Tree, *, method: str = "auto", rng: Seed = 0, workers: int | None = None, time_limit: float | None = None
) -> Reconstruction:
    """Guess the label of a tree's root, in one pass over its nodes."""
    if not isinstance(tree, Tree):
        raise InputError(f"tree must be a planted.trees.Tree, not {type(tree).__name__}.")
    chosen = METHODS.find(method)
    with Run(rng, workers, time_limit) as run:
        posterior, vote = beliefs(tree), METHODS.load(chosen)
        scores = posterior if vote is beliefs else vote(tree)
        root = int(run.rng.choice(np.flatnonzero(scores >= scores.max() - 1e-12)))
        confidence = float(posterior[root])
        return Reconstruction(root=root, confidence=confidence, probabilities=posterior, **run.report(chosen.name))
