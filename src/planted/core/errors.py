"""The error that bad input raises, and the checks of options that raise it."""

import math
from numbers import Integral, Real


class InputError(ValueError):
    """The data or an option cannot be used. The message names the cause and the way out."""

    __module__ = "planted"


def whole_number(name: str, value: object, *, least: int) -> int:
    """Return an option as an int, or refuse it."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def positive_number(name: str, value: object) -> float:
    """Return an option as a float, or refuse it."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < float("inf"):
        raise InputError(f"{name} must be a finite number above 0, not {value!r}.")
    return float(value)


def probability(name: str, value: object) -> float:
    """Return an option as a float from 0 to 1, or refuse it."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError(f"{name} must be a number from 0 to 1, not {value!r}.")
    return float(value)


def number_from(name: str, value: object, least: float) -> float:
    """Return an option as a finite float, or refuse it."""
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value) or float(value) < least:
        bound = f" of at least {least:g}" if math.isfinite(least) else ""
        raise InputError(f"{name} must be a finite number{bound}, not {value!r}.")
    return float(value)
