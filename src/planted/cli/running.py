"""What every command shares: errors as one line, progress, and a prompt end on Ctrl-C."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any, TypeVar

import click

from planted.core.errors import InputError
from planted.core.progress import interruption, listening

Value = TypeVar("Value")

BAD_INPUT, INTERRUPTED = 2, 130
QUIET_SECONDS, GRACE_SECONDS = 2.0, 5.0
# A log gets a line this often. A terminal's one line is redrawn at every tick.
LOG_SECONDS, TICK_SECONDS = 5.0, 0.2


class Commands(click.Group):
    """A group whose commands end with one line and the documented status, never a traceback, on bad input."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            message = error.format_message()
        except InputError as error:
            message = str(error)
        except MemoryError:
            message = "there is not enough memory for this input."
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        click.echo(f"error: {' '.join(message.splitlines())}", err=True)
        raise click.exceptions.Exit(BAD_INPUT)


def tell(notices: Iterable[str]) -> None:
    for notice in notices:
        click.echo(f"note: {notice}", err=True)


class _Progress:
    """One status line on standard error."""

    def __init__(self) -> None:
        self.stage = "starting"
        self.compiling = False
        self._told_compiling = self._drawn = False
        self._started = time.monotonic()
        self._next = QUIET_SECONDS

    def listen(self, stage: str, step: int) -> None:
        self.stage = f"{stage}, step {step + 1}" if step else stage

    def show(self) -> None:
        if self.compiling and not self._told_compiling:
            self._told_compiling = True
            self.clear()
            tell(["Compiling for this machine. This happens once, and later runs start at once."])
        if (seconds := time.monotonic() - self._started) < self._next:
            return
        if sys.stderr.isatty():
            self._drawn = True
            click.echo(f"\r\033[K{self.stage} ({seconds:.0f} s)", err=True, nl=False)
        else:
            self._next = seconds + LOG_SECONDS
            click.echo(f"progress: {self.stage} ({seconds:.0f} s)", err=True)

    def clear(self) -> None:
        if self._drawn:
            click.echo("\r\033[K", err=True, nl=False)


def in_background(job: Callable[[], Value], *, answers_early: bool = False) -> Value:
    """Run a job that is safe to kill on another thread, while this one shows progress and watches for Ctrl-C.

    A library call or a compilation can take many seconds, and Python handles a signal only between such calls.
    With `answers_early`, Ctrl-C first gives the job a moment to return its best answer.
    """
    progress, outcome, stopping = _Progress(), Future[Value](), threading.Event()

    def work() -> None:
        try:
            from planted.core.jit import on_compilation

            interruption.set(stopping)
            with listening(progress.listen), on_compilation(lambda: setattr(progress, "compiling", True)):
                outcome.set_result(job())
        except BaseException as error:
            outcome.set_exception(error)

    try:
        threading.Thread(target=work, daemon=True).start()
        while not wait([outcome], TICK_SECONDS).done:
            progress.show()
    except KeyboardInterrupt:
        progress.clear()
        stopping.set()
        with suppress(KeyboardInterrupt):
            if answers_early and wait([outcome], GRACE_SECONDS).done:
                return outcome.result()
        click.echo("Stopped.", err=True)
        os._exit(INTERRUPTED)  # A normal exit would wait for the job's threads.
    progress.clear()
    return outcome.result()
