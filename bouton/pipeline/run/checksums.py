"""Checksums of data and of code, which tell whether a result is still current."""

import ast
import dataclasses
import hashlib
import os
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

from bouton import jobs

PACKAGE = Path(__file__).parents[2]
NOT_COMPUTING = tuple(
    f"bouton.{name}"
    for name in ("graph", "cypher", "pipeline", "connectome", "report", "notebook", "progress")
)
"""These only fetch, store or show. What they fetch has a checksum of its own."""
DATA = ("*.csv", "*.json", "*.toml")


def of_data(value: Any) -> str:
    digest = hashlib.sha256()
    for part in _parts(value):
        digest.update(part)
    return digest.hexdigest()


def _parts(value: Any) -> Iterator[Any]:
    if value is None or isinstance(value, str | bytes | int | float):
        yield f"{value!r};".encode()
    elif isinstance(value, list | tuple):
        yield f"[{len(value)}".encode()
        for item in value:
            yield from _parts(item)
    elif isinstance(value, dict):
        yield from _parts(list(value.items()))
    elif dataclasses.is_dataclass(value):
        yield from _parts([getattr(value, field.name) for field in dataclasses.fields(value)])
    else:
        yield from _array_parts(value)


def _array_parts(value: Any) -> Iterator[Any]:
    import numpy as np
    import pandas as pd

    if isinstance(value, pd.DataFrame):
        yield from _parts({"index": value.index, "columns": dict(value.items())})
    elif hasattr(value, "tocoo"):
        entries = value.tocoo()
        yield from _parts([entries.shape, entries.coords, entries.data])
    elif isinstance(value.dtype, np.dtype) and value.dtype.kind in "biuf":
        yield f"{value.dtype}{value.shape}".encode()
        yield np.ascontiguousarray(value).data
    else:
        yield repr(value.tolist()).encode()


@cache
def of_analysis(name: str) -> str:
    """The code of a job and of all that it imports to compute with, without comments or layout."""
    modules = _modules_of(name)
    folders = {file.parent for file in modules}
    data = [file for folder in folders for kind in DATA for file in folder.glob(kind)]
    texts = [*modules.values(), *(file.read_text(encoding="utf-8") for file in data)]
    return hashlib.sha256("\0".join(sorted(texts)).encode()).hexdigest()


def outside_package(names: Iterable[str]) -> set[Path]:
    """The files of those of these analyses that other packages provide."""
    foreign = set(names) - {"load", *jobs.built_in()}
    files = {file for name in foreign if name in jobs.names() for file in _modules_of(name)}
    return {file for file in files if not file.is_relative_to(PACKAGE)}


@cache
def of_package(*others: Path) -> str:
    """The very text of bouton, and of other files, which is quick to check."""
    return _of_files([*PACKAGE.rglob("*.py"), *(file for file in others if file.exists())])


@cache
def of_folder(name: str) -> str:
    return _of_files((PACKAGE / name).rglob("*.py"))


def _of_files(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in sorted(files))).hexdigest()


@cache
def _modules_of(name: str) -> dict[Path, str]:
    """The file and the bare code of each module that a job reaches through its imports."""
    job = jobs.find(name)
    roots = {"bouton": PACKAGE.parent}
    own = sys.modules[job.__name__.partition(".")[0]]
    for place in getattr(own, "__path__", None) or [own.__file__]:
        roots[own.__name__] = Path(str(place)).parent
    code: dict[Path, str] = {}
    waiting = [job.__name__]
    for module in waiting:
        file = _file_of(module, roots)
        if file and file not in code and not module.startswith(NOT_COMPUTING):
            code[file], imports = _read_module(file, module)
            waiting += [each if _file_of(each, roots) else parent for parent, each in imports]
    return code


def _file_of(module: str, roots: dict[str, Path]) -> Path | None:
    if module == "bouton" or not (root := roots.get(module.partition(".")[0])):
        return None
    place = root.joinpath(*module.split("."))
    files = (place / "__init__.py", place.with_suffix(".py"))
    # On Windows and macOS the class Network would pass for the module network.py.
    return next((f for f in files if f.is_file() and f.name in os.listdir(f.parent)), None)  # noqa: PTH208


@cache
def _read_module(file: Path, module: str) -> tuple[str, list[tuple[str, str]]]:
    """Its code without docstrings, and each import as a module and the full name taken from it."""
    tree, imports = ast.parse(file.read_bytes()), []
    package = module if file.name == "__init__.py" else module.rpartition(".")[0]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports += [(each.name, each.name) for each in node.names]
        elif isinstance(node, ast.ImportFrom):
            parent = resolve_name("." * node.level + (node.module or ""), package)
            imports += [(parent, f"{parent}.{each.name}") for each in node.names]
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [each for each in node.body if not _is_documentation(each)]
    return ast.unparse(tree), imports


def _is_documentation(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(ast.Constant(str())) | ast.Assign([ast.Name("EXAMPLE" | "PAPER")]):
            return True
    return False
