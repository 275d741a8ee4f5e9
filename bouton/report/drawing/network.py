"""A signed network that can be read: every cell has a label, and a line's end shows its sign."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from bouton.errors import InputError
from bouton.report.drawing.labels import full_labels, short_labels
from bouton.report.drawing.placement import Placement, in_a_ring, in_columns
from bouton.report.drawing.style import INK, SIGNS, WIDTH, sign_names

MOST_CELLS, MOST_CONNECTIONS = 50, 100
"""The most that are drawn in a ring."""
MOST_PER_SIDE = 40
"""The most inputs, and the most outputs, that are drawn around one cell."""

ENDS = {
    "excitatory": "M1,0L-1,-0.9L-1,0.9Z",
    "inhibitory": "M1,-1H0.3V-0.2H-1V0.2H0.3V1H1Z",
    "unsigned": "M-0.8,0a0.8,0.8 0 1,0 1.6,0a0.8,0.8 0 1,0 -1.6,0Z",
}
"""An arrowhead, a bar and a dot, as paths that point to the right."""
_END_SIZE = 8
_LETTER = 6.5
"""The usual width of a letter of a label, in pixels."""


def signed_network(
    connections: pd.DataFrame,
    cells: pd.DataFrame | None = None,
    *,
    around: Sequence[str] = (),
    title: str = "",
    most: int | None = None,
    tooltips: Sequence[str] = (),
    colour: tuple[str, Mapping[str, str]] | None = None,
) -> alt.LayerChart:
    """Draw connections with their signs. Of many, the heaviest are drawn, and a subtitle says so.

    Parameters
    ----------
    connections
        A row a connection: `pre`, `post`, `weight`, and `sign` as 1, -1, or 0 or missing for none.
    cells
        `name`, with the `type` and `side` that label a numeric id, and a `link` that a click on
        the cell follows. Any of these three, and any cell, may be missing.
    around
        Cells to stand out. If every connection touches one, they stand in the middle, between
        their inputs and their outputs. Otherwise all cells stand in a ring.
    title
        The figure's title.
    most
        The most connections to draw: in the ring, or on each side.
    tooltips
        Further columns of `connections` to show for a line that is pointed at.
    colour
        A column to colour the lines by in place of their sign, and the colour of each value.

    Returns
    -------
    Chart
        An Altair chart.

    Examples
    --------
    >>> table = pd.DataFrame({"pre": ["a", "b"], "post": "c", "weight": [9, 2], "sign": [1, -1]})
    >>> signed_network(table, around=["c"], most=1).title.subtitle
    ['The heaviest 1 of 2 inputs']
    """
    if connections.empty:
        raise InputError("There is no connection to draw.")
    table = connections.sort_values("weight", ascending=False, kind="stable", ignore_index=True)
    table = table.astype({"pre": object, "post": object})
    middle = list(dict.fromkeys([around] if isinstance(around, str) else around))
    inputs, outputs = table["post"].isin(middle), table["pre"].isin(middle)
    if columns := (inputs | outputs).all():
        most = most or MOST_PER_SIDE + 10 * (len(middle) - 1)
        parts = {"inputs": table[inputs], "outputs": table[outputs]}
        counts = {noun: (min(most, len(part)), len(part)) for noun, part in parts.items()}
        sides = [parts["inputs"][:most].assign(column=-1), parts["outputs"][:most].assign(column=1)]
        drawn = pd.concat(sides, ignore_index=True)
    else:
        drawn = _heaviest_among_few_cells(
            table, most or MOST_CONNECTIONS, max(MOST_CELLS, (most or 0) // 2)
        )
        counts = {"connections": (len(drawn), len(table))}
    names = list(dict.fromkeys([*middle, *drawn["pre"], *drawn["post"]]))
    facts = pd.DataFrame({"name": names, "cell": full_labels(names, cells)}, dtype=object)
    facts["label"] = short_labels(names, cells)
    facts["chosen"] = facts["name"].isin(middle)
    if cells is not None and "link" in cells:
        facts["link"] = facts["name"].map(dict(zip(cells["name"], cells["link"], strict=True)))
    whole_names = dict(zip(names, facts["cell"], strict=True))
    drawn = drawn.assign(
        sign=sign_names(drawn["sign"]) if "sign" in drawn else "unsigned",
        **{"from": drawn["pre"].map(whole_names), "to": drawn["post"].map(whole_names)},
    )
    box_width, room = 0.0, max(220, WIDTH - 2 * _LETTER * facts["label"].str.len().max() - 30)
    if columns:
        words = [word for label in facts["label"][: len(middle)] for word in _lines_of(label)]
        box_width = 20 + _LETTER * max(map(len, words))
    placed = in_columns(drawn, middle, box_width) if columns else in_a_ring(drawn, room)
    cut = [f"{kept:,} of {all:,} {noun}" for noun, (kept, all) in counts.items() if kept < all]
    notes = [f"The heaviest {' and '.join(cut)}"] if cut else []
    return alt.LayerChart(
        layer=[
            *_connection_marks(placed, tooltips, colour),
            *_cell_marks(placed.cells.astype({"name": object}).merge(facts), box_width),
        ],
        title=alt.Title(title, subtitle=notes) if title or notes else alt.Undefined,
        width=round(placed.width),
        height=round(placed.height),
        view=alt.ViewBackground(stroke=None),
    ).resolve_scale(color="independent", shape="independent")


def _heaviest_among_few_cells(table: pd.DataFrame, most: int, most_cells: int) -> pd.DataFrame:
    """The first rows, leaving out those that would bring in a cell too many."""
    in_order = pd.unique(table[["pre", "post"]].to_numpy().ravel())[:most_cells]
    return table[table["pre"].isin(in_order) & table["post"].isin(in_order)][:most]


def _lines_of(label: str) -> list[str]:
    """A label in a box has up to three lines."""
    return label.rsplit(" ", 2)


def _connection_marks(
    placed: Placement, tooltips: Sequence[str], colour: tuple[str, Mapping[str, str]] | None
) -> list[alt.Chart]:
    field, palette = colour or ("sign", SIGNS)
    told = list(dict.fromkeys(["from", "to", "weight", "sign", *tooltips, field]))
    table = placed.connections[["pre", "post", "xs", "ys", *told]][::-1]  # the heaviest on top
    shades = alt.Color(f"{field}:N", scale=alt.Scale(domain=[*palette], range=[*palette.values()]))
    touched = "!pointed.name || indexof([datum.pre, datum.post], pointed.name[0]) >= 0"
    base = (
        alt.Chart(table.assign(line=range(len(table))))
        .transform_calculate(towards="datum.xs[3] > datum.xs[2] ? 1 : -1")
        .encode(
            alt.X("x:Q", scale=None),
            alt.Y("y:Q", scale=None),
            opacity=alt.when(touched).then(alt.value(0.9)).otherwise(alt.value(0.08)),
            tooltip=[alt.Tooltip(field=name, type="nominal") for name in told],
        )
    )
    key: dict[str, Any] = {"orient": "bottom", "title": None, "symbolOpacity": 1}
    weights = table["weight"].astype(float)
    ticks = sorted({weights.min(), weights.sort_values().iloc[len(table) // 2], weights.max()})
    lines = (
        base.transform_calculate(point="[0, 1, 2, 3]")
        .transform_flatten(["point", "xs", "ys"], ["point", "x", "y"])
        .transform_calculate(x=f"datum.x - (datum.point == 3) * datum.towards * {_END_SIZE}")
        .mark_line(interpolate="basis")
        .encode(
            shades.legend(**key, symbolType="stroke", symbolStrokeWidth=3)
            if colour
            else shades.legend(None),
            alt.StrokeWidth("weight:Q", title="Weight")
            .scale(
                type="sqrt",
                domain=[0, weights.max() or 1],
                range=[0.2, 4 if len(table) < 90 else 3],
            )
            .legend(
                orient="bottom",
                titleOrient="left",
                values=ticks,
                format=",.4~r",
                symbolStrokeColor=INK,
                symbolOpacity=1,
            ),
            alt.StrokeDash("sign:N", legend=None).scale(domain=[*SIGNS], range=[[], [], [3, 2]]),
            detail="line:N",
            order="point:Q",
        )
    )
    ends = (
        base.transform_calculate(
            x=f"datum.xs[3] - datum.towards * {_END_SIZE / 2 + 2}",
            y="datum.ys[3]",
            angle="90 - 90 * datum.towards",
        )
        .mark_point(filled=True, size=_END_SIZE**2)
        .encode(
            shades.legend(None if colour else alt.Legend(**key)),
            alt.Shape("sign:N").scale(domain=[*ENDS], range=[*ENDS.values()]).legend(**key),
            alt.Angle("angle:Q", scale=None),
        )
    )
    return [lines, ends]


def _cell_marks(cells: pd.DataFrame, box_width: float) -> list[alt.Chart]:
    in_box = cells["column"] == 0
    widths = np.where(in_box, box_width, 10 + _LETTER * cells["label"].str.len())
    centres = cells["x"] + cells["column"] * widths / 2
    table = cells.assign(
        x=centres,
        left=centres - widths / 2,
        right=centres + widths / 2,
        top=cells["y"] - cells["height"] / 2 + 1,
        bottom=cells["y"] + cells["height"] / 2 - 1,
        lines=[_lines_of(a) if b else [a] for a, b in zip(cells["label"], in_box, strict=True)],
    )
    base = alt.Chart(table.round(1)).encode(tooltip="cell:N")
    if "link" in table:
        base = base.encode(href="link:N")
    boxes = base.mark_rect(
        cornerRadius=4, fill="#e9edf1", stroke=alt.expr(f"datum.chosen ? '{INK}' : null")
    ).encode(alt.X("left:Q", scale=None), alt.Y("top:Q", scale=None), x2="right:Q", y2="bottom:Q")
    labels = base.mark_text(
        dy=alt.expr("-6.5 * (length(datum.lines) - 1)"),
        fontWeight=alt.expr("datum.chosen ? 'bold' : 'normal'"),
        fontSize=11,
        lineHeight=13,
    ).encode(alt.X("x:Q", scale=None), alt.Y("y:Q", scale=None), text="lines:N")
    pointed = alt.selection_point("pointed", fields=["name"], on="pointerover", clear="pointerout")
    return [boxes, labels.add_params(pointed)]
