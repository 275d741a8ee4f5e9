"""Checksums of data and of code, which tell whether a result is still current."""

import dataclasses
import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parents[2]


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
    """The job's module, the helpers and analytics that it imports, and what all share."""
    files = [PACKAGE / "jobs" / f"{name}.py"]
    for file in files:
        source = file.read_text(encoding="utf-8")
        files += [
            helper
            for helper in sorted(PACKAGE.glob("jobs/_[a-z]*.py"))
            if helper.stem in source and helper not in files
        ]
    text = "".join(file.read_text(encoding="utf-8") for file in files)
    for folder in set(re.findall(r"bouton\.analytics(?:\.| import )(\w+)", text)):
        files += (PACKAGE / "analytics" / folder).rglob("*.py")
    return _of_files([*files, *PACKAGE.glob("analytics/*.py")])


@cache
def of_folder(name: str = "") -> str:
    return _of_files((PACKAGE / name).rglob("*.py"))


def _of_files(files: Iterable[Path]) -> str:
    texts = [file.read_text(encoding="utf-8") for file in sorted(set(files))]
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()
