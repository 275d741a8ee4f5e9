"""What is loaded, what is computed, and what is stale."""

import pandas as pd

from bouton.explorer.reading.calls import Call
from bouton.explorer.reading.reader import ask, reader
from bouton.explorer.showing.addresses import given
from bouton.explorer.showing.panels import Link, Note, Page, Panel, Table
from bouton.pipeline.status import Status

COMMANDS = ("polarity", "strengths", "topology", "cliques", "cavities", "compare --sides")
"""The commands whose results the pages show."""
CHECKED_AT_ONCE = 50_000
"""With more connections, finding out what an edit has made stale waits for a click."""


def page() -> Page:
    call = Call("status", options=(("check", False),))
    status: Status = ask(call).result
    unchecked = any(each["state"] == "unchecked" for each in status.analyses)
    if unchecked and (given("check") or status.counts["connections"] < CHECKED_AT_ONCE):
        status, unchecked = ask(call := Call("status")).result, False
    stale = f"Some of this {'may be' if unchecked else 'is'} stale."
    panels: list[Panel] = [
        *[Note(f"{stale} `bouton refresh` brings it up to date.", "warning")] * status.stale,
        Table(
            "analyses",
            "Computed",
            call,
            rows=lambda _: _analyses(status),
            headings={"name": "Analysis", "reason": "Note"},
            half=True,
        ),
        Table(
            "sources",
            "Loaded",
            call,
            rows=lambda _: _table(status.sources),
            headings={"name": "Source", "reason": "Note"},
            half=True,
        ),
        Table(
            "hubs",
            "Neurons with the most partners",
            Call.query("hubs", limit=10),
            hidden=["type"],
            headings={"name": "Cell"},
            half=True,
        ),
        Table(
            "types",
            "Types with the most cells",
            Call.query("largest-types", limit=10),
            headings={},
            half=True,
        ),
    ]
    counts = {what.capitalize(): count for what, count in status.counts.items() if count}
    facts = {"Dataset": status.dataset, "Species": status.species, **counts}
    actions = [Link("Check what is stale", "/?check=1")] * unchecked
    return Page(reader().root.name, panels, "Workspace", facts=facts, actions=actions)


def _analyses(status: Status) -> pd.DataFrame:
    run = {each["name"].partition(" ")[0] for each in status.analyses}
    missing = [
        {"name": name, "state": "not run", "reason": f"`bouton {command}`"}
        for command in COMMANDS
        if (name := command.partition(" ")[0]) not in run
    ]
    return _table([*status.analyses, *missing])


def _table(rows: list[dict[str, str]]) -> pd.DataFrame:
    return pd.DataFrame([{key: value or None for key, value in row.items()} for row in rows])
