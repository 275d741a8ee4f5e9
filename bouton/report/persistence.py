"""The barcode over weight, and the number of holes at each threshold."""

from __future__ import annotations

from typing import TYPE_CHECKING

import altair as alt
import numpy as np
import pandas as pd

from bouton.report.drawing.style import AMBER, BLUE, SHORT_NUMBER

if TYPE_CHECKING:
    from bouton.jobs.persistence import Persistence

MOST_BARS, MOST_THRESHOLDS = 200, 300


def figures(result: Persistence) -> dict[str, alt.TopLevelMixin]:
    """The holes by threshold, and a barcode for each order that has a hole."""
    table = result.table
    if not len(table):
        return {}
    thresholds = np.unique(table[["born", "filled"]])
    thresholds = thresholds[~np.isnan(thresholds)]
    lowest = min(thresholds[0], (table["born"] - table["lifetime"]).min())
    scale = alt.Scale(type="log", domain=[thresholds[-1] * 1.1, lowest * 0.8], nice=False)
    barcodes = {
        f"barcode-{order}": _barcode(bars, scale, lowest * 0.8)
        for order, bars in table.groupby("order")
    }
    return {"holes": _holes(table, np.union1d(thresholds, lowest), scale), **barcodes}


def _weight_axis(column: str, scale: alt.Scale) -> alt.X:
    axis = alt.Axis(labelExpr=SHORT_NUMBER, grid=False)
    return alt.X(f"{column}:Q", title="Least weight of a connection", scale=scale, axis=axis)


def _holes(table: pd.DataFrame, thresholds: np.ndarray, scale: alt.Scale) -> alt.TopLevelMixin:
    if len(thresholds) > MOST_THRESHOLDS:
        wanted = np.geomspace(thresholds[0], thresholds[-1], MOST_THRESHOLDS)
        thresholds = np.unique(thresholds[np.searchsorted(thresholds[:-1], wanted)])

    def at_least(values: pd.Series) -> np.ndarray:
        return values.count() - np.searchsorted(np.sort(values.dropna()), thresholds)

    counts = pd.concat(
        pd.DataFrame(
            {
                "order": order,
                "threshold": thresholds,
                "holes": at_least(bars["born"]) - at_least(bars["filled"]),
            }
        )
        for order, bars in table.groupby("order")
    )
    return (
        alt.Chart(counts, title="Holes at each threshold", width=440, height=220)
        .mark_line(point=alt.OverlayMarkDef(size=14))
        .encode(
            _weight_axis("threshold", scale),
            alt.Y("holes:Q", title="Holes", axis=alt.Axis(labelExpr=SHORT_NUMBER, tickMinStep=1)),
            alt.Color("order:N", title="Order"),
            tooltip=["order:N", "threshold:Q", "holes:Q"],
        )
    )


def _barcode(bars: pd.DataFrame, scale: alt.Scale, edge: float) -> alt.TopLevelMixin:
    """A bar a hole, from where it is born to where it is filled, or to the `edge` of the figure."""
    shown = bars[:MOST_BARS].sort_values(["born", "lifetime"], ascending=False)
    rows = shown[["rank", "born", "filled"]].assign(
        row=range(len(shown)),
        end=shown["filled"].fillna(edge),
        fate=np.where(shown["filled"].isna(), "never filled", "filled"),
        closed_by=shown["closed_by"].str.join(", "),
    )
    part = f"the {len(shown)} longest-lived of " if len(shown) < len(bars) else ""
    title = f"Barcode of order {bars['order'].iloc[0]}: {part}{len(bars):,} hole"
    colours = alt.Scale(domain=["filled", "never filled"], range=[BLUE, AMBER])
    return (
        alt.Chart(rows, title=title + "s" * (len(bars) > 1), width=440)
        .properties(height=int(np.clip(6 * len(rows), 40, 2 * MOST_BARS)))
        .mark_rule(strokeWidth=1.5)
        .encode(
            _weight_axis("born", scale),
            alt.X2("end"),
            alt.Y("row:O", axis=None),
            alt.Color("fate:N", title=None, scale=colours),
            tooltip=["rank:Q", "born:Q", "filled:Q", "closed_by:N"],
        )
    )
