"""What is loaded, what is stale, and the latest runs. Nothing is changed."""

from dataclasses import asdict, dataclass
from typing import Any

from bouton.cypher import statement
from bouton.files import checksum
from bouton.graph import lock, meta, runs
from bouton.pipeline.load import sources
from bouton.pipeline.load.manifest import Manifest, Source
from bouton.pipeline.stamp import Watch
from bouton.pipeline.workspace import config, listing, tables
from bouton.pipeline.workspace.folder import Workspace


@dataclass(frozen=True)
class Status:
    dataset: str | None
    species: str | None
    counts: dict[str, int]
    sources: list[dict[str, str]]
    analyses: list[dict[str, str]]
    runs: list[dict[str, Any]]

    @property
    def stale(self) -> bool:
        """Whether a refresh would do anything, as far as can be told without downloading."""
        states = [each["state"] for each in self.sources + self.analyses]
        unfinished = any(run["status"] in ("running", "interrupted") for run in self.runs[:1])
        return unfinished or any(state not in ("current", "remote") for state in states)

    def summary(self) -> dict[str, Any]:
        return {"stale": self.stale, **asdict(self)}

    def __str__(self) -> str:
        counts = ", ".join(f"{count:,} {what}" for what, count in self.counts.items())
        lines = [f"{self.dataset or 'No dataset'} ({self.species or 'species unknown'}): {counts}"]
        for title, rows in (("Sources", self.sources), ("Analyses", self.analyses)):
            lines += ["", title] if rows else []
            for row in rows:
                reason = row["reason"] and f" ({row['reason']})"
                lines.append(f"  {row['state']:<8} {row['name']}{reason}")
        lines += ["", "Latest runs"] if self.runs else []
        lines += [f"  {r['started']}  {r['status']:<11} {r['analysis']}" for r in self.runs]
        return "\n".join(lines + (["", "`bouton refresh` brings it up to date."] * self.stale))

    __repr__ = __str__


def status(workspace: Workspace, *, check: bool = True) -> Status:
    graph = workspace.graph
    found = meta.read(graph)
    if not workspace.read_only:
        tables.link(workspace.tables)
    sections = (
        config.read(workspace.config) if workspace.config.exists() else listing.of_graph(workspace)
    )
    listed = {sources.name(entry): entry for entry in sections.get("sources", [])}
    loaded = {source.name: source for source in Manifest.of(found).sources}
    states = {
        name: _state(workspace, listed.get(name), loaded.get(name)) for name in loaded | listed
    }
    abandoned = any(run.is_unfinished for run in runs.live(graph)) and not lock.held(graph)
    return Status(
        found.properties.get("dataset"),
        found.properties.get("species"),
        graph.rows(statement("meta/counts"))[0].data(),
        [{"name": name, "state": state, "reason": why} for name, (state, why) in states.items()],
        _analyses(workspace, sections, check),
        [
            {
                "id": run.id,
                "analysis": run.analysis,
                "status": "interrupted" if abandoned and run.status == "running" else run.status,
                "started": run.started.isoformat(timespec="seconds"),
                "finished": run.finished and run.finished.isoformat(timespec="seconds"),
                "error": run.error,
            }
            for run in runs.latest(graph, 10)
        ],
    )


def _state(
    workspace: Workspace, entry: config.Entry | None, source: Source | None
) -> tuple[str, str]:
    if entry is None or source is None:
        return "stale", "it is not loaded yet" if entry else "bouton.toml no longer lists it"
    if sources.options(entry) != source.options:
        return "stale", "its options changed"
    if "sha256" in entry:  # A dataset's file, which the cache need not hold any longer.
        return "current", ""
    if sources.is_url(entry["path"]):
        return "remote", "`bouton refresh --dry-run` downloads and compares it"
    if sources.is_gone(workspace, entry):
        return "missing", "the file is gone"
    same = checksum(sources.file_of(workspace, entry)) == source.checksum
    return ("current", "") if same else ("stale", "the file changed")


def _analyses(
    workspace: Workspace, sections: dict[str, list[config.Entry]], check: bool
) -> list[dict[str, str]]:
    from bouton.pipeline.run import freshness

    watch, listed = Watch(workspace), freshness.listed(workspace, sections)
    if watch.unchecked and not check:
        why = "the graph was edited" if watch.edited else "bouton's code changed"
        return [{"name": str(each), "state": "unchecked", "reason": why} for each in listed]
    steps = freshness.preview(workspace, watch, listed)
    return [
        {
            "name": step.analysis,
            "state": "current" if step.action == "current" else "stale",
            "reason": step.reason,
        }
        for step in steps
    ]
