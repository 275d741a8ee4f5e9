"""The .npz that bouton exports: a signed sparse matrix, with plain weights and more beside it."""

import numpy as np
import pyarrow as pa

from bouton.errors import InputError
from bouton.loaders import matrices, neurons
from bouton.loaders.containers.files import File
from bouton.loaders.containers.table import Table
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options

READS = File
RANK = -1


def claims(file: File, options: Options) -> bool:
    arrays = {name.removesuffix(".npy") for name in file.members}
    ours = not arrays.isdisjoint(("weight", "neuron", "gap_pre"))
    return ours and {"names", "indptr", "indices", "data"} <= arrays


def read(file: File, options: Options, out: Output) -> None:
    out.identify("bouton matrix")
    try:
        with np.load(file.path) as archive:
            arrays = dict(archive)
        names = matrices.names(file.where, pa.array(arrays["names"].tolist()), out, "name")
        pre = np.repeat(np.arange(len(names)), np.diff(arrays["indptr"]))
        chemical = matrices.Entries(pre, arrays["indices"], arrays.get("weight", arrays["data"]))
        if "neuron" in arrays:
            cells = Table.of(file.where, {"name": names, "neuron": arrays["neuron"]})
            neurons.read(cells, "name", out)
        if len(pre):
            matrices.connections(file.where, names, names, chemical, "connections", out)
        if "gap_pre" in arrays:
            gaps = matrices.Entries(arrays["gap_pre"], arrays["gap_post"], arrays["gap_weight"])
            matrices.connections(file.where, names, names, gaps, "gap_junctions", out)
    except InputError:
        raise
    except (ValueError, KeyError, IndexError) as error:
        raise InputError(f"{file.where} is damaged: its arrays do not fit ({error}).") from error
    if "sign" in arrays:
        out.notes.append("Left out the signs, since the file does not say which were measured.")
