"""How a solve tells a listener, such as the command line, what it is doing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

Listener = Callable[[str, int], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
# Once this event is set, the solves of this thread end as they would at a time limit.
interruption: ContextVar[Event | None] = ContextVar("interruption", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Call `listener(stage, step)` at each step of the solves that this thread starts."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def announce(stage: str, step: int = 0) -> None:
    """Tell the listener, if there is one, that a step begins."""
    if listener := _listener.get():
        listener(stage, step)
