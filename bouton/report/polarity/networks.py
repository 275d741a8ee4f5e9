"""The signed network, drawn."""

from typing import Literal

import altair as alt
import networkx as nx
import numpy as np
import pandas as pd

from bouton.analytics.polarity import Polarity
from bouton.errors import InputError
from bouton.report.drawing.style import AMBER, BLUE, GREY, SIGNS

_CLASSES = {"known": BLUE, "complex": AMBER, "no rule": "#8e5ea2", "left out": GREY}
_MAX_CELLS, _MAX_CONNECTIONS, _MAX_PARTNERS, _LABELS = 400, 4900, 60, 25
_WEAK = "below the threshold"


def network(
    result: Polarity, around: str | None = None, colour: Literal["sign", "class"] = "sign"
) -> alt.LayerChart:
    """The whole network, or one cell between its inputs and outputs; if large, the heaviest part.

    In a browser, menus change the colouring and pick out one cell of the whole.
    """
    if colour not in ("sign", "class"):
        raise InputError(f"colour is {colour!r}, but must be sign or class.")
    choices = alt.binding_radio(options=["sign", "class"], name="Colour by ")
    chart = _whole(result) if around is None else _around(result, around)
    return chart.add_params(alt.param("polarity_colour", value=colour, bind=choices))


def _whole(result: Polarity) -> alt.LayerChart:
    wiring = result.known.wiring
    synapses = [np.bincount(ends, wiring.weight, wiring.size) for ends in (wiring.pre, wiring.post)]
    shown = np.zeros(wiring.size, bool)
    shown[np.argsort(-np.add(*synapses), kind="stable")[:_MAX_CELLS]] = True
    among = shown[wiring.pre] & shown[wiring.post]
    edges = _edges(result, _heaviest(result, among, _MAX_CONNECTIONS))
    cells = _layout(edges)
    place = alt.LookupData(cells, "name", ["x", "y"])

    names = sorted(cells["name"])
    menu = alt.binding_select(options=[None, *names], labels=["all", *names], name="Around ")
    drawn = (
        alt.Chart(edges)
        .transform_filter(
            "!polarity_around || datum.pre === polarity_around || datum.post === polarity_around"
        )
        .transform_lookup("pre", place, as_=["x", "y"])
        .transform_lookup("post", place, as_=["x2", "y2"])
    )
    focused = drawn.transform_filter("polarity_around")
    partners = (
        focused.transform_fold(["pre", "post"], ["end", "name"])
        .transform_aggregate(count="count()", groupby=["name"])
        .transform_lookup("name", place)
    )
    hubs = alt.Chart(cells).transform_filter("!polarity_around && datum.hub")
    labels = [
        part.mark_text(dy=-8, fontSize=10, fontWeight="bold").encode(*_at("x", "y"), text="name:N")
        for part in (hubs, partners)
    ]
    lines = _lines(drawn, "polarity_around ? 0.85 : 0.25")
    return alt.LayerChart(
        layer=[lines, _arrows(focused), _dots(cells), *labels],
        title=_title("The signed network", len(edges), len(wiring)),
        width=720,
        height=640,
    ).add_params(alt.param("polarity_around", value=None, bind=menu))


def _around(result: Polarity, name: str) -> alt.LayerChart:
    wiring = result.known.wiring
    [cell] = pd.Index(result.names).get_indexer([name])
    inputs, outputs = wiring.post == cell, wiring.pre == cell
    if not (inputs | outputs).any():
        raise InputError(f"No connection in this result has the cell {name}.")

    def side(mask: np.ndarray) -> pd.DataFrame:
        edges = _edges(result, _heaviest(result, mask, _MAX_PARTNERS))
        return edges.assign(row=np.linspace(1, -1, len(edges) + 2)[1:-1])

    left, right = side(inputs), side(outputs)
    left = left.assign(name=left["pre"], column=-0.7, x=-0.7, y=left["row"], x2=0, y2=0)
    right = right.assign(name=right["post"], column=0.7, x=0, y=0, x2=0.7, y2=right["row"])
    drawn = alt.Chart(pd.concat([left, right]))
    partners = drawn.mark_text(
        align=alt.expr("datum.column < 0 ? 'right' : 'left'"),
        dx=alt.expr("datum.column < 0 ? -5 : 5"),
        fontSize=10,
    ).encode(*_at("column", "row"), text="name:N")
    centre = pd.DataFrame({"name": [name], "x": 0, "y": 0})
    label = alt.Chart(centre).mark_text(dy=-34, fontSize=13, fontWeight="bold")
    title = f"The inputs (left) and outputs (right) of {name}"
    label = label.encode(*_at("x", "y"), text="name:N")
    return alt.LayerChart(
        layer=[_lines(drawn, "0.85"), _arrows(drawn), _dots(centre), partners, label],
        title=_title(title, len(left) + len(right), inputs.sum() + outputs.sum()),
        width=720,
        height=max(240, 12 * max(len(left), len(right))),
    )


def _title(text: str, drawn: int, available: int) -> alt.Title:
    notes = ["Wider lines have larger scores. A dashed line leans to a sign, but has none."]
    if drawn < available:
        notes.append(f"The heaviest part: {drawn:,} of {available:,} connections")
    return alt.Title(text, subtitle=notes)


def _at(x: str, y: str) -> tuple[alt.X, alt.Y]:
    extent = alt.Scale(domain=[-1.05, 1.05], nice=False)
    return alt.X(f"{x}:Q", axis=None, scale=extent), alt.Y(f"{y}:Q", axis=None, scale=extent)


def _coloured(edges: alt.Chart) -> alt.Chart:
    """Colour each connection, and move it to its own right so that it hides no reciprocal one."""
    palette = SIGNS | _CLASSES
    shown = alt.expr(f"polarity_colour == 'sign' ? {list(SIGNS)} : {list(_CLASSES)}")
    shade = alt.Color("shade:N", title=None).scale(domain=list(palette), range=[*palette.values()])
    return edges.transform_calculate(
        shade="datum[polarity_colour]",
        bearing="atan2((datum.y2 - datum.y) * height, (datum.x2 - datum.x) * width)",
        fromX="datum.x + 0.006 * sin(datum.bearing)",
        fromY="datum.y - 0.006 * cos(datum.bearing)",
        toX="datum.fromX + datum.x2 - datum.x",
        toY="datum.fromY + datum.y2 - datum.y",
    ).encode(color=shade.legend(symbolOpacity=1, values=shown))


def _lines(edges: alt.Chart, opacity: str) -> alt.Chart:
    dashes = alt.StrokeDash("line:N", title=None).scale(
        domain=["solid", _WEAK], range=[[1, 0], [4, 3]]
    )
    return (
        _coloured(edges)
        .mark_rule(opacity=alt.expr(opacity))
        .encode(
            *_at("fromX", "fromY"),
            x2="toX:Q",
            y2="toY:Q",
            strokeWidth=alt.StrokeWidth("width:Q", scale=None),
            strokeDash=dashes.legend(values=[_WEAK], symbolOpacity=1),
            tooltip=["pre:N", "post:N", "weight:Q", "basis:N", "class:N", "score:N"],
        )
    )


def _arrows(edges: alt.Chart) -> alt.Chart:
    return (
        _coloured(edges.transform_filter("datum.x != datum.x2 || datum.y != datum.y2"))
        .transform_calculate(
            midX="(datum.fromX + datum.toX) / 2",
            midY="(datum.fromY + datum.toY) / 2",
            angle="90 - datum.bearing * 180 / PI",
        )
        .mark_point(shape="triangle", filled=True, size=70, opacity=1)
        .encode(*_at("midX", "midY"), angle=alt.Angle("angle:Q", scale=None))
    )


def _dots(cells: pd.DataFrame) -> alt.Chart:
    dots = alt.Chart(cells).mark_circle(size=22, color="#333", opacity=0.8)
    return dots.encode(*_at("x", "y"), tooltip="name:N")


def _heaviest(result: Polarity, mask: np.ndarray, most: int) -> np.ndarray:
    chosen = np.flatnonzero(mask)
    return chosen[np.argsort(-result.known.wiring.weight[chosen], kind="stable")[:most]]


def _edges(result: Polarity, chosen: np.ndarray) -> pd.DataFrame:
    rows, signs = result.rows(chosen), result.signs[chosen]
    scores = rows["signScore"]
    leaning = np.where(signs, signs, np.sign(scores.fillna(0))).astype(int)
    # The rules' scores count votes, and the method's have a scale of their own.
    by_rule = rows["signBasis"].isin(("rule", "majority", "weighted vote"))
    strength = scores.abs() / scores.abs().groupby(by_rule).transform("max")
    return pd.DataFrame(
        {
            "pre": rows["pre"].astype(str),
            "post": rows["post"].astype(str),
            "weight": rows["weight"],
            "sign": np.array(["unknown", "excitatory", "inhibitory"])[leaning],
            "class": np.array(list(_CLASSES))[result.known.classes[chosen]],
            "basis": rows["signBasis"].astype(object).fillna("no sign"),
            "score": ["none" if np.isnan(score) else f"{score:+.3g}" for score in scores],
            "line": np.where((signs == 0) & (leaning != 0), _WEAK, "solid"),
            "width": (0.6 + 2.6 * strength.fillna(pd.Series(np.abs(signs)))).round(1),
        }
    )


def _layout(edges: pd.DataFrame) -> pd.DataFrame:
    graph = nx.from_pandas_edgelist(edges, "pre", "post")
    places = pd.DataFrame(nx.spring_layout(graph, seed=0), index=["x", "y"]).T
    # Springs pile the core up in the middle. Ranks along its two axes spread it over the page.
    core = (places - places.median()).to_numpy(float)
    bearings = core / np.maximum(np.hypot(*core.T), 1e-9)[:, None]
    places[:] = core @ np.linalg.eigh(bearings.T @ bearings)[1][:, ::-1]
    places = ((2 * places.rank(method="first") - 1) / len(places) - 1).round(3)
    degrees = pd.Series(dict(graph.degree), dtype=int)
    short = degrees.index.map(len) <= 10  # long ids would cover each other
    hub = (degrees.rank(method="first", ascending=False) <= _LABELS) & short
    return places.assign(hub=hub).rename_axis("name").reset_index()
