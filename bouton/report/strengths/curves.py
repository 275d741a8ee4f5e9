"""The CCDFs of partner strengths: each with its fits, several overlaid, and their local slopes."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from bouton.analytics.strengths import PowerLaw, Strengths
from bouton.analytics.strengths.curves import POPULATIONS
from bouton.analytics.strengths.fits.histogram import SLOPE_POINTS
from bouton.report.drawing.style import AMBER, BLUE, INK
from bouton.report.strengths.menus import PALETTE, Menus, chosen, strength_axis

MOST_POINTS = 60
"""The most points of a curve."""
FITS = {"chords": "#222222", "two lines": AMBER, "power law": "#6a4c93"}
DASHES = [[], [], [4, 2]]


def points(result: Strengths, menus: Menus) -> pd.DataFrame:
    """A row for each curve's `data` and for each of its fits, with the lists `x` and `y`."""
    fitted = result.cutoffs_of(menus.offered)
    fits = {
        (row // 8, fit["strength"], fit["population"]): fit
        for row, fit in zip(fitted.index, fitted.to_dict("records"), strict=True)
    }
    rows = []
    for (group, strength, population), values, shares in _curves(result, menus.offered):
        kept = values[:-1].searchsorted(np.geomspace(values[0], values[-1], MOST_POINTS))
        kept = np.unique(kept) if len(values) > MOST_POINTS else np.arange(len(values))
        lines = {"data": (values[kept], shares[kept])}
        if fit := fits.get((group, strength, population)):
            lines |= _fitted(fit, values, shares, result.settings.chord_points)
        # The filtered sum starts at `strong` by its definition, and not for want of data.
        complete_from = result.curves[strength.replace("sum_filtered", "max")].complete_from[group]
        curve = menus.labels[group], strength, population, float(complete_from)
        rows += [(*curve, line, _rounded(x), _rounded(y)) for line, (x, y) in lines.items()]
    columns = ["group", "strength", "population", "complete_from", "line", "x", "y"]
    return pd.DataFrame(rows, columns=columns)


def _curves(
    result: Strengths, groups: np.ndarray
) -> Iterator[tuple[tuple[int, str, str], np.ndarray, np.ndarray]]:
    """Each curve's group, strength and population, its values, and the shares at or above them."""
    for strength, curves in result.curves.items():
        for group in groups.tolist():
            rows = slice(*curves.bounds[group : group + 2])
            for population, counts in zip(POPULATIONS, curves.counts[rows].T, strict=True):
                if counts.any():
                    tails = counts[counts > 0][::-1].cumsum()[::-1]
                    values = curves.values[rows][counts > 0]
                    yield (group, strength, population), values, tails / tails[0]


def _fitted(
    fit: dict[Any, Any], values: np.ndarray, shares: np.ndarray, chord_points: tuple[float, ...]
) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    lines = {}
    if pd.notna(fit["flattening"]):
        lines["chords"] = np.array(chord_points), shares[values.searchsorted(chord_points)]
    if pd.notna(fit["knot"]):
        ends = np.array([fit["grid_low"], fit["knot"], fit["grid_high"]], float)
        slopes = np.array([fit["slope_below"], 0, fit["slope_above"]])
        lines["two lines"] = ends, fit["knot_share"] * (ends / fit["knot"]) ** slopes
    if pd.notna(fit["exponent"]):
        law = PowerLaw("ok", fit["power_law_start"], fit["exponent"])
        steps = np.unique(np.geomspace(fit["power_law_start"], values[-1], 12).round())
        heights = law.ccdf(steps) * fit["power_law_tail"] / fit["partners"]
        visible = heights >= shares[-1] / 3
        lines["power law"] = steps[visible], heights[visible]
    return lines


def _rounded(values: np.ndarray) -> list[float]:
    return [value if value % 1 == 0 else float(f"{value:.4g}") for value in values.tolist()]


def ccdf(result: Strengths, menus: Menus, table: pd.DataFrame) -> alt.TopLevelMixin:
    """A panel for each group and strength: the CCDF, its chords and both fits."""
    base = _axes(table)
    data = base.transform_filter("datum.line == 'data'").mark_circle(
        size=20, color=BLUE, opacity=0.6
    )
    fits = (
        base.transform_filter("datum.line != 'data'")
        .mark_line(strokeWidth=1.5)
        .encode(
            alt.Color("line:N", title="Fit").scale(domain=[*FITS], range=[*FITS.values()]),
            alt.StrokeDash("line:N", title="Fit").scale(domain=[*FITS], range=DASHES),
        )
    )
    panels = alt.layer(*_marks(result, table), data.encode(tooltip=_TOOLTIP), fits, data=table)
    chart = panels.properties(width=125, height=110).facet(
        row=alt.Row("group:N", title=None),
        column=alt.Column("strength:N", title=None),
        spacing=12,
    )
    return _with_menus(chart, "partner strengths and their fits", result, menus, table)


def overlay(result: Strengths, menus: Menus, table: pd.DataFrame) -> alt.TopLevelMixin:
    """The CCDFs of several groups on the same axes, in a panel for s_max and one for s_sum."""
    table = table[(table["line"] == "data") & (table["strength"] != "s_sum_filtered")]
    legend = alt.Legend(title=None, columns=3, symbolOpacity=1)
    colour = alt.Color("group:N", legend=legend).scale(range=PALETTE)
    base = _axes(table)
    lines = base.mark_line(strokeWidth=1, opacity=0.7).encode(colour.legend(None))
    data = base.mark_point(filled=True, size=26, opacity=1).encode(
        alt.Fill("group:N", legend=legend).scale(range=PALETTE),
        alt.Shape("group:N", legend=legend),
        tooltip=_TOOLTIP,
    )
    panels = alt.layer(*_marks(result, table), lines, data, data=table)
    chart = panels.properties(width=210, height=210).facet(
        column=alt.Column("strength:N", title=None), spacing=16
    )
    return _with_menus(chart, "partner strengths by group", result, menus, table)


_TOOLTIP = ["group:N", alt.Tooltip("x:Q", title="strength"), alt.Tooltip("y:Q", title="share")]


def _axes(table: pd.DataFrame) -> alt.Chart:
    decades = [10.0**-power for power in range(8)]
    ticks = alt.ExprRef(f"domain('y')[0] > 0.005 ? [1, 0.3, 0.1, 0.03, 0.01] : {decades}")
    shares = alt.Axis(values=ticks, format="~%", grid=False)
    return alt.Chart().encode(
        _strength("x", table),
        alt.Y("y:Q", title="Share at or above", axis=shares).scale(
            type="log", domainMax=1, nice=False, padding=6
        ),
    )


def _strength(column: str, table: pd.DataFrame) -> Any:
    return strength_axis(alt.X, column, "Strength (synapses)", table["x"].explode())


def _marks(result: Strengths, table: pd.DataFrame) -> list[alt.Chart]:
    """A band over the strengths that a threshold has distorted, and a line where strong begins."""
    panel = alt.Chart().transform_aggregate(complete_from="max(complete_from)")
    band = (
        panel.transform_filter("datum.complete_from > 0")
        .mark_rect(color="#e9edf1")
        .encode(_strength("complete_from", table), x2=alt.value(0))
    )
    line = (
        panel.transform_calculate(strong=repr(float(result.settings.strong)))
        .mark_rule(color=INK, strokeDash=[2, 2])
        .encode(_strength("strong", table))
    )
    return [band, line]


def _with_menus(
    chart: alt.FacetChart, text: str, result: Strengths, menus: Menus, table: pd.DataFrame
) -> alt.TopLevelMixin:
    groups, population = menus.groups(), menus.population()
    notes = [f"Dotted: strong, from {result.settings.strong:g}."]
    if table["complete_from"].any():
        lacking = f"connections under {result.threshold:g}"
        if result.sum_threshold > result.threshold:
            lacking = f"partners whose s_sum is under {result.sum_threshold:g}"
        notes.append(f"Shaded: incomplete, since the data lack {lacking}.")
    return (
        chart.transform_filter(chosen(groups, population))
        .transform_flatten(["x", "y"])
        .add_params(*groups, population)
        .properties(title=menus.titled(text, population, *notes), usermeta=menus.hint())
    )


def slopes(result: Strengths, menus: Menus) -> alt.TopLevelMixin:
    """A panel for each group: the CCDFs' slopes from one strength to the next."""
    table = result.slopes
    group = table.index // len(POPULATIONS) % len(result.groups)
    table = table.assign(group=menus.labels[group])[np.isin(group, menus.offered)]
    spans = {f"slope_{low}_{high}": f"{low}–{high}" for low, high in pairwise(SLOPE_POINTS)}
    table = table.rename(columns=spans).drop(columns="side").round(3)
    groups, population = menus.groups(), menus.population()
    return (
        alt.Chart(table, width=210, height=120)
        .transform_filter(chosen(groups, population))
        .transform_fold([*spans.values()], ["span", "slope"])
        .mark_line(point=True)
        .encode(
            alt.X("span:O", title="Strength (synapses)").scale(domain=[*spans.values()]),
            alt.Y("slope:Q", title="Δ ln F / Δ ln m"),
            alt.Color("strength:N", title=None).scale(range=PALETTE),
            alt.Facet("group:N", columns=2, title=None),
            tooltip=["strength:N", "span:O", "slope:Q"],
        )
        .add_params(*groups, population)
        .properties(title=menus.titled("local slopes of the CCDF", population))
        .properties(usermeta=menus.hint())
    )
