"""The signed connections between cell types."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bouton.analytics.circuits.cell_types import by_type
from bouton.graph.client import Graph
from bouton.jobs._shared import signed_wiring
from bouton.progress import log
from bouton.selector import Selector


def type_table(graph: Graph, selector: Selector) -> pd.DataFrame:
    """Pool the selected chemical connections, or else gap junctions, as `paths --by type` does.

    The columns are `pre`, `post`, `weight`, `share` (of all input to the cells of `post`), `sign`
    (if 90% of the synapses have it), and the `excitatory`, `inhibitory` and `unsigned` synapses.
    """
    if selector.connections == "both":
        selector = replace(selector, connections="chemical")
    wiring = signed_wiring.signed(graph, selector)
    if wiring.signs != signed_wiring.STORED:
        log.warning("%s", wiring.signs)
    number, names = by_type(wiring.cells)
    types, synapses = wiring.circuit.pooled(number)
    if not (synapses % 1).any():
        synapses = synapses.astype(np.int64)
    return pd.DataFrame(
        {
            "pre": names.array[types.pre],
            "post": names.array[types.post],
            "weight": synapses.sum(1),
            "share": types.shares.data,
            "sign": pd.arrays.IntegerArray(types.sign.astype(np.int64), types.sign == 0),
            **dict(zip(("excitatory", "inhibitory", "unsigned"), synapses.T, strict=True)),
        }
    )
