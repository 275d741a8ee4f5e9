"""The :Run nodes: one for each load and analysis.

A run is `running` while it writes and `finished` once all is written. A finished analysis is
`stale` from the moment that its inputs may change until it is checked or computed again. If it
cannot be computed, it stays `stale`, with the reason in `error`. It ends `superseded` by a later
run, or `removed` with its results. A run that was cut short ends `interrupted`, and a load that
the server refused is undone and ends `failed`.
"""

import json
import uuid
from dataclasses import dataclass, field
from typing import Any

from bouton import __version__
from bouton.cypher import statement
from bouton.errors import InputError
from bouton.graph.client import Graph
from bouton.graph.element_types import EVERYTHING, Ownership
from bouton.graph.read.values import plain

LIVE = ("running", "finished", "stale")


@dataclass
class Run:
    analysis: str
    parameters: dict[str, Any] = field(default_factory=dict)
    slot: str = ""
    inputs: str = ""
    """The checksum of what the run read."""
    code: str = ""
    """The checksum of the code that ran."""
    owns: Ownership = field(default_factory=dict)
    reads: list[str] = field(default_factory=lambda: [EVERYTHING])
    """The labels, relationship types and properties that the analysis declared as its inputs."""
    tables: dict[str, str] | None = None
    """For each label and relationship type, the workspace's file of what the analysis wrote."""
    others: dict[str, Any] | None = None
    """For each other connectome that it read, a checksum and the workspace's tables of it."""
    summary: dict[str, Any] = field(default_factory=dict)
    plan: dict[str, Any] | None = None
    """For a load that has not finished, the manifest that it is bringing about."""
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    version: str = __version__
    status: str = "running"
    started: Any = None
    finished: Any = None
    error: str | None = None

    @property
    def place(self) -> tuple[str, str]:
        """Runs with the same place replace each other."""
        return self.analysis, self.slot

    @property
    def is_unfinished(self) -> bool:
        """Whether it is writing, was cut short or waits to be checked, and has not failed."""
        return self.status in ("running", "stale") and self.error is None


AS_JSON = ("parameters", "owns", "summary", "plan", "reads", "tables", "others")


def _read(graph: Graph, clauses: str, **parameters: Any) -> list[Run]:
    """People may have :Run nodes of their own, which lack some of these properties."""
    rows = graph.rows(f"{statement('runs/match')} {clauses} RETURN run {{.*}}", **parameters)
    return [parse(properties) for (properties,) in rows]


def parse(properties: dict[str, Any]) -> Run:
    """Undo `properties`."""
    try:
        return Run(
            **{
                key: json.loads(value) if key in AS_JSON else plain(value)
                for key, value in properties.items()
                if key in Run.__dataclass_fields__
            }
        )
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Someone has changed the record of the run {properties['id']} ({error}). Undo that "
            "with `bouton query --write`, delete that :Run node, or restore a backup."
        ) from error


def live(graph: Graph) -> list[Run]:
    """The analyses that have results in the graph, and any unfinished load, oldest first."""
    return _read(
        graph,
        "ORDER BY run.finished, run.started WHERE run.status IN $live "
        "AND (run.analysis <> 'load' OR run.status = 'running')",
        live=list(LIVE),
    )


def latest(graph: Graph, count: int) -> list[Run]:
    return _read(graph, "ORDER BY run.started DESC LIMIT $count", count=count)


def properties(run: Run) -> dict[str, Any]:
    """What a run's node holds, but for the times, which are the server's."""
    stored = {
        key: json.dumps(value) if key in AS_JSON else value
        for key, value in vars(run).items()
        if value is not None and key not in ("started", "finished")
    }
    if "seed" in run.parameters:
        stored["seed"] = run.parameters["seed"]
    return stored


def start(graph: Graph, run: Run, outdated: list[Run]) -> None:
    """Record the run as running and, in the same step, the `outdated` runs as stale."""
    others = [each.id for each in outdated if each.id != run.id]
    with graph.kept.writing():
        graph.write(statement("runs/start"), run=properties(run), outdated=others)


def finish(
    graph: Graph,
    run: Run,
    replaced: list[Run],
    meta: dict[str, Any] | None = None,
    *,
    timed: bool = True,
) -> None:
    """In one step: the run is finished, those that it replaces are over, and :Meta is current."""
    changes: dict[str, Any] = {
        each.id: {
            "status": "interrupted" if each.status == "running" else "superseded",
            "plan": None,
        }
        for each in replaced
    }
    owns = json.dumps(run.owns)
    changes[run.id] = {"status": "finished", "plan": None, "error": None, "owns": owns}
    _update(graph, changes, meta or {}, run.id if timed else None)


def update_meta(graph: Graph, meta: dict[str, Any]) -> None:
    _update(graph, {}, meta)


def mark(graph: Graph, runs: list[Run], status: str, error: str | None = None) -> None:
    if runs:
        change = {"status": status, "error": error} | ({} if status in LIVE else {"plan": None})
        changes = {run.id: change for run in runs}
        _update(graph, changes, {})


def forget_inputs(graph: Graph, runs: list[Run]) -> None:
    """Have these runs done again, whatever their inputs are."""
    if runs:
        changes = {run.id: {"status": "stale", "inputs": ""} for run in runs}
        _update(graph, changes, {})


def _update(
    graph: Graph, changes: dict[str, Any], meta: dict[str, Any], finished: str | None = None
) -> None:
    with graph.kept.writing(["Meta"] if meta else []):
        graph.write(statement("runs/update"), runs=changes, finished=finished, meta=meta)
