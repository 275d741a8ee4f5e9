"""Matrices as arrays: from NumPy, SciPy, MATLAB and Matrix Market. Also arrays of ids."""

import io
import zlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from bouton.errors import InputError
from bouton.loaders import matrices, neurons
from bouton.loaders.containers import columnar
from bouton.loaders.containers.files import File
from bouton.loaders.containers.table import Table
from bouton.loaders.formats.connections import edge_list
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options
from bouton.text import listing, quoted

READS = object

_MATLAB, _MARKET, _NUMPY = b"MATLAB 5.0", b"%%MatrixMarket", b"\x93NUMPY"


def _is_array(source: object) -> bool:
    return isinstance(source, np.ndarray) or hasattr(source, "tocoo")


def claims(source: object, options: Options) -> bool:
    if isinstance(source, File):
        archived = bool(source.members) and all(name.endswith(".npy") for name in source.members)
        return archived or source.start.startswith((_NUMPY, _MATLAB, _MARKET))
    return _is_array(source[0] if isinstance(source, tuple) and len(source) == 2 else source)


def read(source: Any, options: Options, out: Output) -> None:
    where, title, first = "The matrix", "", 0
    if isinstance(source, File):
        where, title = source.where, source.path.name.partition(".")[0]
        variables = _variables(source, options)
        variable, names = _choose(where, variables, options, out)
        matrix, title = variables[variable], f"{title} {variable}".strip()
        first = int(source.start.startswith((_MATLAB, _MARKET)))
    else:
        matrix, names = source if isinstance(source, tuple) else (source, None)
    if matrix.ndim == 1 and names is None and (matrix.dtype.kind != "f" or not any(matrix % 1)):
        out.identify("list of neurons")
        neurons.read(Table.of(where, {"id": columnar.column(matrix)}), "id", out)
        return

    if (
        isinstance(matrix, np.ndarray)
        and matrix.ndim == 2
        and 1 < matrix.shape[1] < min(len(matrix), 4)
    ):
        _read_edges(where, title, matrix, options, out)
        return

    out.identify("adjacency matrix")
    if not _is_square(matrix):
        raise InputError(f"{where} is not a square matrix of numbers: it is {_shape(matrix)}.")
    if names is None:
        names = np.arange(matrix.shape[0]) + first
        out.notes.append(f"The matrix has no names, so its cells are numbered from {first}.")
    if len(names) != matrix.shape[0]:
        raise InputError(f"{where} has {matrix.shape[0]:,} rows and {len(names):,} names.")
    labels = matrices.names(where, columnar.column(list(names)), out, "name")
    if isinstance(matrix, np.ndarray):
        row, column = np.nonzero(matrix)
        found = matrices.Entries(row, column, np.asarray(matrix)[row, column].astype(float))
    else:
        entries = matrix.tocoo()
        found = matrices.Entries(entries.row, entries.col, entries.data.astype(float))
    if (marked := np.isnan(found.value) & (found.row == found.column)).any():
        found = found.where(~marked)
        out.notes.append("Read the marks on the diagonal as 0: NaN.")
    if len((bad := found.where(~np.isfinite(found.value))).row):
        raise InputError(
            f"{where}, row {labels[bad.row[0]]}, column {labels[bad.column[0]]}: "
            f"the weight {bad.value[0]:g} is not a number."
        )
    matrices.read(where, title, (labels, labels), found, options, out)


def _read_edges(where: str, name: str, array: np.ndarray, options: Options, out: Output) -> None:
    """Read an array of two or three columns, with a row for each connection."""
    columns = {f"column{i}": columnar.column(cells) for i, cells in enumerate(array.T, 1)}
    table = Table.of(where, columns, name=name, unnamed=[*columns])
    if not edge_list.claims(table, options):
        weight = " --weight column3" * ("column3" in columns)
        raise InputError(
            f"{where} is not a square matrix of numbers: it is {_shape(array)}. "
            f"Give --pre column1 --post column2{weight} if each row is a connection."
        )
    edge_list.read(table, options, out)


def _with_sparse(where: str, arrays: dict[str, Any], options: Options) -> dict[str, Any]:
    """The arrays, with a matrix for each that gives values to an `indptr` and its `indices`."""
    import scipy.sparse

    prefix = next((name.removesuffix("indptr") for name in arrays if name.endswith("indptr")), "")
    indptr, indices = arrays.get(f"{prefix}indptr"), arrays.get(f"{prefix}indices")
    if indptr is None or indices is None:
        return arrays
    if not options.pre:
        raise InputError(
            f"{where} holds a sparse matrix, and does not say which way. Give --pre rows if "
            f"{prefix}indices are the postsynaptic cells, as in CSR, or else --pre columns."
        )
    found = {
        name: array
        for name, array in arrays.items()
        if array is not indptr and array is not indices
    }
    for name, array in found.items():
        if array.shape == indices.shape and array.dtype.kind in "biuf":
            found[name] = scipy.sparse.csr_array((array, indices, indptr), (len(indptr) - 1,) * 2)
            found[name].check_format()
    return found


def _is_square(array: Any) -> bool:
    return array.ndim == 2 and array.shape[0] == array.shape[1] and array.dtype.kind in "biuf"


def _shape(array: Any) -> str:
    return f"{' by '.join(map(str, array.shape))}, {array.dtype}"


def _choose(
    where: str, variables: Mapping[str, Any], options: Options, out: Output
) -> tuple[str, Any]:
    """The variable that is the matrix, and the names of its cells if the file has them."""
    if [*variables] == [""]:
        return "", None
    square = [name for name, array in variables.items() if _is_square(array)]
    square = square or [name for name in variables if len(variables) == 1]
    if not square:
        held = listing(f"{name} ({_shape(array)})" for name, array in variables.items())
        raise InputError(
            f"{where} has no square matrix of numbers, only {held or 'other things'}. "
            "Save a table as CSV; in MATLAB, writetable does that."
        )
    if len(chosen := [name for name in square if options.sheet in (None, name)]) != 1:
        raise InputError(
            f"{where} holds the matrices {listing(square)}. "
            f"Name one, as in --sheet {quoted(square[0])}."
        )
    size = variables[chosen[0]].shape[:1]
    fitting = {n: a for n, a in variables.items() if a.shape == size and n != chosen[0]}
    if options.id and options.id not in fitting:
        raise InputError(f"{where} has no list {options.id} with a name for each row.")
    distinct = [name for name, array in fitting.items() if len(set(map(str, array))) == len(array)]
    texts = [name for name in distinct if fitting[name].dtype.kind in "OUS"]
    ids = [name for name in distinct if name.lower().endswith(("id", "ids"))]
    named = [options.id] if options.id else ["names"] if "names" in variables else texts or ids
    if len(named) > 1:
        raise InputError(
            f"{where} has several lists that could name the cells: {listing(named)}. "
            f"Name one, as in --id {quoted(named[0])}."
        )
    if others := [name for name in variables if name not in (*chosen, *named)]:
        out.notes.append(f"Read {listing([*chosen, *named])}, and not {listing(others)}.")
    return chosen[0], variables[named[0]] if named else None


def _variables(file: File, options: Options) -> dict[str, Any]:
    """The file's arrays by name. A file of one array gives it the empty name."""
    import scipy.io
    import scipy.sparse

    try:
        if file.start.startswith(_MATLAB):
            return dict(
                _flattened(scipy.io.loadmat(io.BytesIO(file.content()), simplify_cells=True))
            )
        if file.start.startswith(_MARKET):
            return {"": scipy.io.mmread(io.BytesIO(file.content()))}
        if not file.members:
            return {"": np.load(file.path)}
        with np.load(file.path) as archive:
            if "format" not in archive:
                return _with_sparse(file.where, dict(archive), options)
            names = {"names": archive["names"]} if "names" in archive else {}
            return {"": scipy.sparse.load_npz(file.path), **names}
    except InputError:
        raise
    except (
        ValueError,
        KeyError,
        TypeError,
        IndexError,
        zlib.error,
        scipy.io.matlab.MatReadError,
    ) as error:
        cause = "it holds Python objects; save names as text." if "pickle" in str(error) else error
        raise InputError(f"{file.where} is truncated or not plain arrays: {cause}") from error


def _flattened(content: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """MATLAB's arrays, with the fields of a struct as `struct.field`."""
    for name, value in content.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        elif _is_array(value) and not name.startswith("__"):
            yield prefix + name, value
