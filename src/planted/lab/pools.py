"""Where cells run: on local processes, or on a Dask cluster. Both yield rows as they finish."""

import os
import threading
import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from planted.core.errors import InputError
from planted.lab.cells import Cell, Row, run

CONNECT_SECONDS = 10
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


def on_processes(cells: list[Cell], folders: list[str], workers: int) -> Iterator[Row]:
    """Each process has an executor of its own, so a crash fails one known cell and no other."""
    from loky import BrokenProcessPool, ProcessPoolExecutor

    waiting, running = cells[::-1], dict[Future[Row], tuple[Cell, Any]]()
    executors: list[Any] = []

    def start(executor: Any) -> None:
        if waiting:
            if executor is None:
                executor = ProcessPoolExecutor(1, initializer=_end_with, initargs=(os.getpid(),), env=ONE_THREAD)
                executors.append(executor)
            cell = waiting.pop()
            running[executor.submit(run, cell, folders)] = cell, executor

    try:
        for _ in range(min(workers, len(cells))):
            start(None)
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                cell, executor = running.pop(future)
                try:
                    row = future.result()
                except BrokenProcessPool:
                    row, executor = cell.failure(RuntimeError("the process crashed, or was killed")), None
                start(executor)
                yield row
    finally:
        for executor in executors:
            executor.shutdown(wait=True, kill_workers=True)


def _end_with(parent: int) -> None:
    """Make a worker end when the sweep is killed, and leave Ctrl-C to the sweep."""
    import signal

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def on_cluster(cells: list[Cell], folders: list[str], scheduler: str) -> Iterator[Row]:
    """The scheduler gives a lost worker's cells to the others."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise InputError("a scheduler needs Dask. Install it with: pip install 'planted[dask]'") from None
    try:
        client: Any = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler} ({error}).") from None
    with client:
        futures = dict(zip(client.map(run, cells, folders=folders, pure=False), cells, strict=True))
        for future in as_completed(futures, loop=client.loop):
            try:
                yield future.result()
            except KilledWorker:
                yield futures[future].failure(RuntimeError("the process crashed, or was killed"))
            except Exception as error:
                raise InputError(f"the cluster failed ({error!r}). Run the sweep again to resume it.") from None
