"""The male CNS's tables of bodies, which list fragments too."""

import numpy as np

from bouton.loaders import neurons
from bouton.loaders.columns import values
from bouton.loaders.containers.table import Batch, Table
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options

READS = Table


def _annotates(table: Table) -> bool:
    return table.has("bodyId", "status", "superclass", "somaSide") and not table.has("neuron")


def claims(table: Table, options: Options) -> bool:
    predicts = table.has("body", "predicted_nt") and options.kind is None
    return predicts or (_annotates(table) and options.kind in (None, "neurons"))


def read(table: Table, options: Options, out: Output) -> None:
    if _annotates(table):
        out.identify("male CNS annotations", "fly")
        neurons.read(table, table.need("bodyId"), out, is_neuron=_has_superclass)
    else:
        out.identify("male CNS transmitters", "fly")
        neurons.read(table, table.need("body"), out, complete=False)


def _has_superclass(batch: Batch) -> np.ndarray:
    column = batch.table.need("superclass")
    return values.codes(batch, column, lambda cell: cell not in ("", *values.MISSING), bool)
