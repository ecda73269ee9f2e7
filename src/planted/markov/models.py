"""Small imitations of the problems on which the LP relaxation is often exact, and of one on which it is not."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from planted.core.arrays import Array, Seed, generator
from planted.core.errors import number_from, whole_number
from planted.core.limits import check_memory
from planted.markov.model import Model


@dataclass(frozen=True, eq=False)
class Network:
    """A `model`, and the assignment that was planted in it."""

    model: Model
    truth: Array


def _noisy(
    truth: Array, states: int, pairs: Sequence[tuple[Sequence[int], Array]], noise: float, rng: np.random.Generator
) -> Network:
    """Score each state by Gaussian noise, plus 1 for the true one."""
    scores = np.eye(states)[truth] + number_from("noise", noise, 0) * rng.standard_normal((len(truth), states))
    singles = [((variable,), np.exp(row - row.max())) for variable, row in enumerate(scores)]
    return Network(Model([states] * len(truth), [*singles, *pairs]), truth)


def _check(pairs: float, states: int) -> None:
    check_memory(pairs * (1000 + 100 * whole_number("states", states, least=2) ** 2), "this model")


def _grid_pairs(side: int, states: int) -> list[list[int]]:
    _check(2 * whole_number("side", side, least=2) ** 2, states)
    cells = np.arange(side * side).reshape(side, side)
    return np.column_stack([np.append(cells[:, :-1], cells[:-1]), np.append(cells[:, 1:], cells[1:])]).tolist()


def side_chains(residues: int, *, states: int = 6, noise: float = 1.0, rng: Seed = 0) -> Network:
    """Residues at random places. Each picks a shape, and near ones must not clash."""
    _check(whole_number("residues", residues, least=2) ** 2 / 50, states)
    random = generator(rng)
    places, truth = random.random((residues, 3)) * residues ** (1 / 3), random.integers(states, size=residues)
    tips = places[:, None] + 0.4 * random.standard_normal((residues, states, 3))
    near = np.argwhere(np.triu(np.linalg.norm(places[:, None] - places, axis=2) < 1.3, 1)).tolist()
    gaps = [np.linalg.norm(tips[first][:, None] - tips[second], axis=2) for first, second in near]
    pairs = [(pair, np.exp(-8 * np.exp(-2 * gap**2))) for pair, gap in zip(near, gaps, strict=True)]
    return _noisy(truth, states, pairs, noise, random)


def stereo(side: int, *, states: int = 5, noise: float = 1.0, rng: Seed = 0) -> Network:
    """Depths in an image of overlapping rectangles. Neighbours pay for their difference, up to a cap."""
    pairs, random, truth = _grid_pairs(side, states), generator(rng), np.zeros((side, side), np.int64)
    for depth in range(1, states):
        top, left = random.integers(side, size=2)
        truth[top : top + side // 2, left : left + side // 2] = depth
    smooth = np.exp(-0.5 * np.abs(np.arange(states)[:, None] - np.arange(states)).clip(max=2))
    return _noisy(truth.ravel(), states, [(pair, smooth) for pair in pairs], noise, random)


def tagging(words: int, *, states: int = 6, noise: float = 1.0, rng: Seed = 0) -> Network:
    """Tags of a sentence: a Markov chain, and a bonus when a repeated word keeps its tag."""
    _check(whole_number("words", words, least=2), states)
    random = generator(rng)
    steps, truth = random.dirichlet(np.ones(states), states), np.zeros(words, np.int64)
    for at in range(1, words):
        truth[at] = random.choice(states, p=steps[truth[at - 1]])
    drawn = random.integers(words, size=(2 * words, 2))
    repeats = drawn[(truth[drawn[:, 0]] == truth[drawn[:, 1]]) & (drawn[:, 0] != drawn[:, 1])].tolist()
    pairs = [([at, at + 1], steps) for at in range(words - 1)] + [(pair, np.exp(np.eye(states))) for pair in repeats]
    return _noisy(truth, states, pairs, noise, random)


def matching(items: int, *, noise: float = 1.0, rng: Seed = 0) -> Network:
    """Each item picks a partner, and no two may pick the same."""
    _check(whole_number("items", items, least=2) ** 2 / 2, items)
    random, distinct = generator(rng), 1 - np.eye(items)
    return _noisy(
        random.permutation(items), items, [(pair, distinct) for pair in combinations(range(items), 2)], noise, random
    )


def spin_glass(side: int, *, noise: float = 1.0, rng: Seed = 0) -> Network:
    """A grid of two-state variables, whose couplings are frustrated by noise."""
    edges, random = _grid_pairs(side, 2), generator(rng)
    truth, agree = random.integers(2, size=side * side), 2 * np.eye(2) - 1
    couplings = agree[tuple(truth[edges].T)] + 2 * number_from("noise", noise, 0) * random.standard_normal(len(edges))
    pairs = [(pair, np.exp(coupling * agree - abs(coupling))) for pair, coupling in zip(edges, couplings, strict=True)]
    return _noisy(truth, 2, pairs, noise, random)
