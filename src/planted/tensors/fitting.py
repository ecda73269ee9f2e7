"""A fit of one rank: compress the tensor, try starts on its core until two agree, and polish the best on the whole."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from planted.core.arrays import Array
from planted.core.limits import check_memory
from planted.core.run import Run
from planted.tensors.algebra import Factors
from planted.tensors.data import Dense, Tensor
from planted.tensors.polishing import Form, polish

Start = Callable[[Array, int, int, Run], Factors]

MOST_ATTEMPTS = 12
MOST_SWEEPS, TOLERANCE = 3000, 1e-6
# Up to this many entries, a tensor with gaps or constraints is polished whole from every start.
SMALL = 50_000


@dataclass(frozen=True, eq=False)
class Compressed:
    tensor: Tensor
    core: Dense
    bases: Factors

    @classmethod
    def of(cls, tensor: Tensor, size: int, run: Run) -> "Compressed":
        sizes = [min(size, each) for each in tensor.shape]
        check_memory(40 * math.prod(sizes), "the compressed tensor")
        core, bases = tensor.compressed(sizes, run)
        return cls(tensor, Dense.whole(core), bases)

    @property
    def is_complete(self) -> bool:
        return self.tensor.count == math.prod(self.tensor.shape)

    def expanded(self, factors: Factors) -> Factors:
        return [basis @ factor for basis, factor in zip(self.bases, factors, strict=True)]

    def noise_in_core(self) -> float:
        """Return what noise would leave in the core, if all that lies outside it is noise."""
        outside = self.tensor.count - self.core.count
        return (
            max(self.tensor.squares - self.core.squares, 0) / outside * self.core.count
            if self.is_complete and outside > self.core.count
            else 0.0
        )


def search(
    small: Compressed, rank: int, start: Start, form: Form, run: Run, attempts: int, tolerance: float = 1e-4
) -> tuple[Factors, float]:
    """Return the best factors of the whole tensor that the starts lead to, and their loss where they were judged."""
    direct = small.tensor.count <= SMALL and (form != Form() or not small.is_complete)
    fits, floor = list[tuple[Factors, float]](), 1.3 * small.noise_in_core() + 1e-20 * small.core.squares
    with run.optional():
        for attempt in run.steps("trying starts", attempts):
            factors, loss = polish(
                small.core,
                start(small.core.values, rank, attempt, run),
                Form(),
                run,
                tolerance=tolerance,
                most_sweeps=400,
            )
            factors = form.imposed(small.expanded(factors))
            fits.append(
                polish(small.tensor, factors, form, run, tolerance=tolerance / 10, most_sweeps=400)
                if direct
                else (factors, loss)
            )
            fits.sort(key=lambda fit: fit[1])
            if fits[0][1] <= floor * (not direct) + 1e-20 * small.core.squares or (
                len(fits) > 4 and fits[2][1] <= fits[0][1] * 1.002
            ):
                break
    return fits[0]


def fit(
    tensor: Tensor, rank: int, start: Start, form: Form, run: Run, attempts: int, tolerance: float = TOLERANCE
) -> Factors:
    spare = 2 + rank // 4 if (rank + 2 + rank // 4) ** len(tensor.shape) < 1e7 else 0
    small = Compressed.of(tensor, rank + spare + (8 if rank < 16 and len(tensor.shape) == 3 else 0), run)
    factors = search(small, rank, start, form, run, attempts, max(tolerance, 1e-4))[0]
    tolerance *= np.clip(tensor.count / 2e5, 1, 4)  # A sweep of a large tensor must gain more to be worth its time.
    return polish(tensor, factors, form, run, tolerance=tolerance, most_sweeps=MOST_SWEEPS)[0]
