"""One of the connectomes in a comparison."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bouton.subgraph import Subgraph, Wiring

OTHER_TYPES = "additional_type(s)"
"""The column in which FlyWire lists, with commas, the names that other datasets give a type."""
CELL_PROPERTIES = ("type", "side", "post", OTHER_TYPES)
"""The properties of cells that a comparison uses, where a connectome has them."""


@dataclass(frozen=True)
class Reconstruction:
    """A connectome, with the label under which a comparison shows it.

    Parameters
    ----------
    label
        A short name, such as "male".
    chemical
        Its cells and chemical connections. The cells may have `type`, `side`, `post` (the source's
        own count of input synapses) and `additional_type(s)`, and the connections `sign`.
    gaps
        The gap junctions among the same cells, each in both directions.
    species
        The animal, if it is known.
    """

    label: str
    chemical: Subgraph
    gaps: Wiring | None = None
    species: str | None = None

    @property
    def cells(self) -> pd.DataFrame:
        return self.chemical.cells

    def text(self, column: str) -> pd.Series:
        """A property of the cells as text, missing where a cell has none."""
        if column not in self.cells:
            return pd.Series(pd.NA, self.cells.index, "string")
        return self.cells[column].astype("string")

    @cached_property
    def sides(self) -> np.ndarray:
        """For each cell 0 (left), 1 (right) or -1 (on the midline, or unknown)."""
        return pd.Index(["left", "right"]).get_indexer(self.text("side")).astype(np.int8)

    @cached_property
    def signs(self) -> np.ndarray:
        """Each chemical connection's sign, or 0."""
        part = self.chemical
        return part.signs if "sign" in part.properties else np.zeros(len(part), np.int8)

    @cached_property
    def outputs(self) -> np.ndarray:
        return np.bincount(self.chemical.pre, self.chemical.weight, self.chemical.size)

    @cached_property
    def inputs(self) -> np.ndarray:
        return np.bincount(self.chemical.post, self.chemical.weight, self.chemical.size)

    @property
    def neurons(self) -> np.ndarray:
        """Whether each cell is a neuron, and no muscle, glial cell or fragment."""
        return np.asarray(self.cells.get("neuron", np.ones(len(self.cells))), bool)

    @cached_property
    def wired(self) -> np.ndarray:
        """Whether each cell has any connection. One that is only listed was not reconstructed."""
        wired = (self.inputs > 0) | (self.outputs > 0)
        if self.gaps is not None:
            wired[self.gaps.pre] = True
        return wired
