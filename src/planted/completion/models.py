"""Matrices of low rank with entries missing, and an adversary that reveals more of them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from planted.core.arrays import Array, Seed, generator
from planted.core.errors import InputError, number_from, positive_number, probability, whole_number
from planted.core.limits import check_graph_size
from planted.numerics.row_solves import sampled_product


@dataclass(frozen=True, eq=False)
class Sampled:
    """The observed entries of `left @ right.T`."""

    matrix: sparse.coo_array
    left: Array
    right: Array

    def error(self, factors: tuple[Array, Array]) -> float:
        """Return the relative Frobenius error of a fit."""
        sides = np.hstack([self.left, np.nan_to_num(factors[0])]), np.hstack([self.right, -np.nan_to_num(factors[1])])
        first, second = (np.asarray(np.linalg.qr(side, "r")) for side in sides)
        return float(
            np.linalg.norm(first @ second.T) / np.sqrt(np.vdot(self.left.T @ self.left, self.right.T @ self.right))
        )


def low_rank(
    rows: int,
    columns: int,
    *,
    rank: int,
    oversampling: float = 3.0,
    condition: float = 1.0,
    noise: float = 0.0,
    rng: Seed = 0,
) -> Sampled:
    """A random matrix whose entries have a mean square of 1, seen at `oversampling` times its degrees of freedom."""
    random, shape = generator(rng), (whole_number("rows", rows, least=1), whole_number("columns", columns, least=1))
    if whole_number("rank", rank, least=1) > min(shape):
        raise InputError(f"rank must be at most {min(shape):,}, not {rank:,}.")
    count = min(int(positive_number("oversampling", oversampling) * rank * (rows + columns - rank)), rows * columns)
    check_graph_size(rank * sum(shape), count)
    left, right = (np.ascontiguousarray(np.linalg.qr(random.standard_normal((size, rank)))[0]) for size in shape)
    sizes = np.linspace(number_from("condition", condition, 1), 1, rank)
    left *= sizes * np.sqrt(rows * columns) / np.linalg.norm(sizes)
    places = np.divmod(np.sort(random.choice(rows * columns, count, replace=False, shuffle=False)), columns)
    values = sampled_product(left, right, *places) + number_from("noise", noise, 0) * random.standard_normal(count)
    return Sampled(sparse.coo_array((values, places), shape=shape), left, right)


def reveal_blocks(sample: Sampled, *, blocks: int = 2, share: float = 1.0, rng: Seed = 0) -> Sampled:
    """Reveal this share of the entries in some blocks along the diagonal. They are all true, and without noise."""
    height, width = sample.matrix.shape
    check_graph_size(height + width, height * width // 4)
    down, across = (np.arange(size) * whole_number("blocks", blocks, least=1) // size for size in (height, width))
    shown = (down[:, None] == across) & (generator(rng).random((height, width)) < probability("share", share))
    return _revealed(sample, shown)


def reveal_largest(sample: Sampled, *, share: float = 0.15, rng: Seed = 0) -> Sampled:
    """Reveal this share of all the entries: the largest, as when people rate only what they love."""
    check_graph_size(sum(sample.matrix.shape), len(sample.left) * len(sample.right) // 4)
    whole = sample.left @ sample.right.T
    return _revealed(sample, whole > np.quantile(whole, 1 - probability("share", share)))


def _revealed(sample: Sampled, shown: Array) -> Sampled:
    shown[sample.matrix.coords] = False
    extra = np.nonzero(shown)
    places = tuple(map(np.append, sample.matrix.coords, extra))
    values = np.append(sample.matrix.data, sampled_product(sample.left, sample.right, *extra))
    return replace(sample, matrix=sparse.coo_array((values, places), shape=shown.shape))
