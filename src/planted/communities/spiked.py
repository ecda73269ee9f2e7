"""The spiked Wigner matrix: the dense, Gaussian counterpart of two planted groups."""

from dataclasses import dataclass

import numpy as np

from planted.core.arrays import Array, Seed, generator
from planted.core.errors import number_from, whole_number
from planted.core.limits import check_memory


@dataclass(frozen=True, eq=False)
class Spiked:
    """A symmetric `matrix`, and the signs, 1 or −1, of the vector that was planted in it."""

    matrix: Array
    truth: Array


def spiked_wigner(nodes: int, *, strength: float, rng: Seed = 0) -> Spiked:
    """The matrix θ·xxᵀ/n + W, for random signs x and Gaussian noise W whose eigenvalues fill −2 to 2.

    The spike leaves that range when its strength θ is above 1.
    """
    nodes, random = whole_number("nodes", nodes, least=2), generator(rng)
    check_memory(24 * nodes**2, f"a matrix of {nodes:,} rows")
    signs = random.choice([-1, 1], nodes)
    noise = random.standard_normal((nodes, nodes))
    matrix = (noise + noise.T) / np.sqrt(2 * nodes)
    matrix += np.outer(signs * (number_from("strength", strength, 0) / nodes), signs)
    return Spiked(matrix, signs)
