"""Cutting misleading subtrees flips the majority vote. Recursive majority survives, further above the threshold."""

import numpy as np
from gallery import finish, panels

from planted.trees import models, reconstruct, theory

CHILDREN = 5


def measure(flip, method, attacked, depth=5, trees=200):
    """Return how often a method finds the root, against the adversary that is worst for it."""
    right = 0
    for seed in range(trees):
        sample = models.broadcast(depth, children=CHILDREN, flip=flip, rng=seed)
        sample = models.cut_subtrees(sample, recursive=method != "majority") if attacked else sample
        right += reconstruct(sample.tree, method=method).root == sample.truth[0]
    return right / trees


if __name__ == "__main__":
    flips = np.linspace(0.05, 0.33, 15)
    snr = [theory.kesten_stigum(children=CHILDREN, flip=flip) for flip in flips]
    figure, axes = panels(2)
    for ax, attacked in zip(axes, (False, True), strict=True):
        for method in "majority", "recursive-majority":
            ax.plot(snr, [measure(flip, method, attacked, depth=6) for flip in flips], "o-", ms=3, label=method)
        ax.axvline(1, color="k", linestyle=":")
        ax.set(xlabel="Signal-to-noise ratio", ylabel="Accuracy", ylim=(0, 1.02))
        ax.set_title("After the adversary" if attacked else "Clean")
    axes[0].legend(frameon=False)
    finish(figure)
