"""What `cavities` and `persistence` share: cavities with named cells, as tables and nodes."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bouton.graph.elements import Element, Links, Nodes
from bouton.jobs._shared import flag_complex
from bouton.jobs._shared.spelling import digest

if TYPE_CHECKING:
    from bouton.analytics.topology import Network
    from bouton.analytics.topology.cavities import CavityList

WRITES = {"Complex", "Cavity", "HasCavity", "Clique", "HasClique", "HasFace", "Includes"}


@dataclass(frozen=True)
class NamedCavities:
    """The cavities of every order of one complex, lowest order first."""

    complex_key: str
    cells: pd.DataFrame
    """A row a node: `name`, `type` and `kind`."""
    by_order: list[CavityList]
    arcs: np.ndarray
    """A row for each selected connection along a cavity's edges: that cavity, `pre` and `post`."""

    @staticmethod
    def of(
        complex_key: str, cells: pd.DataFrame, by_order: list[CavityList], network: Network
    ) -> NamedCavities:
        arcs, first = [], 0
        for cavities in by_order:
            owners, ends = cavities.edges()
            both_ways = np.hstack([ends, ends[:, ::-1]]).reshape(-1, 2)
            rows = np.column_stack([first + owners.repeat(2), both_ways])
            arcs.append(rows[(network.arcs or network).rows_of(both_ways) >= 0])
            first += len(cavities)
        described = cells[["name", "type", "kind"]]
        return NamedCavities(complex_key, described, by_order, np.concatenate(arcs))

    @cached_property
    def names(self) -> np.ndarray:
        return self.cells["name"].to_numpy(object)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row a cavity: `key`, `order`, `rank`, `length`, `weight` and `cells`.

        The cells of a ring are in the order that they are met round it.
        """
        orders = self.by_order
        cells = [names for each in orders for names in self._lists(*each.nodes_in_turn)]
        weights = np.concatenate([each.total_weights for each in orders])
        return pd.DataFrame(
            {
                "key": pd.Series(self._keys(), dtype="str"),
                "order": np.arange(len(orders)).repeat(list(map(len, orders))),
                "rank": np.concatenate([np.arange(1, len(each) + 1) for each in orders]),
                "length": np.concatenate([each.lengths for each in orders]),
                "weight": flag_complex.integers_if_exact(weights),
                "cells": pd.Series(cells, dtype=object),
            }
        )

    @property
    def faces(self) -> pd.DataFrame:
        """A row for each clique of each cavity: `key`, `weight` and `cells`."""
        weights = np.concatenate([each.weights for each in self.by_order])
        cells = [face for each in self.by_order for face in self.names[each.faces].tolist()]
        return pd.DataFrame(
            {
                "key": self.table["key"].repeat(self.table["length"]).reset_index(drop=True),
                "weight": flag_complex.integers_if_exact(weights),
                "cells": pd.Series(cells, dtype=object),
            }
        )

    @property
    def members(self) -> pd.DataFrame:
        """A row for each cell of each cavity: `key`, `order`, `name`, `type` and `kind`."""
        sizes = np.concatenate([each.nodes.lengths for each in self.by_order])
        nodes = np.concatenate([each.nodes_in_turn.items for each in self.by_order])
        cells = self.cells.iloc[nodes]
        cavities = self.table[["key", "order"]].iloc[self.table.index.repeat(sizes)]
        return cavities.reset_index(drop=True).join(cells.reset_index(drop=True))

    def listed(self, cells: Sequence[str]) -> str:
        """Cells as they are printed: a cell that has only an id is given its type too."""
        return ", ".join(flag_complex.typed(self.cells, self._rows.get_indexer(list(cells))))

    @cached_property
    def _rows(self) -> pd.Index:
        return pd.Index(self.names)

    def elements(self, table: pd.DataFrame) -> Iterator[Element]:
        """A `:Cavity` for each row of `table`, which may have more columns than this one's."""
        key, keys, members = self.complex_key, self.table["key"], self.members
        starts = np.searchsorted(self.arcs[:, 0], np.arange(len(table) + 1))
        pre, post = (pd.Series(self._lists(starts, ends), dtype=object) for ends in self.arcs.T[1:])
        yield Nodes("Cavity", table.assign(pre=pre, post=post))
        yield Links("HasCavity", "Complex", "Cavity", pd.DataFrame({"start": key, "end": keys}))
        cells = pd.DataFrame({"start": members["key"], "end": members["name"]})
        yield Links("Includes", "Cavity", "Segment", cells)

        faces = [
            face for each in self.by_order for face in zip(*each.faces.T.tolist(), strict=True)
        ]
        places, distinct = pd.factorize(np.fromiter(faces, object))
        weights = np.empty(len(distinct))
        weights[places] = np.concatenate([each.weights for each in self.by_order])
        names = self.names.tolist()
        cliques = flag_complex.clique_keys(key, names, distinct)
        yield from flag_complex.clique_elements(key, names, distinct.tolist(), weights, cliques)
        links = {"start": keys.array.repeat(self.table["length"]), "end": cliques.array[places]}
        yield Links("HasFace", "Cavity", "Clique", pd.DataFrame(links))

    def _lists(self, starts: np.ndarray, nodes: np.ndarray) -> list[list[str]]:
        names = self.names[nodes].tolist()
        return [names[start:end] for start, end in pairwise(starts.tolist())]

    def _keys(self) -> list[str]:
        """Made from the complex, the order and the cells, and the faces if those are not enough."""
        cells = [names for each in self.by_order for names in self._lists(*each.nodes)]
        places = [(each, place) for each in self.by_order for place in range(len(each))]

        def key(cavities: CavityList, names: list) -> str:
            return f"{self.complex_key}-{cavities.order}-{digest(json.dumps(names), 8)}"

        keys = [key(each, names) for (each, _), names in zip(places, cells, strict=True)]
        uses = Counter(keys)
        return [
            first if uses[first] == 1 else key(each, self.names[each[place].faces].tolist())
            for first, (each, place) in zip(keys, places, strict=True)
        ]
