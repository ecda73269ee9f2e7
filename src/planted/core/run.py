"""The resources of one solve: its random numbers, threads, clock and notices."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, Self, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from planted.core.arrays import Seed, generator
from planted.core.errors import positive_number, whole_number
from planted.core.progress import announce, interruption
from planted.core.result import Stop

Item = TypeVar("Item")
Value = TypeVar("Value")


class _SerialBlas:
    """Holds BLAS to one thread while any solve runs, so that its sums do not depend on the machine."""

    def __init__(self) -> None:
        self._limiter: Any = None
        self.reset()

    def reset(self) -> None:
        self._lock = threading.Lock()
        self._solves = 0

    def acquire(self) -> None:
        with self._lock:
            if not self._solves:
                self._limiter = _controller().limit(limits=1, user_api="blas")
            self._solves += 1

    def release(self) -> None:
        with self._lock:
            self._solves -= 1
            if not self._solves:
                self._limiter.restore_original_limits()


_controller = cache(ThreadpoolController)
_serial_blas = _SerialBlas()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_serial_blas.reset)


def available_cores() -> int:
    """Count the cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Run:
    """One solve. Use it as a context manager: it owns a thread pool, which ends with it."""

    def __init__(self, rng: Seed = 0, workers: int | None = None, time_limit: float | None = None) -> None:
        self.rng = generator(rng)
        self.workers = available_cores() if workers is None else whole_number("workers", workers, least=1)
        self.notices: list[str] = []
        self.stop = Stop.CONVERGED
        self._time_limit = np.inf if time_limit is None else positive_number("time_limit", time_limit)
        self._interruption = interruption.get()
        self._started = time.perf_counter()
        self._pool = ThreadPoolExecutor(max(self.workers - 1, 1), thread_name_prefix="planted")

    def __enter__(self) -> Self:
        _serial_blas.acquire()
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)
        _serial_blas.release()

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._started

    def report(self, method: str, earlier_notices: Sequence[str] = ()) -> dict[str, Any]:
        """Return the fields of a result that describe the solve."""
        notices = (*earlier_notices, *self.notices)
        return {"method": method, "stop": self.stop, "seconds": self.seconds, "notices": notices}

    def out_of_time(self) -> bool:
        """Say whether the time limit has passed, or Ctrl-C has come. The caller must then cut its work short."""
        if self._interruption and self._interruption.is_set():
            self.stop = Stop.INTERRUPTED
        elif self.seconds > self._time_limit:
            self.stop = Stop.TIME_LIMIT
        return self.stop in (Stop.TIME_LIMIT, Stop.INTERRUPTED)

    def reached(self, limit: Stop) -> None:
        """Record that a limit on effort ended the search, unless the clock did."""
        if not self.out_of_time():
            self.stop = limit

    @contextmanager
    def optional(self) -> Iterator[None]:
        """Within this context, a limit on effort is part of the plan, and is not reported."""
        before = self.stop
        yield
        self.stop = before if self.stop in (Stop.ITERATION_LIMIT, Stop.NODE_LIMIT) else self.stop

    @property
    def seconds_left(self) -> float:
        return max(self._time_limit - self.seconds, 0.0)

    def steps(self, stage: str, limit: int) -> Iterator[int]:
        """Count a loop's steps until `limit` or the time limit. The first step always runs."""
        for step in range(limit):
            if step and self.out_of_time():
                return
            announce(stage, step)
            yield step

    def map(self, function: Callable[[Item], Value], items: Sequence[Item]) -> list[Value]:
        """Apply a function to items on all workers, and return its values in order. Calls must not nest."""
        if self.workers == 1 or len(items) == 1:
            return [function(item) for item in items]
        values: list[Any] = [None] * len(items)
        waiting = list(reversed(range(len(items))))

        def work() -> None:
            try:
                while (position := _take(waiting)) is not None:
                    values[position] = function(items[position])
            finally:
                waiting.clear()  # After Ctrl-C or an error, the other workers stop too.

        helpers = [self._pool.submit(work) for _ in range(min(self.workers, len(items)) - 1)]
        work()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
        return values


def _take(waiting: list[int]) -> int | None:
    try:
        return waiting.pop()
    except IndexError:
        return None
