"""How small a clique each method finds, and how small a noisy biclique can be recovered."""

import numpy as np
from gallery import finish, panels

from planted.cliques import biclique, clique, models


def recovery(method, ratio, nodes=1000, runs=8):
    """Return how often a clique of ratio·√nodes is recovered."""
    samples = (models.planted_clique(nodes, size=round(ratio * nodes**0.5), rng=seed) for seed in range(runs))
    return np.mean([set(each.truth) <= set(clique(each.graph, method=method).members) for each in samples])


def smallest_biclique(side, noise=0.02, runs=5):
    """Return the least square block that is recovered exactly in most runs."""
    for size in range(3, side):
        samples = [
            models.planted_biclique(side, side, height=size, width=size, noise=noise, rng=seed) for seed in range(runs)
        ]
        pairs = [(each, biclique(each.matrix)) for each in samples]
        right = [np.array_equal(a.rows, b.rows) and np.array_equal(a.columns, b.columns) for a, b in pairs]
        if np.mean(right) > 0.5:
            return size
    return side


if __name__ == "__main__":
    figure, (left, right) = panels(2)
    ratios, sides = [0.5, 0.65, 0.8, 1.0, 1.3, 1.7], np.array([50, 150, 500, 1500, 4000])
    for method in "auto", "message-passing", "spectral", "degree":
        left.plot(ratios, [recovery(method, ratio) for ratio in ratios], "o-", markersize=3, label=method)
    left.plot(
        ratios, [recovery("nuclear", ratio, 300, 3) for ratio in ratios], "o:", markersize=3, label="nuclear, N = 300"
    )
    left.set(xlabel="Size / √N", ylabel="Share recovered")
    left.legend(frameon=False, fontsize=8)
    right.plot(np.log(sides**2), [*map(smallest_biclique, sides)], "o-")
    right.set(xlabel="log(NM)", ylabel="Smallest block recovered", ylim=(0, None))
    finish(figure)
