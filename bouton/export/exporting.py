"""Exports: what to write, in which files, and so that each is whole or absent."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from bouton.errors import InputError, RefusedError
from bouton.files import move_durably, refuse_to_replace
from bouton.progress import log
from bouton.selector import Selector

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

    from bouton.graph.client import Graph

SUFFIXES = (".csv", ".csv.gz", ".parquet", ".graphml", ".npz")


@dataclass(frozen=True, kw_only=True)
class ExportSelector(Selector):
    """A selection to export, which by default includes the gap junctions."""

    connections: Literal["chemical", "gap", "both"] = "both"
    """Chemical connections, gap junctions, or both, each in rows of their own."""


@dataclass(frozen=True)
class Export:
    """A file to write, whose suffix gives the format."""

    file: Path
    force: bool = False
    unsigned: int = 0
    """The sign that a matrix gives a connection that has none."""

    def __post_init__(self) -> None:
        if not self.suffix:
            raise InputError(f"{self.file} must end in one of {', '.join(SUFFIXES)}.")
        if self.unsigned not in (0, 1, -1):
            raise InputError(f"unsigned is {self.unsigned!r}, but must be 0, 1 or -1.")
        self._require_free(self.file)

    @property
    def suffix(self) -> str:
        return next((end for end in SUFFIXES if self.file.name.lower().endswith(end)), "")

    @property
    def is_network(self) -> bool:
        return self.suffix in (".graphml", ".npz")

    def selection(self, graph: Graph, selector: Selector) -> list[Path]:
        """Write a part of the connectome.

        As CSV or Parquet, its cells, transmitters, receptors and rules get files of their own.
        """
        import pyarrow as pa

        from bouton.graph.read import tables

        if self.suffix == ".npz":
            cells, links = tables.signed(graph, selector)
            if "sign" not in links.column_names:
                links = links.append_column("sign", pa.nulls(len(links), pa.int8()))
        else:
            cells, links = tables.network(graph, selector)
        if self.is_network:
            return self._network(cells, links)
        stem = self.file.name[: -len(self.suffix)]
        named = {self.file.name: links, f"{stem}.neurons{self.suffix}": cells}
        for kind, table in tables.chemistry(graph, cells).items():
            beside = self.file.with_name(f"{stem}.{kind}{self.suffix}")
            if len(table):
                named[beside.name] = table
            elif beside.exists():
                raise RefusedError(
                    f"{beside} would pass for a part of this export, which has no {kind}. "
                    "Remove it, or give another name."
                )
        return self._tables(named)

    def result(self, stored: Sequence[tuple[Any, Any]], name: str, table: str | None) -> list[Path]:
        """Write a table of the analysis `name`'s latest run, or of the run whose id starts so."""
        found = [pair for pair in stored if pair[0].id.startswith(name)]
        named = [pair for pair in stored if pair[0].analysis == name]
        if not named and len(found) != 1:
            raise InputError(
                f"The graph holds no result of {name}. Name an analysis that has run, or the "
                "start of one run's id. `bouton status` lists them."
            )
        *earlier, (run, result) = named or found
        if earlier:
            others = ", ".join(f"{each.id[:8]} ({each.slot})" for each, _ in earlier)
            log.warning("This is the latest run (%s). --result also takes: %s", run.slot, others)
        tables = result.tables()
        if table is not None and table not in tables:
            raise InputError(f"{run.analysis} has no table {table}. It has: {', '.join(tables)}.")
        return self.frame(tables[table or next(iter(tables))])

    def frame(self, frame: pd.DataFrame) -> list[Path]:
        """Write any table. One with the columns `pre` and `post` can be a network."""
        import pyarrow as pa
        import pyarrow.compute as pc

        from bouton.graph.read.columns import from_frame

        table = from_frame(frame)
        if not self.is_network:
            return self._tables({self.file.name: table})
        needed = ["pre", "post", *(["weight"] if self.suffix == ".npz" else [])]
        if not {*needed} <= {*table.column_names} or any(table[k].null_count for k in needed[:2]):
            raise InputError(
                f"{self.suffix} needs the columns {', '.join(needed)}, with a cell at both ends of "
                f"each row. This table has {', '.join(table.column_names)}. Use .csv or .parquet."
            )
        ends = [pc.unique(table[end]).cast(pa.string()) for end in ("pre", "post")]
        return self._network(pa.table({"name": pc.unique(pa.chunked_array(ends)).sort()}), table)

    def _network(self, cells: pa.Table, links: pa.Table) -> list[Path]:
        from bouton.export import writers

        matrix = partial(writers.npz, unsigned=self.unsigned)
        write = matrix if self.suffix == ".npz" else writers.graphml
        return self._write({self.file.name: partial(write, cells, links)})

    def _tables(self, tables: dict[str, pa.Table]) -> list[Path]:
        from bouton.export import writers

        write = writers.parquet if self.suffix == ".parquet" else writers.csv
        return self._write({name: partial(write, table) for name, table in tables.items()})

    def _write(self, files: dict[str, Callable[[Path], None]]) -> list[Path]:
        """No file gets its name until all are complete."""
        paths = [self.file.with_name(name) for name in files]
        for path in paths:
            self._require_free(path)
        self.file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".export.", dir=self.file.parent) as drafts:
            for name, write in files.items():
                write(Path(drafts, name.lower()))
            for path in paths:
                move_durably(Path(drafts, path.name.lower()), path)
        return paths

    def _require_free(self, path: Path) -> None:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file.")
        refuse_to_replace(path, self.force)
