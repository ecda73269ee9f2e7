"""From a sweep's specification to its cells."""

import json
import math
from collections.abc import Mapping
from itertools import product
from typing import Any

from planted.core.errors import InputError, whole_number
from planted.lab import catalogue
from planted.lab.catalogue import Attack
from planted.lab.cells import Cell, users_method

KEYS = ("model", "parameters", "grid", "adversaries", "methods", "options", "seeds")
MOST_CELLS = 1_000_000


def cells_of(spec: Mapping[str, Any], folders: list[str]) -> list[Cell]:
    """Check a specification, before any of it runs, and list its cells."""
    try:
        given: dict[str, Any] = json.loads(json.dumps(dict(spec), default=lambda value: value.tolist()))
    except (TypeError, ValueError, AttributeError):
        raise InputError("the specification must be a table of numbers, text, lists and tables.") from None
    if unknown := [key for key in given if key not in KEYS]:
        raise InputError(f"the specification has an unknown key {unknown[0]!r}. Its keys are {', '.join(KEYS)}.")
    if "model" not in given:
        raise InputError('the specification needs a model, such as model = "sbm".')
    fixed, grid, options = (_table(given, key) for key in ("parameters", "grid", "options"))
    if both := fixed.keys() & grid.keys():
        raise InputError(f"{min(both)} is in both parameters and grid. Keep one.")
    grid = {name: _listed(name, values) for name, values in grid.items()}
    models = [catalogue.find(name) for name in _listed("model", given["model"])]
    adversaries = [_attacks(each) for each in _listed("adversaries", given.get("adversaries", "none"))]
    methods = [str(name) for name in _listed("methods", given.get("methods", "auto"))]
    seeds = given.get("seeds", 5)
    seeds = _listed("seeds", seeds) if isinstance(seeds, list) else range(whole_number("seeds", seeds, least=1))
    if (count := math.prod(map(len, [models, adversaries, methods, seeds, *grid.values()]))) > MOST_CELLS:
        raise InputError(f"the sweep has {count:,} cells, above the limit of {MOST_CELLS:,}.")
    seeds = [whole_number("each seed", seed, least=0) for seed in seeds]
    taken = {name for model, experiment in models for name in catalogue.parameters(experiment.models[model])}
    cells = []
    for model, experiment in models:
        known = catalogue.parameters(experiment.models[model])
        # Among several models, each takes the parameters that it knows.
        axes = {name: [value] for name, value in fixed.items()} | grid
        axes = {name: values for name, values in axes.items() if name in known or name not in taken}
        catalogue.check_keywords(model, experiment.models[model], axes)
        names = [_method(name, experiment.methods, folders) for name in methods]
        if not all(":" in name for name in names) and (
            extra := options.keys() - catalogue.parameters(experiment.solver)
        ):
            raise InputError(f"{experiment.solver.__name__} has no option {min(extra)!r}.")
        for attacks in adversaries:
            catalogue.check_attacks(model, attacks)
        for point, attacks, method, seed in product(product(*axes.values()), adversaries, names, seeds):
            cells.append(Cell(model, dict(zip(axes, point, strict=True)), attacks, method, options, seed))
    return list({cell.key: cell for cell in cells}.values())


def _method(name: str, table: Any, folders: list[str]) -> str:
    if ":" not in name:
        return table.find(name).name
    users_method(name, folders)
    return name


def _table(spec: dict[str, Any], key: str) -> dict[str, Any]:
    if not isinstance(table := spec.get(key, {}), dict):
        raise InputError(f"{key} must be a table of names and values.")
    return table


def _listed(name: str, values: Any) -> list[Any]:
    if values == []:
        raise InputError(f"{name} is an empty list. Give at least one value.")
    return values if isinstance(values, list) else [values]


def _attacks(entry: Any) -> list[Attack]:
    """Read "none", a name, a table with a name and keywords, or a list of these that act in turn."""
    if isinstance(entry, list):
        return [attack for each in entry for attack in _attacks(each)]
    if isinstance(entry, dict) and isinstance(entry.get("name"), str):
        return [(entry["name"], {key: value for key, value in entry.items() if key != "name"})]
    if not isinstance(entry, str):
        raise InputError(f'an adversary is a name, or a table such as {{name = "cliques", size = 5}}, not {entry!r}.')
    return [] if entry.lower() == "none" else [(entry.lower(), {})]
