"""A family's table of methods. It loads no solver until one is called, so that the command starts quickly."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from planted.core.errors import InputError


@dataclass(frozen=True)
class Method:
    name: str
    location: str  # "module:function", within the family.
    description: str


class MethodTable:
    def __init__(self, family: str, *methods: Method, what: str = "method") -> None:
        self._family, self._what = family, what
        self._methods = {_plain(method.name): method for method in methods}

    def __iter__(self) -> Iterator[Method]:
        return iter(self._methods.values())

    @property
    def names(self) -> list[str]:
        return [method.name for method in self]

    def find(self, name: str) -> Method:
        """Look a method up, whatever its letter case, hyphens and underscores."""
        if (method := self._methods.get(_plain(str(name)))) is None:
            raise InputError(f"{self._what} must be one of {', '.join(self.names)}, not {name!r}.")
        return method

    def load(self, method: Method) -> Callable[..., Any]:
        return resolve_name(f"{self._family}.{method.location}")


def _plain(name: str) -> str:
    return name.lower().replace("-", "").replace("_", "")
