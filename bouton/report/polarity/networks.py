"""The signed network of a polarity run: its heaviest part, or what is around some cells."""

from collections.abc import Sequence
from typing import Literal, cast

import altair as alt
import numpy as np
import pandas as pd

from bouton.analytics.polarity import Polarity
from bouton.errors import InputError
from bouton.report.drawing.labels import described, full_labels
from bouton.report.drawing.network import signed_network
from bouton.report.drawing.style import AMBER, BLUE, GREY

CLASSES = {"known": BLUE, "complex": AMBER, "no rule": "#8e5ea2", "left out": GREY}
CANDIDATES = 20_000
"""The heaviest connections, from which those of the whole network's figure are chosen."""


def network(
    result: Polarity,
    around: str | None = None,
    colour: Literal["sign", "class"] = "sign",
    *,
    cells: pd.DataFrame | None = None,
    members: Sequence[str] | None = None,
) -> alt.LayerChart:
    """Draw the heaviest part of the signed network, or the inputs and outputs of a cell or type.

    Parameters
    ----------
    result
        What `polarity` returned.
    around
        A cell or a type. Several cells are drawn as one, and their partners by type.
    colour
        What the colours show. The lines' ends show the sign either way.
    cells
        `name`, `type` and `side`, to label numeric ids. By default the result's own types.
    members
        The cells that `around` stands for, if it is neither a name nor a type.

    Returns
    -------
    Chart
        An Altair chart.

    Examples
    --------
    >>> network(worm.polarity(write=False), around="AIYL").title.text
    'Inputs (left) and outputs (right) of AIYL'
    """
    if colour not in ("sign", "class"):
        raise InputError(f"colour is {colour!r}, but must be sign or class.")
    wiring, palette = result.known.wiring, ("class", CLASSES) if colour == "class" else None
    if cells is None:
        cells = pd.DataFrame({"name": result.names, "type": result.types})
    if around is None:
        heaviest = np.argsort(-wiring.weight, kind="stable")[:CANDIDATES]
        chart = signed_network(
            _connections(result, heaviest), cells, tooltips=["basis", "score"], colour=palette
        )
        return chart.properties(title=_whole_title(chart, len(wiring)))
    names = pd.Index(result.names)
    if members is None:
        members = [around] if around in names else cells["name"][cells["type"] == around].tolist()
    inside = names.isin(members)
    table = _connections(result, np.flatnonzero(inside[wiring.pre] | inside[wiring.post]))
    if table.empty:
        raise InputError(f"No connection in the result of polarity has a cell of {around}.")
    if inside.sum() == 1:
        [around] = names[inside]
        [subject], tooltips = full_labels([around], cells), ["basis", "score"]
    else:
        table = _by_type(table, cells, around, members, ["sign", colour])
        subject, tooltips = f"{around}: {inside.sum():,} cells, by type", ["connections"]
    title = f"Inputs (left) and outputs (right) of {subject}"
    return signed_network(
        table, cells, around=[around], title=title, tooltips=tooltips, colour=palette
    )


def _whole_title(chart: alt.LayerChart, connections: int) -> alt.Title:
    drawn = len(cast("pd.DataFrame", chart.layer[0].data))
    part = f"The heaviest part: {drawn:,} of {connections:,} connections"
    return alt.Title("The signed network", subtitle=[part] * (drawn < connections))


def _connections(result: Polarity, chosen: np.ndarray) -> pd.DataFrame:
    rows = result.rows(chosen)
    return pd.DataFrame(
        {
            "pre": rows["pre"].astype(object),
            "post": rows["post"].astype(object),
            "weight": rows["weight"],
            "sign": result.signs[chosen],
            "class": np.array(list(CLASSES))[result.known.classes[chosen]],
            "basis": rows["signBasis"].astype(object).fillna("no sign"),
            "score": rows["signScore"]
            .map("{:+.3g}".format, na_action="ignore")
            .astype(object)
            .fillna("none"),
        }
    )


def _by_type(
    table: pd.DataFrame, cells: pd.DataFrame, middle: str, members: Sequence[str], apart: list[str]
) -> pd.DataFrame:
    """Sum the connections between types that agree in the columns `apart`.

    A cell that has no type stands alone, and the `members` go under the name `middle`.
    """
    partners = described({*table["pre"], *table["post"]}, cells).dropna(subset="type")
    groups = dict(zip(partners["name"], partners["type"], strict=True))
    groups |= dict.fromkeys(members, middle)
    ends = {end: [groups.get(name, name) for name in table[end]] for end in ("pre", "post")}
    same = table.assign(**ends).groupby([*ends, *dict.fromkeys(apart)], as_index=False)
    return same.agg(weight=("weight", "sum"), connections=("weight", "size"))
