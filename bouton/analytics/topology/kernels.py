"""What the compiled kernels share: how they are compiled, and instructions that numba lacks."""

from typing import Any

from numba import njit, types
from numba.extending import intrinsic

kernel: Any = njit(cache=True, nogil=True, error_model="numpy")
"""A function that Python calls."""

step: Any = njit(error_model="numpy", _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)
"""A function that only kernels call. It allocates nothing, so it need not count references."""


@intrinsic
def bit_count(_: Any, word: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), emit


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), emit
