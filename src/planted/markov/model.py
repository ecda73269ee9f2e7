"""A product of factors over discrete variables."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from planted.core.arrays import Array, numbers
from planted.core.errors import InputError, whole_number
from planted.core.limits import check_memory
from planted.core.words import counted

BYTES_PER_ENTRY = 100


class Model:
    """Args:
    states: Each variable's number of states.
    factors: Pairs of a scope, which lists variables by number from 0, and a table of numbers of 0 or more.
        The table has an axis for each of those variables, or is flat, with the last variable changing fastest.
    """

    def __init__(
        self, states: Sequence[int] | Array, factors: Iterable[tuple[Sequence[int] | Array, ArrayLike]]
    ) -> None:
        counts = [whole_number("each variable's number of states", count, least=1) for count in states]
        if not counts:
            raise InputError("the model has no variables.")
        check_memory(BYTES_PER_ENTRY * sum(counts), "a model with so many states")
        self.states, self.factors = np.array(counts), list[tuple[tuple[int, ...], Array]]()
        for at, (variables, values) in enumerate(factors):
            scope = tuple(whole_number("each variable in a scope", variable, least=0) for variable in variables)
            if len(set(scope)) < len(scope) or max(scope, default=0) >= len(counts):
                raise InputError(f"factor {at} must name different variables from 0 to {len(counts) - 1}, not {scope}.")
            shape, table = tuple(counts[variable] for variable in scope), numbers(f"factor {at}", values)
            if table.size != np.prod(shape, dtype=float) or (table.ndim > 1 and table.shape != shape):
                raise InputError(f"factor {at} has shape {table.shape}, and its variables need {shape}.")
            if table.min() < 0:
                raise InputError(f"factor {at} has a negative entry. Give the factor itself, not its logarithm.")
            self.factors.append((scope, table.reshape(shape)))

    def log_value(self, assignment: Array) -> float:
        """Return the natural log of the product of the factors."""
        chosen = np.asarray(assignment).tolist()
        with np.errstate(divide="ignore"):
            return float(np.log([table[tuple(chosen[each] for each in scope)] for scope, table in self.factors]).sum())

    def to_uai(self) -> str:
        """Return the text of a UAI file."""
        scopes = [" ".join(map(str, [len(scope), *scope])) for scope, _ in self.factors]
        tables = [f"\n{table.size}\n{' '.join(map(repr, table.ravel().tolist()))}" for _, table in self.factors]
        counts = str(len(self.states)), " ".join(map(str, self.states)), str(len(self.factors))
        return "\n".join(["MARKOV", *counts, *scopes, *tables, ""])

    def __repr__(self) -> str:
        return f"<Model: {counted(len(self.states), 'variable')}, {counted(len(self.factors), 'factor')}>"
