"""Wording that summaries, notices and errors share."""

from collections.abc import Sequence
from typing import Any


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """Write "1 node" or "5,000 nodes"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def quoted(value: object, limit: int = 40) -> str:
    """Quote a user's text on one short line, with nothing that a terminal would act on."""
    text = printable(str(value)[: limit + 1])
    return f'"{text[:limit]}..."' if len(text) > limit else f'"{text}"'


def figure(number: float) -> str:
    """Write a value to seven digits, or in full if it is a whole number."""
    return f"{number:,.0f}" if 0 < abs(number) < 1e15 and number % 1 == 0 else f"{number + 0.0:,.7g}"


def listed(names: Sequence[object] | Any, most: int = 8) -> str:
    """Quote the first few of some names."""
    return ", ".join(map(quoted, names[:most])) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def p_text(p_value: float) -> str:
    return "p < 1e-9" if p_value < 1e-9 else f"p = {p_value:.1g}"
