"""The fitted cutoffs: of some groups in each population, and the knots of all groups."""

from typing import Any

import altair as alt

from bouton.analytics.strengths import Strengths
from bouton.analytics.strengths.curves import POPULATIONS
from bouton.report.drawing.style import GREY
from bouton.report.strengths.menus import PALETTE, Menus, chosen, strength_axis

FEW_GROUPS = 8
"""Of more groups than this, the knots are counted."""
MARKED = ["flattening", "knot", "power_law_start"]
"""The cutoffs that each get a panel, if any curve has one."""
BENDS = ["flattening", "flattening then steepening", "steepening", "none"]


def by_population(result: Strengths, menus: Menus) -> alt.TopLevelMixin:
    """Flattening, knots and power-law starts, for the four populations."""
    numbers = ["flattening", "knot", "knot_low", "knot_high", "power_law_start", "exponent"]
    words = ["group", "strength", "population", "status", "bend", "power_law_verdict"]
    table = result.cutoffs_of(menus.offered)
    table = table.assign(group=menus.labels[table.index // 8])[words + numbers]
    table = table.astype(dict.fromkeys(numbers, float)).round(3)
    groups = menus.groups()
    populations = alt.Scale(domain=list(POPULATIONS))
    shapes = alt.Scale(domain=BENDS, range=["triangle-up", "diamond", "triangle-down", "circle"])

    def strength(column: str, title: str | list[str]) -> Any:
        largest = table[["knot_high", "power_law_start"]].max().fillna(1)
        axis = strength_axis(alt.X, column, title, largest)
        return axis.scale(type="log", domain=[1, max(10, largest.max())], padding=6, nice=False)

    def panels(measure: str) -> list[Any]:
        base = alt.Chart(height=alt.Step(8)).encode(
            alt.YOffset("population:N", scale=populations),
            alt.Color("population:N", title=None)
            .scale(domain=list(POPULATIONS), range=PALETTE)
            .legend(columns=2),
            tooltip=[f"{name}:N" for name in words] + [f"{name}:Q" for name in numbers],
        )
        base = base.transform_filter(alt.datum.strength == measure)
        dots = base.mark_point(filled=True, size=40, opacity=1)
        interval = ["Knot, with its", "90% interval"]
        knots = base.mark_rule(opacity=0.5).encode(
            strength("knot_low", interval), x2="knot_high:Q"
        ) + dots.encode(
            strength("knot", interval),
            alt.Shape("bend:N", title="Bend", scale=shapes).legend(columns=2),
            alt.Opacity("status:N", title="Knot").scale(domain=["ok", "at edge"], range=[1, 0.35]),
        )
        flattening = alt.X("flattening:Q", title=["Flattening:", "tail − bulk slope"])
        charts = {
            "flattening": dots.encode(flattening.axis(tickCount=3)),
            "knot": knots,
            "power_law_start": dots.encode(
                strength("power_law_start", ["Start of the", "power law"])
            ),
        }
        rows = table[table["strength"] == measure]
        drawn = [charts[name] for name in MARKED if rows[name].notna().any()]
        group = alt.Y("group:N").scale(paddingInner=0.35)
        named, bare = group.title(measure), group.axis(None)
        return [
            chart.encode(bare if place else named).properties(width=315 // len(drawn))
            for place, chart in enumerate(drawn)
        ]

    title = menus.titled(
        "fitted cutoffs, by the partners counted",
        None,
        "A knot at the grid's edge is a bound. A curve with too little data has no mark.",
        *(f"Reliable from {r.weight:.3g} ({r.comparison}, by {r.by})." for r in result.reliable),
    )
    rows = [
        alt.hconcat(*row, spacing=14).resolve_scale(y="shared")
        for row in map(panels, ("s_max", "s_sum"))
        if row
    ]
    chart = alt.vconcat(*rows, data=table, title=title, usermeta=menus.hint())
    return chart.transform_filter(chosen(groups)).add_params(*groups)


def knots(result: Strengths, menus: Menus) -> alt.TopLevelMixin:
    """Every group's knot, by its bend."""
    fitted = result.cutoffs[result.cutoffs["population"] == menus.first_population]
    table = fitted.groupby(["strength", "knot", "bend"], observed=True).size()
    table = table.reset_index(name="groups").astype({"knot": int, "strength": "str"})
    title = menus.titled(
        "knots of all groups that have enough partners",
        None,
        f"Partners: {menus.first_population}. Power laws alone would bend in 5% of the groups.",
    )
    return (
        alt.Chart(table, width=420, height=120, title=title)
        .mark_bar()
        .encode(
            alt.X("knot:O", title="Knot (synapses)").axis(
                labelAngle=0, labelOverlap=True, labelSeparation=4
            ),
            alt.Y("groups:Q", title="Groups", axis=alt.Axis(tickMinStep=1)),
            alt.Color("bend:N", title="Bend").scale(domain=BENDS, range=[*PALETTE[:3], GREY]),
            alt.Row("strength:N", title=None),
            tooltip=["knot:O", "bend:N", "groups:Q"],
        )
    )
