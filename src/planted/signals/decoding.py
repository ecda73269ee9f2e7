"""The entry point for decoding: from noisy bits to codewords, with the maximum-likelihood certificate."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from planted.core.arrays import Array, Seed, numbers
from planted.core.errors import InputError
from planted.core.result import Result
from planted.core.run import Run
from planted.core.words import counted
from planted.signals import frames
from planted.signals.methods import DECODE_METHODS

FRAMES_AT_ONCE = 256


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Decoding(Result):
    """Each field has a row or an entry for each frame, or is for the one frame that was given.

    Attributes:
        bits: The codeword. Where decoding failed, these are the best guesses at each bit, and break some check.
        decoded: Whether the bits are a codeword.
        certified: Whether it is proved that no codeword is likelier. That need not be the one that was sent.
        bound: The least that `llrs @ bits` can be for any codeword: the LP's optimum. NaN where that was not solved.
    """

    bits: Array
    decoded: Array
    certified: Array
    bound: Array

    def columns(self) -> dict[str, Array]:
        words = np.array([row.tobytes().decode() for row in np.atleast_2d(self.bits + ord("0"))], object)
        flags = {name: np.atleast_1d(getattr(self, name)).astype(np.int8) for name in ("decoded", "certified")}
        return {"frame": np.arange(len(words)), **flags, "bits": words}

    def summary(self) -> str:
        total, decoded = np.size(self.decoded), int(np.sum(self.decoded))
        found = (
            f"Decoded {decoded:,} of {counted(total, 'frame')}, and proved {np.sum(self.certified):,} the likeliest."
        )
        failed = f"\nDecoding failed for {total - decoded:,}, whose bits are not a codeword." * (decoded < total)
        return f"{found}{failed}\n{self.stop.advice}".strip()


def decode(
    checks: Any,
    llrs: Any,
    *,
    prove: bool = False,
    method: str = "auto",
    rng: Seed = 0,
    workers: int | None = None,
    time_limit: float | None = None,
) -> Decoding:
    """Find the likeliest codeword for each frame.

    Args:
        checks: A 0/1 matrix with a row for each parity check, such as `planted.read_alist` returns.
        llrs: One frame, or a row for each. Each is log(P(bit is 0) / P(bit is 1)), so a positive one favours 0.
        prove: Cut and branch until every frame is certified.
    """
    chosen, values = DECODE_METHODS.find(method), numbers("llrs", llrs)
    matrix = sparse.csr_array(checks.tocoo() if sparse.issparse(checks) else numbers("checks", checks, 2), copy=True)
    matrix.eliminate_zeros()
    if (matrix.data != 1).any():
        raise InputError("checks must hold only 0 and 1.")
    if values.ndim not in (1, 2) or values.shape[-1] != matrix.shape[1]:
        raise InputError(
            f"each frame must have the code's {matrix.shape[1]:,} bits, and llrs has shape {values.shape}."
        )
    code, rows = frames.Code(matrix.astype(np.int32)), np.array(values, order="C", ndmin=2)
    solve = frames.by_branching if prove else DECODE_METHODS.load(chosen)
    with Run(rng, workers, time_limit) as run:
        bits, outcomes = (rows < 0).astype(np.int8), list[frames.Outcome]()
        for batch in run.steps("decoding", -(-len(rows) // FRAMES_AT_ONCE)):
            own = range(batch * FRAMES_AT_ONCE, min((batch + 1) * FRAMES_AT_ONCE, len(rows)))
            outcomes += run.map(lambda at: solve(code, rows[at], bits[at], run), own)
        outcomes += [frames.Outcome(code.holds(row), False) for row in bits[len(outcomes) :]]
        decoded, certified, bound = map(np.array, zip(*outcomes, strict=True))
        fields: dict[str, Any] = {
            "bits": bits,
            "decoded": decoded,
            "certified": certified,
            "bound": np.where(certified, (rows * bits).sum(axis=1), bound),
        }
        fields = {name: each[0] if values.ndim == 1 else each for name, each in fields.items()}
        return Decoding(**fields, **run.report(chosen.name))
