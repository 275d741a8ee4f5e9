"""Figures of partner strengths. Of many groups, those with the most strong partners are drawn."""

from itertools import pairwise
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from bouton.analytics.strengths import PowerLaw, Strengths
from bouton.analytics.strengths.curves import POPULATIONS
from bouton.analytics.strengths.histogram import SLOPE_POINTS
from bouton.analytics.strengths.partners import CLASSES
from bouton.frames import as_text
from bouton.report.drawing.style import AMBER, BLUE, GREY, SHORT_NUMBER

GROUPS = 8
POINTS = 36
"""The most points of a curve."""
PARTNERS = 600
"""The most partners of a group in the scatter plots."""
LISTED = 15

CURVE = ["group", "side", "strength", "population"]
MARKED = ["flattening", "knot", "power_law_start"]
"""The cutoffs that each get a panel, if any curve has one."""
LINES = {"chords": "#222222", "two lines": AMBER, "power law": "#6a4c93"}
PALETTE = [BLUE, AMBER, "#6a4c93", "#66a182"]
BENDS = ["flattening", "flattening then steepening", "steepening", "none"]
LOG = alt.Scale(type="log", nice=False, padding=8)


def figures(result: Strengths) -> dict[str, alt.TopLevelMixin]:
    """Draw the distributions of partner strengths, with their fits.

    Parameters
    ----------
    result
        What `strengths` returned.

    Returns
    -------
    dict of Altair charts
        `ccdf`, `partners` and `slopes`; `cutoffs` if any was fitted; and `knots` for many groups.

    Examples
    --------
    >>> from bouton.analytics.strengths import partner_strengths
    >>> cells = pd.DataFrame({"type": ["A", "A", "B"]})
    >>> list(figures(partner_strengths(cells, [0, 1], [2, 2], [6, 5])))
    ['ccdf', 'partners', 'slopes']
    """
    if result.pairs.empty:
        return {}
    shown = result.with_most_strong_partners(GROUPS)
    charts: dict[str, alt.TopLevelMixin] = {
        "ccdf": _ccdf(result, shown),
        "partners": _partners(result, shown),
        "slopes": _slopes(result, shown),
    }
    if result.cutoffs_of(shown)[MARKED].notna().any(axis=None):
        charts["cutoffs"] = _cutoffs(result, shown)
    if len(result.groups) > GROUPS and result.cutoffs["knot"].notna().any():
        charts["knots"] = _knots(result)
    return charts


def _ccdf(result: Strengths, shown: np.ndarray) -> Any:
    """A panel a group and strength: the CCDF, its chords and both fits."""
    fits = _labelled(result.cutoffs_of(shown)).set_index(CURVE)
    parts = []
    for key, curve in _labelled(result.ccdf_of(shown)).groupby(CURVE):
        values, shares = curve["value"].to_numpy(), curve["share"].to_numpy()
        kept = np.unique(values[:-1].searchsorted(np.geomspace(values[0], values[-1], POINTS)))
        lines = {"data": (values[kept], shares[kept])}
        if key in fits.index:
            lines |= _lines(fits.loc[key], values, shares, result.settings.chord_points)
        parts += [
            (curve["cells_of"].iloc[0], key[2], key[3], line, float(f"{x:.4g}"), float(f"{y:.4g}"))
            for line, points in lines.items()
            for x, y in zip(*points, strict=True)
        ]
    table = pd.DataFrame(parts, columns=["of", "strength", "population", "line", "x", "y"])
    choice = _choice("population", POPULATIONS, _first_population(result))
    base = alt.Chart(width=220, height=150).encode(
        _log(alt.X, "x", "strength (synapses)"),
        alt.Y("y:Q", scale=LOG, title="share at or above", axis=alt.Axis(format="~g", grid=False)),
    )
    points = base.mark_circle(size=28, color=PALETTE[0]).transform_filter("datum.line == 'data'")
    colours = alt.Scale(domain=list(LINES), range=list(LINES.values()))
    fitted = base.mark_line(strokeWidth=1.5).transform_filter("datum.line != 'data'")
    return (
        alt.layer(
            points.encode(
                tooltip=[alt.Tooltip("x:Q", title="strength"), alt.Tooltip("y:Q", title="share")]
            ),
            fitted.encode(alt.Color("line:N", scale=colours, title=None)),
            data=table,
        )
        .facet(row=alt.Row("of:N", title=None), column=alt.Column("strength:N", title=None))
        .resolve_axis(x="independent")
        .transform_filter(alt.datum.population == choice)
        .add_params(choice)
        .properties(title=_title("Partner strengths and their fits", result, choice))
    )


def _lines(
    fit: pd.Series, values: np.ndarray, shares: np.ndarray, chord_points: tuple[float, ...]
) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    lines = {}
    if pd.notna(fit["flattening"]):
        lines["chords"] = np.array(chord_points), shares[values.searchsorted(chord_points)]
    if pd.notna(fit["knot"]):
        ends = fit[["grid_low", "knot", "grid_high"]].to_numpy(float)
        slopes = np.array([fit["slope_below"], 0, fit["slope_above"]])
        lines["two lines"] = ends, fit["knot_share"] * (ends / fit["knot"]) ** slopes
    if pd.notna(fit["exponent"]):
        law = PowerLaw("ok", fit["power_law_start"], fit["exponent"])
        steps = np.unique(np.geomspace(fit["power_law_start"], values[-1], 12).round())
        heights = law.ccdf(steps) * fit["power_law_tail"] / fit["partners"]
        visible = heights >= shares[-1] / 3
        lines["power law"] = steps[visible], heights[visible]
    return lines


def _partners(result: Strengths, shown: np.ndarray) -> Any:
    """s_max and the cell fraction against s_sum. A box in either lists the partners in it."""
    parts = []
    for group in shown:
        first, last = result.pairs["group"].searchsorted([group, group + 1])
        pairs = result.pairs[first:last].sort_values("s_sum", ascending=False, kind="stable")
        parts.append(pairs[:PARTNERS])
    table = _labelled(result.partner_table(pd.concat(parts)))
    table = table.assign(
        type=as_text(table["partner_type"]).fillna(""),
        fraction=table["cell_fraction"].round(3),
        partner=table["partner"].astype("str"),
    )[["cells_of", "partner", "type", "s_max", "s_sum", "fraction", "class", "lateral"]]
    groups = table["cells_of"].unique().tolist()
    choice = _choice("group", groups, groups[0])
    box = alt.selection_interval(name="box")
    base = alt.Chart().transform_filter(alt.datum.cells_of == choice)
    colours = alt.Scale(domain=list(CLASSES), range=[*PALETTE[:2], GREY])
    scatter = base.mark_point(filled=True, size=40).encode(
        _log(alt.X, "s_sum", "s_sum (synapses)"),
        alt.Color("class:N", scale=colours),
        alt.Shape("lateral:N", scale=alt.Scale(domain=[False, True], range=["circle", "cross"])),
        opacity=alt.when(box).then(alt.value(0.75)).otherwise(alt.value(0.12)),
        tooltip=["partner:N", "type:N", "s_max:Q", "s_sum:Q", "fraction:Q"],
    )
    heights = (
        _log(alt.Y, "s_max", "s_max (synapses)"),
        alt.Y("fraction:Q", scale=alt.Scale(domain=[0, 1]), title="share of the group's cells"),
    )
    plots = [scatter.encode(y).properties(width=330, height=280).add_params(box) for y in heights]
    rows = (
        base.transform_filter(box)
        .transform_window(row="row_number()", sort=[alt.SortField("s_sum", "descending")])
        .transform_filter(alt.datum.row <= LISTED)
        .mark_text()
        .encode(alt.Y("row:O", axis=None))
    )
    widths = {"partner": 150, "type": 120, "s_max": 60, "s_sum": 60, "fraction": 60, "class": 90}
    columns = [
        rows.encode(text=f"{name}:N").properties(
            title=alt.Title(name, fontSize=11), width=width, view=alt.ViewBackground(stroke=None)
        )
        for name, width in widths.items()
    ]
    hint = f"Drag a box to list its {LISTED} strongest partners."
    if (result.groups["partners"].take(shown) > PARTNERS).any():
        hint += f" The {PARTNERS} with the largest s_sum are drawn."
    return alt.vconcat(
        alt.hconcat(*plots),
        alt.hconcat(*columns, spacing=10),
        data=table,
        title=_title("Strong through one cell, or through many", result, choice, hint),
    ).add_params(choice)


def _slopes(result: Strengths, shown: np.ndarray) -> Any:
    slopes = result.slopes
    slopes = _labelled(slopes[np.isin(slopes.index // 4 % len(result.groups), shown)])
    spans = {f"slope_{low}_{high}": f"{low}–{high}" for low, high in pairwise(SLOPE_POINTS)}
    table = slopes.rename(columns=spans).melt(
        ["cells_of", "strength", "population"], list(spans.values()), "span", "slope"
    )
    choice = _choice("population", POPULATIONS, _first_population(result))
    return (
        alt.Chart(table.dropna().round(3), width=180, height=150)
        .transform_filter(alt.datum.population == choice)
        .mark_line(point=True)
        .encode(
            alt.X("span:O", scale=alt.Scale(domain=list(spans.values())), title="synapses"),
            alt.Y("slope:Q", title="Δ ln F / Δ ln m"),
            alt.Color("strength:N", scale=alt.Scale(range=PALETTE)),
            alt.Facet("cells_of:N", columns=4, title=None),
            tooltip=["strength:N", "span:O", "slope:Q"],
        )
        .add_params(choice)
        .properties(title=_title("Local slopes of the CCDF", result, choice))
    )


def _cutoffs(result: Strengths, shown: np.ndarray) -> Any:
    """Flattening, knots and power-law starts, for the four populations."""
    numbers = ["flattening", "knot", "knot_low", "knot_high", "power_law_start", "exponent"]
    words = ["cells_of", "strength", "population", "status", "bend", "power_law_verdict"]
    table = _labelled(result.cutoffs_of(shown))[words + numbers]
    table = table.astype(dict.fromkeys(numbers, float)).round(3)
    groups = alt.Scale(domain=table["cells_of"].unique().tolist())
    shapes = alt.Scale(domain=BENDS, range=["triangle-up", "diamond", "triangle-down", "circle"])
    shades = alt.Scale(domain=["ok", "at edge"], range=[1, 0.35])

    def panels(strength: str) -> list[Any]:
        base = alt.Chart(width=210, height=44 * len(shown)).encode(
            alt.YOffset("population:N", scale=alt.Scale(domain=list(POPULATIONS))),
            alt.Color("population:N", scale=alt.Scale(domain=list(POPULATIONS), range=PALETTE)),
            tooltip=[f"{name}:N" for name in words] + [f"{name}:Q" for name in numbers],
        )
        base = base.transform_filter(alt.datum.strength == strength)
        dots = base.mark_point(filled=True, size=70, opacity=1)
        knots = base.mark_rule(opacity=0.5).encode(
            _log(alt.X, "knot_low", "knot and 90% interval"), x2="knot_high:Q"
        ) + dots.encode(
            _log(alt.X, "knot", "knot and 90% interval"),
            alt.Shape("bend:N", scale=shapes),
            alt.Opacity("status:N", scale=shades, title="knot"),
        )
        charts = {
            "flattening": dots.encode(alt.X("flattening:Q", title="flattening: tail − bulk slope")),
            "knot": knots,
            "power_law_start": dots.encode(
                _log(alt.X, "power_law_start", "start of the power law")
            ),
        }
        rows = table[table["strength"] == strength]
        drawn = [charts[name] for name in MARKED if rows[name].notna().any()]
        named = alt.Y("cells_of:N", scale=groups, title=strength)
        bare = alt.Y("cells_of:N", scale=groups, axis=None)
        return [chart.encode(bare if place else named) for place, chart in enumerate(drawn)]

    hint = "A knot at the grid's edge is a bound. A curve with too little data has no mark."
    for each in result.reliable:
        hint += f" Reliable from {each.weight:.3g} ({each.comparison}, by {each.by})."
    title = _title("Cutoffs in the four populations", result, None, hint)
    rows = [alt.hconcat(*row) for row in map(panels, ("s_max", "s_sum")) if row]
    return alt.vconcat(*rows, data=table, title=title)


def _knots(result: Strengths) -> Any:
    """Every group's knot, by its bend."""
    population = _first_population(result)
    fitted = result.cutoffs[result.cutoffs["population"] == population]
    table = fitted.groupby(["strength", "knot", "bend"], observed=True).size()
    table = table.reset_index(name="groups")
    title = alt.Title(
        "Knots of all groups that have enough partners",
        subtitle=f"Population: {population}. Power laws alone would bend in 5% of the groups.",
        anchor="start",
    )
    return (
        alt.Chart(table.astype({"knot": int, "strength": "str"}), width=330, height=180)
        .mark_bar()
        .encode(
            alt.X("knot:O", title="knot (synapses)"),
            alt.Y("groups:Q", title="groups", axis=alt.Axis(tickMinStep=1)),
            alt.Color("bend:N", scale=alt.Scale(domain=BENDS, range=[*PALETTE[:3], GREY])),
            alt.Column("strength:N", title=None),
            tooltip=["knot:O", "bend:N", "groups:Q"],
        )
        .properties(title=title)
    )


def _labelled(table: pd.DataFrame) -> pd.DataFrame:
    """Plain text in place of categories, and each group's name with its side as `cells_of`."""
    table = table.assign(
        **{name: as_text(table[name]).fillna("") for name in CURVE if name in table}
    )
    sides = (" (" + table["side"] + ")").where(table["side"] != "", "")
    return table.assign(cells_of=table["group"] + sides)


def _first_population(result: Strengths) -> str:
    return "all" if result.pairs["fragment"].all() else "neurons"


def _choice(name: str, options: Any, first: str) -> alt.Parameter:
    menu = alt.binding_select(options=list(options), name=f"{name} ")
    return alt.param(name=f"chosen_{name}", value=first, bind=menu)


def _log(channel: Any, column: str, title: str) -> Any:
    axis = alt.Axis(labelExpr=SHORT_NUMBER, labelOverlap="greedy", labelSeparation=6, grid=False)
    return channel(f"{column}:Q", scale=LOG, title=title, axis=axis)


def _title(text: str, result: Strengths, choice: alt.Parameter | None, hint: str = "") -> alt.Title:
    subtitle = f"{result.settings.direction.capitalize()}."
    if len(result.groups) > GROUPS:
        subtitle += f" The {GROUPS} of {len(result.groups):,} groups with most strong partners."
    chosen = alt.ExprRef(f"'{text}: ' + {choice.name}") if choice else text
    return alt.Title(chosen, subtitle=[subtitle, hint] if hint else subtitle, anchor="start")
