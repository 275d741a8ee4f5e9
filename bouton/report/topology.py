"""Clique counts and Betti numbers: by order, by threshold and beside random networks."""

from __future__ import annotations

from typing import TYPE_CHECKING

import altair as alt
import numpy as np
import pandas as pd

from bouton.analytics.circuits.cell_types import shown
from bouton.report.drawing.style import GREY, INK, titled

if TYPE_CHECKING:
    from bouton.jobs.topology import Topology

MOST_CELLS, MOST_ORDERS, MOST_RANDOM = 30, 40, 200
ORDER = alt.X(
    "order:O", title="Order", axis=alt.Axis(labelAngle=0, labelOverlap=True, labelSeparation=4)
)


def figures(result: Topology) -> dict[str, alt.TopLevelMixin]:
    kind = "Directed " if result.parameters.directed else ""
    cut = result.survey.left_out.split(". ")[0]
    charts = {
        "counts": by_order(result.cliques, f"{kind}cliques".capitalize(), "Cliques"),
        "betti": by_order(_holes(result), f"{kind}Betti numbers", "Holes", cut),
    }
    if len(result.cliques) > 1:
        charts["participation"] = _participation(result)
    if result.surveys:
        charts["thresholds"] = _thresholds(result)
    if result.contrasts:
        charts["random"] = _random(result)
    return charts


def by_order(numbers: list[int], title: str, label: str, subtitle: str = "") -> alt.TopLevelMixin:
    """Bars on a logarithmic axis that has a zero. Exact figures travel as text."""
    table = pd.DataFrame(
        {"order": range(len(numbers)), "size": _floats(numbers), label: _texts(numbers)}
    )
    labelled = len(numbers) * (2 + len(f"{max(numbers, default=0):,}")) <= 80
    base = alt.Chart(table).encode(
        x=ORDER, y=_count_axis("size", label, table["size"]), tooltip=["order:O", f"{label}:N"]
    )
    layers = [base.mark_bar(color=INK)]
    if labelled:
        layers.append(base.mark_text(dy=-6).encode(text=f"{label}:N"))
    width = min(440, max(160, len(numbers) * (48 if labelled else 20)))
    return alt.layer(*layers).properties(title=titled(title, subtitle), width=width, height=220)


def _holes(result: Topology) -> list[int]:
    """The Betti numbers, with one of the zeros that end a whole list."""
    shown = len(np.trim_zeros(result.betti, "b")) + 1 if result.survey.all_betti else None
    return result.betti[:shown]


def _participation(result: Topology) -> alt.TopLevelMixin:
    orders = np.unique(np.linspace(1, len(result.cliques) - 1, MOST_ORDERS).round().astype(int))
    shares = (
        result.members[:, orders] / np.array(result.cliques, result.members.dtype)[orders]
    ).astype(float)
    top = np.argsort(-shares.sum(axis=1), kind="stable")[:MOST_CELLS]
    names = shown(result.cells.iloc[top])
    table = pd.DataFrame(
        {
            "cell": np.repeat(names, len(orders)),
            "order": np.tile(orders, len(top)),
            "share": shares[top].ravel().round(5),
            "cliques": _texts(result.members[top][:, orders].ravel().tolist()),
        }
    )
    colour = alt.Color(
        "share:Q",
        title="Share of cliques",
        scale=alt.Scale(scheme="purples", type="sqrt", zero=True),
        legend=alt.Legend(format="%"),
    )
    return (
        alt.Chart(table, title="The cells in the largest share of cliques")
        .mark_rect()
        .encode(
            x=ORDER,
            y=alt.Y("cell:N", title="Cell", sort=names).axis(labelLimit=220),
            color=colour,
            tooltip=["cell:N", "order:O", "cliques:N"],
        )
        .properties(width=min(270, max(160, 32 * len(orders))), height=alt.Step(14))
    )


def _thresholds(result: Topology) -> alt.TopLevelMixin:
    """An order that a threshold leaves out has no point there. One with no clique has a zero."""
    highest = max(len(np.trim_zeros(each.betti, "b")) for each in result.surveys.values())
    rows = [
        (least, order, holes)
        for least, each in result.surveys.items()
        for order, holes in enumerate((each.betti + [0] * highest * each.all_betti)[:highest])
    ]
    table = pd.DataFrame(rows, columns=["threshold", "order", "holes"])
    return (
        alt.Chart(table, title="Betti numbers by least weight")
        .mark_line(point=True)
        .encode(
            x=alt.X("threshold:Q", title="Least weight of a connection"),
            y=_count_axis("holes", "Holes", table["holes"]),
            color=alt.Color("order:O", title="Order", scale=alt.Scale(scheme="viridis")),
            tooltip=["threshold:Q", "order:O", "holes:Q"],
        )
        .properties(width=420, height=260)
    )


def _random(result: Topology) -> alt.TopLevelMixin:
    panels = []
    for measure, label in (("cliques", "Cliques"), ("betti", "Holes")):
        chosen = [each for each in result.contrasts if each.measure == measure]
        last = max((each.order for each in chosen if each.observed or each.varies), default=0)
        rows = [
            (each.order, network, number)
            for each in chosen[: min(last + 1, 2 * MOST_ORDERS)]
            for network, numbers in (
                ("random", sorted(set(each.random[:MOST_RANDOM]))),
                ("observed", [each.observed]),
            )
            for number in _floats(numbers)
        ]
        table = pd.DataFrame(rows, columns=["order", "network", "size"])
        networks = ["observed", "random"]
        panels.append(
            alt.Chart(table)
            .mark_point(filled=True, size=60, opacity=0.8)
            .encode(
                x=ORDER,
                y=_count_axis("size", label, table["size"]),
                color=alt.Color(
                    "network:N",
                    title="Network",
                    scale=alt.Scale(domain=networks, range=["#4b2e83", GREY]),
                ),
                tooltip=["order:O", "network:N", alt.Tooltip("size:Q", title=label)],
            )
            .properties(width=180, height=200)
        )
    title = f"Beside {result.parameters.random:,} random networks of the same degrees"
    return alt.hconcat(*panels, title=title)


def _count_axis(field: str, title: str, values: pd.Series) -> alt.Y:
    digits = len(f"{max(values, default=1):.0f}")
    ticks = [0, *(10.0**power for power in range(0, digits + 1, 1 + digits // 9))]
    style = "',.0f'" if digits < 7 else "datum.value < 10 ? 'd' : '.0e'"
    return alt.Y(
        f"{field}:Q",
        title=f"{title} (logarithmic)",
        scale=alt.Scale(type="symlog", domain=[0, 10.0**digits]),
        axis=alt.Axis(values=ticks, labelExpr=f"format(datum.value, {style})"),
    )


def _floats(numbers: list[int]) -> list[float]:
    return [float(min(number, 10**300)) for number in numbers]


def _texts(numbers: list[int]) -> list[str]:
    return [f"{number:,}" for number in numbers]
