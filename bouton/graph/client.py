"""The graph as jobs and the pipeline see it: a connection that can also pull subgraphs."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from bouton.errors import InputError
from bouton.graph import meta
from bouton.graph.address import Address
from bouton.graph.connection import Connection
from bouton.graph.read.kept import Kept
from bouton.selector import Selector

if TYPE_CHECKING:
    from bouton.subgraph import Subgraph


class Graph(Connection):
    """A connection to one connectome.

    `tables` is the workspace's folder of tidy tables, and `arrays` the one for what is pulled.
    """

    def __init__(self, address: Address, tables: Path = Path(), arrays: Path | None = None) -> None:
        self.kept = Kept(self, arrays)
        super().__init__(address)
        self._tables = tables

    def close(self) -> None:
        self.kept.close()
        super().close()

    def subgraph(
        self,
        selector: Selector = Selector(),  # noqa: B008 (it is frozen)
        *,
        cell_properties: Sequence[str] = (),
        properties: Sequence[str] = (),
        reach: Literal["within", "outputs", "inputs"] = "within",
    ) -> Subgraph:
        """The selected cells with the connections among them, or with all `outputs` or `inputs`.

        With those two, `cells` also holds the partners, and a boolean column `selected`.
        """
        from bouton.graph.read.pull import subgraph  # with pandas, which `query` does without

        return subgraph(self, selector, cell_properties, properties, reach)

    def meta(self) -> dict[str, Any]:
        """The connectome's `species` and `dataset`."""
        properties = meta.read(self).properties
        return {key: properties.get(key) for key in ("species", "dataset")}

    def tidy_file(self, name: str) -> Path:
        """The workspace's copy of a tidy table that the graph names."""
        path = self._tables / Path(name).name
        if not path.exists():
            raise InputError(f"{path} is missing. `bouton refresh` reads its source again.")
        return path
