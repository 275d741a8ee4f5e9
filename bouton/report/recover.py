"""Figures of a recovery: its matrix beside the anatomy, its coverage, and their agreement."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import altair as alt
import numpy as np
import pandas as pd

from bouton.report.style import AMBER, EXCITATORY, GREY, INHIBITORY

if TYPE_CHECKING:
    from bouton.analytics.recovery import Recovery

MOST_NEURONS = 100
"""A larger matrix is cut down to the neurons that matter most to its figure."""
SIDE = 380


def figures(result: Recovery) -> dict[str, alt.TopLevelMixin]:
    charts = {"matrix": _matrices(result), "coverage": _coverage(result)}
    if result.agreement:
        charts["agreement"] = _agreement(result)
    return charts


def _matrices(result: Recovery) -> alt.TopLevelMixin:
    weights = np.where(result.edges | np.isnan(result.weights), result.weights, 0)
    strength = np.abs(np.nan_to_num(weights))
    shown = _foremost(strength.sum(axis=0) + strength.sum(axis=1))
    most = float(strength.max()) or 1
    scale = alt.Scale(domain=[0, most], range=["#fbeef0", EXCITATORY], interpolate="rgb")
    if (weights < 0).any():
        colours = [INHIBITORY, "white", EXCITATORY]
        scale = alt.Scale(domain=[-most, 0, most], range=colours, interpolate="rgb")
    title = "Recovered: none, the data do not support it" if result.withheld else "Recovered"
    panels = [_matrix(result, weights, shown, "weight", scale).properties(title=title)]
    if not np.isnan(result.anatomy).all():
        counts = alt.Scale(type="sqrt", range=["#ddd9ee", "#2b1d66"])
        anatomy = _matrix(result, result.anatomy, shown, "synapses", counts)
        panels.append(anatomy.properties(title="Anatomy"))
    return (
        alt.hconcat(*panels)
        .resolve_scale(color="independent")
        .properties(
            title=_title(
                result,
                "Connectivity recovered from activity",
                "Grey is unknown: never seen together, or not in the anatomy.",
                "with the strongest weights",
            )
        )
    )


def _coverage(result: Recovery) -> alt.TopLevelMixin:
    found = result.identifiability
    counts = np.where(result.together > 0, result.together, np.nan)
    shown = _foremost((1 / (0.1 + result.together)).sum(axis=0))
    scale = alt.Scale(scheme="yellowgreenblue", domainMin=0)
    unseen = f"Grey is never together: {found.unseen_pairs:,} of {found.pairs:,} pairs."
    return _matrix(result, counts, shown, "recordings", scale, ("Neuron", "Neuron")).properties(
        title=_title(result, "Recordings that saw each pair", unseen, "seen least")
    )


def _agreement(result: Recovery) -> alt.TopLevelMixin:
    match: Any = result.agreement
    scores = pd.DataFrame(
        {
            "source": ["Recovered", "Plain correlation", "Chance"],
            "AUROC": [match.auroc, match.correlation_auroc, 0.5],
            "Precision": [match.precision, match.correlation_precision, match.chance],
        }
    )
    colours = alt.Scale(domain=list(scores["source"]), range=["#2b1d66", AMBER, GREY])
    base = alt.Chart(scores, width=260).encode(alt.Y("source:N", sort=None, title="Score from"))
    panels = [
        base.mark_bar().encode(
            alt.X(f"{measure}:Q", scale=alt.Scale(domain=[0, 1])),
            alt.Color("source:N", scale=colours, legend=None),
            tooltip=["source:N", alt.Tooltip(f"{measure}:Q", format=".3f")],
        )
        for measure in ("AUROC", "Precision")
    ]
    pairs = f"On {match.pairs:,} ordered pairs, with no use of the anatomy as a prior."
    return alt.hconcat(*panels, title=_title(result, "Agreement with the anatomy", pairs))


def _foremost(importance: np.ndarray) -> np.ndarray:
    return np.sort(np.argsort(-importance, kind="stable")[:MOST_NEURONS])


def _title(result: Recovery, text: str, subtitle: str, kept: str | None = None) -> alt.Title:
    lines = [subtitle]
    if kept and len(result.names) > MOST_NEURONS:
        lines.append(f"The {MOST_NEURONS} of {len(result.names):,} neurons {kept}.")
    return alt.Title(text + " (simulated)" * result.simulated, subtitle=lines, anchor="start")


def _matrix(
    result: Recovery,
    values: np.ndarray,
    shown: np.ndarray,
    quantity: str,
    scale: alt.Scale,
    axes: tuple[str, str] = ("From", "To"),
) -> alt.LayerChart:
    """A cell for each value that is not 0, grey where it is NaN."""
    names = np.array(result.names, dtype=object)[shown]
    values = values[np.ix_(shown, shown)]
    post, pre = np.nonzero(values)
    rounded = [None if np.isnan(each) else float(f"{each:.3g}") for each in values[post, pre]]
    cells = [
        {"from": source, "to": target, quantity: value}
        for source, target, value in zip(names[pre], names[post], rounded, strict=True)
    ]
    everyone = alt.Scale(domain=list(names))
    axis = alt.Axis(labelFontSize=8, labelOverlap="greedy", labelSeparation=1, ticks=False)
    base = (
        alt.Chart()
        .mark_rect(color=GREY)
        .encode(
            alt.X("from:N", scale=everyone, axis=axis, title=axes[0]),
            alt.Y("to:N", scale=everyone, axis=axis, title=axes[1]),
            tooltip=["from:N", "to:N", f"{quantity}:Q"],
        )
    )
    known = base.encode(alt.Color(f"{quantity}:Q", scale=scale, title=quantity.capitalize()))
    unknown = base.transform_filter(f"!isValid(datum.{quantity})")
    return alt.LayerChart(layer=[known, unknown], data={"values": cells}, width=SIDE, height=SIDE)
