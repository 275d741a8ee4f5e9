"""Find the cells that make each hole of the network.

A cavity of order 1 is a ring that no triangles fill, one of order 2 a shell of triangles, and so
on. Each order gets a basis, with as many cavities as its Betti number, and the rings are counted by
type and by sign. Each selection, with each set of options, is stored as a complex of its own.
`bouton query cavity-connections` shows one cavity, and `bouton persistence` follows holes over
weight.

Example: bouton cavities --min-weight 3 --max-order 2
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
import pandas as pd

from bouton.errors import InputError
from bouton.graph.elements import Element
from bouton.graph.read import naming
from bouton.jobs._shared import flag_complex
from bouton.jobs._shared.cavity_tables import WRITES, NamedCavities
from bouton.jobs._shared.flag_complex import Inputs, slot
from bouton.notebook import Shown
from bouton.options import Count, NotNegative, Range
from bouton.subgraph import SIGN_PROPERTIES
from bouton.text import to_table

if TYPE_CHECKING:
    from bouton.analytics.topology.cavities import CavityMap, Census, NodeHoles
    from bouton.graph.client import Graph

__all__ = ["Cavities", "Parameters", "compute", "elements", "pull", "reads", "slot", "writes"]

SHOWN = 5
"""The rows that are printed of each summary. Twice as many cells and cavities are."""

PAPER = "Complete cavity map of the C. elegans connectome (arXiv)."
EXAMPLE = """
>>> worm.cavities(min_weight=10, write=False).table.loc[0, "cells"]
['AIBL', 'AIZR', 'AIYR', 'RIBR']
"""


@dataclass(frozen=True, kw_only=True)
class Parameters(flag_complex.Population):
    max_order: Annotated[int, Range(ge=1)] | None = None
    """The highest order to map. By default order 1, and those after it that are quick."""
    method: Literal["shortest", "spanning-tree"] = "shortest"
    """The shortest basis, or the paper's, from the heaviest spanning tree."""
    effort: NotNegative = 1
    """Billions of steps for each order above 1. More can close a gap, or allow more cavities."""
    through: tuple[str, ...] = ()
    """In place of a basis, the shortest holes through each of these cells or types."""
    top: Annotated[int, Range(ge=1)] = 100
    """With --through, the most holes to list for each cell and order, heaviest first."""
    random: Count = 0
    """Compare the rings' types and signs with this many random networks of the same degrees."""
    seed: Count = 0
    """The seed of the random networks."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.through and (self.random or self.method != "shortest"):
            raise InputError("--random and --method are about a whole basis: leave out --through.")
        if self.through and (self.max_order or 1) > 2:
            raise InputError("--through goes up to order 2. Give --max-order 1 or 2.")
        if not self.through and self.top != Parameters.top:
            raise InputError("--top goes with --through. A basis is always listed whole.")


@dataclass(frozen=True, repr=False)
class Cavities(Shown):
    """The cavities of each order. `table` has a row for each cavity."""

    parameters: Parameters
    map: CavityMap
    named: NamedCavities
    census: Census
    """The cavities of order 1, counted by type and by sign."""
    searched: list[NodeHoles]
    """What was found for each cell of `through`."""
    other_cells: int = 0
    """How many selected cells were left out, as not neurons."""
    unselected: int = 0
    """How many cells of `through` are not in the selection."""

    @property
    def cells(self) -> pd.DataFrame:
        """A row for each node of `map`: `name`, `type` and `kind`."""
        return self.named.cells

    @property
    def table(self) -> pd.DataFrame:
        """A row a cavity. Within an order, `rank` 1 is the shortest, and of those the heaviest.

        The `cells` of a ring are in the order that they are met round it.
        """
        return self.named.table

    @property
    def faces(self) -> pd.DataFrame:
        """A row for each clique of each cavity."""
        return self.named.faces

    @property
    def members(self) -> pd.DataFrame:
        """A row for each cell of each cavity."""
        return self.named.members

    @property
    def orders(self) -> pd.DataFrame:
        """A row an order: its cavities, their total length, and how short they could be."""
        found = self.map
        columns = {
            "order": range(len(found.betti)),
            "cavities": list(map(len, found.cavities)),
            "length": found.lengths,
            "lower_bound": found.lower_bounds,
            "minimal": found.minimal,
        }
        return pd.DataFrame(columns).iloc[1:].reset_index(drop=True)

    @property
    def types(self) -> pd.DataFrame:
        """A row a cell type, with the cavities of order 1 that hold a cell of it, most first."""
        return self.census.types

    @property
    def type_rings(self) -> pd.DataFrame:
        """The commonest rings of types among the cavities of order 1."""
        return self.census.type_rings

    @property
    def sign_rings(self) -> pd.DataFrame:
        """The commonest rings of signs among the cavities of order 1."""
        return self.census.sign_rings

    @property
    def has_signs(self) -> bool:
        """Whether any ring has an edge with a sign."""
        return bool(self.sign_rings["ring"].str.contains("[+-]").any())

    @property
    def through(self) -> pd.DataFrame:
        """A row for each order and cell of `through`: its shortest holes' length and number."""
        columns = ["node", "order", "length", "holes", "listed", "none_up_to"]
        rows = pd.DataFrame(self.searched, columns=columns, dtype=object).astype("Int64")
        cells = self.cells.iloc[rows.pop("node").to_numpy(np.int64)][["name", "type"]]
        return cells.reset_index(drop=True).join(rows)

    def tables(self) -> dict[str, pd.DataFrame]:
        names = ["faces", "members", "orders", "types", "type_rings", "sign_rings"]
        names += ["through"] if self.parameters.through else []
        return {"cavities": self.table} | {name: getattr(self, name) for name in names}

    def summary(self) -> dict[str, Any]:
        tables = {
            name: getattr(self, name)[:SHOWN] for name in ("types", "type_rings", "sign_rings")
        }
        tables |= {"through": self.through} if self.parameters.through else {}
        return {
            **flag_complex.selection_summary("cavities", self.parameters),
            "other_cells_left_out": self.other_cells,
            "method": self.parameters.method,
            "cliques": self.map.cliques,
            "betti": self.map.betti,
            "cavities": list(map(len, self.map.cavities)),
            "lengths": self.map.lengths,
            "lower_bounds": self.map.lower_bounds,
            "minimal": self.map.minimal,
            "left_out": self.map.left_out or None,
            "random_rings": self.census.random_rings,
            **{name: _plain(table).to_dict("records") for name, table in tables.items()},
        }

    def __str__(self) -> str:
        count = sum(map(len, self.map.cavities))
        lines = [
            f"{count:,} {'cavity' if count == 1 else 'cavities'} among {len(self.cells):,} cells "
            f"({slot(self.parameters)})",
            *flag_complex.left_out(self.other_cells),
        ]
        if self.parameters.through:
            lines += self._describe_through()
        elif count:
            lines += self._describe_basis()
        lines += [self.map.left_out] if self.map.left_out else []
        return "\n".join(lines + self._describe_census())

    def _describe_basis(self) -> list[str]:
        rows = [
            [order, number, length, bound, "yes" if minimal else "no"]
            for order, number, length, bound, minimal in self.orders.to_numpy(object).tolist()
            if number
        ]
        header = ["order", "cavities", "total length", "lower bound", "proven shortest"]
        lines = [to_table(header, rows)]
        if self.parameters.method == "shortest" and not all(self.map.minimal):
            lines.append("A higher --effort may shorten the cavities or raise the bound.")
        return lines

    def _describe_through(self) -> list[str]:
        through = self.through
        lines = [_printed(through[: 2 * SHOWN])]
        notes = {
            f"The table `through` has all {len(through):,} rows.": len(through) > 2 * SHOWN,
            f"Not in the selection: {self.unselected:,} of the cells named.": self.unselected,
            f"Each cell's heaviest {self.parameters.top:,} are listed (--top).": any(
                row.listed < row.holes for row in self.searched
            ),
            "Rings longer than none_up_to were not tried. A higher --effort goes further.": any(
                row.order == 1 and row.none_up_to for row in self.searched
            ),
            "Of order 2, only octahedra (length 8) are looked for.": len(self.map.betti) > 2,
        }
        lines += [note for note, applies in notes.items() if applies]
        if len(first := self.table.groupby("order").head(SHOWN)):
            cells = first["cells"].map(self.named.listed)
            lines += ["", _printed(first.drop(columns="key").assign(cells=cells))]
        return lines

    def _describe_census(self) -> list[str]:
        """Nothing is said of so few rings that each can be looked at."""
        random, signs = self.census.random_rings, self.sign_rings
        if signs["cavities"].sum() <= 2 * SHOWN and not random:
            return []
        tables = {
            "The types in the most rings": self.types,
            "The commonest rings by type": self.type_rings,
            "The commonest rings by sign": signs if self.has_signs else signs[:0],
        }
        lines, among = [], ", of those listed" * bool(self.parameters.through)
        for title, table in tables.items():
            lines += ["", f"{title}{among}:", _printed(table[:SHOWN])] if len(table) else []
        if random:
            networks = "random network" if len(random) == 1 else "random networks"
            mean = sum(random) / len(random)
            lines += ["", f"Beside {len(random):,} {networks}, with a mean of {mean:,.0f} rings."]
        elif lines and not self.parameters.through:
            lines += ["", "--random N puts these beside random networks of the same degrees."]
        return lines


def _plain(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype(object).where(table.notna(), None)


def _printed(table: pd.DataFrame) -> str:
    """Without its empty columns, and with shares and ratios to three digits."""
    table = table.dropna(axis=1, how="all")
    fractions = table.columns.intersection(["share", "random_share", "random_sd", "ratio"])
    table = table.assign(
        **{name: table[name].map(lambda x: float(f"{x:.3g}")) for name in fractions}
    )
    return to_table(list(table.columns), _plain(table).to_numpy().tolist())


def reads(parameters: Parameters) -> set[str]:
    return flag_complex.reads(parameters) | {f"ConnectsTo.{name}" for name in _signs(parameters)}


def writes(parameters: Parameters) -> set[str]:
    return WRITES | {"InComplex"}


def pull(graph: Graph, parameters: Parameters) -> Inputs:
    through = naming.cells(graph, parameters.through) if parameters.through else []
    return replace(flag_complex.pull(graph, parameters, _signs(parameters)), through=tuple(through))


def _signs(parameters: Parameters) -> tuple[str, ...]:
    return SIGN_PROPERTIES if parameters.connections == "chemical" else ()


def compute(inputs: Inputs, parameters: Parameters) -> Cavities:
    from bouton.analytics.topology.cavities import CavityList, cavities_through, cavity_map, census

    network, part = inputs.network(), inputs.subgraph
    order, effort, names = parameters.max_order, parameters.effort, part.names
    nodes = pd.Index(names).get_indexer(list(inputs.through))
    if not parameters.through:
        found, searched = cavity_map(network, order, parameters.method, effort, names=names), []
    elif (nodes >= 0).any():
        selected = nodes[nodes >= 0].tolist()
        holes = cavities_through(network, selected, order, parameters.top, effort, names=names)
        found, searched = holes.map, holes.nodes
    else:
        raise InputError(
            f"No cell of {naming.listed(parameters.through)} is in the selection. Widen it, or "
            "give --all-cells for cells that are not neurons."
        )
    is_arc = (part.pre != part.post) & (part.weight > 0)
    counted = census(
        network,
        [*found.cavities, CavityList.empty(1)][1],
        inputs.cells["type"].tolist(),
        part.signs[is_arc] if "sign" in part.properties else None,
        parameters.random,
        parameters.seed,
        parameters.method,
    )
    key = flag_complex.complex_key("cavities", parameters)
    named = NamedCavities.of(key, inputs.cells, found.cavities, network)
    unselected = int(np.count_nonzero(nodes < 0))
    return Cavities(parameters, found, named, counted, searched, inputs.other_cells, unselected)


def elements(result: Cavities) -> Iterator[Element]:
    found, names = result.map, result.named.names
    yield flag_complex.complex_node(
        "cavities",
        result.parameters,
        found.cliques,
        found.betti,
        effort=float(result.parameters.effort),
        lengths=found.lengths,
        lowerBounds=found.lower_bounds,
        leftOut=found.left_out or None,
    )
    held = np.column_stack(
        [np.bincount(each.nodes.items, None, len(names)) for each in found.cavities]
    )
    # Counts for a cell that merely lies on another's holes would pass for its own.
    linked = np.full(len(names), not result.parameters.through)
    linked[[row.node for row in result.searched]] = True
    yield flag_complex.in_complex(
        result.named.complex_key,
        names[linked].tolist(),
        cliques=found.participation[linked],
        cavities=held[linked],
    )
    yield from result.named.elements(result.table)
