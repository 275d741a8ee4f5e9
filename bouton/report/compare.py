"""Connectomes side by side: weights, recurrence, the most changed, stability and topology."""

from __future__ import annotations

from typing import TYPE_CHECKING

import altair as alt
import numpy as np
import pandas as pd

from bouton.analytics.compare.result import FATES
from bouton.analytics.compare.series import STABILITIES
from bouton.analytics.compare.tables import column
from bouton.report.drawing.style import AMBER, BLUE, EXCITATORY, GREY, INK, SHORT_NUMBER, titled
from bouton.text import listing

if TYPE_CHECKING:
    from bouton.analytics.compare import Comparison

MOST_POINTS, MOST_GROUPS = 4000, 25
AXIS = alt.Axis(labelExpr=SHORT_NUMBER, labelSeparation=8)


def figures(result: Comparison) -> dict[str, alt.TopLevelMixin]:
    """`weights`, `recurrence` and `changes`; and `stability`, `topology` and `cavities` if any."""
    charts = {
        "weights": _weights(result),
        "recurrence": _recurrence(result),
        "changes": _changes(result),
    }
    if "stability" in result.table:
        charts["stability"] = _stability(result)
    if result.topology is not None:
        charts["topology"] = _topology(result.topology, result.labels)
    if result.cavities is not None and len(result.cavities):
        charts["cavities"] = _cavities(result.cavities, result.labels)
    return charts


def _weights(result: Comparison) -> alt.TopLevelMixin:
    """A panel for each other. Pairs with the same two weights share a point."""
    own, *others = result.labels
    parts, drawn, whole = [], MOST_POINTS // len(others), True
    for other in others:
        table, differs = result.table, column("differs", other, result.labels)
        points = pd.DataFrame({"x": table[own], "y": table[other], "differs": table[differs]})
        points = points[points["x"] + points["y"] > 0]
        count = points.groupby(["x", "y"])["x"].transform("size")
        points = points.assign(connections=count).drop_duplicates(["x", "y"])
        if len(points) > drawn:  # the table has the most different first
            rest = points.iloc[drawn // 4 :].sample(drawn - drawn // 4, random_state=0)
            points, whole = pd.concat([points.head(drawn // 4), rest]), False
        ends = table.loc[points.index, ["pre", "post"]]
        parts.append(points.assign(other=other, example=ends["pre"] + " → " + ends["post"])[::-1])
    points = pd.concat(parts)
    ticks = [0, *(10 ** np.arange(np.log10(points[["x", "y"]].max(axis=None)) + 1e-9)).tolist()]
    scale, axis = alt.Scale(type="symlog"), alt.Axis(values=ticks, labelExpr=SHORT_NUMBER)
    side = 380 if len(others) == 1 else 200 if len(others) in (2, 4) else 130
    subtitle = "" if whole else "The most different, and a sample of the other pairs of weights."
    return (
        alt.Chart(points, width=side, height=side)
        .mark_circle(size=22, opacity=0.6)
        .encode(
            alt.X("x:Q", title=f"weight, {own}", scale=scale, axis=axis),
            alt.Y(
                "y:Q",
                title=f"weight, {others[0] if len(others) == 1 else 'as the panel says'}",
                scale=scale,
                axis=axis,
            ),
            alt.Color(
                "differs:N",
                title=f"At an FDR of {result.options.fdr:g}",
                legend=alt.Legend(labelExpr="datum.value ? 'differs' : 'within the scatter'"),
                scale=alt.Scale(domain=[False, True], range=[GREY, EXCITATORY]),
            ),
            alt.Facet("other:N", title=None, sort=others, columns=400 // side).header(
                labelExpr="datum.label" if len(others) > 1 else "''"
            ),
            tooltip=["example:N", "x:Q", "y:Q", "connections:Q"],
        )
        .properties(
            title=titled(f"Connections' weights: {own} against {listing(others, 3)}", subtitle)
        )
    )


def _recurrence(result: Comparison) -> alt.TopLevelMixin:
    curves = result.recurrence
    by_other = curves.groupby("other")["recurrence"]
    steps = curves[(by_other.diff() != 0) | by_other.shift(-1).isna()]
    colour = alt.Color("other:N", sort=result.labels[1:], title="against").legend(columns=3)
    weight = alt.X("weight:Q", scale=alt.Scale(type="log", nice=False), axis=AXIS, title="weight")
    chance = alt.Y("recurrence:Q", title="chance of being in both", axis=alt.Axis(format="%"))
    lines = alt.Chart(steps).mark_line(interpolate="step-after").encode(weight, chance, colour)
    reliable = result.agreement.dropna(subset="reliable_90")
    reliable = reliable[["other"]].assign(weight=reliable["reliable_90"], recurrence=0.9)
    marks = alt.Chart(reliable).mark_circle(size=80, opacity=1)
    return alt.layer(
        lines, marks.encode(weight, chance, colour, tooltip=["other:N", "weight:Q"])
    ).properties(title="Recurrence, and the weight at which it reaches 90%", width=440, height=240)


def _changes(result: Comparison) -> alt.TopLevelMixin:
    most = result.changes.drop_duplicates("name").head(MOST_GROUPS).round(3)
    base = alt.Chart(most).encode(alt.Y("name:N", sort=None, title=None), tooltip=list(most))
    title = "share of its synapses that differ (tick: usual at its weights)"
    bars = base.mark_bar(color=BLUE).encode(
        alt.X("change:Q", title=title, axis=alt.Axis(format="%"))
    )
    ticks = base.mark_tick(color=AMBER, thickness=3).encode(alt.X("expected:Q", title=title))
    heading = titled(
        "The cells or types whose wiring differs most",
        "Sorted by the excess over the usual, in standard deviations.",
    )
    return alt.layer(bars, ticks).properties(title=heading, width=340)


def _stability(result: Comparison) -> alt.TopLevelMixin:
    sums = result.table.groupby("stability")[result.labels].sum()
    shares = (sums / sums.sum()).T.rename_axis(index="animal", columns="stability")
    table = shares.stack().rename("share").reset_index()
    table["age"] = table["animal"].map(dict(zip(result.labels, result.options.ages, strict=True)))
    table["animal"] += table["age"].map(" (age {:g})".format)
    scale = alt.Scale(domain=list(STABILITIES), range=[INK, GREY, EXCITATORY, BLUE])
    return (
        alt.Chart(table.sort_values("age"), title="Synapses by the stability of their connection")
        .mark_bar()
        .encode(
            alt.X("share:Q", axis=alt.Axis(format="%"), scale=alt.Scale(domain=[0, 1])),
            alt.Y("animal:N", sort=None, title=None),
            alt.Color("stability:N", scale=scale),
            tooltip=["animal:N", "stability:N", alt.Tooltip("share:Q", format=".1%")],
        )
        .properties(width=320)
    )


def _topology(topology: pd.DataFrame, labels: list[str]) -> alt.TopLevelMixin:
    base = alt.Chart(topology, width=190, height=180).mark_bar()
    base = base.encode(
        alt.X("order:O", axis=alt.Axis(labelAngle=0)),
        alt.XOffset("connectome:N", sort=labels),
        alt.Color("connectome:N", sort=labels).legend(columns=3),
        tooltip=list(topology),
    )
    return alt.hconcat(
        base.encode(alt.Y("cliques:Q", axis=AXIS)),
        base.encode(alt.Y("betti:Q", title="Betti number", axis=AXIS)),
        title="Topology among the shared neurons",
    )


def _cavities(cavities: pd.DataFrame, labels: list[str]) -> alt.TopLevelMixin:
    fates = cavities.melt("order", labels[1:], "other", "fate")
    table = fates.groupby(["order", "other", "fate"]).size().reset_index(name="cavities")
    return (
        alt.Chart(table, width=340)
        .mark_bar()
        .encode(
            alt.X("cavities:Q"),
            alt.Y("other:N", sort=labels[1:], title=None),
            alt.Color("fate:N", scale=alt.Scale(domain=list(FATES), range=[BLUE, AMBER, GREY])),
            alt.Row("order:O"),
            tooltip=list(table),
        )
        .properties(title=f"Cavities of {labels[0]}, by their fate in {listing(labels[1:], 3)}")
    )
