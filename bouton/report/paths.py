"""The strongest paths, as a diagram in layers from the sources to the targets."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

import altair as alt
import numpy as np
import pandas as pd

from bouton.analytics.circuits.cell_types import shown
from bouton.report.drawing.style import INK, SIGNS, sign_names

if TYPE_CHECKING:
    from bouton.jobs.paths import Paths

MOST_PATHS = 30


def figures(result: Paths) -> dict[str, alt.TopLevelMixin]:
    return {"diagram": _diagram(result)} if result.routes else {}


def _layout(result: Paths) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A cell stands in the layer of each step at which it is reached. Targets stand last.

    A connection that skips layers has a row of its own in each, and so passes through no cell.
    """
    routes, labels = result.routes[:MOST_PATHS], shown(result.cells)
    last = max(map(len, routes)) - 1
    places: dict[tuple[int, object], int] = {}
    ends: list[tuple[int, int]] = []
    step_of_line: list[int] = []
    first_step = 0
    for route in routes:
        *before, target = (labels[cell] for cell in route)
        passing = [(len(before), *route[-2:])] * (last - len(before))
        stops = enumerate([*before, *passing, target])
        ends += pairwise([places.setdefault(stop, len(places)) for stop in stops])
        step_of_line += [first_step + min(line, len(before) - 1) for line in range(last)]
        first_step += len(before)
    cells = pd.DataFrame(
        [(x, cell if isinstance(cell, str) else None) for x, cell in places], columns=["x", "cell"]
    )
    layers = cells.groupby("x")["x"]
    cells["y"] = (layers.cumcount() + 0.5) / layers.transform("size")
    pre, post = (cells.iloc[list(rows)].reset_index(drop=True) for rows in zip(*ends, strict=True))
    steps = result.steps.iloc[step_of_line].reset_index(drop=True)
    named = np.array([(labels[a], labels[b]) for route in routes for a, b in pairwise(route)])
    lines = pre[["x", "y"]].assign(
        x2=post["x"],
        y2=post["y"],
        pre=named[step_of_line, 0],
        post=named[step_of_line, 1],
        synapses=steps["weight"],
        share=steps["share"],
        sign=sign_names(steps["sign"]),
    )
    return cells, lines.drop_duplicates()


def _diagram(result: Paths) -> alt.TopLevelMixin:
    cells, lines = _layout(result)
    last, rows_in_layer = int(cells["x"].max()), int(cells["x"].value_counts().max())
    cells = cells.dropna(subset="cell")
    x = alt.X("x:Q", axis=None, scale=alt.Scale(domain=[0, last], nice=False))
    y = alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[1, 0]))
    connections = (
        alt.Chart(lines)
        .mark_rule(opacity=0.7)
        .encode(
            x=x,
            y=y,
            x2="x2:Q",
            y2="y2:Q",
            color=alt.Color("sign:N", title="Sign")
            .scale(domain=list(SIGNS), range=list(SIGNS.values()))
            .legend(orient="bottom"),
            strokeDash=alt.StrokeDash("sign:N", title="Sign")
            .scale(domain=list(SIGNS), range=[[], [7, 3], [2, 2]])
            .legend(orient="bottom"),
            strokeWidth=alt.StrokeWidth("share:Q", title="Share of the input")
            .scale(domain=[0, lines["share"].max()], range=[0.4, 7])
            .legend(
                orient="bottom",
                format="~%",
                tickCount=4,
                symbolStrokeColor=INK,
                symbolType="stroke",
            ),
            tooltip=[
                "pre:N",
                "post:N",
                "synapses:Q",
                alt.Tooltip("share:Q", format=".2%"),
                "sign:N",
            ],
        )
    )
    layers = [connections, alt.Chart(cells).mark_circle(color=INK, size=70, opacity=1).encode(x, y)]
    for rows, place in (
        (cells["x"] == 0, {"align": "right", "dx": -8}),
        (cells["x"].between(1, last - 1), {"dy": -11}),
        (cells["x"] == last, {"align": "left", "dx": 8}),
    ):
        names = alt.Chart(cells[rows]).encode(x, y, text="cell:N")
        layers += [
            names.mark_text(stroke="white", strokeWidth=3, **place),
            names.mark_text(**place),
        ]
    count = min(len(result.routes), MOST_PATHS)
    return alt.layer(*layers).properties(
        title=f"The {count} strongest paths, from left to right" if count > 1 else "The path",
        width=last * max(150, 6 * int(cells["cell"].str.len().max())),
        height=max(160, 32 * rows_in_layer),
    )
