"""Short float32 vectors for kernels, held in SIMD registers.

Numba does not vectorise a loop of 2 to 32 steps well, and that is the loop over groups or eigenvectors inside
every sweep. A kernel takes a `width(count)` argument, whose type fixes the number of lanes when it compiles.
It then loads rows of C-ordered float32 arrays of that width, and uses `+ - * /` on them and on scalars.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from planted.core.arrays import Array

Width = tuple[bool, ...]
Lanes = Any

MOST_LANES = 32
_CACHE_LINE = 64
_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_FLAGS = ("contract", "nsz")
_MANTISSA_BITS, _EXPONENT_BIAS = 23, 127

_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic


def width(count: int) -> Width:
    """Return the narrowest width, a power of two, that holds `count` values."""
    return (False,) * (1 << int(count - 1).bit_length())


def zeros(rows: int, lanes: Width) -> Array:
    """Allocate rows that never straddle a cache line."""
    size = rows * len(lanes)
    memory = np.zeros(size + _CACHE_LINE // 4, np.float32)
    skip = -memory.ctypes.data % _CACHE_LINE // 4
    return memory[skip : skip + size].reshape(rows, len(lanes))


def padded(values: Array, lanes: Width, fill: float = 0.0) -> Array:
    """Copy the rows of an array into rows of this width."""
    values = values.reshape(-1, values.shape[-1])
    rows = zeros(len(values), lanes)
    rows[:, : values.shape[1]] = values
    rows[:, values.shape[1] :] = fill
    return rows


class _LanesType(types.Type):
    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(f"Lanes{count}")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, ir.VectorType(_FLOAT, kind.count))  # type: ignore[no-untyped-call]


def _constant(element: Any, count: int, value: float) -> Any:
    return ir.Constant(ir.VectorType(element, count), [value] * count)


def _shuffled(builder: Any, vector: Any, positions: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INT, len(positions)), positions))


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any, count: int) -> Any:
    if isinstance(kind, _LanesType):
        return value
    scalar = context.cast(builder, value, kind, types.float32)
    return _shuffled(builder, builder.insert_element(_constant(_FLOAT, 1, 0), scalar, _INT(0)), [0] * count)


def _row_address(context: Any, builder: Any, signature: Any, arguments: Any, count: int) -> Any:
    rows = context.make_array(signature.args[0])(context, builder, arguments[0])
    row = context.cast(builder, arguments[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        height, columns = cgutils.unpack_tuple(builder, rows.shape)
        cgutils.do_boundscheck(context, builder, row, height, 0)
        cgutils.do_boundscheck(context, builder, row.type(count - 1), columns, 1)
    address = builder.gep(rows.data, [builder.mul(row, row.type(count))])
    return builder.bitcast(address, ir.VectorType(_FLOAT, count).as_pointer())


def _is_rows(kind: Any) -> bool:
    return isinstance(kind, types.Array) and (kind.dtype, kind.ndim, kind.layout) == (types.float32, 2, "C")


@_intrinsic
def load(_: Any, rows: Any, row: Any, lanes: Any) -> Any:
    """Read `rows[row]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_row_address(context, builder, signature, arguments, len(lanes)), align=4)

    return (_LanesType(len(lanes))(rows, row, lanes), generate) if _is_rows(rows) else None


@_intrinsic
def store(_: Any, rows: Any, row: Any, value: Any) -> Any:
    """Write `rows[row]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _row_address(context, builder, signature, arguments, value.count), align=4)

    return (types.void(rows, row, value), generate) if _is_rows(rows) else None


@_intrinsic
def prefetch(_: Any, rows: Any, row: Any) -> Any:
    """Start to fetch `rows[row]`, of any array, into the cache. A row out of range does no harm."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(rows)(context, builder, arguments[0])
        stride = cgutils.unpack_tuple(builder, array.strides)[0]
        offset = builder.mul(context.cast(builder, arguments[1], row, types.intp), stride)
        address = builder.gep(builder.bitcast(array.data, cgutils.voidptr_t), [offset])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])  # Read, keep, data.

    return types.void(rows, row), generate


@_intrinsic
def full(_: Any, value: Any, lanes: Any) -> Any:
    """Put one value in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _as_lanes(context, builder, arguments[0], value, len(lanes))

    return _LanesType(len(lanes))(value, lanes), generate


@_intrinsic
def lane(_: Any, vector: Any, position: Any) -> Any:
    """Read one lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.extract_element(*arguments)

    return types.float32(vector, position), generate


@_intrinsic
def choose(_: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """Pick one of two vectors, or of two scalars, without a branch that could be mispredicted."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        picked = builder.select(*arguments)
        picked.set_metadata("unpredictable", builder.module.add_metadata([]))
        return picked

    return if_true(types.boolean, if_true, if_true), generate


def _larger(builder: Any, left: Any, right: Any, flags: tuple[str, ...]) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right, flags=flags), left, right)


def _lanewise(instruction: Callable[..., Any]) -> Callable[..., Any]:
    def typed(_: Any, left: Any, right: Any) -> Any:
        result = left if isinstance(left, _LanesType) else right

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            pair = zip(arguments, signature.args, strict=True)
            operands = [_as_lanes(context, builder, value, kind, result.count) for value, kind in pair]
            return instruction(builder, *operands, flags=_FLAGS)

        return result(left, right), generate

    return _intrinsic(typed)


def _reduction(instruction: Callable[..., Any]) -> Callable[..., Any]:
    def typed(_: Any, vector: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            value, count = arguments[0], vector.count
            while count > 1:
                count //= 2
                halves = (_shuffled(builder, value, list(range(at, at + count))) for at in (0, count))
                value = instruction(builder, *halves, flags=_FLAGS)
            return builder.extract_element(value, _INT(0))

        return types.float32(vector), generate

    return _intrinsic(typed)


def _define_operator(symbols: tuple[Any, ...], instruction: Callable[..., Any]) -> None:
    apply = _lanewise(instruction)

    def implement(left, right):  # type: ignore[no-untyped-def]  # Numba wants the lambda's exact signature.
        if isinstance(left, _LanesType) or isinstance(right, _LanesType):
            return lambda left, right: apply(left, right)
        return None

    for symbol in symbols:
        overload(symbol)(implement)


_define_operator((operator.add, operator.iadd), ir.IRBuilder.fadd)
_define_operator((operator.sub, operator.isub), ir.IRBuilder.fsub)
_define_operator((operator.mul, operator.imul), ir.IRBuilder.fmul)
_define_operator((operator.truediv, operator.itruediv), ir.IRBuilder.fdiv)
maximum = _lanewise(_larger)
total = _reduction(ir.IRBuilder.fadd)
largest = _reduction(_larger)


@_intrinsic
def frexp(_: Any, vector: Any) -> Any:
    """Split positive lanes into mantissas in [1, 2) and exponents, so that long products cannot underflow."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def each(value: int) -> Any:
            return _constant(_INT, vector.count, value)

        bits = builder.bitcast(arguments[0], each(0).type)
        exponent = builder.sub(builder.lshr(bits, each(_MANTISSA_BITS)), each(_EXPONENT_BIAS))
        mantissa = builder.sub(bits, builder.shl(exponent, each(_MANTISSA_BITS)))
        parts = builder.bitcast(mantissa, arguments[0].type), builder.sitofp(exponent, arguments[0].type)
        return context.make_tuple(builder, signature.return_type, parts)

    return types.UniTuple(vector, 2)(vector), generate


@_intrinsic
def exp2(_: Any, exponents: Any) -> Any:
    """Raise 2 to whole exponents between -126 and 127."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bias = _constant(_INT, exponents.count, _EXPONENT_BIAS)
        biased = builder.add(builder.fptosi(arguments[0], bias.type), bias)
        bits = builder.shl(biased, _constant(_INT, exponents.count, _MANTISSA_BITS))
        return builder.bitcast(bits, arguments[0].type)

    return exponents(exponents), generate
