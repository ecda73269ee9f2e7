"""Why tensors: their factors are unique where a matrix's are not, stable under noise, and easy once perturbed."""

import numpy as np
from gallery import finish, panels

from planted.tensors import decompose, khatri_rao, models, similarity


def rotation_problem(seed):
    """Return how near to the true factors are those of one slice's SVD, and those of the whole tensor."""
    sample = models.cp_tensor(12, rank=4, collinearity=0.4, rng=seed)
    left, _, right = np.linalg.svd(sample.tensor[:, :, 0])
    return similarity(sample.factors[:2], [left[:, :4], right[:4].T]), recovery(sample)


def recovery(sample):
    return similarity(sample.factors, decompose(sample.tensor, sample.factors[0].shape[1]).factors)


def smoothed(perturbation, rank):
    """Perturb copies of one vector. Return the Khatri–Rao product's least singular value, and the recovery."""
    sample = models.cp_tensor(5, rank=rank, order=5, collinearity=1 - perturbation**2, noise=1e-7)
    return np.linalg.svd(khatri_rao(sample.factors[:2]))[1][-1], recovery(sample)


if __name__ == "__main__":
    figure, axes = panels(2, 2)
    axes[0].plot([*map(rotation_problem, range(15))], "o", label=["a matrix", "the tensor"])
    axes[0].set(xlabel="Sample", ylabel="Cosine with the true factors")
    noises, sizes = np.geomspace(1e-4, 1, 9), np.geomspace(0.01, 0.9, 7)
    axes[1].loglog(
        noises, [np.sqrt(1 - recovery(models.cp_tensor(30, rank=8, noise=noise)) ** 2) for noise in noises], "o-"
    )
    axes[1].set(xlabel="Noise", ylabel="Error of the worst component")
    for rank in 5, 12, 20:
        least, found = np.array([smoothed(size, rank) for size in sizes]).T
        axes[2].loglog(sizes, least, "o-", label=f"rank {rank}")
        axes[3].loglog(sizes, np.sqrt((1 - found**2).clip(1e-16)), "o-")
    axes[2].set(xlabel="Perturbation", ylabel="Least singular value of A ⊙ B")
    axes[3].set(xlabel="Perturbation", ylabel="Error of the worst component")
    for ax in axes[::2]:
        ax.legend(frameon=False)
    finish(figure)
