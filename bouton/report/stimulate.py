"""The rates of the cells that respond most, and the spikes of one trial."""

from __future__ import annotations

from typing import TYPE_CHECKING

import altair as alt
import pandas as pd

from bouton.analytics.circuits.cell_types import shown
from bouton.analytics.circuits.neuron import MOST_RECORDED
from bouton.report.drawing.style import AMBER, BLUE, INK, titled

if TYPE_CHECKING:
    from bouton.jobs.stimulate import Stimulation

MOST_SOURCES, MOST_RESPONDERS, MOST_SPIKES = 5, 35, 10_000
ROLES = {"stimulated": AMBER, "responding": BLUE}


def figures(result: Stimulation) -> dict[str, alt.TopLevelMixin]:
    sources = result.table[result.table["stimulated"]].head(MOST_SOURCES).assign(role="stimulated")
    cells = pd.concat([sources, result.responders.head(MOST_RESPONDERS).assign(role="responding")])
    if not len(cells):
        return {}
    cells = cells.assign(cell=shown(cells)).drop(columns=["type", "side", "stimulated"])
    row = alt.Y("cell:N", title=None).scale(domain=cells["cell"].tolist()).axis(labelLimit=260)
    colour = alt.Color("role:N", title=None).scale(domain=list(ROLES), range=list(ROLES.values()))
    stimulated, responding = result.table["stimulated"].sum(), len(result.responders)
    which = f"The fastest {len(sources)} of {stimulated:,} stimulated cells, and "
    which += f"{len(cells) - len(sources)} of {responding:,} that respond."
    which = which if len(cells) < stimulated + responding else ""
    return {
        "rates": _rates(cells, row, colour, which),
        "raster": _raster(result, cells, row, colour).properties(
            title=titled("Spikes of the first trial", which)
        ),
    }


def _rates(cells: pd.DataFrame, row: alt.Y, colour: alt.Color, which: str) -> alt.TopLevelMixin:
    low, high = (cells["rate"] - cells["spread"]).clip(0), cells["rate"] + cells["spread"]
    base = alt.Chart(cells.assign(low=low, high=high)).encode(y=row)
    tooltip = ["cell:N", *(alt.Tooltip(f"{key}:Q", format=".1f") for key in ("rate", "spread"))]
    layers = [
        base.mark_bar().encode(x=alt.X("rate:Q", title="Rate (Hz)"), color=colour, tooltip=tooltip),
        base.mark_rule(color=INK).encode(x="low:Q", x2="high:Q"),
    ]
    about = "Mean and standard deviation over trials"
    if "rate_change" in cells:
        intact = base.transform_calculate(intact="datum.rate - datum.rate_change")
        layers.append(intact.mark_point(color=INK, fill="white", opacity=1).encode(x="intact:Q"))
        about += ". Circles: without silencing"
    title = titled("Firing rates", which, f"{about}.")
    return alt.layer(*layers).properties(title=title, width=260, height=alt.Step(14))


def _raster(result: Stimulation, cells: pd.DataFrame, row: alt.Y, colour: alt.Color) -> alt.Chart:
    spikes = result.spikes[result.spikes["name"].isin(cells["name"])].astype({"name": "str"})
    cut = len(spikes) > MOST_SPIKES or len(result.spikes) >= MOST_RECORDED
    spikes = spikes.head(MOST_SPIKES).merge(cells[["name", "cell", "role"]])
    end = spikes["time"].max() if cut and len(spikes) else result.parameters.seconds
    return (
        alt.Chart(spikes.drop(columns="name"))
        .mark_tick(thickness=1, opacity=1)
        .encode(
            x=alt.X("time:Q", title="Time (s)").scale(domain=[0, end], nice=False).axis(grid=False),
            y=row,
            color=colour,
        )
        .properties(width=260, height=alt.Step(14))
    )
