"""What an analysis last wrote, by which its values are told from those that people set."""

from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bouton.graph.client import Graph
from bouton.graph.corrections import Correction
from bouton.graph.element_types import ElementType
from bouton.graph.read import comparison
from bouton.graph.read.ends import Pairs, resolve
from bouton.graph.read.scan import ABSENT
from bouton.graph.write.batches import Rows


@dataclass
class Written:
    graph: Graph
    files: dict[ElementType, list[Path]] | None
    """The tables of each run whose results may be in the graph. None if any is lost."""
    corrections: list[Correction]
    """Values on record as set by hand. They stay a person's even if a run wrote the same."""
    _tables: dict[ElementType, list["_Lookup"]] = field(default_factory=dict)
    _reading: Lock = field(default_factory=Lock)

    def has(self, rows: Rows, bare: np.ndarray) -> np.ndarray:
        """Whether a run made each element. One that is `bare` has none of the run's properties."""
        made = np.full(len(rows), self.files is None)
        for table in self._of(rows.element_type)[1:]:
            place = table.places(rows)
            made |= (place >= 0) & ~(bare & table.has_values[place])
        return made

    def set_by_person(
        self, rows: Rows, key: str, stored: np.ndarray, wanted: np.ndarray
    ) -> np.ndarray:
        """Whether each stored value is a person's. One that they removed is written again."""
        by_hand, *tables = self._of(rows.element_type)
        theirs = comparison.is_present(by_hand.values(rows, key))
        if self.files is not None:
            last = [table.values(rows, key) for table in tables]
            theirs |= comparison.set_by_person(stored, wanted, *last)
        return theirs & comparison.is_present(stored)

    def values(self, rows: Rows, key: str) -> np.ndarray:
        """What the latest run that gave each of these a value wrote."""
        values = comparison.from_graph([ABSENT] * len(rows))
        for table in self._of(rows.element_type)[1:]:
            given = table.values(rows, key)
            values = np.where(comparison.is_present(given), given, values)
        return values

    def _of(self, element_type: ElementType) -> list["_Lookup"]:
        """The recorded corrections, and then each run's table. They are read only if needed."""
        with self._reading:
            if element_type not in self._tables:
                tables = map(pq.read_table, (self.files or {}).get(element_type, []))
                self._tables[element_type] = [
                    _Lookup(self.graph, element_type, table)
                    for table in (self._by_hand(element_type), *tables)
                ]
            return self._tables[element_type]

    def _by_hand(self, element_type: ElementType) -> pa.Table:
        keys: dict[tuple[str, ...], set[str]] = {}
        for each in self.corrections:
            if each.element == element_type.name and each.is_by_hand() and each.property:
                keys.setdefault(each.names, set()).add(each.property)
        names = [
            pa.array([key[end] for key in keys], "str") for end in range(element_type.key_columns)
        ]
        used = sorted(set().union(*keys.values()))
        flags = [pa.array([key in each or None for each in keys.values()]) for key in used]
        return pa.table([*names, *flags], [*["", " "][: len(names)], *used])


class _Lookup:
    def __init__(self, graph: Graph, element_type: ElementType, table: pa.Table) -> None:
        self._values = table.select(
            range(element_type.key_columns, table.num_columns)
        ).combine_chunks()
        self.has_values = np.zeros(len(table) + 1, bool)
        for column in self._values.columns:
            self.has_values[:-1] |= column.is_valid().to_numpy()
        if element_type.is_link:
            self._pairs = Pairs(*resolve(graph, element_type, table))
        else:
            self._keys = table[0].cast("str").combine_chunks()

    def places(self, rows: Rows) -> np.ndarray:
        if rows.element_type.is_link:
            return self._pairs.find(
                rows.address["start"].to_numpy(), rows.address["end"].to_numpy()
            )
        return pc.index_in(rows.address["key"].cast("str"), self._keys).fill_null(-1).to_numpy()

    def values(self, rows: Rows, key: str) -> np.ndarray:
        if key not in self._values.column_names:
            return comparison.from_graph([ABSENT] * len(rows))
        place = self.places(rows)
        return comparison.from_table(self._values[key].take(pa.array(place, mask=place < 0)))
