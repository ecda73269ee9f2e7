"""The fields and behaviour that every result has."""

import html
import math
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, is_dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from planted.core.words import figure

NOT_IN_JSON = {"json": False}
# Structure is significant when p is at most this: half the promised rate of 1 in 100.
LEVEL = 0.005


class Stop(StrEnum):
    """Why a solve ended."""

    CONVERGED = "converged"
    ITERATION_LIMIT = "iteration limit"
    NODE_LIMIT = "node limit"
    TIME_LIMIT = "time limit"
    INTERRUPTED = "interrupted"

    @property
    def advice(self) -> str:
        return {
            Stop.CONVERGED: "",
            Stop.ITERATION_LIMIT: "The search had not quite settled: another seed may move the least certain parts.",
            Stop.NODE_LIMIT: "The proof reached its limit on branching: the bound holds, but is not the tightest.",
            Stop.INTERRUPTED: "Stopped early: this is the best answer so far.",
            Stop.TIME_LIMIT: "The time limit ended the search: a longer one may find more.",
        }[self]


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """Whether noise could have produced the answer. Each family adds the figures behind its verdict."""

    significant: bool


@dataclass(frozen=True, kw_only=True)
class Certificate:
    """A bound on how much better any answer could be. It holds however early the solver stopped."""

    bound: float
    gap: float
    optimal: bool
    failure_probability: float = 0.0

    @classmethod
    def of(cls, value: float, bound: float, *, whole: bool = False, failure_probability: float = 0.0) -> "Certificate":
        """Compare a value with its bound. `whole` says that every possible value is a whole number."""
        difference = abs(value - bound)
        gap = difference / max(abs(value), abs(bound)) if difference else 0.0
        optimal = gap < 1e-6 or (whole and difference < 1 - 1e-7)
        return cls(bound=float(bound), gap=float(gap), optimal=bool(optimal), failure_probability=failure_probability)

    def sentence(self, answer: str, better: str) -> str:
        """Say what is proved. `better` is "less" or "more"."""
        doubt = f", except with probability {self.failure_probability:.1g}" if self.failure_probability else ""
        if self.optimal:
            return f"This is proved to be the best {answer}{doubt}."
        return f"No {answer} has {better} than {figure(self.bound)}{doubt}: a gap of {100 * self.gap:.3g}%."


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Result:
    """What a solve found, how it ended, and whether to believe it."""

    method: str
    stop: Stop
    seconds: float
    notices: tuple[str, ...] = field(default=())
    evidence: Evidence | None = None
    certificate: Certificate | None = None

    def summary(self) -> str:
        """Say what was found, in a few plain sentences."""
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """Return the fields as plain values that `json.dumps` accepts."""
        return _plain(self)

    def _table(self) -> list[list[str]]:
        """Return a short table for a notebook, header first."""
        return []

    def _repr_html_(self) -> str:
        def tagged(tag: str, texts: Iterable[str]) -> str:
            return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)

        rows = "".join(f"<tr>{tagged('td' if at else 'th', row)}</tr>" for at, row in enumerate(self._table()))
        notices = f"<ul>{tagged('li', self.notices)}</ul>" if self.notices else ""
        # These classes stop MathJax from reading a name with dollar signs as a formula.
        opening = '<div class="tex2jax_ignore mathjax_ignore">'
        return f"{opening}{tagged('p', self.summary().splitlines())}<table>{rows}</table>{notices}</div>"

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.summary().splitlines()[0]}>"


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        kept = (item.name for item in fields(value) if item.metadata.get("json", True))
        return {name: _plain(getattr(value, name)) for name in kept}
    if isinstance(value, np.ndarray):
        odd = value.dtype.kind in "Oc" or (value.dtype.kind == "f" and not np.isfinite(value).all())
        return _plain(value.tolist()) if odd else value.tolist()
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, complex):
        return [float(value.real), float(value.imag)]
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, np.generic):
        return _plain(value.item())
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value if value is None or type(value) in (bool, int, float, str) else str(value)
