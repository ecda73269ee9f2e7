"""Every family's models and adversaries, by name."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib import import_module
from typing import Any

import numpy as np

from planted.core.errors import InputError
from planted.core.experiment import Experiment

FAMILIES = (
    "communities",
    "trees",
    "parities",
    "cuts",
    "markov",
    "cliques",
    "clustering",
    "completion",
    "signals",
    "tensors",
    "moments",
)

# An adversary's name, and its keywords.
Attack = tuple[str, dict[str, Any]]


def models() -> Iterator[tuple[str, Experiment]]:
    """Yield each model's name and experiment. A family loads only when it is reached."""
    for family in FAMILIES:
        for experiment in import_module(f"planted.{family}.experiments").EXPERIMENTS:
            yield from ((name, experiment) for name in experiment.models)


def find(model: str) -> tuple[str, Experiment]:
    for name, experiment in models():
        if name == str(model).lower().replace("_", "-"):
            return name, experiment
    raise InputError(f"model must be one of {', '.join(name for name, _ in models())}, not {model!r}.")


def parameters(function: Callable[..., Any], *, skip: int = 0) -> dict[str, inspect.Parameter]:
    """Return the parameters that a user sets, after the first `skip`."""
    return {name: each for name, each in list(inspect.signature(function).parameters.items())[skip:] if name != "rng"}


def check_keywords(name: str, function: Callable[..., Any], given: Mapping[str, Any], *, skip: int = 0) -> None:
    known = parameters(function, skip=skip)
    if unknown := [key for key in given if key not in known]:
        raise InputError(f"{name} has no parameter {unknown[0]!r}. It takes {', '.join(known) or 'none'}.")
    if missing := [key for key, each in known.items() if each.default is each.empty and key not in given]:
        raise InputError(f"{name} needs {' and '.join(missing)}.")


def check_attacks(model: str, attacks: Sequence[Attack]) -> None:
    adversaries = find(model)[1].adversaries
    for name, keywords in attacks:
        if name not in adversaries:
            raise InputError(f"{model} has no adversary {name!r}. It has {', '.join(adversaries) or 'none'}.")
        check_keywords(name, adversaries[name], keywords, skip=1)


def draw(model: str, given: Mapping[str, Any], attacks: Sequence[Attack], seed: int) -> Any:
    """Sample a model, and let each adversary act in turn. They get the same sample that a clean run would."""
    model, experiment = find(model)
    check_attacks(model, attacks)
    sample = experiment.models[model](**given, rng=seed)
    for at, (name, keywords) in enumerate(attacks, 1):
        sample = experiment.adversaries[name](sample, **keywords, rng=np.random.default_rng([seed, at]))
    return sample
