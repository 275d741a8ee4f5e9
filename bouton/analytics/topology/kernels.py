"""What the compiled kernels share: how they are compiled, and instructions that numba lacks."""

import re
from collections.abc import Callable
from functools import cache
from hashlib import blake2b
from inspect import getfile
from pathlib import Path
from typing import Any

from numba import njit, types
from numba.extending import intrinsic

# numba's own annotations describe neither its private options nor how an intrinsic is called.
compiled: Any = njit
instruction: Any = intrinsic

step = compiled(error_model="numpy", _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)
"""A function that only kernels call. It allocates nothing, so it need not count references."""


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, and keep its machine code for later runs.

    numba notices a change only in the kernel's own file. Steps come from other files too, so their
    checksum goes into the name under which the code is kept.
    """
    function.__qualname__ += f"_{_checksum(Path(getfile(function)).parent)}"
    return compiled(function, cache=True, nogil=True, error_model="numpy")


@cache
def _checksum(folder: Path) -> str:
    files = sorted({*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")})
    sources = (file.read_bytes() for file in files)
    with_code = (text for text in sources if re.search(rb"\n@(kernel|step|instruction)", text))
    return blake2b(b"".join(with_code), digest_size=6).hexdigest()


@instruction
def bit_count(_: Any, word: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), emit


@instruction
def lowest_bit(_: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), emit
