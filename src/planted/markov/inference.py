"""The entry point: from a model to its most likely assignment, with a bound."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from planted.core.arrays import Array, Seed
from planted.core.errors import InputError, whole_number
from planted.core.result import Certificate, Result
from planted.core.run import Run
from planted.core.words import counted, figure
from planted.markov.energy import Energy
from planted.markov.methods import METHODS
from planted.markov.model import Model
from planted.numerics.branching import Incumbent, checked_gap

STAGES = {
    "relaxation": "the pairwise LP relaxation",
    "cycles": "cycle inequalities",
    "triangles": "the semidefinite relaxation with triangle inequalities",
    "branching": "branching",
}


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Assignment(Result):
    """Attributes:
    assignment: Each variable's state, from 0.
    value: The natural log of the product of the factors.
    stage: What gave the bound: "relaxation", "cycles", "triangles" or "branching".
    """

    assignment: Array
    value: float
    stage: str
    certificate: Certificate

    def columns(self) -> dict[str, Array]:
        return {"variable": np.arange(len(self.assignment)), "state": self.assignment}

    def summary(self) -> str:
        found = f"The assignment of {counted(len(self.assignment), 'variable')} has log value {figure(self.value)}."
        proof = f"{self.certificate.sentence('assignment', 'more')} The bound came from {STAGES[self.stage]}."
        return f"{found}\n{proof}\n{self.stop.advice}".strip()


def most_likely(
    model: Model,
    observed: Mapping[int, int] | None = None,
    *,
    prove: bool = False,
    gap: float = 1e-6,
    method: str = "auto",
    rng: Seed = 0,
    workers: int | None = None,
    time_limit: float | None = None,
) -> Assignment:
    """Find the assignment with the largest product of factors.

    Args:
        model: A `Model`, such as `planted.read_uai` returns.
        observed: The states of some variables, both numbered from 0.
        prove: Tighten the bound by cycle inequalities and branching, until the relative `gap` is reached.

    Raises:
        InputError: The observations have probability zero, or no assignment is possible.
    """
    if not isinstance(model, Model):
        raise InputError(
            f"model must be a markov.Model, not {type(model).__name__}. For a file, call planted.read_uai."
        )
    chosen, given = METHODS.find(method), _checked(model, observed)
    with Run(rng, workers, time_limit) as run:
        energy = Energy.of(model, given)
        energy = energy.keeping(energy.unary < np.inf, np.ones(len(energy.costs), np.bool_))
        best = Incumbent(gap=checked_gap(gap), offset=energy.constant)
        proof = METHODS.load(chosen)(energy, best, prove, run) if energy.is_possible else None
        if proof is None or proof.bound == np.inf:
            raise InputError(
                f"{'the evidence' if given else 'every assignment'} has probability zero under this model."
            )
        if best.solution is None:
            raise InputError("the search ended before it found any assignment that is possible. Allow it more time.")
        assignment = best.solution - energy.starts[:-1]
        value, shortfall = model.log_value(assignment), best.value - proof.bound
        # A value near 0 is a difference of larger terms, and cannot be known better than they are.
        noise = 1e-11 * (
            np.abs(energy.unary[best.solution]).sum() + np.abs(energy.costs).max(initial=0) * len(energy.scopes)
        )
        certificate = Certificate.of(value, value + (shortfall if shortfall > noise else 0))
        return Assignment(
            assignment=assignment, value=value, stage=proof.stage, certificate=certificate, **run.report(chosen.name)
        )


def _checked(model: Model, observed: Mapping[int, int] | None) -> dict[int, int]:
    if not isinstance(observed, Mapping | None):
        raise InputError("observed must map variables to their states.")
    given = {
        whole_number("each observed variable", variable, least=0): whole_number("each observed state", state, least=0)
        for variable, state in (observed or {}).items()
    }
    for variable, state in given.items():
        if variable >= len(model.states):
            raise InputError(
                f"variable {variable} is observed, and the variables run from 0 to {len(model.states) - 1}."
            )
        if state >= model.states[variable]:
            raise InputError(
                f"variable {variable} is observed as {state}, and its last state is {model.states[variable] - 1}."
            )
    return given
