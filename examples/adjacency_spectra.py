"""Two groups stand out of the adjacency spectrum at high degree. At low degree hubs swamp them, until trimmed."""

import numpy as np
from gallery import finish, panels

from planted.communities import models, spectrum
from planted.report import plot_eigenvalues

SNR = 2


def predicted(degree):
    """Return the two outliers, each θ + c/θ for an eigenvalue θ of the mean matrix, and the edge of the bulk."""
    second = np.sqrt(SNR * degree)
    return degree + 1, second + degree / second, 2 * np.sqrt(degree)


def measure(degree, nodes=2000, trim=False):
    links = models.sbm(nodes, degree=degree, snr=SNR).graph.adjacency
    kept = np.flatnonzero(links.sum(axis=1) <= (2 * degree if trim else np.inf))
    return spectrum(links[kept][:, kept], "adjacency")


if __name__ == "__main__":
    figure, axes = panels(2, 2)
    for ax, (degree, trim) in zip(axes, [(50, False), (10, False), (3, False), (3, True)], strict=True):
        result, title = measure(degree, trim=trim), f"Mean degree {degree}" + ", trimmed" * trim
        plot_eigenvalues(result, ax)
        ax.plot(predicted(degree)[:2], [0.1 * ax.get_ylim()[1]] * 2, "kv")
        ax.set_title(title)
        print(f"{title}: predicted {np.round(predicted(degree), 2)}, top three {result.eigenvalues[:3].round(2)}")
    finish(figure)
