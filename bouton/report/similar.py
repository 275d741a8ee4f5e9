"""The cells most like one and, for a set, a clustered heat map with its dendrogram."""

from __future__ import annotations

from typing import TYPE_CHECKING

import altair as alt
import numpy as np
import pandas as pd

from bouton.report.drawing.style import BLUE, INK

if TYPE_CHECKING:
    from bouton.jobs.similar import Similar

MOST_BARS, MOST_ROWS, MOST_LABELLED = 30, 150, 70


def figures(result: Similar) -> dict[str, alt.TopLevelMixin]:
    """`nearest` and, for a set that is clustered, `clusters`."""
    charts = {"nearest": _nearest(result)} if len(result.table) else {}
    if result.matrix is not None and result.linkage is not None and result.leaves is not None:
        charts["clusters"] = _clusters(result.sources, result.matrix, result.linkage, result.leaves)
    return charts


def _labels(cells: pd.DataFrame) -> pd.Series:
    """A numeric id comes with its type and side."""
    about = (cells["type"].fillna("") + " " + cells["side"].fillna("")).str.strip()
    described = cells["name"].str.isdigit() & (about != "")
    return cells["name"].mask(described, cells["name"] + " (" + about + ")")


def _nearest(result: Similar) -> alt.TopLevelMixin:
    table = result.table
    if len(result.sources) > 1:
        best = table.loc[table["rank"] == 1, "similarity"]
        counts, edges = np.histogram(best, 50, (0, 1))
        bins = pd.DataFrame({"low": edges[:-1], "high": edges[1:], "sources": counts})
        return (
            alt.Chart(bins, title="Each source's similarity to its nearest cell", width=420)
            .mark_bar(color=BLUE)
            .encode(alt.X("low:Q", bin="binned", title="similarity"), x2="high:Q", y="sources:Q")
        )
    shown = table.head(MOST_BARS)
    bars = pd.DataFrame({"cell": _labels(shown), "similarity": shown["similarity"]})
    title = f"The cells wired most like {_labels(result.sources).iloc[0]}"
    return (
        alt.Chart(bars, title=title, width=230)
        .mark_bar(color=BLUE)
        .encode(
            alt.X("similarity:Q", scale=alt.Scale(domain=[0, 1])),
            alt.Y("cell:N", sort=None, title=None, axis=alt.Axis(labelLimit=260)),
            tooltip=list(bars),
        )
    )


def _clusters(
    cells: pd.DataFrame, matrix: np.ndarray, linkage: np.ndarray, leaves: np.ndarray
) -> alt.TopLevelMixin:
    """In a large set, evenly spaced cells stand for their neighbours in the heat map."""
    shown = leaves[np.unique(np.linspace(0, len(leaves) - 1, MOST_ROWS).round().astype(int))]
    names = _labels(cells).to_numpy(object)[shown]
    pairs = pd.DataFrame({"a": names.repeat(len(names)), "b": np.tile(names, len(names))})
    pairs["similarity"] = matrix[np.ix_(shown, shown)].ravel().round(3)
    size = min(18 * len(names), 640)
    axis = alt.Axis(labelLimit=320, labelFontSize=9) if len(names) <= MOST_LABELLED else None
    heat = (
        alt.Chart(pairs, width=size, height=size)
        .mark_rect()
        .encode(
            alt.X("a:N", scale=alt.Scale(domain=names.tolist()), title=None, axis=axis),
            alt.Y("b:N", scale=alt.Scale(domain=names.tolist()), title=None, axis=axis),
            alt.Color("similarity:Q", scale=alt.Scale(domain=[0, 1], scheme="viridis")),
            tooltip=list(pairs),
        )
    )
    across = alt.Scale(domain=[-0.5, len(leaves) - 0.5], nice=False, zero=False)
    tree = (
        alt.Chart(_branches(linkage, leaves), width=size, height=110)
        .mark_rule(color=INK)
        .encode(
            alt.X("x:Q", scale=across, axis=None),
            alt.Y("y:Q", title="1 − similarity", axis=alt.Axis(grid=False, tickCount=3)),
            x2="x2:Q",
            y2="y2:Q",
        )
    )
    part = f"The heat map has {len(shown)} of {len(leaves):,} cells." * (len(shown) < len(leaves))
    title = alt.Title("The sources, clustered by average linkage", subtitle=part)
    return alt.vconcat(tree, heat, spacing=2, title=title)


def _branches(linkage: np.ndarray, leaves: np.ndarray) -> pd.DataFrame:
    """The three straight lines of each merge."""
    places, heights, lines = np.argsort(leaves).tolist(), [0.0] * len(leaves), []
    for first, second, height, _ in linkage.tolist():
        left, right = places[int(first)], places[int(second)]
        lines += [
            (left, heights[int(first)], left, height),
            (right, heights[int(second)], right, height),
            (left, height, right, height),
        ]
        places.append((left + right) / 2)
        heights.append(height)
    return pd.DataFrame(lines, columns=["x", "y", "x2", "y2"]).round(4)
