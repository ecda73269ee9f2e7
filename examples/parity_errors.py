"""How many nodes the best labelling gets wrong, on graphs from the worst to the best."""

import numpy as np
from gallery import finish, panels

from planted.parities import models, recover, theory


def measure(model, size, runs=5, attacked=False, **parameters):
    """Return the mean share of wrong nodes."""
    samples = [model(size, **parameters, rng=seed) for seed in range(runs)]
    samples = [models.bounded_adversary(sample) if attacked else sample for sample in samples]
    return np.mean([theory.hamming_error(each.truth, recover(each.graph).labels) / len(each.truth) for each in samples])


if __name__ == "__main__":
    figure, axes = panels(2, 2)
    noises = np.array([0.01, 0.02, 0.03, 0.05, 0.07])
    axes[0].loglog(noises, [measure(models.grid, 100, noise=p) for p in noises], "o", noises, 3 * noises**2, "k--")
    axes[0].set(title="Grid, against 3p²", xlabel="Noise p", ylabel="Share wrong")
    axes[1].semilogx(noises, [measure(models.path, 5000, noise=p) for p in noises], "o")
    axes[1].set(title="Path", xlabel="Noise p", ylim=(0, 0.55))
    expansion = theory.expansion(models.expander(1000, degree=6, noise=0).graph)
    for attacked in False, True:
        errors = [measure(models.expander, 1000, attacked=attacked, degree=6, noise=2 * p) for p in noises]
        axes[2].plot(2 * noises, errors, "o", label="adversary" if attacked else "random")
    axes[2].plot(2 * noises, [theory.expander_error(2 * p, expansion) for p in noises], "k--", label="2p/c")
    axes[2].set(title="Expander of degree 6", xlabel="Noise p", ylabel="Share wrong", yscale="log")
    axes[2].legend(frameon=False)
    reaches = np.arange(1, 8)
    axes[3].plot(2 * reaches, [measure(models.ring, 200, reach=reach, noise=0.1) for reach in reaches], "o")
    axes[3].set(title="Ring, p = 0.1", xlabel="Minimum cut")
    for ax in axes[:2]:
        ax.set_xticks(noises, [*map(str, noises)])
        ax.minorticks_off()
    finish(figure)
