"""Keeping bouton.toml true to what the graph holds."""

import dataclasses
from typing import Any

from bouton import jobs
from bouton.errors import InputError
from bouton.graph import meta, runs
from bouton.graph.runs import Run
from bouton.pipeline.load.manifest import Manifest
from bouton.pipeline.workspace import config
from bouton.pipeline.workspace.folder import Workspace
from bouton.progress import log


def of_graph(workspace: Workspace) -> dict[str, list[config.Entry]]:
    """The sections of a bouton.toml that lists what the graph holds, or is being given."""
    graph = workspace.graph
    live = runs.live(graph)
    plans = [Manifest.from_dict(run.plan) for run in live if run.plan]
    manifest = plans[-1] if plans else Manifest.of(meta.read(graph))
    sections = {"sources": [source.entry() for source in manifest.sources]}
    for run in {run.place: run for run in live if run.analysis in jobs.names()}.values():
        sections.setdefault(run.analysis, []).append(_entry(run))
    return {name: entries for name, entries in sections.items() if entries}


def restore(workspace: Workspace) -> None:
    """Write bouton.toml again if it is missing. An empty one would tell a refresh to remove all."""
    if workspace.config.exists() or workspace.is_new or not workspace.identity.has_database():
        return
    if sections := of_graph(workspace):
        config.create(workspace.config, sections)
        log.warning("%s was missing, and is rebuilt from what the graph records", workspace.config)


def matches(workspace: Workspace, live: list[Run]) -> bool:
    """Whether bouton.toml lists just the analyses of these runs."""
    try:
        listed = [
            (name, config.plain(config.parse(jobs.find(name).Parameters, entry, name)))
            for name, entries in config.read(workspace.config).items()
            if name != "sources"
            for entry in entries
        ]
    except InputError:  # which is for a refresh to report
        return False
    held = [(run.analysis, run.parameters) for run in live]
    return len(listed) == len(held) and all(each in listed for each in held)


def _entry(run: Run) -> config.Entry:
    defaults: dict[str, Any] = {
        field.name: list(field.default) if isinstance(field.default, tuple) else field.default
        for field in dataclasses.fields(jobs.find(run.analysis).Parameters)
    }
    return {key: value for key, value in run.parameters.items() if value != defaults.get(key)}
