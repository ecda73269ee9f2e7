"""The entry point: from some entries of a matrix to all of them, with the error on held-out ones."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse import csgraph

from planted.completion import bayes
from planted.completion.methods import METHODS
from planted.completion.observed import Factors, Observed, balanced
from planted.core.arrays import Array, Seed, compact
from planted.core.errors import InputError, number_from, whole_number
from planted.core.limits import check_memory
from planted.core.result import NOT_IN_JSON, Certificate, Evidence, Result
from planted.core.run import Run
from planted.core.words import counted, figure, listed
from planted.graph.labelled import Labelled
from planted.numerics.branching import checked_gap
from planted.numerics.row_solves import sampled_product

HELD_OUT, MOST_HELD_OUT = 0.1, 100_000


@dataclass(frozen=True, kw_only=True)
class HeldOut(Evidence):
    """Root mean squared errors on entries that the fit had not seen. They also chose the rank, so are a little low.

    Attributes:
        significant: Whether the fit clearly beats guessing the mean.
        error, offsets_error, mean_error: Of the fit, of row and column offsets alone, and of the mean.
        count: The number of those entries.
    """

    error: float
    offsets_error: float
    mean_error: float
    count: int


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Completion(Result):
    """Attributes:
    rank: The number of components, which include any offsets.
    factors: Two arrays, such that the matrix is `factors[0] @ factors[1].T`. A line without observations has NaN.
    row_names, column_names: In the input's order.
    empty_rows, empty_columns: The positions of the lines without observations.
    parts: For each row and each column, its connected part of the observations. Nothing is known between parts.
    value: For the nuclear method, its objective.
    """

    rank: int
    factors: Factors
    row_names: Array
    column_names: Array
    empty_rows: Array
    empty_columns: Array
    parts: tuple[Array, Array] = field(metadata=NOT_IN_JSON)
    value: float | None = None
    evidence: HeldOut | None = None

    def predict(self, rows: ArrayLike, columns: ArrayLike) -> Array:
        """Return the entries at these positions, from 0. One that the data cannot speak to is NaN."""
        try:
            places = np.broadcast_arrays(rows, columns)
        except ValueError:
            raise InputError("rows and columns must have the same shape.") from None
        for each, factor in zip(places, self.factors, strict=True):
            if each.size and (each.dtype.kind not in "iu" or each.min() < 0 or each.max() >= len(factor)):
                raise InputError(
                    f"positions must be whole numbers from 0 to {len(factor) - 1:,}. For names, call predict_named."
                )
        down, across = (each.astype(np.int64).ravel() for each in places)
        entries = sampled_product(*self.factors, down, across)
        return np.where(self.parts[0][down] == self.parts[1][across], entries, np.nan).reshape(places[0].shape)

    def predict_named(self, rows: ArrayLike, columns: ArrayLike) -> Array:
        """Return the entries of these named rows and columns. An unknown name gives NaN."""
        places = []
        for names, wanted in (self.row_names, rows), (self.column_names, columns):
            positions = {str(name): at for at, name in enumerate(names.tolist())}
            places.append(np.array([positions.get(str(name), -1) for name in np.ravel(wanted).tolist()], np.int64))
        return np.where((places[0] < 0) | (places[1] < 0), np.nan, self.predict(*(each.clip(0) for each in places)))

    def to_array(self) -> Array:
        """Return the whole fitted matrix."""
        check_memory(20 * len(self.row_names) * len(self.column_names), "the whole matrix")
        return np.where(self.parts[0][:, None] == self.parts[1], self.factors[0] @ self.factors[1].T, np.nan)

    def summary(self) -> str:
        lines = [f"A matrix of {len(self.row_names):,} × {len(self.column_names):,} is fitted at rank {self.rank:,}."]
        if held := self.evidence:
            against = f"against {held.offsets_error:.3g} for offsets alone and {held.mean_error:.3g} for the mean"
            lines.append(f"On {held.count:,} held-out entries its error is {held.error:.3g}, {against}.")
            lines += ["That is no clear gain on the mean, so do not rely on it."] * (not held.significant)
        if self.certificate and self.value is not None:
            lines.append(f"Its objective is {figure(self.value)}. {self.certificate.sentence('matrix', 'less')}")
        return "\n".join([*lines, self.stop.advice]).strip()


def complete(
    matrix: Any,
    rank: int | None = None,
    *,
    penalty: float = 0.0,
    prove: bool = False,
    gap: float = 1e-6,
    method: str = "auto",
    rng: Seed = 0,
    workers: int | None = None,
    time_limit: float | None = None,
) -> Completion:
    """Fit a matrix of low rank to the observed entries.

    Args:
        matrix: An array with NaN in its gaps, a SciPy matrix whose stored entries are the observed ones, or a data
            frame: either whole, or with rows of (row, column, value). Repeats of an entry are averaged.
        rank: The most components to use. By default it is chosen.
        penalty: For the nuclear method on noisy data, minimise ½‖residuals‖² + penalty·‖X‖*. With 0 the fit is exact.
        prove: Use the nuclear method, whose certificate closes to the relative `gap`.
    """
    chosen, given = METHODS.find("nuclear" if prove and method == "auto" else method), Labelled.of(matrix)
    if chosen.name != "nuclear" and (number_from("penalty", penalty, 0) or prove):
        raise InputError("penalty and prove apply to the nuclear method.")
    if rank is not None and (whole_number("rank", rank, least=1) > min(given.values.shape) or chosen.name == "nuclear"):
        raise InputError(
            f"rank must be at most {min(given.values.shape):,} here, and the nuclear method finds its own."
        )
    with Run(rng, workers, time_limit) as run:
        ordered, down, across = given.by_name()
        data, seen, unit = _observed(ordered, run)
        rank = rank and min(rank, *data.shape)
        check_memory(32 * sum(data.shape) * (rank or 1) ** 2, f"a fit of rank {rank}")
        value = certificate = evidence = None
        if chosen.name == "nuclear":
            factors, value, found = METHODS.load(chosen)(
                data, number_from("penalty", penalty, 0) / unit, checked_gap(gap), run
            )
            value, bound = (each * unit ** (2 if penalty else 1) for each in (value, found.bound))
            certificate = Certificate.of(value, bound, failure_probability=found.failure_probability)
        elif chosen.name != "auto" and rank:
            factors = METHODS.load(chosen)(data, rank, run)
        else:
            factors, evidence = _validated(data, rank, unit, run)
            if chosen.name != "auto":
                factors, evidence = METHODS.load(chosen)(data, factors[0].shape[1], run), None
        factors, links = balanced(factors), data.matrix(np.ones(len(data), np.int8))
        count, parts = csgraph.connected_components(
            sparse.block_array([[None, links], [sparse.coo_array(links.shape[::-1]), None]]), directed=False
        )
        if count > 1:
            run.notices.append(
                f"The entries fall into {count:,} parts that share no row or column. Those between are left missing."
            )
        whole, owners = [], []
        for side, (order, part) in enumerate(zip((down, across), np.split(parts, [data.shape[0]]), strict=True)):
            whole.append(np.full((len(order), factors[0].shape[1]), np.nan))
            owners.append(np.full(len(order), -1 - side))
            whole[side][order[seen[side]]], owners[side][order[seen[side]]] = factors[side] * unit**0.5, part
        empty = [np.flatnonzero(each < 0) for each in owners]
        for noun, names, lines in ("row", given.rows, empty[0]), ("column", given.columns, empty[1]):
            run.notices += [
                f"Left {counted(len(lines), noun)} without observations missing: {listed(names[lines])}."
            ] * bool(len(lines))
        return Completion(
            rank=factors[0].shape[1],
            factors=(whole[0], whole[1]),
            row_names=given.rows,
            column_names=given.columns,
            empty_rows=empty[0],
            empty_columns=empty[1],
            parts=(owners[0], owners[1]),
            value=value,
            evidence=evidence,
            certificate=certificate,
            **run.report(chosen.name, given.notices),
        )


def _observed(matrix: Labelled, run: Run) -> tuple[Observed, list[Array], float]:
    """Return the entries without empty lines and with a mean square of 1, the lines that are left, and the unit."""
    places, found = matrix.averaged()
    if not isinstance(matrix.values, np.ndarray) and (
        repeats := int(np.sum(~np.isnan(matrix.values.data))) - len(found)
    ):
        run.notices.append(f"Averaged {counted(repeats, 'repeat')} of an entry.")
    if not found.any():
        raise InputError("every observed entry is 0." if len(found) else "the matrix has no observed entries.")
    largest, seen = np.abs(found).max(), [np.flatnonzero(np.bincount(each)) for each in places]
    unit = float(largest * np.sqrt(np.mean((found / largest) ** 2)))
    return Observed(compact(places[0]), compact(places[1]), found / unit, (len(seen[0]), len(seen[1]))), seen, unit


def _validated(data: Observed, rank: int | None, unit: float, run: Run) -> tuple[Factors, HeldOut | None]:
    hidden = run.rng.random(len(data)) < min(HELD_OUT, MOST_HELD_OUT / len(data))
    for lines in data.rows, data.columns:  # Every line keeps an entry.
        hidden &= np.bincount(lines, ~hidden)[lines] > 0
    if hidden.sum() < 10:
        run.notices.append("There are too few entries to hold any out, so the fit is not checked.")
        rank = rank or max(len(data) // (2 * sum(data.shape)), 1)
        return bayes.solve(data, data, data, rank, run)[0], None
    training, held = data.take(~hidden), data.take(hidden)
    factors, error = bayes.solve(training, held, data, rank, run)
    plain = (held.values - training.values.mean()) ** 2
    errors = (float(each**0.5 * unit) for each in (error, held.error(bayes.offsets(training)), plain.mean()))
    # The standard error of a small gain is about 2·√(gain·error/count).
    significant = bool(plain.mean() - error > 40 * error / len(held))
    return factors, HeldOut(
        significant=significant,
        count=len(held),
        **dict(zip(("error", "offsets_error", "mean_error"), errors, strict=True)),
    )
