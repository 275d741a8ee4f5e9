"""The strongest paths, as a diagram in layers from the sources to the targets."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

import altair as alt
import numpy as np
import pandas as pd

from bouton.analytics.circuits.cell_types import shown
from bouton.report.drawing.style import INK, SIGNS

if TYPE_CHECKING:
    from bouton.jobs.paths import Paths

MOST_PATHS = 30
SIGN_NAMES = {1: "excitatory", -1: "inhibitory", 0: "unknown"}


def figures(result: Paths) -> dict[str, alt.TopLevelMixin]:
    return {"diagram": _diagram(result)} if result.routes else {}


def _layout(result: Paths) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A cell stands in the layer of each step at which it is reached. Targets stand last."""
    routes, labels = result.routes[:MOST_PATHS], shown(result.cells)
    last = max(map(len, routes)) - 1
    places: dict[tuple[int, int], int] = {}
    ends: list[tuple[int, int]] = []
    for route in routes:
        stops = [*enumerate(route[:-1]), (last, route[-1])]
        numbers = [places.setdefault(stop, len(places)) for stop in stops]
        ends += pairwise(numbers)
    cells = pd.DataFrame([(x, labels[cell]) for x, cell in places], columns=["x", "cell"])
    layers = cells.groupby("x")["x"]
    # Every other layer is shifted a little, so that a line that skips one misses its cells.
    shift = np.where((cells["x"] % 2 == 1) & (cells["x"] < last), 0.8, 0.5)
    cells["y"] = (layers.cumcount() + shift) / layers.transform("size")
    pre, post = (cells.iloc[list(rows)].reset_index(drop=True) for rows in zip(*ends, strict=True))
    steps = result.steps[: len(ends)]
    lines = pre[["x", "y"]].assign(
        x2=post["x"],
        y2=post["y"],
        pre=pre["cell"],
        post=post["cell"],
        synapses=steps["weight"],
        share=steps["share"],
        sign=steps["sign"].fillna(0).map(SIGN_NAMES),
    )
    return cells, lines.drop_duplicates()


def _diagram(result: Paths) -> alt.TopLevelMixin:
    cells, lines = _layout(result)
    last = int(cells["x"].max())
    x = alt.X("x:Q", axis=None, scale=alt.Scale(domain=[0, last], nice=False))
    y = alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[1, 0]))
    connections = (
        alt.Chart(lines)
        .mark_rule(opacity=0.7, strokeCap="round")
        .encode(
            x=x,
            y=y,
            x2="x2:Q",
            y2="y2:Q",
            color=alt.Color("sign:N", title="Sign")
            .scale(domain=list(SIGNS), range=list(SIGNS.values()))
            .legend(orient="bottom"),
            strokeWidth=alt.StrokeWidth("share:Q", title="Share of the input")
            .scale(type="sqrt", range=[0.5, 7])
            .legend(orient="bottom", format="~%", tickCount=4, symbolStrokeColor=INK),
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
        height=max(160, 32 * int(cells["x"].value_counts().max())),
    )
