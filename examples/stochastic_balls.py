"""When the relaxations of k-median and k-means are integral, and where Lloyd's iteration is trapped."""

import numpy as np
from gallery import finish, panels

from planted.clustering import kmeans, kmedian, models
from planted.numerics.agreement import label_scores

RELAXATIONS = {"k-median LP": (kmedian, "lp"), "k-means SDP": (kmeans, "sdp"), "k-means LP": (kmeans, "lp")}


def integrality(name, separation, each=20, dimensions=10, runs=10):
    """Return how often a relaxation is integral, with the balls as its answer."""
    solver, method = RELAXATIONS[name]
    samples = [
        models.stochastic_balls(each, separation=separation, dimensions=dimensions, rng=seed) for seed in range(runs)
    ]
    results = [(sample.truth, solver(sample.points, 2, method=method)) for sample in samples]
    return np.mean(
        [result.integral and label_scores(truth, result.labels)["overlap"] == 1 for truth, result in results]
    )


def escapes(method, copies, runs=20):
    """Return how often a method finds all the balls."""
    sample = models.lloyd_traps(15, copies)
    found = (kmeans(sample.points, 3 * copies, method=method, rng=seed).labels for seed in range(runs))
    return np.mean([label_scores(sample.truth, labels)["overlap"] == 1 for labels in found])


if __name__ == "__main__":
    figure, axes = panels(3)
    separations, copies = np.arange(1.2, 3.9, 0.3), [1, 2, 4, 8, 16]
    for ax, dimensions in zip(axes, (2, 10), strict=False):
        for name in RELAXATIONS:
            ax.plot(
                separations,
                [integrality(name, each, dimensions=dimensions) for each in separations],
                "o-",
                markersize=3,
                label=name,
            )
        ax.vlines([2, 2 + 2**0.5], 0, 1, "k", ":")
        ax.set(xlabel="Separation Δ", ylabel="Share integral", title=f"{dimensions} dimensions")
    for method in "auto", "kmeans++", "lloyd":
        axes[2].plot(copies, [escapes(method, count) for count in copies], "o-", markersize=3, label=method)
    axes[2].set(xlabel="Copies of three clusters", ylabel="Share recovered")
    for ax in axes[1:]:
        ax.legend(frameon=False)
    finish(figure)
