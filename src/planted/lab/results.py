"""A sweep's rows, and their means with confidence intervals."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import special

from planted.core.arrays import Array
from planted.core.errors import InputError
from planted.core.words import counted
from planted.io import sweeps
from planted.io.sources import PathLike
from planted.lab import catalogue
from planted.lab.cells import Row

if TYPE_CHECKING:
    import pandas

MOST_PRINTED = 60


@dataclass(frozen=True, eq=False, repr=False)
class Sweep:
    """Attributes:
    rows: For each cell, its `model`, `parameters`, `adversary`, `method` and `seed`, and its `scores` or `error`.
    resumed: How many came from an earlier run.
    """

    rows: list[Row]
    resumed: int = 0

    @cached_property
    def varied(self) -> list[str]:
        """The parameters that take more than one value."""
        values: dict[str, set[str]] = {}
        for row in self.rows:
            for name, value in row["parameters"].items():
                values.setdefault(name, set()).add(json.dumps(value))
        return [name for name, seen in values.items() if len(seen) > 1]

    @cached_property
    def scores(self) -> list[str]:
        return list(dict.fromkeys(name for row in self.rows for name in row.get("scores", ())))

    def means(self, score: str | None = None) -> list[Row]:
        """Average a score, by default the first, over the seeds. `low` and `high` are its 95% interval.

        The interval is Wilson's for a score that is only ever 0 or 1, and otherwise Student's.
        """
        if score is not None and score not in self.scores:
            raise InputError(f"score must be one of {', '.join(self.scores)}, not {score!r}.")
        score, groups = score or next(iter(self.scores), ""), dict[str, list[Row]]()
        shared = "model", "parameters", "adversary", "method"
        for row in self.rows:
            groups.setdefault(json.dumps([row[name] for name in shared], sort_keys=True), []).append(row)
        binary = all(row.get("scores", {}).get(score, 0) in (0, 1) for row in self.rows)
        means = []
        for rows in groups.values():
            values = [row["scores"][score] for row in rows if score in row.get("scores", ())]
            counts = {"score": score, "runs": len(values), "failed": sum(bool(row["error"]) for row in rows)}
            means.append({name: rows[0][name] for name in shared} | counts | _interval(values, binary))
        return means

    def theory(self, row: Row) -> dict[str, float]:
        """Return what theory says of a row's model: see `Experiment.theory`."""
        predict = catalogue.find(row["model"])[1].theory
        try:
            return predict(row["model"], row["parameters"]) if predict else {}
        except InputError:  # The cell failed too, and recorded why.
            return {}

    def columns(self, score: str | None = None) -> dict[str, Array]:
        """Return the means as a table."""
        rows = [row["parameters"] | row for row in self.means(score)]
        names = ["model", *self.varied, "adversary", "method", "score"]
        texts = {name: np.array([row.get(name, "") for row in rows], object) for name in names}
        figures = "runs", "failed", "mean", "low", "high"
        return texts | {name: np.array([row[name] for row in rows], np.float64) for name in figures}

    def to_frame(self) -> "pandas.DataFrame":
        """Return a row for each cell, with a column for each parameter and score."""
        import pandas

        return pandas.DataFrame([sweeps.flattened(row) for row in self.rows])

    def to_dict(self) -> dict[str, Any]:
        return {"rows": self.rows, "means": self.means(), "resumed": self.resumed}

    def summary(self, score: str | None = None) -> str:
        means, errors = self.means(score), [row["error"] for row in self.rows if row["error"]]
        names = [name for name in ("model", "adversary") if len({row[name] for row in means}) > 1] + ["method"]
        table = [[*self.varied, *names, means[0]["score"], "95% interval"]]
        for row in means[:MOST_PRINTED]:
            mean = "failed" if row["failed"] and not row["runs"] else f"{row['mean']:.3f}" if row["runs"] else ""
            interval = "" if row["low"] is None else f"{row['low']:.3f} to {row['high']:.3f}"
            point = [str(row["parameters"].get(name, "")) for name in self.varied]
            table.append([*point, *(row[name] for name in names), mean, interval])
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = [counted(len(self.rows), "cell") + f", {self.resumed:,} from an earlier run" * bool(self.resumed) + "."]
        lines += ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]
        lines += [f"And {len(means) - MOST_PRINTED:,} more."] * (len(means) > MOST_PRINTED)
        return "\n".join(lines + [f"{len(errors):,} failed. The first: {error}" for error in errors[:1]])

    def __repr__(self) -> str:
        return f"<Sweep: {counted(len(self.rows), 'cell')}>"


def _interval(values: list[float], binary: bool) -> dict[str, float | None]:
    count, mean = len(values), float(np.mean(values)) if values else None
    if mean is None or count == 1:
        return {"mean": mean, "low": None, "high": None}
    if binary:
        extra = special.ndtri(0.975) ** 2 / count
        centre, reach = (mean + extra / 2) / (1 + extra), np.sqrt(extra * (mean - mean**2 + extra / 4)) / (1 + extra)
    else:
        centre, reach = mean, special.stdtrit(count - 1, 0.975) * np.std(values, ddof=1) / np.sqrt(count)
    return {"mean": mean, "low": float(centre - reach), "high": float(centre + reach)}


def read_sweep(path: PathLike) -> Sweep:
    """Open the results of a sweep, with the finished cells of one that was cut short."""
    return Sweep(sweeps.read_rows(path))
