"""Products of factor matrices, and of dense tensors with them. A factor has a column for each component."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from planted.core.arrays import Array

Factors = list[Array]


def khatri_rao(factors: Sequence[Array]) -> Array:
    """Return the Kronecker products of matching columns."""
    return reduce(lambda first, second: (first[:, None] * second).reshape(-1, first.shape[1]), factors)


def to_dense(factors: Factors) -> Array:
    half = len(factors) // 2
    return (khatri_rao(factors[:half]) @ khatri_rao(factors[half:]).T).reshape([len(factor) for factor in factors])


def unfolded(tensor: Array, mode: int) -> Array:
    return np.moveaxis(tensor, mode, 0).reshape(tensor.shape[mode], -1)


def contracted(tensor: Array, factors: Factors, mode: int) -> Array:
    """Contract every other mode with each component, without copying the tensor."""
    size, before, after = tensor.shape[mode], factors[:mode], factors[mode + 1 :]
    if not after:
        return tensor.reshape(-1, size).T @ khatri_rao(before)
    trailing = khatri_rao(after)
    partial = (tensor.reshape(-1, len(trailing)) @ trailing).reshape(-1, size, trailing.shape[1])
    return np.einsum("lir,lr->ir", partial, khatri_rao(before)) if before else partial[0]


def normalised(factors: Factors) -> tuple[Array, Factors]:
    """Return the components' weights, and factors with unit columns."""
    norms = [np.linalg.norm(factor, axis=0) for factor in factors]
    return np.prod(norms, axis=0), [
        factor / np.maximum(norm, 1e-300) for factor, norm in zip(factors, norms, strict=True)
    ]


def congruence(first: Sequence[Array], second: Sequence[Array]) -> Array:
    """Return the inner products between two sets of components."""
    return reduce(np.multiply, (one.T @ other for one, other in zip(first, second, strict=True)))


def similarity(first: Sequence[Array], second: Sequence[Array]) -> float:
    """Match the components of two decompositions, and return the least cosine between partners. 1 is the same."""
    from scipy.optimize import linear_sum_assignment

    cosines = np.abs(congruence(normalised(list(first))[1], normalised(list(second))[1]))
    return (
        float(cosines[linear_sum_assignment(cosines, maximize=True)].min())
        if cosines.shape[0] <= cosines.shape[1]
        else 0.0
    )


def rank_one(tensor: Array) -> Factors:
    """Split each slice along the last axis into vectors, whose outer product is near it."""
    slices, factors = np.moveaxis(tensor, -1, 0), []
    for size in tensor.shape[:-2]:
        matrices = slices.reshape(len(slices), size, -1)
        factors.append(np.linalg.svd(matrices, full_matrices=False)[0][:, :, 0].T)
        slices = np.einsum("ir,rij->rj", factors[-1], matrices)
    return [*factors, slices.reshape(len(slices), -1).T]
