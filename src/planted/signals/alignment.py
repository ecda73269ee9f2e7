"""The entry point for multireference alignment."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from planted.core.arrays import Array, Seed, numbers
from planted.core.result import Certificate, Result
from planted.core.run import Run
from planted.core.words import counted, figure
from planted.numerics.branching import Incumbent, checked_gap
from planted.signals import shift_sdp
from planted.signals.averaging import unshifted
from planted.signals.methods import ALIGN_METHODS


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Alignment(Result):
    """`copies[i]` is close to `numpy.roll(signal, shifts[i])`, and the first shift is 0.

    `value` is the sum of the squared distances from the aligned copies to their mean. At high noise the signal can be
    good while most shifts are wrong, and the shifts of least `value` only fit the noise.
    """

    signal: Array
    shifts: Array
    value: float
    certificate: Certificate

    def columns(self) -> dict[str, Array]:
        return {"position": np.arange(len(self.signal)), "value": self.signal}

    def summary(self) -> str:
        found = f"{counted(len(self.shifts), 'copy', 'copies')} of length {len(self.signal):,}"
        proof = self.certificate.sentence("alignment", "less")
        return f"{found} align with a scatter of {figure(self.value)}.\n{proof}\n{self.stop.advice}".strip()


def align(
    copies: Any,
    *,
    prove: bool = False,
    gap: float = 1e-6,
    method: str = "auto",
    rng: Seed = 0,
    workers: int | None = None,
    time_limit: float | None = None,
) -> Alignment:
    """Recover a signal from noisy copies, a row for each, that were shifted round by unknown amounts.

    `prove` uses the sdp method, which certifies the shifts where its relaxation is tight.
    """
    chosen, values = ALIGN_METHODS.find("sdp" if prove else method), numbers("copies", copies, 2)
    mean, unit = values.mean(), (float(np.ptp(values)) and float(values.std())) or 1.0
    with Run(rng, workers, time_limit) as run:
        order = np.argsort(values.sum(axis=1), kind="stable") if chosen.name != "first" else np.arange(len(values))
        data = (values[order] - mean) / unit
        if chosen.name == "sdp":
            bound = ALIGN_METHODS.load(chosen)(data, best := Incumbent(gap=checked_gap(gap)), run)
            signal, found = unshifted(data, best.solution).mean(axis=0), best.solution
        else:
            (signal, found), bound = ALIGN_METHODS.load(chosen)(data, run), shift_sdp.by_frequency(data)
        value, shifts = shift_sdp.scatter(data, found), np.empty(len(values), np.int64)
        shifts[order], value = found, value * (value > 1e-24 * data.size)  # Less than that is rounding.
        return Alignment(
            signal=np.roll(mean + unit * signal, shifts[0]),
            shifts=(shifts - shifts[0]) % values.shape[1],
            value=value * unit**2,
            certificate=Certificate.of(value * unit**2, min(bound, value) * unit**2),
            **run.report(chosen.name),
        )
