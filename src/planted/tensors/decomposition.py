"""The entry point: from a tensor to a sum of rank-one components."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from planted.core.arrays import Array, Seed, numbers
from planted.core.errors import InputError, whole_number
from planted.core.limits import check_memory
from planted.core.result import Result
from planted.core.run import Run
from planted.tensors import fitting, uniqueness
from planted.tensors.algebra import Factors, congruence, normalised, to_dense
from planted.tensors.data import Coordinates, Dense, Listed, Tensor
from planted.tensors.methods import METHODS
from planted.tensors.polishing import Form, polish
from planted.tensors.ranks import RankEvidence, choose_rank, noise_gain

MOST_ORDER = 12
# A tensor is held as a list when under this share of its entries are given.
LISTED = 0.15


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Decomposition(Result):
    """The tensor is near the sum over r of `weights[r]` times the outer product of the factors' columns r.

    Attributes:
        weights: Falling in size. They are negative only in a symmetric tensor of even order.
        factors: One for each mode, with unit columns. In all but the last, each column's largest entry is positive.
        error: The relative Frobenius error on the observed entries.
        unique: True where it is proved that no other components of this number give the fitted tensor. Otherwise None.
        kruskal_ranks, conditioning: For each factor, a robust Kruskal rank or a lower bound, and the condition number.
        degenerate: Whether some components are large and cancel each other. The best fit may then not exist.
        excess_rank: How many components gain no more than they would from noise.
    """

    rank: int
    weights: Array
    factors: list[Array]
    error: float
    unique: bool | None
    kruskal_ranks: list[int]
    conditioning: list[float]
    degenerate: bool
    excess_rank: int
    evidence: RankEvidence | None = None

    def to_tensorly(self) -> tuple[Array, list[Array]]:
        """Return the pair that TensorLy's functions, and its `CPTensor`, take."""
        return self.weights.copy(), [factor.copy() for factor in self.factors]

    def to_array(self) -> Array:
        check_memory(16 * math.prod(map(len, self.factors)), "the whole tensor")
        return to_dense([self.factors[0] * self.weights, *self.factors[1:]])

    def columns(self) -> dict[str, Array]:
        """Return a row for each position of each mode. The weights are in the first, with mode −1."""
        sizes, stacked = [1, *map(len, self.factors)], np.vstack([self.weights, *self.factors])
        places = {
            "mode": np.repeat(np.arange(len(sizes)) - 1, sizes),
            "position": np.concatenate([*map(np.arange, sizes)]),
        }
        return places | {f"component_{at}": column for at, column in enumerate(stacked.T)}

    def summary(self) -> str:
        shape = " × ".join(f"{len(factor):,}" for factor in self.factors)
        lines = [f"A tensor of {shape} is fitted at rank {self.rank:,}, with a relative error of {self.error:.4g}."]
        if self.evidence and not self.evidence.significant:
            lines.append("No component stands out from noise.")
        elif self.evidence and len(self.evidence.errors) > self.rank:
            before, after = np.append(1, self.evidence.errors)[[self.rank - 1, self.rank + 1]]
            lines.append(f"That rank was chosen: one lower has an error of {before:.4g}, and one higher {after:.4g}.")
        ranks = ", ".join(map(str, self.kruskal_ranks))
        lines.append(
            f"The components are {'proved' if self.unique else 'not known to be'} unique (Kruskal ranks {ranks})."
        )
        lines += ["Some components diverge and cancel. Try a lower rank, or non-negative factors."] * self.degenerate
        lines += [f"The rank looks too high, by about {self.excess_rank:,}."] * (self.excess_rank > 0 and self.rank > 1)
        return "\n".join([*lines, self.stop.advice]).strip()


def decompose(
    tensor: Any,
    rank: int | None = None,
    *,
    symmetric: bool = False,
    nonnegative: bool = False,
    nonzeros: int | None = None,
    method: str = "auto",
    rng: Seed = 0,
    workers: int | None = None,
    time_limit: float | None = None,
) -> Decomposition:
    """Write a tensor of order 3 or more as a sum of outer products.

    Args:
        tensor: An array with NaN for missing entries, a sparse array in COO form, or `Coordinates`.
        rank: The number of components, which may pass the dimensions. By default it is chosen, up to 60.
        symmetric: Give every mode the same factor.
        nonnegative: Keep the factors at 0 or more.
        nonzeros: Keep at most this many entries in each column of each factor.
    """
    chosen, (data, unit) = METHODS.find(method), _as_tensor(tensor)
    form = Form(symmetric, nonnegative, None if nonzeros is None else whole_number("nonzeros", nonzeros, least=1))
    if symmetric and len(set(data.shape)) > 1:
        raise InputError(f"a symmetric tensor has equal sides, and this one has shape {data.shape}.")
    if isinstance(data, Listed) and data.entries.missing and (nonnegative or nonzeros):
        raise InputError("with so many entries missing from so large a tensor, the factors cannot be constrained.")
    if rank is not None and whole_number("rank", rank, least=1) > (most := math.prod(sorted(data.shape)[:-1])):
        raise InputError(f"rank is {rank:,}, and no tensor of shape {data.shape} needs more than {most:,}.")
    check_memory(100 * (rank or 1) * (sum(data.shape) + (rank or 1)), "a fit of this rank")
    with Run(rng, workers, time_limit) as run:
        rank, scanned, evidence = choose_rank(data, run) if rank is None else (rank, None, None)
        factors = fitting.fit(
            data, rank, METHODS.load(chosen), form, run, fitting.MOST_ATTEMPTS if chosen.name != "als" else 1
        )
        if scanned and form == Form() and data.loss(scanned) < data.loss(factors):
            factors = polish(data, scanned, form, run, tolerance=fitting.TOLERANCE, most_sweeps=fitting.MOST_SWEEPS)[0]
        loss, (weights, units) = data.loss(factors), _canonical(factors, symmetric)
        cosines = congruence(units, units) * np.outer(np.sign(weights), np.sign(weights))
        gains = (
            weights**2
            / np.linalg.inv(cosines + 1e-15 * rank * np.eye(rank)).diagonal()
            * data.count
            / math.prod(data.shape)
        )
        degenerate = bool(
            (
                (cosines < -0.8)
                & (np.minimum.outer(weights**2, weights**2) > 0.1 * cosines @ abs(weights) @ abs(weights))
            ).any()
        )
        excess, (unique, ranks, conditioning) = (
            int(np.sum(gains <= noise_gain(data, rank, loss))),
            uniqueness.assess(units),
        )
        if loss < 1e-14 * data.squares:  # In an exact fit, spare components can also hide by splitting a true one.
            excess = max(excess, int(np.triu(np.abs(cosines) > 1 - 1e-8, 1).any(axis=0).sum()), _shared(units))
        return Decomposition(
            rank=rank,
            weights=weights * unit,
            factors=units,
            error=float(np.sqrt(loss / data.squares)),
            unique=unique if np.abs(weights).min() > 1e-7 * np.abs(weights).max() else None,
            kruskal_ranks=ranks,
            conditioning=conditioning,
            degenerate=degenerate,
            excess_rank=excess,
            evidence=evidence,
            **run.report(chosen.name),
        )


def _shared(units: Factors) -> int:
    """Count the components that could be merged: those whose other modes, together, are dependent."""
    grams = (congruence(others, others) for others in (units[:mode] + units[mode + 1 :] for mode in range(len(units))))
    return max(len(gram) - int(np.linalg.matrix_rank(gram, 1e-9, hermitian=True)) for gram in grams)


def _canonical(factors: Factors, symmetric: bool) -> tuple[Array, Factors]:
    weights, units = normalised(factors)
    order = np.argsort(-weights, kind="stable")
    weights, units = weights[order], [unit[:, order] for unit in units]
    for unit in units:
        unit[0, ~unit.any(axis=0)] = 1  # A component of no weight.
    signs = [np.sign(unit[np.abs(unit).argmax(axis=0), np.arange(len(order))]) for unit in units]
    units, overall = [unit * sign for unit, sign in zip(units, signs, strict=True)], np.prod(signs, axis=0)
    if not symmetric:
        return weights, [*units[:-1], units[-1] * overall]
    return (
        (weights, [units[0] * overall] * len(units)) if len(units) % 2 else (weights * overall, [units[0]] * len(units))
    )


def _as_tensor(tensor: Any) -> tuple[Tensor, float]:
    """Return the data over its largest size, and that size."""
    if sparse.issparse(tensor) or (hasattr(tensor, "coords") and hasattr(tensor, "nnz")):
        tensor = tensor.tocoo() if sparse.issparse(tensor) else tensor
        tensor = Coordinates(np.transpose(tensor.coords), tensor.data, tensor.shape)
    listed = isinstance(tensor, Coordinates)
    values = numbers("tensor", tensor.values if listed else tensor, gaps=True)
    if not 3 <= len(shape := tuple(tensor.shape) if listed else values.shape) <= MOST_ORDER:
        raise InputError(f"a tensor has from 3 to {MOST_ORDER} dimensions, and this one has shape {shape}.")
    unit, gaps = float(max(np.fmax.reduce(values, axis=None), -np.fmin.reduce(values, axis=None))), np.isnan(values)
    if not unit > 0:
        raise InputError("every entry of the tensor is 0 or missing.")
    if listed:
        return _from_coordinates(replace(tensor, values=values / unit, shape=shape)), unit
    if (seen := 1 - gaps.mean()) < LISTED and values.size > 1e6 * seen + 1e5:
        return Listed(Coordinates(np.argwhere(~gaps), values[~gaps] / unit, shape, missing=True)), unit
    scaled = np.divide(values, unit, order="C")
    scaled.put(places := np.flatnonzero(gaps), 0)
    return Dense(scaled, places), unit


def _from_coordinates(given: Coordinates) -> Tensor:
    positions, known = np.asarray(given.positions), ~np.isnan(given.values)
    sound = positions.shape == (len(known), len(given.shape)) and positions.dtype.kind in "iu"
    if not sound or positions.min() < 0 or (positions >= given.shape).any():
        raise InputError(
            f"positions must have a row for each value, of whole numbers from 0 within the shape {given.shape}."
        )
    check_memory(200 * sum(given.shape), "a tensor of this shape")
    places, which = np.unique(positions[known], axis=0, return_inverse=True)
    # Repeats are measurements to average where entries can be missing, and counts to add where they cannot.
    values = np.bincount(which.ravel(), given.values[known]) / (np.bincount(which.ravel()) if given.missing else 1)
    if (size := math.prod(given.shape)) > max(len(values) / LISTED, 1e5):
        if not (given.missing or known.all()):
            raise InputError("a sparse tensor cannot also have NaN entries. Leave them out, and set missing.")
        return Listed(replace(given, positions=places, values=values))
    dense = np.full(size, np.nan if given.missing else 0.0).reshape(given.shape)
    dense[tuple(positions[~known].T)], dense[tuple(places.T)] = np.nan, values
    return Dense(np.nan_to_num(dense), np.flatnonzero(np.isnan(dense)))
