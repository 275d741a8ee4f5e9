"""A type's strong partners and cutoffs."""

import json
from dataclasses import replace
from typing import Any

from bouton.analytics.strengths.curves import POPULATIONS
from bouton.errors import InputError
from bouton.explorer.pages.tabs.subject import Subject
from bouton.explorer.reading.calls import Answer, Call
from bouton.explorer.reading.reader import ask
from bouton.explorer.showing.addresses import given
from bouton.explorer.showing.panels import (
    Field,
    Figures,
    Note,
    Panel,
    Table,
)
from bouton.jobs import strengths as strengths_job
from bouton.pipeline.workspace import config
from bouton.report.strengths import curves
from bouton.report.strengths.menus import Menus

OF_STRENGTHS = {
    "side": "The type's cells on this side.",
    "class": "Strong by `s_max`, or by `s_sum only`.",
    "sMax": "The synapses of its heaviest connection with one cell of the group.",
    "sSum": "Its synapses with the whole group.",
    "cellFraction": "The part of the group's cells with which it is connected.",
    "lateral": "Whether it belongs to the group's own family of types.",
}
OF_CUTOFFS = {
    "side": OF_STRENGTHS["side"],
    "strength": "A partner's heaviest connection (`s_max`), or all its synapses (`s_sum`).",
    "status": "`at edge` means that the knot is at an end of its range, and so only a bound.",
    "bend": "How the distribution bends, tested at 5%.",
    "bendP": "That test's p-value.",
    "knot": "Where two fitted lines meet. With no bend, it means nothing.",
    "knotBound": "Which way the knot is a bound.",
    "knotLow": "The knot's 5th percentile over resamples.",
    "knotHigh": "Its 95th.",
    "flattensAt": "Where the curve flattens. Only that suggests a distinct strong group.",
    "powerLawStart": "The strength from which a power law is fitted.",
    "powerLawVerdict": "`bouton strengths --test-power-laws` tests those that are untested.",
}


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
    population = given("population", POPULATIONS[0])

    def draw(answer: Answer) -> dict[str, Any]:
        if (result := answer.result).pairs.empty:
            return {}
        menus = replace(Menus.of(result, ()), first_population=population)
        return {"ccdf": curves.ccdf(result, menus, curves.points(result, menus))}

    whose = f"{subject.type} ({side})" if side else subject.type
    return [
        form,
        Table(
            "strong",
            f"Strong partners of {whose}",
            Call.query("strong-partners", **group, side=side).whole(),
            f"Those with at least {groups['strong'].iloc[0]:g} synapses with a group. That "
            "number is the run's `--strong`, and not a cutoff found below.",
            hidden=["selection"],
            meanings=OF_STRENGTHS,
            headings={"side": "Group", "partnerType": "Type", "cellFraction": "Share of cells"},
            length=10,
        ),
        Table(
            "cutoffs",
            f"Cutoffs of {whose}",
            Call.query("cutoffs", **group, side=side, population=population),
            "Where the distribution of partner strengths bends, with the interval of that knot.",
            hidden=["selection", "population"],
            meanings=OF_CUTOFFS,
            headings={
                **{"side": "Group", "knotLow": "From", "knotHigh": "To"},
                **{"powerLawStart": "Power law from", "powerLawVerdict": "Verdict"},
            },
        ),
        Figures("figure", again, draw),
    ]
