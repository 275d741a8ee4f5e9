"""Where a network's cells and connections go, in pixels. Each label has a row to itself."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

ROW, PORT = 15, 9
"""The height of a cell's label, and of a connection's end."""
REACH = 80
"""The distance between a column of partners and the cells in the middle."""


class Placement(NamedTuple):
    cells: pd.DataFrame
    """`name`, `x`, `y`, `height`, and `column`: -1 on the left, 1 on the right, 0 in the middle."""
    connections: pd.DataFrame
    """The connections, each with `xs` and `ys`: its start, two points it bends towards, its end."""
    width: float
    height: float


def in_columns(connections: pd.DataFrame, middle: Sequence[str], box_width: float) -> Placement:
    """Some cells in the middle, with their inputs on the left and their outputs on the right.

    A connection's `column` says which it is. A cell that is both stands on both sides.
    """
    width = 2 * REACH + box_width
    order = {name: place for place, name in enumerate(middle)}
    sides = []
    for column, partner, own in ((-1, "pre", "post"), (1, "post", "pre")):
        side = connections[connections["column"] == column]
        place = side[own].map(order).astype(float)
        by_partner = side.assign(place=place).groupby(partner)
        # Partners stand beside the cells that they touch, and otherwise the heaviest first.
        keys = [place, side[partner].factorize()[0], -by_partner["weight"].transform("sum")]
        side = side.iloc[np.lexsort([*keys, by_partner["place"].transform("mean")])]
        sides.append((column, side, side[partner], side[own]))
    ports = pd.concat([own.value_counts() for *_, own in sides], axis=1).max(axis=1)
    boxes = _stacked(np.maximum(PORT * ports.reindex(middle).fillna(0) + 6, 3 * ROW), gap=ROW)
    cells, lines = [boxes.assign(x=width / 2, column=0)], []
    for column, side, partner, own in sides:
        rows = _stacked(np.maximum(PORT * partner.value_counts(sort=False) + 4, ROW), gap=0)
        outer, inner = width / 2 * (1 + column), width / 2 + column * box_width / 2
        cells.append(rows.assign(x=outer, column=column))
        far, near = _ports(partner, rows), _ports(own, boxes)
        xs = [outer, outer - column * REACH / 3, inner + column * REACH / 3, inner][::-column]
        ys = np.column_stack([far, far, near, near])[:, ::-column]
        lines.append((side, np.tile(xs, (len(side), 1)), ys))
    placed = pd.concat(cells).rename_axis("name").reset_index()
    height = 2 * (placed["y"] + placed["height"] / 2).max()
    drawn = pd.concat(_with_course(side, xs, ys + height / 2) for side, xs, ys in lines)
    return Placement(placed.assign(y=placed["y"] + height / 2), drawn, width, height)


def _stacked(heights: pd.Series, gap: float) -> pd.DataFrame:
    """Boxes one under another, centred on 0."""
    bottoms = (heights + gap).cumsum()
    return pd.DataFrame({"y": bottoms - (heights + gap + bottoms.max()) / 2, "height": heights})


def _ports(names: pd.Series, boxes: pd.DataFrame) -> np.ndarray:
    """The height at which each connection meets its cell, so that no two ends cover each other."""
    same = names.groupby(names.to_numpy())
    offset = same.cumcount().to_numpy() - (same.transform("size").to_numpy(float) - 1) / 2
    return boxes["y"].reindex(names).to_numpy() + PORT * offset


def in_a_ring(connections: pd.DataFrame, widest: float) -> Placement:
    """Cells on the two halves of an ellipse, close to their partners. Connections cross inside."""
    ends, names = pd.factorize(pd.concat([connections["pre"], connections["post"]]))
    pre, post = ends.reshape(2, -1)
    order = _ring_order(pre, post, len(names))
    # A cell is as high as the ends of its connections need, within limits that keep a hub modest.
    # Its outputs all leave from one place, above its inputs.
    sends = np.bincount(pre, minlength=len(names)) > 0
    ports = np.bincount(post, minlength=len(names)) + sends
    heights = np.clip(PORT * ports + 4, ROW, 5 * ROW)
    before = np.cumsum(heights[order]) - heights[order] / 2
    split = max(1, np.searchsorted(before, heights.sum() / 2))
    halves = {1: order[:split], -1: order[split:][::-1]}
    height = max(180, *(heights[half].sum() for half in halves.values()))
    width = min(1.2 * height, widest)
    cells = pd.DataFrame({"name": names, "y": 0.0, "height": heights, "column": 1})
    for column, half in halves.items():
        share = (np.cumsum(heights[half]) - heights[half] / 2) / heights[half].sum()
        cells.loc[half, ["y", "column"]] = np.column_stack([share * height, [column] * len(half)])
    y, column = cells["y"].to_numpy(), cells["column"].to_numpy()
    x = width / 2 * (1 + column * np.sqrt(1 - 0.9 * (2 * y / height - 1) ** 2))

    top, step = y - heights / 2 + 2, (heights - 4) / ports
    place = pd.Series(y[pre]).groupby(post).rank(method="first").to_numpy() + sends[post] - 0.5
    start, end = (top + step / 2)[pre], top[post] + place * step[post]
    inwards = 26 + np.abs(y[pre] - y[post]) * 1.3 * width / height
    inwards = np.minimum(inwards, np.where(column[pre] == column[post], width / 2, width / 5))
    xs = [x[pre], x[pre] - column[pre] * inwards, x[post] - column[post] * inwards, x[post]]
    ys = [start, start, end, end]
    drawn = _with_course(connections, np.column_stack(xs), np.column_stack(ys))
    return Placement(cells.assign(x=x), drawn, width, height)


def _ring_order(pre: np.ndarray, post: np.ndarray, size: int) -> np.ndarray:
    """The cells by their angle in a classical scaling of the steps between them."""
    from scipy.sparse.csgraph import shortest_path

    if size < 4:
        return np.arange(size)
    connected = np.zeros((size, size))
    connected[pre, post] = 1
    steps = shortest_path(connected, directed=False)
    squares = np.minimum(steps, steps[np.isfinite(steps)].max() + 1) ** 2
    squares -= squares.mean(axis=0)
    _, vectors = np.linalg.eigh(squares - squares.mean(axis=1, keepdims=True))
    return np.argsort(np.arctan2(vectors[:, 0], vectors[:, 1]).round(6), kind="stable")


def _with_course(connections: pd.DataFrame, xs: np.ndarray, ys: np.ndarray) -> pd.DataFrame:
    return connections.assign(xs=xs.round(1).tolist(), ys=ys.round(1).tolist())
