"""The report's figures, for the browser to draw and as SVG files."""

from collections.abc import Callable, Sequence
from typing import Any

import altair as alt
import pandas as pd
from flask import abort

from bouton.explorer.reading.reader import ask, look_up
from bouton.explorer.showing import addresses
from bouton.explorer.showing.panels import Figures
from bouton.report.drawing.images import image, specification
from bouton.report.drawing.network import signed_network

NAMING = ("name", "cell", "a", "b", "partner")
"""The fields in which the report's figures name cells and types."""


def specifications(panel: Figures) -> list[dict[str, Any]]:
    """Each figure's `name`, Vega-Lite `spec`, `download` address, and the `links` of its labels."""
    specs = {name: specification(chart) for name, chart in panel.draw(ask(panel.call)).items()}
    return [
        {
            "name": name,
            "spec": spec,
            "links": _links(spec, panel.link),
            "download": addresses.here(figures=None, download=f"{panel.key}.{name}.svg"),
        }
        for name, spec in specs.items()
    ]


def svg(panel: Figures, name: str) -> str | bytes:
    charts = panel.draw(ask(panel.call))
    return image(charts[name], "svg") if name in charts else abort(404)


def network(
    connections: pd.DataFrame, title: str, around: Sequence[str] = ()
) -> dict[str, alt.TopLevelMixin]:
    """A signed network of all these connections."""
    if connections.empty:
        return {}
    known = look_up([*connections["pre"], *connections["post"]]).cells
    rows = [(name, *facts) for name, facts in known.items()]
    cells = pd.DataFrame(rows, columns=["name", "type", "side"], dtype=object)
    chart = signed_network(connections, cells, around=around, title=title, most=len(connections))
    return {"network": chart}


def _links(spec: dict[str, Any], link: Callable[[str], str] | None) -> dict[str, str]:
    """A label is a name, which the type and side in brackets may follow."""
    rows = [row for rows in spec.get("datasets", {}).values() for row in rows]
    labels = {row[key] for row in rows for key in NAMING if isinstance(row.get(key), str)}
    names = {label: (label.rpartition(" (")[0], label) for label in labels}
    known = look_up(name for pair in names.values() for name in pair if name)
    pages = dict.fromkeys(known.types, addresses.of_type)
    pages |= dict.fromkeys(known.cells, addresses.of_cell)
    return {
        label: (link or pages[name])(name)
        for label, candidates in names.items()
        for name in candidates
        if name in pages
    }
