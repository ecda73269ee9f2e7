"""The error that bad input raises, and the checks of options that raise it."""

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
