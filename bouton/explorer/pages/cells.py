"""The page of a cell, and that of a type: what they are, and a tab for each thing to know."""

from typing import Any

import pandas as pd
from flask import abort, redirect

from bouton.explorer.pages.tabs import comparing, strengths, topology, wiring
from bouton.explorer.pages.tabs.subject import Subject
from bouton.explorer.reading.calls import Call
from bouton.explorer.reading.reader import ask, look_up
from bouton.explorer.showing import addresses
from bouton.explorer.showing.addresses import address, given
from bouton.explorer.showing.panels import Link, Page

TABS = {
    "partners": ("Partners", wiring.partners),
    "network": ("Network", wiring.network),
    "strengths": ("Strengths", strengths.strengths),
    "cavities": ("Cliques and cavities", topology.topology),
    "similar": ("Similar cells", comparing.similar),
    "comparison": ("Comparison", comparing.comparison),
    "details": ("Details", wiring.details),
}

BASES = {
    "manual": "a correction",
    "known": "a loaded table",
    "class": "its class",
    "consensus": "the source's consensus",
    "type": "its type's predictions",
    "prediction": "its own prediction",
}
"""Where a cell's transmitter comes from, by its `assignedNtBasis`."""


def page(kind: str, tab: str = "partners") -> Page:
    name = given("name")
    known = look_up([name])
    if name not in (known.cells if kind == "cell" else known.types):
        abort(redirect(address("/search", q=name)))
    if tab not in TABS:
        abort(404)
    if kind == "cell":
        subject = Subject(kind, name, [name], *known.cells[name])
        facts = _of_cell(subject)
    else:
        sides = ask(Call.query("type-sides", type=name)).table
        words = _members(name) if name in known.cells else [name]
        subject = Subject(kind, name, words, name, given("side") or None, [*sides["side"].dropna()])
        facts = _of_type(sides)
    word, side = addresses.spelled(subject.words), subject.chosen_side
    return Page(
        known.described(name),
        TABS[tab][1](subject),
        kind.title(),
        facts=facts,
        tabs=[
            Link(label, address(f"/{kind}/{key}", name=name, side=side), key == tab)
            for key, (label, _) in TABS.items()
        ],
        actions=[
            Link("Paths from", address("/paths", source=word, source_side=side)),
            Link("Paths to", address("/paths", target=word, target_side=side)),
            Link("Influence", address("/influence", source=word, source_side=side)),
            Link("Stimulate", address("/stimulate", source=word, source_side=side, wait="1")),
        ],
    )


def _members(cell_type: str) -> list[str]:
    """A word is taken for a cell before a type, so a type with a cell's name goes by its cells."""
    return ask(Call.query("find-neurons", type=cell_type).whole()).table["name"].tolist()


def _of_cell(cell: Subject) -> dict[str, Any]:
    [row] = ask(Call.query("neuron", name=cell.name)).rows
    return {
        "Type": cell.type and Link(cell.type, addresses.of_type(cell.type)),
        "Side": cell.side,
        "Transmitter": row["transmitter"],
        "from": BASES.get(row["transmitterBasis"]),
        "Predicted": None if row["transmitter"] else row["predictedNt"],
        "Input partners": row["inputs"],
        "Output partners": row["outputs"],
    }


def _of_type(sides: pd.DataFrame) -> dict[str, Any]:
    sided = sides.dropna(subset="side")
    transmitters = sorted({str(each) for released in sides["transmitters"] for each in released})
    return {
        "Cells": int(sides["cells"].sum()),
        **{str(row.side).title(): row.cells for row in sided.itertuples()},
        "Transmitter": ", ".join(transmitters) or None,
    }
