"""The spiked Wigner matrix: the dense, Gaussian counterpart of two planted groups."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from planted.core.arrays import Array, Seed, generator
from planted.core.errors import number_from, whole_number
from planted.core.limits import check_memory
from planted.core.methods import Method, MethodTable
from planted.core.result import Result
from planted.core.run import Run

SPIKE_METHODS = MethodTable("planted.communities", Method("auto", "spiked:_top_pair", "The top eigenvector."))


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


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Spike(Result):
    """A symmetric matrix's top `eigenvalue`, and its unit `vector`."""

    eigenvalue: float
    vector: Array

    def summary(self) -> str:
        return f"The top eigenvalue is {self.eigenvalue:.4g}."


def _top_pair(matrix: Array) -> tuple[Array, Array]:
    return linalg.eigh(matrix, subset_by_index=[len(matrix) - 1] * 2)


def find_spike(matrix: Array, *, method: str = "auto", rng: Seed = 0, workers: int | None = None) -> Spike:
    """Estimate the vector that `spiked_wigner` planted."""
    chosen = SPIKE_METHODS.find(method)
    with Run(rng, workers) as run:
        values, vectors = SPIKE_METHODS.load(chosen)(matrix)
        return Spike(eigenvalue=float(values[0]), vector=vectors[:, 0], **run.report(chosen.name))
