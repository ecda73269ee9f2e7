"""Timing, memory and tables."""

import csv
import inspect
import multiprocessing
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

Rows = Iterator[dict[str, Any]]

THREADS = 2
REPEATS = 3
# A call this slow is timed only once.
SLOW_SECONDS = 5.0
BENCHMARKS: dict[str, Callable[..., Rows]] = {}


class NoData(Exception):
    """A benchmark's public data is not at hand."""


def benchmark(function: Callable[..., Rows]) -> Callable[..., Rows]:
    """Register a function that yields a table's rows. If it has a parameter, it gets the data folder."""
    BENCHMARKS[function.__name__.replace("_", "-")] = function
    return function


def run(name: str, data: Path | None) -> str:
    function = BENCHMARKS[name]
    needs_data = bool(inspect.signature(function).parameters)
    if needs_data and not (data and data.is_dir()):
        raise NoData("it needs --data.")
    rows = list(function(data) if needs_data else function())
    header = list(dict.fromkeys(column for row in rows for column in row))
    lines = [header, ["---"] * len(header), *([_cell(row.get(column, "")) for column in header] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    return (
        f"{value:.3f}"
        if isinstance(value, float)
        else f"{value:,}"
        if isinstance(value, int | np.integer)
        else str(value)
    )


def once(call: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    value = call()
    return time.perf_counter() - started, value


def timed(call: Callable[[], Any], *, warm: bool = False) -> tuple[float, Any]:
    """Return the least time of a few calls, and the value. With `warm`, an untimed call compiles the kernels."""
    if warm:
        call()
    best, value = once(call)
    for _ in range(REPEATS - 1 if best < SLOW_SECONDS else 0):
        best = min(best, once(call)[0])
    return best, value


def times(peer: float, ours: float) -> str:
    ratio = peer / ours
    return f"{ratio:,.0f}×" if ratio >= 20 else f"{ratio:.1f}×" if ratio >= 1 else f"{ratio:.2f}×"


def beside(ours: float, peer: str, seconds: float) -> dict[str, Any]:
    return {"Seconds": ours, "Peer": peer, "Its seconds": seconds, "Faster by": times(seconds, ours)}


def capped(call: Callable[[], Any], limit: float) -> float | str:
    """Time a call that has no time limit of its own, in a process that is ended at the limit."""
    process = multiprocessing.get_context("fork").Process(target=call)
    seconds = once(lambda: (process.start(), process.join(limit)))[0]
    process.kill()
    return seconds if seconds < limit else f"over {limit}"


def known(data: Path, family: str) -> list[dict[str, str]]:
    """Return the rows of the data folder's optimal and best-known values."""
    with (data / "known.csv").open(encoding="utf-8") as file:
        return [row for row in csv.DictReader(file) if row["family"] == family]


def apart(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function in a new process, whose memory holds nothing else."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def with_peak(call: Callable[[], Any]) -> tuple[float, int, Any]:
    """Return a call's time, how far it raised the resident memory in bytes, and its value. It needs Linux."""
    Path("/proc/self/clear_refs").write_text("5")  # This resets the peak.
    before = _peak()
    seconds, value = once(call)
    return seconds, _peak() - before, value


def _peak() -> int:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024
