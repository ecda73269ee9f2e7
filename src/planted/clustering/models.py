"""Points with known clusters."""

from dataclasses import dataclass

import numpy as np

from planted.core.arrays import Array, Seed, generator
from planted.core.errors import InputError, positive_number, whole_number
from planted.core.limits import check_memory


@dataclass(frozen=True, eq=False)
class Cloud:
    points: Array
    truth: Array


def _balls(centres: Array, each: int, rng: np.random.Generator) -> Cloud:
    check_memory(32 * centres.size * whole_number("each", each, least=1), "this many points")
    truth, width = rng.permutation(np.repeat(np.arange(len(centres)), each)), centres.shape[1]
    directions = rng.standard_normal((len(truth), width))
    radii = rng.random((len(truth), 1)) ** (1 / width)
    return Cloud(centres[truth] + directions * radii / np.linalg.norm(directions, axis=1, keepdims=True), truth)


def stochastic_balls(each: int, clusters: int = 2, *, separation: float, dimensions: int = 2, rng: Seed = 0) -> Cloud:
    """`each` uniform points in each of some unit balls, whose centres are all `separation` apart."""
    if whole_number("clusters", clusters, least=2) > whole_number("dimensions", dimensions, least=1) + 1:
        raise InputError(f"{clusters:,} centres can be equally far apart only in {clusters - 1:,} dimensions or more.")
    check_memory(32 * clusters * dimensions, "this many centres")
    simplex = (
        np.linalg.svd(np.eye(clusters) - 1 / clusters)[0][:, :-1] * positive_number("separation", separation) / 2**0.5
    )
    return _balls(np.pad(simplex, [(0, 0), (0, dimensions + 1 - clusters)]), each, generator(rng))


def lloyd_traps(each: int, copies: int = 10, *, separation: float = 3.0, rng: Seed = 0) -> Cloud:
    """Far-apart copies of three balls, two near each other and one distant. They trap Lloyd's iteration."""
    check_memory(100 * whole_number("copies", copies, least=1), "this many copies")
    three = positive_number("separation", separation) * np.array([[0, 0], [1, 0], [0.5, 4]])
    return _balls(
        np.vstack([three + np.array([20 * separation * at, 0]) for at in range(copies)]), each, generator(rng)
    )
