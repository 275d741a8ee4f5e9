"""Figures of a recovery: coupling and directed weights beside the anatomy, and coverage."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import altair as alt
import numpy as np
import pandas as pd

from bouton.report.drawing.style import AMBER, EXCITATORY, GREY, INHIBITORY, titled

if TYPE_CHECKING:
    from bouton.analytics.recovery import Recovery

MOST_NEURONS = 90
"""A larger matrix is cut down to the neurons that matter most to its figure."""
SIDE = 360
SYNAPSES = alt.Scale(type="sqrt", range=["#ddd9ee", "#2b1d66"])


def figures(result: Recovery) -> dict[str, alt.TopLevelMixin]:
    """Draw a recovery.

    Parameters
    ----------
    result
        What `recover` returned.

    Returns
    -------
    dict
        Altair charts: `coupling`, the directed `matrix` and `coverage`. With anatomy, also the
        coupling's `precision` and, unless they are withheld, the directed weights' `agreement`.

    Examples
    --------
    >>> from bouton.analytics.recovery import Protocol, recover, simulate
    >>> list(figures(recover(simulate(8, Protocol(recordings=5, steps=100)).recordings)))
    ['coupling', 'matrix', 'coverage']
    """
    charts = {"coupling": _coupling(result)}
    if result.coupling_agreement:
        charts["precision"] = _precision(result)
    charts |= {"matrix": _drives(result), "coverage": _coverage(result)}
    if result.agreement and not result.withheld:
        charts["agreement"] = _agreement(result)
    return charts


def _coupling(result: Recovery) -> alt.TopLevelMixin:
    """The reliable pairs beside connections of any kind."""
    found, axes = result.undirected, ("Neuron", "Neuron")
    strength = np.where(found.reliable | (result.together == 0), found.strength, 0)
    shown = _foremost(np.nansum(strength, axis=0))
    scale = alt.Scale(domainMin=0, range=["#cfe3d4", "#0b4d22"], interpolate="rgb")
    panels = [_matrix(result, strength, shown, "strength", scale, axes, "Reliable coupling")]
    if not np.isnan(result.undirected_anatomy).all():
        wiring, title = result.undirected_anatomy, "Anatomy, in either direction"
        panels.append(_matrix(result, wiring, shown, "synapses", SYNAPSES, axes, title))
    return _beside(result, panels, "Undirected coupling", "with the most coupling")


def _precision(result: Recovery) -> alt.TopLevelMixin:
    """How many of the highest-ranked pairs are connected, for coupling and for correlation."""
    strength, wiring = result.undirected.strength, result.undirected_anatomy
    judged = np.triu(~np.isnan(strength + result.correlation + wiring))
    wired = wiring[judged] > 0
    counts = np.unique(np.geomspace(min(10, len(wired)), len(wired), 60).round().astype(int))

    def precision(scores: np.ndarray) -> np.ndarray:
        return np.cumsum(wired[np.argsort(-scores[judged], kind="stable")])[counts - 1] / counts

    curves = {
        "pairs": counts,
        "Coupling": precision(strength),
        "Plain correlation": precision(np.abs(result.correlation)),
        "Chance": wired.mean(),
    }
    table = pd.DataFrame(curves).melt("pairs", var_name="source", value_name="precision")
    colours = alt.Scale(domain=list(curves)[1:], range=["#0b4d22", AMBER, GREY])
    subtitle = f"Of {len(wired):,} pairs seen together. A connection of any kind counts."
    title = _title(result, "Are the most coupled pairs connected?", subtitle)
    return (
        alt.Chart(table, width=SIDE, height=240, title=title)
        .mark_line()
        .encode(
            alt.X("pairs:Q", scale=alt.Scale(type="log", nice=False), title="Highest-ranked pairs"),
            alt.Y("precision:Q", scale=alt.Scale(domain=[0, 1]), title="Share connected"),
            alt.Color("source:N", scale=colours, title="Ranked by"),
            tooltip=["source:N", "pairs:Q", alt.Tooltip("precision:Q", format=".2f")],
        )
    )


def _drives(result: Recovery) -> alt.TopLevelMixin:
    """The reported directed weights beside the anatomy."""
    weights = np.where(result.edges | np.isnan(result.weights), result.weights, 0)
    strength = np.abs(np.nan_to_num(weights))
    shown = _foremost(strength.sum(axis=0) + strength.sum(axis=1))
    most = float(strength.max()) or 1
    scale = alt.Scale(domain=[0, most], range=["#fbeef0", EXCITATORY], interpolate="rgb")
    if (weights < 0).any():
        colours = [INHIBITORY, "white", EXCITATORY]
        scale = alt.Scale(domain=[-most, 0, most], range=colours, interpolate="rgb")
    title = "Drives: none, the data do not support them" if result.withheld else "Drives"
    panels = [_matrix(result, weights, shown, "weight", scale, title=title)]
    if not np.isnan(result.anatomy).all():
        panels.append(_matrix(result, result.anatomy, shown, "synapses", SYNAPSES, title="Anatomy"))
    return _beside(result, panels, "Directed weights", "with the strongest weights")


def _beside(
    result: Recovery, panels: list[alt.LayerChart], text: str, kept: str
) -> alt.TopLevelMixin:
    unknown = "Grey is unknown: never seen together, or not in the anatomy."
    title = _title(result, text, unknown, kept)
    return alt.hconcat(*panels, title=title).resolve_scale(color="independent")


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
            "source": ["Drives", "Plain correlation", "Chance"],
            "AUROC": [match.auroc, match.correlation_auroc, 0.5],
            "Precision": [match.precision, match.correlation_precision, match.chance],
        }
    )
    colours = alt.Scale(domain=list(scores["source"]), range=["#2b1d66", AMBER, GREY])
    base, source = alt.Chart(scores, width=170), alt.Y("source:N", sort=None, title="Score from")
    panels = [
        base.mark_bar().encode(
            alt.X(f"{measure}:Q", scale=alt.Scale(domain=[0, 1])),
            source if measure == "AUROC" else source.axis(None),
            alt.Color("source:N", scale=colours, legend=None),
            tooltip=["source:N", alt.Tooltip(f"{measure}:Q", format=".3f")],
        )
        for measure in ("AUROC", "Precision")
    ]
    pairs = f"On {match.pairs:,} ordered pairs, with no use of the anatomy as a prior."
    return alt.hconcat(*panels, title=_title(result, "Directed weights against the anatomy", pairs))


def _foremost(importance: np.ndarray) -> np.ndarray:
    """The neurons to draw: the most important, in the order of their names."""
    return np.sort(np.argsort(-importance, kind="stable")[:MOST_NEURONS])


def _title(result: Recovery, text: str, subtitle: str, kept: str | None = None) -> alt.Title:
    lines = [subtitle]
    if kept and len(result.names) > MOST_NEURONS:
        lines.append(f"The {MOST_NEURONS} of {len(result.names):,} neurons {kept}.")
    return titled(text + " (simulated)" * result.simulated, *lines)


def _matrix(
    result: Recovery,
    values: np.ndarray,
    shown: np.ndarray,
    quantity: str,
    scale: alt.Scale,
    axes: tuple[str, str] = ("From", "To"),
    title: str | alt.Title = "",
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
    axis = alt.Axis(labelFontSize=9, labelOverlap="greedy", labelSeparation=1, ticks=False)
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
    return alt.LayerChart(
        layer=[known, unknown], data={"values": cells}, width=SIDE, height=SIDE, title=title
    )
