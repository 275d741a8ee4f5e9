"""What `compare` and `similar` share: this connectome and others, in one form."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from bouton.analytics.compare.reconstruction import CELL_PROPERTIES, Reconstruction
from bouton.graph.element_types import NEURON
from bouton.selector import Selector
from bouton.subgraph import SIGN_PROPERTIES, Subgraph, Wiring

if TYPE_CHECKING:
    from bouton.graph.client import Graph

HERE = "here"
"""The label of the workspace's own connectome."""
SIGNS = (*SIGN_PROPERTIES, "predictedSign")
"""An earlier one outranks a later one."""


@dataclass(frozen=True)
class Other:
    """What an option in a job's `OTHERS` names, as Parquet tables.

    A connectome has `cells` and `connections`, and may have `gap_junctions` and `signs`. A table of
    matches is `table`.
    """

    species: str | None
    tables: dict[str, Path]


def label_of(word: str) -> str:
    """What an other is called: by its sheet, or else by its first file without the extensions.

    >>> [label_of(word) for word in ("data/l1.csv.gz+cells.csv", "cook.xlsx#male", "../v1.2")]
    ['l1', 'male', 'v1.2']
    """
    file, _, sheet = word.partition("+")[0].partition("#")
    return sheet or re.sub(r"(\.[A-Za-z]\w*)+$", "", Path(file).name) or "other"


def own(graph: Graph, label: str = HERE) -> Reconstruction:
    """The whole of the workspace's connectome."""
    part = graph.subgraph(cell_properties=CELL_PROPERTIES, properties=SIGNS)
    signs = _first_given([part.properties[key] for key in SIGNS])
    chemical = Subgraph(part.cells, part.pre, part.post, part.weight, {"sign": signs})
    gaps = None
    if graph.rows("RETURN EXISTS { ()-[:GapJunction]->() }")[0][0]:
        found = graph.subgraph(Selector(connections="gap"))
        gaps = Wiring(found.size, found.pre, found.post, found.weight)
    return Reconstruction(label, chemical, gaps, graph.meta()["species"])


def reconstruction(other: Other, label: str) -> Reconstruction:
    """Another connectome, from its tables."""
    cells = _columns(other.tables["cells"], ["name", NEURON, *CELL_PROPERTIES])
    cells = cells.rename(columns={NEURON: "neuron"})
    names = pd.Index(cells["name"])
    connections = _columns(other.tables["connections"], ["pre", "post", "weight", *SIGNS])
    if "signs" in other.tables:
        signs = pd.read_parquet(other.tables["signs"]).astype({"pre": "str", "post": "str"})
        connections = connections.merge(signs, "left", ["pre", "post"])
    pre, post = (names.get_indexer(connections[end]).astype(np.int32) for end in ("pre", "post"))
    order, weight = np.lexsort((post, pre)), connections["weight"].to_numpy()
    given = [
        connections[key].to_numpy(float, na_value=np.nan) for key in SIGNS if key in connections
    ]
    properties = {"sign": _first_given(given)[order]} if given else {}
    chemical = Subgraph(cells, pre[order], post[order], weight[order], properties)
    gaps = None
    if "gap_junctions" in other.tables:
        pairs = _columns(other.tables["gap_junctions"], ["pre", "post", "weight"])
        pairs = pairs.assign(**{end: names.get_indexer(pairs[end]) for end in ("pre", "post")})
        back = pairs.rename(columns={"pre": "post", "post": "pre"})
        pairs = pd.concat([pairs, back]).drop_duplicates().sort_values(["pre", "post"])
        gaps = Wiring(len(cells), *(pairs[key].to_numpy() for key in ("pre", "post", "weight")))
    return Reconstruction(label, chemical, gaps, other.species)


def as_tables(connectome: Reconstruction) -> dict[str, pd.DataFrame]:
    """The tables from which `reconstruction` makes this connectome again."""
    names, gaps = connectome.cells["name"].array, connectome.gaps

    def pairs(wiring: Wiring) -> pd.DataFrame:
        ends = {"pre": names[wiring.pre], "post": names[wiring.post]}
        return pd.DataFrame(ends).assign(weight=wiring.weight)

    return {
        "cells": connectome.cells.rename(columns={"neuron": NEURON}),
        "connections": pairs(connectome.chemical).assign(sign=connectome.signs),
        **({} if gaps is None else {"gap_junctions": pairs(gaps)}),
    }


def _columns(file: Path, wanted: Sequence[str]) -> pd.DataFrame:
    """Those of the wanted columns that a table has."""
    with file.open("rb") as opened:
        table = pq.ParquetFile(opened)
        return table.read([key for key in wanted if key in table.schema_arrow.names]).to_pandas()


def _first_given(signs: Sequence[np.ndarray]) -> np.ndarray:
    """For each connection the first sign that is not NaN, or 0."""
    return np.sign(np.select([~np.isnan(each) for each in signs], list(signs), 0)).astype(np.int8)
