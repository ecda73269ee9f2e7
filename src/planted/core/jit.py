"""The one place that sets Numba's options."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# These let sums vectorise. Full fastmath would also assume that NaN never occurs.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}

# Casts for kernels. To the type checker they give plain numbers, which is how Numba treats them.
signed = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint64)
single = cast(Callable[[Any], float], np.float32)


def kernel(function: Function) -> Function:
    """Compile a serial function that releases the GIL, cached on disk where a folder is writable."""
    compiled = numba.njit(nogil=True, error_model="numpy", fastmath=_FAST_MATH)(function)
    with suppress(RuntimeError):  # Numba found nowhere to write, so each process compiles anew.
        compiled.enable_caching()
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """Compile a helper into the kernels that call it, which spares its arrays' reference counts."""
    return cast(Function, numba.njit(inline="always", error_model="numpy", fastmath=_FAST_MATH)(function))


class _CompilationListener(event.Listener):
    def __init__(self, callback: Callable[[], None]) -> None:
        self._callback = callback

    def on_start(self, _: Any) -> None:
        self._callback()

    def on_end(self, _: Any) -> None:
        pass


def on_compilation(callback: Callable[[], None]) -> AbstractContextManager[Any]:
    """Within this context, call back whenever a kernel is compiled and not merely loaded from the cache."""
    return event.install_listener("numba:compile", _CompilationListener(callback))
