"""The transition of Baik, Ben Arous and Péché: past strength 1, a spike leaves the bulk and can be estimated."""

import numpy as np
from gallery import finish, panels

from planted.communities import find_spike, models, theory


def measure(strength, nodes=1500):
    sample = models.spiked_wigner(nodes, strength=strength, rng=int(100 * strength))
    spike = find_spike(sample.matrix)
    return spike.eigenvalue, (spike.vector @ sample.truth) ** 2 / nodes


if __name__ == "__main__":
    strengths, fine = np.arange(0.2, 3.1, 0.2), np.linspace(0, 3, 200)
    measured, exact = np.array([*map(measure, strengths)]), np.array([*map(theory.spike, fine)])
    figure, axes = panels(2)
    for at, name in enumerate(["Top eigenvalue", "Squared overlap"]):
        axes[at].plot(fine, exact[:, at], "k--", strengths, measured[:, at], "o")
        axes[at].set(xlabel="Strength θ", ylabel=name)
    finish(figure)
