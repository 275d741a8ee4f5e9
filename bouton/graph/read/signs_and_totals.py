"""What a subgraph's signed matrix and input shares need beyond its weights."""

import numpy as np
import pandas as pd

from bouton.errors import InputError
from bouton.graph.client import Graph
from bouton.selector import Selector
from bouton.subgraph import SIGN_PROPERTIES, Subgraph

SOURCE_TOTALS = ("post", "upstream")
"""The properties in which a source gives a cell's own count of input synapses."""


def read(graph: Graph, selector: Selector, part: Subgraph, name: str) -> Subgraph:
    """Read `part` again, with its signs (`name` is "sign") or else its cells' input totals."""
    if selector.connections != "chemical":
        raise InputError("Only chemical connections have signs and input shares.")
    if name == "sign":
        again = graph.subgraph(selector, properties=SIGN_PROPERTIES)
    else:
        again = with_input_totals(graph, selector)
    if again.names != part.names or not all(
        np.array_equal(getattr(again, key), getattr(part, key)) for key in ("pre", "post", "weight")
    ):
        raise InputError("The graph has changed since this subgraph was read. Read it again.")
    return again


def with_input_totals(
    graph: Graph,
    selector: Selector,
    properties: tuple[str, ...] = (),
    cell_properties: tuple[str, ...] = (),
) -> Subgraph:
    """Read a selection whose cells have `input_total`, from which `input_shares` follow.

    Parameters
    ----------
    graph, selector
        The database, and the part of it to read.
    properties, cell_properties
        The numeric properties of connections, and the properties of cells, to bring along.

    Returns
    -------
    Subgraph
        A cell's `input_total` is the summed weight of all its loaded chemical inputs, or the
        source's own count if that is larger.
    """
    with graph.kept.checked():
        keys = (*cell_properties, *SOURCE_TOTALS)
        part = inputs = graph.subgraph(selector, cell_properties=keys, properties=properties)
        if selector != Selector():
            cells = {key: getattr(selector, key) for key in ("types", "names", "side", "where")}
            inputs = graph.subgraph(Selector(**cells), reach="inputs")
    loaded = np.bincount(inputs.post, inputs.weight, inputs.size)
    if inputs is not part:
        loaded = pd.Series(loaded, inputs.cells["name"]).reindex(part.cells["name"]).to_numpy()
    own = part.cells[list(SOURCE_TOTALS)].apply(pd.to_numeric, errors="coerce")
    largest = np.fmax.reduce([loaded, *own.to_numpy(float, na_value=np.nan).T])
    part.cells["input_total"] = largest
    return part
