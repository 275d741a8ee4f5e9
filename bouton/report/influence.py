"""Influence on the types that get most of it: in all, and step by step."""

from __future__ import annotations

from typing import TYPE_CHECKING

import altair as alt
import numpy as np
import pandas as pd

from bouton.analytics.circuits.influence import PARTS
from bouton.jobs._shared.signed_wiring import described
from bouton.report.drawing.style import INK, SIGNS, titled
from bouton.text import plural

if TYPE_CHECKING:
    from bouton.jobs.influence import Influence

MOST_TYPES, MOST_STEPS = 30, 12
COLOURS = dict(zip(PARTS, SIGNS.values(), strict=True))


def figures(result: Influence) -> dict[str, alt.TopLevelMixin]:
    totals = result.totals("type")
    types = totals.head(MOST_TYPES)
    if not len(types):
        return {}
    axis = alt.Y("name:N", title="Type", scale=alt.Scale(domain=types["name"].unique().tolist()))
    what = "Mean influence of a type's cells" if result.upstream else "Influence on each type"
    about = [_question(result)]
    about += [f"The first {len(types)} of {len(totals):,} types."] * (len(types) < len(totals))
    charts = {}
    steps = result.steps("type")
    steps = steps[steps["name"].isin(types["name"]) & (steps["step"] <= MOST_STEPS)]
    if len(steps) and not result.parameters.steady_state:
        charts["steps"] = _heat_map(
            steps, axis, titled(f"{what}, by step", *about, "Colours are logarithmic.")
        )
    charts["types"] = _bars(types, axis, "").properties(title=titled(what, *about))
    if result.parameters.silence:
        charts["change"] = _bars(types, axis, "_change").properties(
            title=titled("What silencing changes", *about)
        )
    return charts


def _question(result: Influence) -> str:
    """Such as `From ASH (2 cells), within 5 steps.`"""
    asked, counts = result.parameters, result.counts
    sets = {
        "from": (asked.source, asked.source_side, counts["source"]),
        "on": (asked.target, asked.target_side, counts["target"]),
        "silencing": (asked.silence, None, counts["silence"]),
    }
    parts = [f"{word} {described(*cells)}" for word, cells in sets.items() if cells[0]]
    steps = f"within {plural(len(result.by_step), 'step')}"
    text = ", ".join([*parts, "at steady state" if asked.steady_state else steps])
    return f"{text[0].upper()}{text[1:]}."


def _heat_map(steps: pd.DataFrame, axis: alt.Y, title: alt.Title) -> alt.TopLevelMixin:
    """The three parts share the range of their colours, which spans three powers of ten."""
    most = float(steps[list(PARTS)].to_numpy().max())
    maps: list[alt.Chart] = []
    order = list(range(1, int(steps["step"].max()) + 1))
    for part, colour in COLOURS.items():
        scale = alt.Scale(
            type="log",
            domain=[most / 1000, most],
            range=["#f7f7f7", INK if part == "unsigned" else colour],
            interpolate="rgb",
            clamp=True,
        )
        maps.append(
            alt.Chart(steps.loc[steps[part] > 0, ["name", "step", part]], title=part.title())
            .mark_rect()
            .encode(
                x=alt.X("step:O", title="Step")
                .scale(domain=order)
                .axis(labelAngle=0, labelOverlap=True),
                y=axis.axis(None) if maps else axis,
                color=alt.Color(f"{part}:Q", title=None, scale=scale).legend(
                    orient="bottom", gradientLength=90, format=".1~r", values=[most / 1000, most]
                ),
                tooltip=["name:N", "step:O", alt.Tooltip(f"{part}:Q", format=".3g")],
            )
            .properties(width=110, height=alt.Step(14))
        )
    return alt.hconcat(*maps, title=title).resolve_scale(color="independent")


def _bars(types: pd.DataFrame, axis: alt.Y, ending: str) -> alt.Chart:
    parts = types[["name"]].assign(**{part: types[part + ending] for part in PARTS})
    parts = parts.melt("name", var_name="part", value_name="influence")
    return (
        alt.Chart(parts.assign(order=np.repeat(range(len(PARTS)), len(types))))
        .mark_bar()
        .encode(
            x=alt.X("influence:Q", title="Change in influence" if ending else "Influence"),
            y=axis,
            color=alt.Color("part:N", title=None).scale(domain=PARTS, range=list(COLOURS.values())),
            order="order:Q",
            tooltip=["name:N", "part:N", alt.Tooltip("influence:Q", format=".3g")],
        )
        .properties(width=360, height=alt.Step(14))
    )
