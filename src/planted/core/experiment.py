"""What a family gives the laboratory: its random models, and how to solve, score and save their samples."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from planted.core.arrays import Array
from planted.core.methods import MethodTable

# What a file holds: named columns, a plain array, or text.
Content = dict[str, Array] | Array | str


@dataclass(frozen=True, eq=False, kw_only=True)
class Experiment:
    """Attributes:
    models: Functions of keywords and `rng`, each of which returns a sample.
    solver: The family's entry function.
    inputs: A sample's data, as the solver's positional arguments.
    answer: The field of a result that is scored. A user's method may return that value alone.
    score: The figures for an answer to a sample. The first is the one that is plotted.
    files: A sample's data and its truth.
    adversaries: Functions of a sample, keywords and `rng`, each of which returns a changed sample.
    theory: From a model's name and parameters, what theory says of them. "best" bounds the first score, and
        "margin" is positive where recovery is possible.
    """

    models: Mapping[str, Callable[..., Any]]
    solver: Callable[..., Any]
    methods: MethodTable
    inputs: Callable[[Any], tuple[Any, ...]]
    answer: str
    score: Callable[[Any, Any], dict[str, float]]
    files: Callable[[Any], tuple[Content, Content]]
    adversaries: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    theory: Callable[[str, dict[str, Any]], dict[str, float]] | None = None
