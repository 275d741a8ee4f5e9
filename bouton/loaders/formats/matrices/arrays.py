"""A SciPy or NumPy matrix, from Python or in an .npz or .npy file, and an .npy list of neurons."""

from typing import Any

import numpy as np

from bouton.errors import InputError
from bouton.loaders import matrices, neurons
from bouton.loaders.containers import columnar
from bouton.loaders.containers.files import File
from bouton.loaders.containers.table import Table, listing
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options

READS = object


def _is_matrix(source: object) -> bool:
    return isinstance(source, np.ndarray) or hasattr(source, "tocoo")


def claims(source: object, options: Options) -> bool:
    if isinstance(source, File):
        archived = bool(source.members) and all(name.endswith(".npy") for name in source.members)
        return archived or source.start.startswith(b"\x93NUMPY")
    return _is_matrix(source[0] if isinstance(source, tuple) and len(source) == 2 else source)


def read(source: Any, options: Options, out: Output) -> None:
    if isinstance(source, File):
        where, (matrix, names) = source.where, _load(source)
    else:
        where, (matrix, names) = (
            "The matrix",
            source if isinstance(source, tuple) else (source, None),
        )
    if matrix.ndim == 1 and names is None and (matrix.dtype.kind != "f" or not any(matrix % 1)):
        out.identify("list of neurons")
        neurons.read(Table.of(where, {"id": columnar.column(matrix)}), "id", out)
        return

    out.identify("adjacency matrix")
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind not in "biuf":
        shape = " by ".join(map(str, matrix.shape))
        raise InputError(
            f"{where} is not a square matrix of numbers: it is {shape}, {matrix.dtype}."
        )
    if names is None:
        names = np.arange(matrix.shape[0])
        out.notes.append("The matrix has no names, so its cells are numbered from 0.")
    if len(names) != matrix.shape[0]:
        raise InputError(f"{where} has {matrix.shape[0]:,} rows and {len(names):,} names.")
    labels = matrices.names(where, columnar.column(list(names)), out, "name")
    if isinstance(matrix, np.ndarray):
        row, column = np.nonzero(matrix)
        found = matrices.Entries(row, column, np.asarray(matrix)[row, column].astype(float))
    else:
        entries = matrix.tocoo()
        found = matrices.Entries(entries.row, entries.col, entries.data.astype(float))
    if (bad := np.flatnonzero(~np.isfinite(found.value) | (found.value < 0))).size:
        value, pre, post = (
            found.value[bad[0]],
            labels[found.row[bad[0]]],
            labels[found.column[bad[0]]],
        )
        cause = "is negative" if value < 0 else "is not a number"
        raise InputError(f"{where}, row {pre}, column {post}: the weight {value:g} {cause}.")
    gap = options.kind == "gap_junctions"
    matrices.connections(
        where, labels, labels, found, "gap_junctions" if gap else "connections", out
    )


def _load(file: File) -> tuple[Any, Any]:
    try:
        if not file.members:
            return np.load(file.path), None
        with np.load(file.path) as archive:
            names = archive.get("names")
            if "format" in archive:
                import scipy.sparse

                return scipy.sparse.load_npz(file.path), names
            arrays = [name for name in archive if name != "names"]
            if len(arrays) == 1:
                return archive[arrays[0]], names
    except (ValueError, KeyError) as error:
        cause = "it holds Python objects; save names as text." if "pickle" in str(error) else error
        raise InputError(f"{file.where} is truncated or not plain arrays: {cause}") from error
    raise InputError(f"{file.where} holds {listing(arrays)}, and not one matrix with its `names`.")
