"""Starts for the polish, from a small dense tensor."""

import math
from collections.abc import Callable
from functools import cache
from itertools import product

import numpy as np
from scipy import linalg

from planted.core.arrays import Array
from planted.core.errors import InputError
from planted.core.run import Run
from planted.tensors.algebra import (
    Factors,
    congruence,
    contracted,
    normalised,
    rank_one,
    to_dense,
    unfolded,
)

POWER_STEPS, TRIES_PER_COMPONENT = 25, 6
# Components with a cosine above this are the same one.
SAME = 0.5


@cache
def groupings(order: int) -> list[list[list[int]]]:
    """List the ways to deal the modes into three groups. Past order 7, only runs of them."""
    deals = (
        product(range(3), repeat=order)
        if order <= 7
        else (d for d in product(range(3), repeat=min(order, 9)) if list(d) == sorted(d))
    )
    groups = (
        [[mode for mode in range(order) if deal[mode * len(deal) // order] == group] for group in range(3)]
        for deal in deals
    )
    return [each for each in groups if all(each)]


def _grouping(shape: tuple[int, ...], rank: int) -> list[list[int]] | None:
    """Two groups must each be as large as the rank, and the third must have room to tell the components apart."""

    def merit(groups: list[list[int]]) -> tuple[float, ...]:
        first, second, third = (math.prod(shape[mode] for mode in group) for group in groups)
        return min(first, second) >= rank and third >= min(rank, 2), min(first, second, 2 * rank), min(third, rank)

    best = max(groupings(len(shape)), key=merit)
    return best if merit(best)[0] else None


def choose(core: Array, rank: int, attempt: int, run: Run) -> Factors:
    """Later attempts vary, as data that is not of low rank has no exact algebraic answer."""
    if attempt % 3 == 2:
        return random(core, rank, attempt, run)
    return (jennrich if _grouping(core.shape, rank) else power)(core, rank, attempt, run)


def random(core: Array, rank: int, attempt: int, run: Run) -> Factors:
    return [run.rng.standard_normal((size, rank)) for size in core.shape]


def jennrich(core: Array, rank: int, attempt: int, run: Run) -> Factors:
    """Two mixtures of the slices share their eigenvectors. Those are refined over all the slices by a rank-one fit."""
    if (groups := _grouping(core.shape, rank)) is None:
        raise InputError(
            f"rank {rank} is too high for Jennrich's algorithm at this shape. Use the auto, power or sos method."
        )
    shapes = [[core.shape[mode] for mode in group] for group in groups]
    cube = core.transpose([mode for group in groups for mode in group]).reshape([math.prod(each) for each in shapes])
    left, right = (_subspace(unfolded(cube, mode), rank) for mode in (0, 1))
    slices = left.T @ cube.transpose(2, 0, 1) @ right
    pencil = np.tensordot(run.rng.standard_normal((2, len(slices))), slices, 1)
    (values, _), vectors = linalg.eig(*pencil, homogeneous_eigvals=True, check_finite=False)
    # Noise can turn two real eigenvectors into a complex pair, which still spans their plane.
    vectors = np.where(values.imag < 0, vectors.imag, vectors.real)
    third, first = rank_one(slices @ vectors)
    first = left @ first
    second = np.linalg.lstsq(congruence([first, third], [first, third]), contracted(cube, [first, first, third], 1).T)[
        0
    ].T
    pieces = [
        piece
        for factor, shape in zip((first, second, third), shapes, strict=True)
        for piece in rank_one(factor.reshape(*shape, rank))
    ]
    return [pieces[at] for at in np.argsort([mode for group in groups for mode in group])]


def _subspace(matrix: Array, size: int) -> Array:
    return np.eye(size) if len(matrix) == size else np.linalg.eigh(matrix @ matrix.T)[1][:, -size:]


def power(core: Array, rank: int, attempt: int, run: Run) -> Factors:
    return _deflating(core, rank, lambda rest, count: random(rest, count, attempt, run))


def sum_of_squares(core: Array, rank: int, attempt: int, run: Run) -> Factors:
    """Squaring the tensor lifts its components to matrices, where far more of them are nearly orthogonal.

    A random contraction then singles one out as a top singular vector (after Hopkins, Schramm, Shi and Steurer).
    """
    if core.ndim != 3:
        raise InputError("the sos method is for tensors of order 3.")

    def lifted(rest: Array) -> Factors:
        mixed = np.tensordot(rest, run.rng.standard_normal(rest.shape[1]), (1, 0))
        mixing = mixed @ mixed.T
        partner = np.tensordot(mixing - np.trace(mixing) / len(mixing) * np.eye(len(mixing)), rest, 1)
        matrix, pair = np.cov(run.rng.standard_normal((rest.shape[2], 3))).reshape(rest.shape[2], -1), (rest, partner)
        for turn in range(12):
            one, other = (each.transpose(0, 2, 1) for each in pair) if turn % 2 else pair
            matrix = np.tensordot(one @ matrix, other, ([0, 2], [0, 2]))
            matrix = (
                matrix + matrix.T - 2 * np.trace(matrix) / len(matrix) * np.eye(len(matrix))
            )  # Every lift has this part.
            matrix /= np.linalg.norm(matrix) + 1e-300
        third = np.linalg.svd(matrix)[0][:, :1]
        return [*rank_one(rest @ third), third]

    return _deflating(
        core,
        rank,
        lambda rest, count: [*map(np.hstack, zip(*(lifted(rest) for _ in range(count // 3 + 1)), strict=True))],
    )


def _deflating(core: Array, rank: int, guesses: Callable[[Array, int], Factors]) -> Factors:
    """Iterate each guess to a fixed point, keep the strongest distinct ones, subtract them, and look again."""
    found, rest, weights = [np.zeros((size, 0)) for size in core.shape], core, np.zeros(0)
    while (missing := rank - found[0].shape[1]) > 0:
        tries = guesses(rest, TRIES_PER_COMPONENT * min(missing, 20))
        for mode in [*range(core.ndim)] * POWER_STEPS:
            strengths, (tries[mode],) = normalised([contracted(rest, tries, mode)])
        cosines, kept = np.abs(congruence(tries, tries)), list[int]()
        for at in np.argsort(-strengths, kind="stable"):
            if len(kept) < max(missing // 2, 1) and (
                not kept or (cosines[at, kept].max() < SAME and strengths[at] > strengths.max() / 2)
            ):
                kept.append(at)
        found = [np.hstack([old, new[:, kept]]) for old, new in zip(found, tries, strict=True)]
        for mode in [*range(core.ndim)] * 3:
            others = found[:mode] + found[mode + 1 :]
            weights, (found[mode],) = normalised(
                [np.linalg.lstsq(congruence(others, others), contracted(core, found, mode).T)[0].T]
            )
        rest = core - to_dense([found[0] * weights, *found[1:]])
    return [found[0] * weights, *found[1:]]
