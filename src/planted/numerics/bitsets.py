"""Sets of small numbers, as rows of 64-bit words, for kernels."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import intrinsic

from planted.core.arrays import Array
from planted.core.jit import inlined, unsigned

_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic


@_intrinsic
def count(_: Any, word: Any) -> Any:
    """Count the members of a word."""
    return types.int64(types.uint64), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


@_intrinsic
def lowest(_: Any, word: Any) -> Any:
    """Return the least member of a word that has one."""

    def build(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, True))

    return types.int64(types.uint64), build


@inlined
def bit(member: int) -> int:
    return unsigned(1) << unsigned(member & 63)


@inlined
def has(rows: Array, row: int, member: int) -> bool:
    return rows[row, member >> 6] & bit(member) != 0
