"""The tabs of a cell's or a type's page."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
from flask import request

from bouton.analytics.strengths.curves import POPULATIONS
from bouton.errors import InputError
from bouton.explorer.pages import cavities
from bouton.explorer.reading.calls import Answer, Call
from bouton.explorer.reading.reader import ask
from bouton.explorer.showing import addresses, figures
from bouton.explorer.showing.addresses import given, here
from bouton.explorer.showing.panels import (
    Field,
    Figures,
    Form,
    Link,
    Links,
    Note,
    Panel,
    Row,
    Table,
)
from bouton.jobs import strengths as strengths_job
from bouton.pipeline.workspace import config
from bouton.report import similar as similar_figures
from bouton.report import strengths as strengths_figures

PARTNER = {"partner": "Cell", "name": "Cell"}
CONNECTION = {"pre": "From", "post": "To", "weight": "Synapses"}
SIGNS = {"": "any", "1": "+ excitatory", "-1": "− inhibitory", "0": "? unsigned"}


@dataclass(frozen=True)
class Subject:
    """The cell or type that a page is about."""

    kind: str
    name: str
    words: list[str]
    """What names just its cells, wherever a word may be a cell or a type."""
    type: str | None
    side: str | None
    """A cell's own, or that to which a type is narrowed."""
    sides: Sequence[str] = ()
    """Those that a type's cells have."""

    @property
    def is_type(self) -> bool:
        return self.kind == "type"

    @property
    def chosen_side(self) -> str | None:
        return self.side if self.is_type else None

    @property
    def cells(self) -> dict[str, Any]:
        """The parameters by which a query takes it."""
        return {"types" if self.is_type else "names": [self.name], "side": self.chosen_side}

    def filters(self, *fields: Field, sided: bool = True) -> Form:
        choices = {"": "all", **{side: side for side in self.sides}}
        side = (
            [Field("side", "Side", "choice", choices=choices)] if sided and self.sides[1:] else []
        )
        return Form([*fields, *side], keep=["name", "grow"])


def partners(subject: Subject) -> list[Panel]:
    groupings = ["type", "cell"] if subject.is_type else ["cell", "type"]
    by = given("by", groupings[0])
    narrowing = {key: given(key) for key in ("sign", "region", "min_weight")}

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
            Call.query("partners", **subject.cells, direction=direction, by=by, **narrowing),
            hidden=["connections", "transmitter", *["cells"] * (by == "cell")],
            headings=PARTNER | CONNECTION,
            meanings={
                "share": f"Of all the {direction[:-1]} synapses of {subject.name}",
                "sign": "Click one for its reason",
            },
            links={"sign": connections},
            balance=Call.query("balance", **subject.cells),
            half=True,
        )

    form = subject.filters(
        Field("by", "By", "switch", choices={key: key for key in groupings}),
        Field("sign", "Sign", "choice", choices=SIGNS),
        Field("min_weight", "Fewest synapses", "number", "0", about="Of a single connection"),
        Field("region", "Region", hint="all"),
    )
    return [form, table("inputs"), table("outputs")]


def network(subject: Subject) -> list[Panel]:
    """A click on a partner adds its own partners, and a second click opens its page."""
    grown = [name for name in dict.fromkeys(request.args.getlist("grow")) if name != subject.name]
    centres = [subject.name, *grown]
    key = "types" if subject.is_type else "names"
    call = Call.query("network", **{key: centres}, partners=given("partners"))
    page_of = addresses.of_type if subject.is_type else addresses.of_cell

    def draw(answer: Answer) -> dict[str, Any]:
        names = {*answer.table["pre"], *answer.table["post"]}
        links = {name: here(figures=None, download=None, grow=[*grown, name]) for name in names}
        return figures.network(answer.table, links | {n: page_of(n) for n in centres}, centres)

    removals = [
        Link(f"{name} ×", here(grow=[each for each in grown if each != name]), about="Take it out")
        for name in grown
    ]
    about = "Click a partner to add its own partners. A name in bold leads to its page."
    return [
        subject.filters(Field("partners", "Partners each way", "number", "8"), sided=False),
        *([Links("Added", removals)] if grown else []),
        Figures("figure", call, draw, about, half=True),
        Table("network", "Connections", call, headings=CONNECTION, half=True, length=16),
    ]


def strengths(subject: Subject) -> list[Panel]:
    if subject.type is None:
        return [Note("Strengths are those of a type, and this cell has none.")]
    directions = {key: key for key in ("outputs", "inputs")}
    populations = {key: key for key in POPULATIONS}
    form = subject.filters(
        Field("direction", "Partners", "switch", choices=directions),
        Field("population", "Cutoffs among", "choice", choices=populations),
    )
    group = {"type": subject.type, "direction": given("direction")}
    try:
        groups = ask(Call.query("strength-groups", **group)).table
    except InputError as error:
        return [form, Note(str(error), "warning")]
    side = subject.side if (groups["side"] == subject.side).any() else None
    stored = json.loads((groups[groups["side"] == side] if side else groups)["parameters"].iloc[0])
    options = config.entry(config.parse(strengths_job.Parameters, stored, "strengths"))
    options |= {"types": [subject.type], "test_power_laws": False}  # which no figure shows
    again = Call.analysis("strengths", **options)
    whose = f"{subject.type} ({side})" if side else subject.type
    return [
        form,
        Table(
            "strong",
            f"Strong partners of {whose}",
            Call.query("strong-partners", **group, side=side).whole(),
            "sSum is a partner's synapses with the whole group, and sMax its most with one cell.",
            hidden=["selection"],
            headings={"side": "Group", "partnerType": "Type", "cellFraction": "Share of cells"},
            length=10,
        ),
        Table(
            "cutoffs",
            f"Cutoffs of {whose}",
            Call.query("cutoffs", **group, side=side, population=given("population", "neurons")),
            "Where the distribution of partner strengths bends, with the interval of that knot.",
            hidden=["selection", "population"],
            headings={
                **{"side": "Group", "knotLow": "From", "knotHigh": "To"},
                **{"powerLawStart": "Power law from", "powerLawVerdict": "Verdict"},
            },
        ),
        Figures("figure", again, lambda answer: _only(strengths_figures.figures(answer.result))),
    ]


def _only(charts: dict[str, Any], name: str = "ccdf") -> dict[str, Any]:
    return {name: charts[name]} if name in charts else {}


def topology(subject: Subject) -> list[Panel]:
    names = subject.words
    cliques = Table(
        "cliques",
        "The heaviest cliques",
        Call.query("find-cliques", names=names),
        hidden=["key", "complex"],
        headings=cavities.HEADINGS,
        length=10,
    )
    counts = Table(
        "counts",
        f"How many hold {subject.name}",
        Call.query("neuron-participation", name=subject.name),
        "Each list starts at order 0. A clique of order k has k + 1 cells.",
        hidden=["key"],
        headings={"analysis": "Run", "description": "Options"},
    )
    form = Form(cavities.filters(), keep=["name"])
    return [form, cavities.table(names, 10), cliques, *([] if subject.is_type else [counts])]


def similar(subject: Subject) -> list[Panel]:
    top = "1" if subject.is_type else "20"
    call = Call.analysis(
        "similar",
        source=subject.words,
        source_side=subject.chosen_side,
        target_side=given("among"),
        top=addresses.number(given("top", top)),
    )
    among = {"": "any", "left": "left", "right": "right", "center": "center"}
    return [
        subject.filters(
            Field("among", "Look on the side", "choice", choices=among),
            Field("top", "Matches for each cell" if subject.is_type else "Matches", "number", top),
        ),
        Table(
            "similar",
            "The cells that are wired most alike",
            call,
            "By the cosine of log(1 + synapses) with each type of partner.",
            hidden=["source_type", *([] if subject.is_type else ["source", "rank"])],
            headings=PARTNER | {"source": "Like"},
            half=not subject.is_type,
        ),
        Figures("figure", call, lambda answer: similar_figures.figures(answer.result), half=True),
    ]


def comparison(subject: Subject) -> list[Panel]:
    try:
        stored = ask(Call.query("comparisons")).table.set_index("comparison")
    except InputError:
        advice = "`bouton compare --sides` compares left and right, `bouton compare OTHER` animals."
        return [Note(f"No comparison is stored. {advice}", "warning")]
    chosen = given("comparison", stored.index[0])
    narrowing = {"comparison": chosen, "differs": given("differs")}
    key = "type" if subject.is_type else "name"

    def with_a_column_each(answer: Answer) -> pd.DataFrame:
        labels = [f"weight ({label})" for label in stored.loc[chosen, "connectomes"]]
        weights = pd.DataFrame(answer.table["weights"].tolist(), columns=labels)
        rest = answer.table.drop(columns=["pre", "post", "weights"])
        return pd.concat([answer.table[["pre", "post"]], weights, rest], axis=1)

    differs = {"": "all", "true": "those that differ", "false": "those that do not"}
    return [
        subject.filters(
            Field("comparison", "With", "choice", choices={name: name for name in stored.index}),
            Field("differs", "Connections", "choice", choices=differs),
            sided=False,
        ),
        Table(
            "compared",
            "Connections in each connectome",
            Call.query("compared-connections", **{key: subject.name}, **narrowing).whole(),
            "A small q says that a connection differs by more than the usual scatter.",
            rows=with_a_column_each,
            hidden=["comparison"],
            headings=CONNECTION | {"crossing": "Crosses the midline", "found": "Found in"},
        ),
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
