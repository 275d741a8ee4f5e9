"""What is loaded: the sources with their tidy tables, and the graph's tables made from them.

The manifest is kept on :Meta. The tables are Parquet files in the workspace, named by content.
"""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from bouton.errors import InputError
from bouton.graph.element_types import Ownership
from bouton.graph.meta import Meta


@dataclass(frozen=True)
class Source:
    name: str
    """Its path or URL, without any secret, and its sheet."""
    options: dict[str, Any]
    checksum: str
    format: str
    species: str | None
    dataset: str | None
    tables: dict[str, str]
    rows: dict[str, int]
    notes: list[str]

    @property
    def adds(self) -> bool:
        return bool(self.options.get("add"))

    @property
    def is_preferred(self) -> bool:
        return bool(self.options.get("prefer"))

    def entry(self) -> dict[str, Any]:
        """How bouton.toml lists it, but for any secret of its URL."""
        return {"path": self.name.removesuffix(f" [{self.options.get('sheet')}]"), **self.options}

    def repeats(self, other: "Source") -> bool:
        """A recording's table holds its file's name, so there the file and the sheet tell."""
        contents = [(source.checksum, source.options.get("sheet")) for source in (self, other)]
        recorded = "recordings" in other.tables and contents[0] == contents[1]
        return self.tables == other.tables or recorded


@dataclass(frozen=True)
class Manifest:
    sources: list[Source] = field(default_factory=list)
    tables: dict[str, str] = field(default_factory=dict)
    """The file of each element type."""
    owns: Ownership = field(default_factory=dict)
    code: str = ""
    """The checksum of the code that made `tables`."""

    @classmethod
    def of(cls, meta: Meta) -> "Manifest":
        try:
            return cls.from_dict(json.loads(meta.properties.get("manifest", "{}")))
        except (TypeError, ValueError, AttributeError) as error:
            raise InputError(
                f"Someone has changed `manifest` on the :Meta node ({error}). Undo that with "
                "`bouton query --write`, or restore a backup."
            ) from error

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Manifest":
        return replace(cls(**stored), sources=[Source(**s) for s in stored.get("sources", [])])

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def as_meta(self) -> dict[str, Any]:
        species = [source.species for source in self.sources if source.species]
        datasets = sorted({source.dataset for source in self.sources if source.dataset})
        wiring = sorted(source.name for source in self.sources if "connections" in source.tables)
        return {
            "manifest": json.dumps(self.as_dict()),
            "species": species[0] if species else None,
            "dataset": ", ".join(datasets or [Path(name).name for name in wiring]) or None,
        }

    def files(self) -> set[str]:
        tidy = (file for source in self.sources for file in source.tables.values())
        return {*self.tables.values(), *tidy}
