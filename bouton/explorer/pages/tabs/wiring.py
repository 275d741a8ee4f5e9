"""A cell's or type's partners, network and details."""

from functools import partial
from typing import Any

import pandas as pd
from flask import request

from bouton.explorer.pages.tabs.subject import CONNECTION, PARTNER, Subject
from bouton.explorer.reading.calls import Answer, Call
from bouton.explorer.reading.reader import ask, ask_together, look_up
from bouton.explorer.showing import addresses, figures
from bouton.explorer.showing.addresses import given, here
from bouton.explorer.showing.panels import (
    Field,
    Figures,
    Link,
    Links,
    Note,
    Panel,
    Row,
    Table,
)

SIGNS = {"": "any", "1": "+ excitatory", "-1": "− inhibitory", "0": "? unsigned"}


def partners(subject: Subject) -> list[Panel]:
    groupings = ["type", "cell"] if subject.is_type else ["cell", "type"]
    by = given("by", groupings[0])
    narrowing = {key: given(key) for key in ("sign", "region", "min_weight")}
    calls = {
        direction: Call.query("partners", **subject.cells, direction=direction, by=by, **narrowing)
        for direction in ("inputs", "outputs")
    }
    answers = ask_together([*calls.values()])

    def table(direction: str) -> Table:
        def connections(row: Row) -> str | None:
            if (partner := row["partner"] or row["type"]) is None:
                return None
            if direction == "inputs":
                return addresses.of_connection(partner, subject.name, post_side=subject.chosen_side)
            return addresses.of_connection(subject.name, partner, pre_side=subject.chosen_side)

        return Table(
            direction,
            direction.title(),
            calls[direction],
            hidden=["connections", "transmitter", *["cells"] * (by == "cell")],
            headings=PARTNER | CONNECTION,
            meanings={
                "share": f"Of all the {direction[:-1]} synapses, as the source counts them.",
                "sign": "That of the synapses, or how many have each. A click gives the reason.",
            },
            links={"sign": connections},
            balance=True,
            half=True,
        )

    regional = given("region") or any(each.table["regions"].notna().any() for each in answers)
    form = subject.filters(
        Field("by", "By", "switch", choices={key: key for key in groupings}),
        Field("sign", "Sign", "choice", choices=SIGNS),
        Field("min_weight", "Fewest synapses", "number", "0", about="Of a single connection"),
        *([Field("region", "Region", hint="all")] if regional else []),
    )
    signed = (ask(Call.query("runs").whole()).table["analysis"] == "polarity").any()
    advice = [] if signed else [Note("`bouton polarity` infers the signs.", "warning")]
    return [form, *advice, table("inputs"), table("outputs")]


def network(subject: Subject) -> list[Panel]:
    """A click on a partner adds its own partners, and a second click opens its page."""
    grown = [name for name in dict.fromkeys(request.args.getlist("grow")) if name != subject.name]
    centres = [subject.name, *grown]
    key = "types" if subject.is_type else "names"
    call = Call.query("network", **{key: centres}, partners=given("partners"))
    page_of = addresses.of_type if subject.is_type else addresses.of_cell

    def draw(answer: Answer) -> dict[str, Any]:
        title = (
            f"The {given('partners', '8')} strongest inputs and outputs{' of each' * bool(grown)}"
        )
        return figures.network(answer.table, title, centres)

    def link(name: str) -> str:
        return page_of(name) if name in centres else here(figures=None, grow=[*grown, name])

    described = look_up(grown).described
    removals = [
        Link(
            f"{described(name)} ×",
            here(grow=[each for each in grown if each != name]),
            about="Take it out",
        )
        for name in grown
    ]
    about = "Click a partner to add its own partners. A name in bold leads to its page."
    return [
        subject.filters(Field("partners", "Partners each way", "number", "8"), sided=False),
        *([Links("Added", removals)] if grown else []),
        Figures("figure", call, draw, about, link, half=True),
        Table("network", "Connections", call, headings=CONNECTION, half=True, length=16),
    ]


def details(subject: Subject) -> list[Panel]:
    if subject.is_type:
        call = Call.query("find-neurons", type=subject.name, side=subject.side).whole()
        return [subject.filters(), Table("cells", "Cells", call, headings=PARTNER)]
    tables = {
        "properties": ("Properties", {"property": "Property", "value": "Value"}),
        "neuron": (
            "Transmitters and receptors",
            {"releases": "Releases", "expresses": "Expresses"},
        ),
        "gap-junctions": ("Gap junctions", PARTNER | {"weight": "Weight"}),
        "regions": ("Regions", {"region": "Region", "inputs": "Inputs", "outputs": "Outputs"}),
    }
    return [
        Table(
            query,
            title,
            Call.query(query, name=subject.name).whole(),
            rows=partial(_columns, list(headings)),
            headings=headings,
            half=True,
        )
        for query, (title, headings) in tables.items()
    ]


def _columns(names: list[str], answer: Answer) -> pd.DataFrame:
    return answer.table.filter(names)
