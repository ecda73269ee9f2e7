"""Two groups of unequal size and equal degree: where recovery is easy, hard and impossible."""

import numpy as np
from gallery import finish, panels

from planted.communities import models, recover, theory


def measure(share, snr, nodes=20_000):
    """Return whether the default method finds significant groups."""
    return recover(models.unbalanced(nodes, share=share, degree=20, snr=snr).graph).evidence.significant


if __name__ == "__main__":
    shares = np.linspace(0.005, 0.5, 100)
    spinodal, possible = np.array([*map(theory.unbalanced_thresholds, shares)]).T
    figure, (ax,) = panels(1)
    figure.set_size_inches(7.5, 4)
    for name, low, high, colour in (
        ("easy", 1, 1.6, "#d8f0dc"),
        ("hard", possible, 1, "#fde3b8"),
        ("impossible", 0, possible, "#e5e9ed"),
    ):
        ax.fill_between(shares, low, high, color=colour, label=name)
    ax.plot(shares, spinodal, "k:", label="spinodal")
    ax.axvline(theory.CRITICAL_SHARE, color="k", linewidth=0.6, label="p*")
    points = np.array([(share, snr) for share in (0.05, 0.1, 0.2, 0.3, 0.45) for snr in (0.5, 0.8, 1.2, 1.5)])
    found = np.array([measure(*point) for point in points])
    ax.plot(*points[found].T, "ko", label="groups found")
    ax.plot(*points[~found].T, "kx", label="none found")
    ax.set(xlabel="Share of the smaller group", ylabel="Signal-to-noise ratio", xlim=(0, 0.5), ylim=(0, 1.6))
    figure.legend(loc="outside right upper", frameon=False)
    finish(figure)
