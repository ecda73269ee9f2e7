"""The options of `recover`, checked against each other."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

from planted.communities.methods import METHODS
from planted.core.errors import InputError, positive_number, whole_number
from planted.core.methods import Method

# Each of these options takes its own route, which goes by this method's name.
ROUTES = {"resolution": "multilevel", "balanced": "sdp", "known": "auto", "directed": "auto"}
CONFLICTS = [
    *combinations(ROUTES, 2),
    ("k", "level"),
    ("k", "resolution"),
    ("level", "balanced"),
    ("level", "known"),
    ("min_size", "known"),
]


@dataclass(frozen=True, eq=False)
class Request:
    k: int | None
    level: int
    min_size: int
    resolution: float | None
    known: Any
    overlap: bool
    directed: bool
    balanced: bool
    method: Method

    @classmethod
    def checked(
        cls,
        k: int | None,
        level: int,
        min_size: int,
        resolution: float | None,
        known: Any,
        overlap: bool,
        directed: bool,
        balanced: bool,
        method: str,
    ) -> "Request":
        k = None if k is None else whole_number("k", k, least=1)
        level, min_size = whole_number("level", level, least=0), whole_number("min_size", min_size, least=1)
        resolution = None if resolution is None else positive_number("resolution", resolution)
        chosen = METHODS.find(method)
        given = {"k": k, "level": level, "min_size": min_size > 1, "resolution": resolution}
        given |= {"known": known is not None, "directed": directed, "balanced": balanced}
        for first, second in CONFLICTS:
            if given[first] and given[second]:
                raise InputError(f"{first} and {second} cannot be used together. Give only one.")
        for option, route in ROUTES.items():
            if given[option]:
                if chosen.name not in ("auto", route):
                    raise InputError(f"{option} works with the {route} method, not with {chosen.name}.")
                chosen = METHODS.find(route)
        if balanced and k not in (None, 2):
            raise InputError(f"balanced splits the nodes into 2 halves, and k is {k:,}.")
        return cls(2 if balanced else k, level, min_size, resolution, known, overlap, directed, balanced, chosen)

    @property
    def is_plain(self) -> bool:
        """Whether the default route is taken, which alone gives each side of a bipartite graph its own groups."""
        return self.method.name == "auto" and self.known is None and not (self.directed or self.overlap)
