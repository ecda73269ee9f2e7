"""One cell of a sweep: a sample, a method, and its scores."""

import hashlib
import json
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pkgutil import resolve_name
from typing import Any

import numpy as np

from planted.core.errors import InputError
from planted.lab import catalogue
from planted.lab.catalogue import Attack

Row = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Cell:
    model: str
    parameters: dict[str, Any]
    attacks: list[Attack]
    method: str
    options: dict[str, Any]
    seed: int

    @property
    def key(self) -> str:
        """A name that changes with anything that could change the scores. Its letter keeps it text in a sheet."""
        return "c" + hashlib.sha256(json.dumps(asdict(self), sort_keys=True).encode()).hexdigest()[:16]

    def row(self, **outcome: Any) -> Row:
        attacks = [name + "".join(f" {key}={value}" for key, value in given.items()) for name, given in self.attacks]
        return {
            "cell": self.key,
            "model": self.model,
            "parameters": self.parameters,
            "adversary": " + ".join(attacks) or "none",
            "method": self.method,
            "seed": self.seed,
            "error": "",
        } | outcome

    def failure(self, error: BaseException) -> Row:
        return self.row(error=" ".join(f"{type(error).__name__}: {error}".split())[:500])


def users_method(method: str, folders: list[str]) -> Callable[..., Any]:
    """Import "module:function", from these folders if it is not installed."""
    added = [folder for folder in folders if folder not in sys.path]
    sys.path.extend(added)
    try:
        return resolve_name(method)
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise InputError(f"the method {method!r} cannot be imported ({error}).") from None
    finally:
        sys.path[:] = [folder for folder in sys.path if folder not in added]


def run(cell: Cell, folders: list[str]) -> Row:
    """Return a cell's row. A failure is recorded in it."""
    try:
        experiment = catalogue.find(cell.model)[1]
        sample = catalogue.draw(cell.model, cell.parameters, cell.attacks, cell.seed)
        solver, options = experiment.solver, cell.options
        if ":" in cell.method:
            solver = users_method(cell.method, folders)
        else:
            # The solver's random numbers must not be those that planted the truth.
            options = {"method": cell.method, "rng": np.random.default_rng([cell.seed, 0, 1]), "workers": 1} | options
        started = time.perf_counter()
        result = solver(*experiment.inputs(sample), **options)
        seconds = time.perf_counter() - started
        scores = experiment.score(sample, getattr(result, experiment.answer, result))
        for name, verdict in ("evidence", "significant"), ("certificate", "optimal"):
            if given := getattr(result, name, None):
                scores[verdict] = float(getattr(given, verdict))
        return cell.row(scores={name: float(value) for name, value in scores.items()} | {"seconds": seconds})
    except (Exception, SystemExit) as error:
        return cell.failure(error)
