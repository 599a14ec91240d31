"""The machine code that Python and NumPy themselves run.

NumPy's exp is not the C library's, its sum is not left to right, and LLVM would turn pow(x, 2) into x * x. Each differs
only in the last bit, but that is enough to break a tie the other way. Where an installation lacks any of this code,
importing the modules that use it raises ImportError.
"""

import ctypes
from functools import cache
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

_CAPSULES: list[Any] = []
"""A loop's data lives as long as its capsule."""
_WORD, _ADDRESS = ir.IntType(64), ir.IntType(8).as_pointer()


def _external(name: str, address: int | None, signature: Any) -> Any:
    """Under a name of ours, so that LLVM does not know it and leaves it alone."""
    if not address:
        raise ImportError(f"this build of Python and NumPy does not export {name}")
    binding.add_symbol(f"bandit_bounds_{name}", address)
    return types.ExternalFunction(f"bandit_bounds_{name}", signature)


def of_c(name: str, arity: int = 1) -> Any:
    cpu_target.target_context.refresh()  # It makes the process's symbols known to LLVM.
    return _external(name, binding.address_of_symbol(name), types.float64(*[types.float64] * arity))


def of_generator(name: str, result: Any, *arguments: Any) -> Any:
    """A function of NumPy's "C API for random", found as its CFFI example finds it."""
    function = getattr(ctypes.CDLL(np.random._generator.__file__), name, 0)
    return _external(name, ctypes.cast(function, ctypes.c_void_p).value, result(types.intp, *arguments))


@cache
def loop_of(ufunc: Any) -> tuple[int, ...]:
    """The addresses of its loop over floats, and of the two arguments that go with it. See `_get_strided_loop`."""
    opened = ctypes.PYFUNCTYPE(ctypes.POINTER(ctypes.c_int64), ctypes.py_object, ctypes.c_char_p)
    try:
        _, capsule = ufunc._resolve_dtypes_and_context((np.dtype(float),) * ufunc.nargs)
        ufunc._get_strided_loop(capsule)
        _CAPSULES.append(capsule)
        return tuple(opened(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"numpy_1.24_ufunc_call_info")[:3])
    except (AttributeError, TypeError, ValueError) as error:  # NumPy renames the capsule if its layout changes.
        raise ImportError(f"this NumPy does not hand out its loop for {ufunc.__name__}") from error


def _located(context: Any, builder: Any, kind: Any, value: Any) -> tuple[Any, int]:
    """The address and the stride of an array or a float."""
    if isinstance(kind, types.Array):
        return context.make_array(kind)(context, builder, value).data, 8
    return cgutils.alloca_once_value(builder, value), 0


def _call(builder: Any, loop: Any, operands: list[tuple[Any, int]], lengths: list[Any], inner: int = 0) -> None:
    def listed(values: list[Any]) -> Any:
        return builder.bitcast(cgutils.alloca_once_value(builder, cgutils.pack_array(builder, values)), _ADDRESS)

    code, context, data = (builder.inttoptr(word, _ADDRESS) for word in cgutils.unpack_tuple(builder, loop))
    function = builder.bitcast(code, ir.FunctionType(ir.IntType(32), [_ADDRESS] * 5).as_pointer())
    addresses = [builder.bitcast(address, _ADDRESS) for address, _ in operands]
    strides = [_WORD(stride) for _, stride in operands] + [_WORD(8)] * inner
    builder.call(function, [context, listed(addresses), listed(lengths), listed(strides), data])


@intrinsic  # type: ignore[untyped-decorator]
def mapped(_: Any, loop: Any, inputs: Any, out: Any, length: Any) -> Any:
    """Fills the array `out` from a tuple of arrays and floats. If `out` is a float, the result is returned."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        given = zip((*inputs, out), (*cgutils.unpack_tuple(builder, values[1]), values[2]), strict=True)
        operands = [_located(context, builder, kind, value) for kind, value in given]
        _call(builder, values[0], operands, [values[3]])
        return context.get_dummy_value() if isinstance(out, types.Array) else builder.load(operands[-1][0])

    return (types.none if isinstance(out, types.Array) else out)(loop, inputs, out, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def reduced(_: Any, loop: Any, start: Any, array: Any, length: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        total = _located(context, builder, start, values[1])
        _call(builder, values[0], [total, _located(context, builder, array, values[2]), total], [values[3]])
        return builder.load(total[0])

    return start(loop, start, array, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def contracted(_: Any, loop: Any, left: Any, right: Any, length: Any) -> Any:
    """For a loop of the shape (n),(n)->()."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        total = cgutils.alloca_once(builder, ir.DoubleType())
        operands = [(_located(context, builder, left, value)[0], 0) for value in values[1:3]]
        _call(builder, values[0], [*operands, (total, 0)], [_WORD(1), values[3]], inner=2)
        return builder.load(total)

    return types.float64(loop, left, left, types.int64), generate
