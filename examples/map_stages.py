"""How often the pairwise LP proves the most likely assignment, and how often cycles or branching are needed."""

import numpy as np
from gallery import finish, panels

from planted.markov import models, most_likely

STAGES = "relaxation", "cycles", "branching"
MODELS = {
    "side chains": lambda rng: models.side_chains(40, rng=rng),
    "stereo": lambda rng: models.stereo(10, rng=rng),
    "tagging": lambda rng: models.tagging(40, rng=rng),
    "matching": lambda rng: models.matching(7, rng=rng),
    "spin glass": lambda rng: models.spin_glass(7, rng=rng),
}


def measure(name, runs=30):
    """Return the share of the runs that each stage proves."""
    stages = [most_likely(MODELS[name](seed).model, method="cycles", prove=True).stage for seed in range(runs)]
    return [stages.count(stage) / runs for stage in STAGES]


if __name__ == "__main__":
    shares = np.array([*map(measure, MODELS)]).T
    figure, (ax,) = panels(1)
    figure.set_size_inches(7, 3)
    for stage, own, left in zip(STAGES, shares, shares.cumsum(axis=0) - shares, strict=True):
        ax.barh(list(MODELS), own, left=left, label=stage)
    figure.legend(loc="outside right upper", frameon=False)
    finish(figure)
