"""Tensors with known factors."""

from dataclasses import dataclass

import numpy as np

from planted.core.arrays import Array, Seed, generator
from planted.core.errors import number_from, probability, whole_number
from planted.core.limits import check_memory
from planted.tensors.algebra import Factors, normalised, to_dense


@dataclass(frozen=True, eq=False)
class Factored:
    tensor: Array
    factors: Factors


def cp_tensor(
    side: int,
    *,
    rank: int,
    order: int = 3,
    collinearity: float = 0.0,
    noise: float = 0.0,
    missing: float = 0.0,
    rng: Seed = 0,
) -> Factored:
    """A sum of random components of weight 1, with NaN for this share of its entries.

    Columns of a factor have a cosine of about `collinearity`. Near 1, they are small perturbations of a single vector,
    as in smoothed analysis. `noise` is the norm of Gaussian noise over that of the tensor: 0.1 is 20 dB.
    """
    random, shape = generator(rng), (whole_number("side", side, least=1), whole_number("rank", rank, least=1))
    check_memory(
        40 * (float(side) ** min(whole_number("order", order, least=3), 40) + side * rank * order), "this tensor"
    )
    shared = probability("collinearity", collinearity)
    draws = [[normalised([random.standard_normal(each)])[1][0] for each in ((side, 1), shape)] for _ in range(order)]
    factors = normalised([shared**0.5 * common + (1 - shared) ** 0.5 * own for common, own in draws])[1]
    tensor = to_dense(factors)
    tensor += number_from("noise", noise, 0) * np.sqrt(np.mean(tensor**2)) * random.standard_normal(tensor.shape)
    tensor[random.random(tensor.shape) < probability("missing", missing)] = np.nan
    return Factored(tensor, factors)
