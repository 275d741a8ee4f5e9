"""What a subgraph's signed matrix and input shares need beyond its weights."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bouton.cypher import statement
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
    graph: Graph, selector: Selector, properties: tuple[str, ...] = ()
) -> Subgraph:
    """Read a selection whose cells have `input_total`, from which `input_shares` follow.

    Parameters
    ----------
    graph, selector
        The database, and the part of it to read.
    properties
        The numeric properties of connections to bring along.

    Returns
    -------
    Subgraph
        A cell's `input_total` is the summed weight of all its loaded chemical inputs, or the
        source's own count if that is larger.
    """
    part = graph.subgraph(selector, cell_properties=SOURCE_TOTALS, properties=properties)
    loaded: np.ndarray
    if selector == Selector():
        loaded = np.bincount(part.post, part.weight, part.size)
    else:
        totals: dict[str, float] = dict(
            graph.rows(statement("pull/input-totals"), names=part.names)
        )
        loaded = np.array([totals.get(name, 0) for name in part.names], float)
    own = part.cells[list(SOURCE_TOTALS)].apply(pd.to_numeric, errors="coerce")
    largest = np.fmax.reduce([loaded, *own.to_numpy(float, na_value=np.nan).T])
    return replace(part, cells=part.cells.assign(input_total=largest))
