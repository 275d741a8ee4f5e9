"""How every analysis compiles its inner loops. Import this late: numba takes a while to load."""

from collections.abc import Callable
from functools import cache, partial
from hashlib import blake2b
from inspect import getfile
from pathlib import Path
from typing import Any

from numba import njit, types
from numba.extending import intrinsic

# numba's own annotations describe neither its private options nor how an intrinsic is called.
_jit: Any = partial(njit, error_model="numpy")
instruction: Any = intrinsic

_OUTER = {"nogil": True, "no_cfunc_wrapper": True}
_INNER = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def step(function: Callable[..., Any], **options: Any) -> Any:
    """A function that only kernels call. It allocates nothing, so it need not count references.

    numba would compile it anew for each constant that it is given, or that a variable starts with.
    """
    compiled = _jit(function, **_INNER, **options)
    template = compiled.get_call_template
    compiled.get_call_template = lambda kinds, named: template(
        [*map(types.unliteral, kinds)], named
    )
    return compiled


inlined = partial(step, forceinline=True)
"""A step of an inner loop, where passing the whole state to a call would cost more than it."""


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile a function with numba's `options`, and keep its machine code for later runs.

    numba notices a change only in the kernel's own file. Steps and constants come from other files
    too, so their checksum goes into the name under which the code is kept.
    """
    function.__qualname__ += f"_{_checksum(Path(getfile(function)).parent)}"
    try:
        return _jit(function, cache=True, **_OUTER, **options)
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        return _jit(function, **_OUTER, **options)


@cache
def _checksum(folder: Path) -> str:
    """Of the modules that a kernel may draw on: those beside it, and above it in `analytics`."""
    root = Path(__file__).parent
    folders = {folder, root, *(each for each in folder.parents if each.is_relative_to(root))}
    files = sorted(file for each in folders for file in each.glob("*.py"))
    return blake2b(b"".join(map(Path.read_bytes, files)), digest_size=6).hexdigest()
