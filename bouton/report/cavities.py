"""The cavities' lengths, types and signs, and a gallery that draws each with its cells' names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import altair as alt
import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from bouton.errors import InputError
from bouton.report.drawing.labels import LAST_DIGITS
from bouton.report.drawing.style import AMBER, INK

if TYPE_CHECKING:
    from bouton.analytics.topology.cavities import Cavity
    from bouton.jobs.cavities import Cavities

WIDTH, HEIGHT = 900, 1150
"""A gallery fills a journal's page at most."""
CAPTION, MARGIN = 28, 32
MOST, MOST_EDGES = 500, 12_000
"""The cavities of one order, and their edges, after which `figures` starts no further gallery."""

WEIGHT = "A weight is the sum over the cliques: a connection counts once in each that holds it."
LONGEST_NAME, MOST_BARS = 12, 20


def figures(result: Cavities) -> dict[str, alt.TopLevelMixin]:
    """The lengths, the summaries of the rings that have types or signs, and the galleries."""
    orders = [order for order, basis in enumerate(result.map.cavities) if basis]
    summaries = {
        "types": ("The types in the most rings", result.types),
        "type-rings": ("The commonest rings by type", result.type_rings),
        "sign-rings": (
            "The commonest rings by sign",
            result.sign_rings[: result.has_signs * MOST_BARS],
        ),
    }
    charts = {
        name: _shares(title, table) for name, (title, table) in summaries.items() if len(table)
    }
    for order in orders:
        basis, first, edges = result.map.cavities[order], 1, 0
        while first <= min(len(basis), MOST) and edges < MOST_EDGES:
            name = f"order-{order}" + f"-from-{first}" * (first > 1)
            charts[name], shown = gallery(result, order, first), _fitting(basis, first)
            first, edges = first + len(shown), edges + sum(len(each.edges) for each in shown)
    return {"lengths": _lengths(result), **charts} if orders else {}


def _shares(title: str, table: pd.DataFrame) -> alt.TopLevelMixin:
    """A bar for each of the first rows, and a tick for the random networks' mean."""
    base = alt.Chart(table[:MOST_BARS]).encode(
        y=alt.Y(f"{table.columns[0]}:N", title=None, sort=None, axis=alt.Axis(labelLimit=260)),
        tooltip=[f"{table.columns[0]}:N", *(f"{name}:Q" for name in table.columns[1:])],
    )
    share = alt.X("share:Q", title="Share of the rings", axis=alt.Axis(format="~%", tickCount=4))
    layers, subtitle = [base.mark_bar(color=INK).encode(share)], ""
    if "random_share" in table:
        layers.append(
            base.mark_tick(color=AMBER, thickness=3, opacity=1).encode(x="random_share:Q")
        )
        subtitle = "Ticks: the mean of random networks with the same degrees"
    return alt.layer(*layers).properties(
        title=alt.Title(title, subtitle=subtitle), width=230, height=alt.Step(16)
    )


def _lengths(result: Cavities) -> alt.TopLevelMixin:
    counts = result.table.groupby(["order", "length"]).size().reset_index(name="cavities")
    whole = "datum.value % 1 ? '' : datum.label"
    bars = alt.Chart().encode(
        x=alt.X(
            "length:O", title="Length (cliques)", axis=alt.Axis(labelAngle=0, labelOverlap=True)
        ),
        y=alt.Y("cavities:Q", title="Cavities", axis=alt.Axis(format="d", labelExpr=whole)),
        tooltip=["order:O", "length:O", "cavities:Q"],
    )
    header = alt.Header(labelExpr="'Order ' + datum.value", labelFontSize=11)
    most_bars = counts["order"].value_counts().max()
    numbers = [bars.mark_text(dy=-6).encode(text="cavities:Q")] if most_bars <= 8 else []
    return (
        alt.layer(bars.mark_bar(color=INK), *numbers, data=counts)
        .properties(width=alt.Step(min(28, 200 / most_bars)), height=110)
        .facet(
            facet=alt.Facet("order:O", title=None, header=header),
            columns=2,
            title="Cavities by length",
        )
        .resolve_scale(x="independent", y="independent")
    )


def gallery(result: Cavities, order: int, first: int = 1) -> alt.TopLevelMixin:
    """Draw the cavities of one order, as many as fit on a page, each with its key.

    Parameters
    ----------
    result
        What `cavities` returned.
    order, first
        The order, and the rank of the first cavity to draw.

    Returns
    -------
    Chart
        An Altair chart, whose title says if there are more.

    Examples
    --------
    >>> gallery(worm.cavities(min_weight=10, write=False), 1, first=161).title.text
    '162 cavities of order 1: ranks 161 to 162 drawn'
    """
    basis: Sequence[Cavity] = (
        result.map.cavities[order] if 0 < order < len(result.map.cavities) else []
    )
    if not 1 <= first <= len(basis):
        raise InputError(f"Order {order} has {len(basis):,} cavities, so none of rank {first}.")
    shown = _fitting(basis, first)
    pairs, count = [np.searchsorted(cavity.nodes, cavity.edges) for cavity in shown], len(shown)

    corners, sides = _tiles([len(cavity.nodes) for cavity in shown])
    places = [
        corner + [side / 2, CAPTION + side / 2] + shape * (side / 2 - MARGIN)
        for corner, side, shape in zip(corners, sides, _shapes(shown, pairs), strict=True)
    ]
    height = int((corners[:, 1] + sides).max() + CAPTION)
    x = alt.X("x:Q", axis=None, scale=alt.Scale(domain=[0, WIDTH], nice=False))
    y = alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[height, 0], nice=False))

    lines = [place[edges].reshape(-1, 4) for place, edges in zip(places, pairs, strict=True)]
    edges = _chart(pd.DataFrame(np.concatenate(lines), columns=["x", "y", "x2", "y2"]))
    texts = [
        f"#{rank}, {f'length {cavity.length}, ' * (order > 1)}weight {cavity.weight:,.6g}"
        for rank, cavity in enumerate(shown, first)
    ]
    keys = result.table["key"][result.table["order"] == order][first - 1 : first - 1 + count]
    starts, _, ends = zip(*(key.rpartition("-") for key in keys), strict=True)
    tops = pd.DataFrame({"x": corners[:, 0] + sides / 2, "y": corners[:, 1] + 12})
    captions = _chart(
        tops.assign(text=texts, key=keys.tolist(), end=[f"…{end}" for end in ends])
    ).encode(x, y)
    cells = _chart(_cells(result, shown, places)).encode(x, y)
    kinds = alt.Scale(domain=sorted(set(_kinds(result.members.drop_duplicates("kind")))))
    legend = (
        alt.Legend(title="Kind", orient="top", columns=6) if kinds.domain != ["unknown"] else None
    )
    part = f": ranks {first:,} to {first + count - 1:,} drawn" if count < len(basis) else ""
    beside = "datum.above == '1' ? -1 - 9 * length(datum.lines) : 11"
    noun = "cavity" if len(basis) == 1 else "cavities"
    return alt.layer(
        edges.mark_rule(color="#c3c8cf", aria=False).encode(x, y, x2="x2", y2="y2"),
        cells.mark_point(filled=True, size=70, opacity=1, aria=False).encode(
            color=alt.Color("kind:N", scale=kinds, legend=legend),
            shape=alt.Shape("kind:N", scale=kinds, legend=legend),
            tooltip=[alt.Tooltip(f"{field}:N") for field in ("name", "type", "kind")],
        ),
        cells.transform_calculate(lines="split(datum.label, '\\n')")
        .mark_text(fontSize=9, lineHeight=9, dy=alt.expr(beside), aria=False)
        .encode(text="lines:N"),
        captions.mark_text(fontSize=9, color="#1d2229").encode(text="text:N"),
        captions.mark_text(fontSize=9, dy=11, color="#6b7480").encode(
            text="end:N", tooltip=alt.Tooltip("key:N")
        ),
        title=alt.Title(
            f"{len(basis):,} {noun} of order {order}{part}",
            subtitle=[f"Each key starts with {starts[0]}-", *[WEIGHT] * (order > 1)],
        ),
        usermeta={"hint": "Click the end of a key for the command that opens its cavity."},
        width=WIDTH,
        height=height,
        view=alt.ViewBackground(stroke=None),
    )


def _fitting(basis: Sequence[Cavity], first: int) -> Sequence[Cavity]:
    """The cavities from the rank `first` on that fit in one gallery."""
    candidates = basis[first - 1 : first - 1 + 100]
    corners, sides = _tiles([len(cavity.nodes) for cavity in candidates])
    bottoms = np.maximum.accumulate(corners[:, 1] + sides + CAPTION)
    return candidates[: max(1, int((bottoms <= HEIGHT).sum()))]


def _chart(table: pd.DataFrame) -> alt.Chart:
    """As CSV the data are a quarter of the size, and Altair does not check each row."""
    numbers = dict.fromkeys(table.select_dtypes("float").columns, "number")
    text = table.to_csv(index=False, float_format="%.0f")
    return alt.Chart(alt.InlineData(text, format=alt.DataFormat(type="csv", parse=numbers)))


def _kinds(cells: pd.DataFrame) -> list[str]:
    return [str(kind) if pd.notna(kind) else "unknown" for kind in cells["kind"]]


def _cells(result: Cavities, shown: Sequence[Cavity], places: list[np.ndarray]) -> pd.DataFrame:
    """A long name, such as a FlyWire id, is labelled by its end. An id has its type over it."""
    cells = result.cells.iloc[np.concatenate([cavity.nodes for cavity in shown])]
    x, y = np.concatenate(places).T
    above = np.concatenate([place[:, 1] <= place[:, 1].mean() for place in places]).astype(int)
    labels = [
        f"{cell_type}\n" * (name.isdigit() and pd.notna(cell_type))
        + (name if len(name) <= LONGEST_NAME else f"…{name[-LAST_DIGITS:]}")
        for name, cell_type in zip(cells["name"], cells["type"], strict=True)
    ]
    return cells.assign(x=x, y=y, above=above, label=labels, kind=_kinds(cells))


def _tiles(sizes: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """The top left corner and the side of a square for each cavity, laid out like words."""
    sides = WIDTH / np.maximum(WIDTH // (64 * np.sqrt(np.maximum(sizes, 4))), 1)
    corners, left, top, tallest = [], 0.0, 0.0, 0.0
    for side in sides:
        if left + side > WIDTH + 1:
            left, top, tallest = 0, top + tallest + CAPTION, 0
        corners.append((left, top))
        left, tallest = left + side, max(tallest, side)
    return np.array(corners), sides


def _shapes(cavities: Sequence[Cavity], pairs: list[np.ndarray]) -> list[np.ndarray]:
    """Each cavity's nodes within −1 to 1. Those of one size are laid out together."""
    by_size = defaultdict(list)
    shapes: dict[int, np.ndarray] = {}
    for index, cavity in enumerate(cavities):
        by_size[len(cavity.nodes)].append(index)
    for size, indices in by_size.items():
        graphs = (csr_array((np.ones(len(pairs[i])), pairs[i].T), (size, size)) for i in indices)
        hops = np.stack([dijkstra(graph, directed=False) for graph in graphs])
        shapes |= dict(zip(indices, _embed(np.minimum(hops, size)), strict=True))
    return [shapes[index] for index in range(len(cavities))]


def _embed(hops: np.ndarray) -> np.ndarray:
    """Classical scaling, then stress majorisation, which parts nodes that start at one place."""
    squares = hops**2 - (hops**2).mean(1, keepdims=True)
    _, vectors = np.linalg.eigh(squares - squares.mean(2, keepdims=True))
    points = vectors[..., 0] + 1j * vectors[..., 1] + 0.01 * np.exp(1j * np.arange(hops.shape[1]))
    for _ in range(60):
        apart = points[:, :, None] - points[:, None]
        points = (hops * apart / (abs(apart) + 1e-9)).mean(2)
    farthest = np.take_along_axis(points, abs(points).round(3).argmax(1, keepdims=True), 1)
    points = points / farthest * np.exp(0.25j * np.pi)
    places = np.stack([points.real, points.imag], 2)
    places -= (places.max(1, keepdims=True) + places.min(1, keepdims=True)) / 2
    return places / abs(places).max((1, 2), keepdims=True)
