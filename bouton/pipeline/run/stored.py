"""A result on disk, as Parquet and JSON, so that opening someone else's file runs nothing.

The file is a zip archive. `result.json` describes the result. A value that JSON lacks is an object
with one key, which names its kind, such as `{"tuple": [1, 2]}`. The numbers of all arrays of one
type stand end to end in one Parquet file, such as `float64.parquet`, and each column of text or of
a pandas type has a Parquet file of its own.

An object is rebuilt by setting its fields, with no call of its code, and only if its class
belongs to an analysis.
"""

import dataclasses
import importlib
import io
import json
import math
import sys
import zipfile
from collections import Counter, defaultdict
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from bouton import jobs
from bouton.errors import InputError
from bouton.files import write_atomically

VERSION = 1
_COLLECTIONS = {kind.__name__: kind for kind in (tuple, set, frozenset)}
_OWN_MODULES = ("bouton.analytics.", "bouton.jobs.", "bouton.selector.", "bouton.subgraph.")


def save(result: Any, path: Path) -> None:
    """Write a result to `path`, whole or not at all.

    Parameters
    ----------
    result
        An analysis's dataclass. It may hold plain values, lists, tuples, sets, dicts, NumPy and
        sparse arrays, pandas objects, and objects of the analysis's own classes.
    path
        The file to write or replace.

    Raises
    ------
    InputError
        If the result holds anything else.

    Examples
    --------
    >>> save({"betti": (1, 139), "weights": np.array([2.5, 4])}, Path("result.zip"))
    >>> load(Path("result.zip"))
    {'betti': (1, 139), 'weights': array([2.5, 4. ])}
    """
    writer = _Writer()
    described = {"version": VERSION, "result": writer.describe(result)}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("result.json", json.dumps(described, allow_nan=False))
        for name, table in writer.tables().items():
            with archive.open(f"{name}.parquet", "w", force_zip64=True) as member:
                pq.write_table(
                    table, member, compression="none", use_dictionary=False, write_statistics=False
                )
    write_atomically(path, content.getvalue())


def load(path: Path) -> Any:
    """Read a result that `save` wrote.

    Raises
    ------
    InputError
        If the file is absent or damaged, names a type that is no analysis's, or was written when
        the result had other fields. The result can then be computed again.
    """
    try:
        with zipfile.ZipFile(path) as archive:
            described = json.loads(archive.read("result.json"))
            if described["version"] != VERSION:
                raise ValueError(f"it has the format {described['version']}")
            return _Reader(archive).rebuild(described["result"])
    except Exception as error:  # a damaged file can fail in any of the libraries that read it
        raise InputError(f"{path} cannot be read as a result: {error}") from error


class _Writer:
    """Describes values for JSON, and sets their arrays aside."""

    def __init__(self) -> None:
        self.numbers: dict[str, list[np.ndarray]] = defaultdict(list)
        self.lengths: Counter[str] = Counter()
        self.columns: dict[str, pa.Table] = {}

    def tables(self) -> dict[str, pa.Table]:
        return self.columns | {
            dtype: pa.table({"values": pa.chunked_array(arrays)})
            for dtype, arrays in self.numbers.items()
        }

    def describe(self, value: Any) -> Any:
        describe, kind = self.describe, type(value)
        if value is None or kind in (str, int, bool):
            return value
        if kind is float:
            return value if math.isfinite(value) else {"float": repr(value)}
        if kind is list:
            return list(map(describe, value))
        if kind in _COLLECTIONS.values():
            return {kind.__name__: list(map(describe, value))}
        if isinstance(value, dict):
            return {"dict": [[describe(key), describe(item)] for key, item in value.items()]}
        if isinstance(value, np.generic):
            return {"scalar": [value.dtype.str, describe(value.item())]}
        if isinstance(value, np.ndarray):
            return self._array(value)
        if hasattr(value, "tocsr"):
            rows = value.tocsr()
            arrays = map(describe, (rows.data, rows.indices, rows.indptr))
            return {"sparse": [value.format, rows.shape, *arrays]}
        if kind.__module__.partition(".")[0] == "pandas":
            return self._pandas(value)
        _result_type(kind.__module__, kind.__qualname__)
        names = _fields(kind) or [
            name for name in vars(value) if not isinstance(getattr(kind, name, 0), cached_property)
        ]
        fields = {name: describe(getattr(value, name)) for name in names}
        return {"object": [kind.__module__, kind.__qualname__, fields]}

    def _array(self, array: np.ndarray) -> Any:
        dtype = array.dtype
        if dtype.kind in "mM":
            return {"times": [dtype.str, self._array(array.view(np.int64))]}
        if dtype.kind not in "biuf":
            return {"items": [dtype.str, array.shape, self.describe(array.ravel().tolist())]}
        start = self.lengths[dtype.name]
        self.lengths[dtype.name] += array.size
        self.numbers[dtype.name].append(array.ravel())
        return {"numbers": [dtype.name, array.shape, start]}

    def _pandas(self, value: Any) -> Any:
        """Taken apart into arrays, since Parquet alone would change categories and lists."""
        describe = self.describe
        match value:
            case _ if value is pd.NA:
                return {"missing": None}
            case pd.DataFrame():
                columns = [self._values(column) for _, column in value.items()]
                return {"frame": [describe(value.index), describe(value.columns), columns]}
            case pd.Series():
                return {
                    "series": [describe(value.index), describe(value.name), self._values(value)]
                }
            case pd.RangeIndex():
                return {"range": [value.start, value.stop, value.step, describe(value.name)]}
            case pd.MultiIndex():
                return {
                    "levels": [describe(value.get_level_values(n)) for n in range(value.nlevels)]
                }
            case pd.Index():
                return {"index": [describe(value.name), self._values(value)]}
            case pd.Categorical():
                return {"codes": [describe(value.codes), describe(value.categories), value.ordered]}
            case pd.api.extensions.ExtensionArray():
                name = f"column-{len(self.columns)}"
                self.columns[name] = pa.Table.from_pandas(pd.DataFrame({"values": value}))
                return {"column": [name, isinstance(value.dtype, pd.ArrowDtype)]}
        raise _unfit(type(value).__module__, type(value).__name__)

    def _values(self, column: pd.Series | pd.Index) -> Any:
        return self.describe(
            column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array
        )


class _Reader:
    """Rebuilds what `_Writer` described."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.numbers: dict[str, np.ndarray] = {}

    def rebuild(self, described: Any) -> Any:
        rebuild = self.rebuild
        if isinstance(described, list):
            return list(map(rebuild, described))
        if not isinstance(described, dict):
            return described
        [(kind, parts)] = described.items()
        match kind, parts:
            case "numbers", [dtype, shape, start]:
                if dtype not in self.numbers:
                    chunks = self._table(dtype)["values"].chunks
                    arrays = [chunk.to_numpy(zero_copy_only=False) for chunk in chunks]
                    self.numbers[dtype] = np.concatenate([np.empty(0, dtype), *arrays])
                return self.numbers[dtype][start : start + math.prod(shape)].reshape(shape)
            case "object", [module, name, fields]:
                values = {field: rebuild(value) for field, value in fields.items()}
                return _instance(_result_type(module, name), values)
            case "tuple" | "set" | "frozenset", items:
                return _COLLECTIONS[kind](rebuild(items))
            case "dict", items:
                return dict(rebuild(items))
            case "float", text:
                return float(text)
            case "scalar", [dtype, value]:
                return np.array(rebuild(value), dtype)[()]
            case "times", [dtype, numbers]:
                return rebuild(numbers).view(dtype)
            case "items", [dtype, shape, items]:
                return np.fromiter(rebuild(items), dtype).reshape(shape)
            case "sparse", [layout, shape, *arrays]:
                from scipy.sparse import csr_array

                rows = csr_array(tuple(rebuild(arrays)), tuple(shape))
                rows.check_format()
                return rows.asformat(layout) if layout in ("csc", "coo") else rows
        return self._pandas(kind, parts)

    def _pandas(self, kind: str, parts: Any) -> Any:
        match kind, self.rebuild(parts):
            case "missing", None:
                return pd.NA
            case "frame", [index, names, columns]:
                series = [pd.Series(each, dtype=each.dtype, copy=False) for each in columns]
                frame = pd.DataFrame(dict(enumerate(series)), range(len(index)), copy=False)
                frame.index, frame.columns = index, names
                return frame
            case "series", [index, name, values]:
                return pd.Series(values, index, values.dtype, name)
            case "range", [start, stop, step, name]:
                return pd.RangeIndex(start, stop, step, name=name)
            case "levels", levels:
                return pd.MultiIndex.from_arrays(levels)
            case "index", [name, values]:
                return pd.Index(values, values.dtype, name=name, tupleize_cols=False)
            case "codes", [codes, categories, ordered]:
                return pd.Categorical.from_codes(codes, categories, ordered)
            case "column", [name, True]:
                return pd.arrays.ArrowExtensionArray(self._table(name)["values"])
            case "column", [name, False]:
                return self._table(name).to_pandas()["values"].array
        raise ValueError(f"it holds a value of the unknown kind {kind}")

    def _table(self, name: str) -> pa.Table:
        return pq.ParquetFile(pa.BufferReader(self.archive.read(f"{name}.parquet"))).read()


def _fields(kind: type) -> list[str] | None:
    """The names of a dataclass's or a named tuple's fields, and None for any other type."""
    if dataclasses.is_dataclass(kind):
        return [field.name for field in dataclasses.fields(kind)]
    return list(kind._fields) if issubclass(kind, tuple) and hasattr(kind, "_fields") else None


def _result_type(module: str, name: str) -> type:
    """The class of that name, if it belongs to an analysis and is no more than its fields.

    Of another package, only the module that its entry point names is ever imported.
    """
    package, found = module.partition(".")[0], None
    if f"{module}.".startswith(_OWN_MODULES):
        found = sys.modules.get(module) or importlib.import_module(module)
    else:
        for job, home in jobs.installed().items():
            if home.partition(".")[0] == package:
                jobs.find(job)
                found = sys.modules.get(module)
    kind = vars(found).get(name) if found else None
    if not (isinstance(kind, type) and kind.__module__ == module) or hasattr(kind, "__del__"):
        raise _unfit(module, name)
    if _fields(kind) is None and kind.__new__ is not object.__new__:
        raise _unfit(module, name)
    return kind


def _unfit(module: str, name: str) -> InputError:
    return InputError(
        f"A result cannot hold a {module}.{name}. It may hold plain values, lists, tuples, sets, "
        "dicts, arrays, pandas objects, and dataclasses that its analysis's package defines."
    )


def _instance(kind: type, values: dict[str, Any]) -> Any:
    if _fields(kind) not in (None, list(values)):
        raise ValueError(f"{kind.__name__} had other fields when it was written")
    if issubclass(kind, tuple):
        return tuple.__new__(kind, values.values())
    instance: Any = object.__new__(kind)
    if _fields(kind) is None:
        vars(instance).update(values)
    else:
        for name, value in values.items():
            object.__setattr__(instance, name, value)
    return instance
