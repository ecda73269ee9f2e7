"""Each method's choice among the starts that a model offers."""

from collections.abc import Callable, Mapping

from planted.numerics.em import Parameters

Starts = Mapping[str, Callable[[], Parameters]]


def both(starts: Starts) -> list[Parameters]:
    return [starts["moments"](), starts["clusters"]()]


def moments(starts: Starts) -> list[Parameters]:
    return [starts["moments"]()]


def random(starts: Starts) -> list[Parameters]:
    return [starts["random"]()]


def projected(starts: Starts) -> list[Parameters]:
    return [starts["projected"]()]
