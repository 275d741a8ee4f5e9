"""The sources' tidy tables, open in DuckDB."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb

from bouton.errors import BoutonError
from bouton.graph.element_types import ElementType
from bouton.memory import megabytes
from bouton.pipeline.load import sources as reading
from bouton.pipeline.load.manifest import Manifest, Source
from bouton.pipeline.workspace.folder import Workspace
from bouton.pipeline.workspace.tables import keep
from bouton.sql import text


@dataclass
class Tidy:
    db: duckdb.DuckDBPyConnection
    folder: Path
    scratch: Path
    sources: list[Source]
    notes: list[str] = field(default_factory=list)

    def having(self, *kinds: str) -> list[tuple[Source, str]]:
        """Each table of these kinds as SQL, the longest first, whatever the order of loading."""
        return [
            (source, self.scan(source.tables[kind]))
            for kind in kinds
            for source in sorted(
                (source for source in self.sources if kind in source.tables),
                key=lambda source: (-source.rows[kind], source.tables[kind], source.name),
            )
        ]

    def union(self, kind: str, columns: str = "*") -> str | None:
        """All tables of a kind as one, with the `_rank`, `_source` and `_adds` of each."""
        parts = [
            f"SELECT {columns}, {rank} AS _rank, {text(source.name)} AS _source, "
            f"{source.adds} AS _adds FROM {table}"
            for rank, (source, table) in enumerate(self.having(kind))
        ]
        return f"({' UNION ALL BY NAME '.join(parts)})" if parts else None

    def scan(self, file: str) -> str:
        return f"read_parquet({text(self.folder / file)}, hive_partitioning = false)"

    def files(self, manifest: Manifest) -> dict[ElementType, Path]:
        """Those of a manifest's tables that are at hand."""
        files = {
            ElementType.parse(element_type): self.folder / file
            for element_type, file in manifest.tables.items()
        }
        return {element_type: file for element_type, file in files.items() if file.is_file()}

    def has_all(self, manifest: Manifest) -> bool:
        return len(self.files(manifest)) == len(manifest.tables)

    def columns(self, table: str) -> dict[str, str]:
        relation = self.db.sql(f"FROM {table}")
        return dict(zip(relation.columns, map(str, relation.types), strict=True))

    def one(self, query: str) -> Any:
        """The first row, or None."""
        return next(iter(self.db.sql(query).limit(1).fetchall()), None)

    def save(self, query: str, keys: int) -> str:
        """Keep a query's rows as a table, in the order of its first `keys` columns."""
        file, order = self.scratch / "table.parquet", "1, 2" if keys == 2 else "1"
        self.db.execute(
            f"COPY (FROM ({query}) ORDER BY {order}) TO {text(file)} (PRESERVE_ORDER true)"
        )
        return keep(file, self.folder)


@contextmanager
def opened(workspace: Workspace, sources: list[Source]) -> Iterator[Tidy]:
    with reading.scratch(workspace) as scratch:
        settings: dict[str, Any] = {
            "memory_limit": f"{megabytes(1 / 10, 1024)}MB",
            "temp_directory": str(scratch / "spill"),
            "preserve_insertion_order": False,
            "autoinstall_known_extensions": False,
        }
        with duckdb.connect(config=settings) as db:
            db.execute("SET enable_progress_bar = false")
            try:
                yield Tidy(db, workspace.tables, scratch, sources)
            except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
                raise BoutonError(f"The tables could not be merged: {error}") from error
