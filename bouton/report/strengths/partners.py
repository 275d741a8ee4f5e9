"""Each partner of a group: whether it is strong through one cell, or through many."""

import altair as alt
import pandas as pd

from bouton.analytics.strengths import Strengths
from bouton.analytics.strengths.partners import CLASSES
from bouton.frames import as_text
from bouton.report.drawing.style import GREY, INK, titled
from bouton.report.strengths.menus import PALETTE, Menus, chosen, strength_axis

MOST_PARTNERS, MOST_IN_ALL = 2_000, 90_000
"""The most partners of one group, and of all the others in the menu, beside those drawn first."""
COLUMNS = ["partner", "type", "s_max", "s_sum", "fraction", "class", "lateral"]


def scatter(result: Strengths, menus: Menus) -> alt.TopLevelMixin:
    """s_max and the cell fraction against s_sum. The page lists the partners in a dragged box."""
    parts, notes = [], {}
    for group in menus.offered:
        first, last = result.pairs["group"].searchsorted([group, group + 1])
        label, most = menus.labels[group], MOST_PARTNERS
        if label not in menus.drawn:
            most = min(most, MOST_IN_ALL // len(menus.offered))
        pairs = result.pairs[first:last].sort_values("s_sum", ascending=False, kind="stable")
        parts.append(pairs[:most])
        notes[label] = f": the top {most:,} of {len(pairs):,} by s_sum" * (len(pairs) > most)
    pairs = pd.concat(parts)
    rows = result.partner_table(pairs)
    rows = rows.assign(
        type=as_text(rows["partner_type"]).fillna(""), fraction=rows["cell_fraction"].round(3)
    )
    # A row a group, of lists, is several times smaller than a row a partner.
    lists = rows[COLUMNS].astype(object).groupby(menus.labels[pairs["group"].to_numpy()]).agg(list)
    [menu], box = menus.groups(1), alt.selection_interval(name="box")
    base = alt.Chart(width=190, height=210).mark_point(filled=True, size=36)
    points = base.encode(
        strength_axis(alt.X, "s_sum", "s_sum (synapses)", rows["s_sum"]),
        alt.Color("class:N", title="Class").scale(domain=list(CLASSES), range=[*PALETTE[:2], GREY]),
        alt.Shape("lateral:N", title="Partner")
        .scale(domain=[False, True], range=["circle", "cross"])
        .legend(labelExpr="datum.value ? 'lateral' : 'not lateral'"),
        opacity=alt.when(box).then(alt.value(0.75)).otherwise(alt.value(0.12)),
        tooltip=["partner:N", "type:N", "s_max:Q", "s_sum:Q", "fraction:Q"],
    ).add_params(box)
    heights = (
        strength_axis(alt.Y, "s_max", "s_max (synapses)", rows["s_max"]),
        alt.Y("fraction:Q", title="Share of the group's cells")
        .scale(domain=[0, 1], padding=6, nice=False)
        .axis(format="%", tickCount=5, grid=False),
    )
    strong = (
        alt.Chart()
        .transform_aggregate(partners="count()")
        .transform_calculate(s_sum=repr(float(result.settings.strong)))
        .mark_rule(color=INK, strokeDash=[2, 2])
        .encode(x="s_sum:Q")
    )
    title = titled(
        alt.ExprRef(f"'{menus.direction.capitalize()} of ' + {menu.name} + notes[{menu.name}]"),
        "A partner is strong through one cell (s_max), or through many (s_sum).",
        f"Dotted: from {result.settings.strong:g}.",
    )
    return (
        alt.hconcat(
            *(points.encode(y) + strong for y in heights),
            data=lists.rename_axis("group").reset_index(),
            title=title,
            usermeta=menus.hint("Drag a box to list the partners in it.") | {"listed": COLUMNS},
        )
        .transform_filter(chosen([menu]))
        .transform_flatten([*COLUMNS])
        .add_params(menu, alt.param(name="notes", value=notes))
    )
