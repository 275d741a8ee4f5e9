"""The cliques that were listed: how many, and the cells of the heaviest."""

from __future__ import annotations

from typing import TYPE_CHECKING

import altair as alt
import numpy as np
import pandas as pd

from bouton.analytics.circuits.cell_types import shown
from bouton.report.drawing.style import INK
from bouton.report.topology import by_order

if TYPE_CHECKING:
    from bouton.jobs.cliques import Cliques

MOST_CLIQUES, MOST_CELLS = 30, 30


def figures(result: Cliques) -> dict[str, alt.TopLevelMixin]:
    if not len(result.found):
        return {}
    charts = {"heaviest": _heaviest(result)}
    if result.parameters.order is not None:
        return charts
    title = "Maximal cliques" if result.parameters.maximal else "Cliques"
    return {
        "counts": by_order(np.bincount(result.found.orders).tolist(), title, "Cliques")
    } | charts


def _heaviest(result: Cliques) -> alt.TopLevelMixin:
    """A row a clique and a column a cell, for as many cliques as have few enough cells."""
    first = result.found[:MOST_CLIQUES]
    rows: list[tuple[str, str]] = []
    for rank, (nodes, weight) in enumerate(zip(first, first.weights, strict=True), 1):
        added = [
            (f"#{rank}, weight {weight:,.10g}", cell)
            for cell in shown(result.cells.iloc[list(nodes)])
        ]
        if rows and len({cell for _, cell in rows + added}) > MOST_CELLS:
            break
        rows += added
    table = pd.DataFrame(rows, columns=["clique", "cell"])
    base = alt.Chart(table).encode(
        x=alt.X("cell:N", title="Cell", sort=None, axis=alt.Axis(grid=True, labelLimit=220)),
        y=alt.Y("clique:N", title="Clique", sort=None),
    )
    dots = base.mark_circle(color=INK, size=70, opacity=1).encode(tooltip=["clique:N", "cell:N"])
    return alt.layer(
        base.mark_line(color=INK, strokeWidth=1).encode(detail="clique:N"), dots
    ).properties(
        title="The heaviest cliques and their cells", width=alt.Step(13), height=alt.Step(14)
    )
