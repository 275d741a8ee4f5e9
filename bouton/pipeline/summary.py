"""What a load or a refresh did, or would do."""

from dataclasses import asdict, dataclass, field
from typing import Any

from bouton.pipeline.load.manifest import Source

ROWS = {
    "gap_junctions": "gap junctions",
    "recordings": "traces",
    "transmitters": "rows of transmitters",
    "receptors": "rows of receptors",
}
"""What to call the rows of a tidy table, where its kind would mislead."""


@dataclass(frozen=True)
class SourceStep:
    name: str
    state: str
    """`new`, `changed`, `unchanged` or `removed`."""
    format: str
    rows: dict[str, int]
    notes: list[str]


@dataclass(frozen=True)
class AnalysisStep:
    analysis: str
    action: str
    """`current`, `run`, `removed` or `failed`; in a dry run also `check`.

    One that failed keeps any results that it had, marked stale.
    """
    reason: str = ""


@dataclass
class Summary:
    sources: list[SourceStep] = field(default_factory=list)
    changes: dict[str, dict[str, int]] = field(default_factory=dict)
    """For each label and relationship type, how many were `added`, `changed` and `removed`."""
    notes: list[str] = field(default_factory=list)
    analyses: list[AnalysisStep] = field(default_factory=list)
    dry_run: bool = False

    @property
    def changed(self) -> bool:
        return bool(self.changes) or any(step.action != "current" for step in self.analyses)

    @property
    def failures(self) -> list[AnalysisStep]:
        return [step for step in self.analyses if step.action == "failed"]

    def summary(self) -> dict[str, Any]:
        return {"changed": self.changed, **asdict(self)}

    def __str__(self) -> str:
        lines = []
        for source in self.sources:
            rows = ", ".join(f"{n:,} {ROWS.get(kind, kind)}" for kind, n in source.rows.items())
            lines.append(f"{source.name}: {source.state}; {rows} ({source.format})")
            if source.state in ("new", "changed"):
                lines += [f"  {note}" for note in source.notes]
        lines += self.notes
        for name, counts in self.changes.items():
            counted = ", ".join(f"{count:,} {verb}" for verb, count in counts.items() if count)
            lines.append(f":{name}: {counted}")
        for step in self.analyses:
            lines.append(f"{step.analysis}: {step.action}{step.reason and f' ({step.reason})'}")
        if not self.changed:
            lines.append("Nothing changed.")
        elif self.dry_run:
            lines.append("That is the plan. Nothing was changed.")
        return "\n".join(lines)

    __repr__ = __str__


def source_steps(old: list[Source], new: list[Source]) -> list[SourceStep]:
    before, after = ({source.name: source for source in each} for each in (old, new))

    def state(name: str) -> str:
        if name not in before or name not in after:
            return "new" if name in after else "removed"
        return "unchanged" if before[name] == after[name] else "changed"

    return [
        SourceStep(name, state(name), source.format, source.rows, source.notes)
        for name, source in (before | after).items()
    ]
