"""Where three convex programs succeed: completion against an adversary, basis pursuit, and alignment."""

import numpy as np
from gallery import finish, panels

from planted import completion, signals

REGIMES = "exact recovery", "rank recovery", "not integral"


def completion_error(method, attacked, side=300, seed=0):
    sample = completion.models.low_rank(side, side, rank=3, oversampling=4, rng=seed)
    sample = completion.models.reveal_largest(sample) if attacked else sample
    return sample.error(completion.complete(sample.matrix, 3, method=method).factors)


def pursuit_recovery(sparsity, measured, length=200, runs=5):
    sizes = {"measurements": round(measured * length), "nonzeros": round(sparsity * length)}
    samples = [signals.models.sparse_signal(length, **sizes, rng=seed) for seed in range(runs)]
    return np.mean(
        [np.allclose(signals.sparse(each.matrix, each.measurements).signal, each.truth, atol=1e-6) for each in samples]
    )


def alignment_regimes(noise, runs=20):
    """Return the share of the runs in which the SDP proves the true shifts, proves others, and proves none."""
    found = []
    for seed in range(runs):
        sample = signals.models.shifted_copies(10, length=10, noise=noise, rng=seed)
        result = signals.align(sample.copies, method="sdp")
        found.append(int(len(set((result.shifts - sample.shifts) % 10)) > 1) if result.certificate.optimal else 2)
    return np.bincount(found, minlength=3) / runs


if __name__ == "__main__":
    figure, axes = panels(3)
    methods = "alternating", "reweighted", "auto"
    for attacked, mark in (False, "o"), (True, "x"):
        errors = [[completion_error(method, attacked, seed=seed) for seed in range(8)] for method in methods]
        axes[0].semilogy(
            np.repeat(np.arange(3) + 0.2 * attacked, 8),
            np.ravel(errors),
            mark,
            label="extra entries" if attacked else "random entries",
        )
    axes[0].set(title="Completion", xticks=range(3), xticklabels=methods, ylabel="Relative error")
    sparsities, shares = np.linspace(0.02, 0.6, 15), np.linspace(0.1, 0.95, 15)
    axes[1].pcolormesh(
        sparsities, shares, [[pursuit_recovery(k, m) for k in sparsities] for m in shares], cmap="Greys_r"
    )
    axes[1].plot(sparsities, [*map(signals.theory.donoho_tanner, sparsities)], "r")
    axes[1].set(title="Basis pursuit", xlabel="Non-zeros / length", ylabel="Measurements / length")
    noises = np.linspace(0.2, 2, 10)
    axes[2].stackplot(noises, np.array([*map(alignment_regimes, noises)]).T, labels=REGIMES)
    axes[2].set(title="Alignment", xlabel="Noise", ylabel="Share of runs")
    for ax in axes[::2]:
        ax.legend(fontsize=8)
    finish(figure)
