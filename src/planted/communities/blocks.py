"""The parameters of a block model, from any of the ways in which people state them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from planted.core.arrays import Array
from planted.core.errors import InputError, number_from, positive_number, whole_number

MOST_GROUPS = 5000
Matrix = Sequence[Sequence[float]] | Array
Shares = Sequence[float] | Array


@dataclass(frozen=True, eq=False)
class Blocks:
    """Groups with these `shares` of n nodes. An edge between groups r and s has probability `affinity[r, s]` / n."""

    affinity: Array
    shares: Array

    @classmethod
    def of(
        cls,
        groups: int | None = None,
        degree: float | None = None,
        snr: float | None = None,
        a: float | None = None,
        b: float | None = None,
        c: float | None = None,
        affinity: Matrix | None = None,
        sizes: Shares | None = None,
    ) -> "Blocks":
        """Take `degree` and `snr`; or `a` inside and `b` across, with `c` inside the second group; or `affinity`.

        With `degree`, every group has that mean degree, whatever its size. Groups of negative `snr` link across.
        """
        ways = [(degree, snr) != (None, None), (a, b, c) != (None, None, None), affinity is not None]
        if sum(ways) != 1 or (ways[0] and None in (degree, snr)) or (ways[1] and None in (a, b)):
            raise InputError("state the model in one way: by degree and snr, by a and b (and c), or by affinity.")
        matrix = None if affinity is None else checked_numbers("affinity", affinity, 2)
        shares = None if sizes is None else checked_numbers("sizes", sizes, 1)
        counts = {len(each) for each in (matrix, shares) if each is not None} | ({2} if c is not None else set())
        counts |= set() if groups is None else {whole_number("groups", groups, least=1)}
        if len(counts) > 1:
            raise InputError(f"the options disagree on the number of groups: {' or '.join(map(str, sorted(counts)))}.")
        if (k := counts.pop() if counts else 2) > MOST_GROUPS:
            raise InputError(f"groups is {k:,}, above the limit of {MOST_GROUPS:,}.")
        if shares is not None and shares.min() == 0:
            raise InputError("sizes must all be above 0.")
        shares = np.full(k, 1 / k) if shares is None else shares / shares.sum()
        if ways[0]:
            matrix = _by_snr(positive_number("degree", degree), number_from("snr", snr, -np.inf), shares)
        elif matrix is None:
            matrix = np.full((k, k), number_from("b", b, 0))
            np.fill_diagonal(matrix, [number_from("a", a, 0), number_from("c", a if c is None else c, 0)])
        if matrix.shape != (k, k) or not np.allclose(matrix, matrix.T):
            raise InputError("affinity must be a square, symmetric matrix.")
        return cls(matrix, shares)

    @property
    def k(self) -> int:
        return len(self.shares)

    @property
    def degrees(self) -> Array:
        """Each group's mean degree."""
        return self.affinity @ self.shares

    def sizes(self, nodes: int) -> Array:
        sizes = np.diff(np.rint(np.concatenate([[0], np.cumsum(self.shares)]) * nodes)).astype(np.int64)
        if sizes.min() == 0:
            raise InputError(f"{nodes:,} nodes leave one of the {self.k:,} groups empty. Ask for more nodes.")
        return sizes


def _by_snr(degree: float, snr: float, shares: Array) -> Array:
    contrast = np.sign(snr) * np.sqrt(abs(snr) / degree)
    matrix = degree * (1 - contrast + contrast * np.diag(1 / shares))
    if matrix.min() < -1e-9:
        most = degree if snr > 0 else -degree * (shares.min() / (1 - shares.min())) ** 2
        raise InputError(f"snr is {snr:g}, and a mean degree of {degree:g} allows no more than {most:g}.")
    return np.maximum(matrix, 0)


def checked_numbers(name: str, values: Matrix | Shares, dimensions: int) -> Array:
    try:
        array = np.array(values, np.float64)
    except (TypeError, ValueError):
        array = np.zeros(0)
    if array.ndim != dimensions or not array.size or not np.isfinite(array).all() or array.min() < 0:
        raise InputError(f"{name} must be a {'list' if dimensions == 1 else 'matrix'} of numbers of 0 or more.")
    return array
