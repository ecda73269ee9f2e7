"""Alternating least squares, with momentum that restarts whenever it overshoots."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from planted.core.arrays import Array
from planted.core.result import Stop
from planted.core.run import Run
from planted.tensors.algebra import Factors, normalised
from planted.tensors.data import Tensor

# The quick form of the loss is a difference of large terms, so below this part of the total it is computed in full.
BLURRED, EXACT = 1e-12, 1e-20


@dataclass(frozen=True)
class Form:
    """Constraints on the factors. `nonzeros` is the most that a column may have."""

    symmetric: bool = False
    nonnegative: bool = False
    nonzeros: int | None = None

    def update(self, gram: Array, target: Array, factor: Array) -> Array:
        if not self.nonnegative and self.nonzeros is None:
            # The ridge pulls towards the present factor, so it adds no bias.
            ridge = 1e-12 * gram.diagonal() + 1e-200
            _, solution, failed = linalg.lapack.dposv(gram + np.diag(ridge), (target + factor * ridge).T)
            return factor if failed else solution.T
        factor = factor.copy()
        for column in np.tile(np.flatnonzero(gram.diagonal() > 0), 3):
            new = factor[:, column] + (target[:, column] - factor @ gram[column]) / gram[column, column]
            new = new.clip(0) if self.nonnegative else new
            if self.nonzeros is not None and self.nonzeros < len(new):
                new[np.argpartition(-np.abs(new), self.nonzeros)[self.nonzeros :]] = 0
            factor[:, column] = new if new.any() else 1e-3 * factor[:, column]
        return factor

    def imposed(self, factors: Factors) -> Factors:
        """Move a fit without constraints near to one with them."""
        if self.nonnegative:
            factors = [(factor * np.where(factor.sum(axis=0) < 0, -1, 1)).clip(0) for factor in factors]
        return _symmetrised(factors) if self.symmetric else factors


def _symmetrised(factors: Factors) -> Factors:
    weights, units = normalised(factors)
    signs = [np.where((unit * units[0]).sum(axis=0) < 0, -1, 1) for unit in units]
    shared = normalised([np.sum([unit * sign for unit, sign in zip(units, signs, strict=True)], axis=0)])[1][0]
    return [shared * weights * np.prod(signs, axis=0), *[shared] * (len(factors) - 1)]


def polish(
    tensor: Tensor, factors: Factors, form: Form, run: Run, *, tolerance: float, most_sweeps: int
) -> tuple[Factors, float]:
    """Return better factors and their squared error. It ends when sweeps gain under `tolerance` of that."""
    previous, loss, age, calm = factors, np.inf, 0, 0
    for _ in run.steps("polishing the factors", most_sweeps):
        momentum = 0 if form.nonzeros else max(age - 1, 0) / (age + 2)
        ahead = [new + momentum * (new - old) for new, old in zip(factors, previous, strict=True)]
        trial, reached = tensor.sweep(ahead, form.update, run)
        trial = _symmetrised(trial) if form.symmetric else trial
        reached = tensor.loss(trial) if reached < BLURRED * tensor.squares or form.symmetric else reached
        if reached > loss and momentum:
            age = 0
            continue
        calm = calm + 1 if loss - reached <= tolerance * reached else 0
        previous, factors, loss, age = factors, trial, reached, age + 1
        if calm >= 2 or loss < EXACT * tensor.squares:
            break
    else:
        run.reached(Stop.ITERATION_LIMIT)
    return factors, loss
