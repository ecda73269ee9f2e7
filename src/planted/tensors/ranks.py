"""Which rank? The one after which a further component gains far less, or no more than it would from noise."""

import math
from dataclasses import dataclass

import numpy as np

from planted.core.arrays import Array
from planted.core.result import Evidence
from planted.core.run import Run
from planted.tensors import starts
from planted.tensors.algebra import Factors, to_dense
from planted.tensors.data import Tensor
from planted.tensors.fitting import Compressed, search
from planted.tensors.polishing import Form, polish

MOST_RANK, MOST_CORE = 60, 300_000
# A component is clear if it gains this many times what the next does.
CLIFF = 10


@dataclass(frozen=True, kw_only=True)
class RankEvidence(Evidence):
    """`errors` has the relative error at each rank from 1. It is `significant` if the first component beats noise."""

    errors: Array


def noise_gain(tensor: Tensor, rank: int, loss: float) -> float:
    """Return about the most that a component gains from Gaussian noise, by the spectral norm of a random tensor."""
    freedom = max(tensor.count - rank * sum(tensor.shape), tensor.count / 10)
    return 1.2 * sum(size**0.5 for size in tensor.shape) ** 2 * loss / freedom + 1e-14 * tensor.squares


def choose_rank(tensor: Tensor, run: Run) -> tuple[int, Factors, RankEvidence]:
    """Return the rank, a fit of it, and why."""
    most = int(
        np.clip(min(tensor.count // (2 * sum(tensor.shape)), math.prod(sorted(tensor.shape)[:-1])), 1, MOST_RANK)
    )
    widest, size = int(MOST_CORE ** (1 / len(tensor.shape))) + 1, 0
    losses, fits, beyond = [tensor.squares], list[Factors](), 0
    for step in run.steps("choosing the rank", most + 1):
        if size < min(step + 4, widest):
            small = Compressed.of(tensor, size := min(2 * step + 12, widest), run)
        fits.append(_next_fit(small, fits, run))
        losses.append(min(tensor.loss(fits[-1]), losses[-1]))
        beyond = beyond + 1 if losses[-2] - losses[-1] <= noise_gain(tensor, step + 1, losses[-1]) else 0
        cliff = _last_cliff(tensor, losses)
        if (
            beyond >= 2
            or (beyond and losses[-1] < 1e-14 * losses[0])
            or (cliff and losses[cliff] < 0.002 * losses[0] and step > 2 * cliff + 1)
        ):
            break
    real = [
        rank
        for rank in range(1, len(losses))
        if losses[rank - 1] - losses[rank] > noise_gain(tensor, rank, losses[rank])
    ]
    rank = _last_cliff(tensor, losses)
    if not rank or (beyond and max(real) - rank <= max(rank, 3) and losses[max(real)] < losses[rank] / 2):
        rank = min(max(real, default=1), most)
    if not beyond and rank == most:
        run.notices.append(
            f"Every rank up to {most} gained, so the data may have no low rank. To choose one, pass --rank."
        )
    return rank, fits[rank - 1], RankEvidence(significant=bool(real), errors=np.sqrt(np.array(losses[1:]) / losses[0]))


def _last_cliff(tensor: Tensor, losses: list[float]) -> int:
    gains = -np.diff(losses)
    steep = (rank for rank in range(1, len(gains)) if gains[rank - 1] > CLIFF * gains[rank:].max())
    return max((rank for rank in steep if gains[rank - 1] > noise_gain(tensor, rank, losses[rank])), default=0)


def _next_fit(small: Compressed, fits: list[Factors], run: Run) -> Factors:
    """Take the better of a fresh start, and of the last fit with one more component."""

    def start(core: Array, rank: int, attempt: int, run: Run) -> Factors:
        if not fits or attempt:
            return starts.choose(core, rank, 0, run)
        last = [basis.T @ factor for basis, factor in zip(small.bases, fits[-1], strict=True)]
        return [np.hstack(pair) for pair in zip(last, starts.power(core - to_dense(last), 1, 0, run), strict=True)]

    factors = search(small, len(fits) + 1, start, Form(), run, attempts=2, tolerance=1e-3)[0]
    with run.optional():
        return polish(small.tensor, factors, Form(), run, tolerance=1e-3, most_sweeps=2 if small.is_complete else 30)[0]
