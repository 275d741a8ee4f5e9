"""The report's figures, for the browser to draw and as SVG files."""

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
            "links": _links(spec),
            "download": addresses.here(figures=None, download=f"{panel.key}.{name}.svg"),
        }
        for name, spec in specs.items()
    ]


def svg(panel: Figures, name: str) -> str | bytes:
    charts = panel.draw(ask(panel.call))
    return image(charts[name], "svg") if name in charts else abort(404)


def network(
    connections: pd.DataFrame, links: dict[str, str] | None = None, around: list[str] | None = None
) -> dict[str, alt.TopLevelMixin]:
    """A signed network. Each cell leads to its page, unless `links` has another address."""
    if connections.empty:
        return {}
    names = list(dict.fromkeys([*connections["pre"], *connections["post"]]))
    known = look_up(names).cells
    rows = [(name, *known.get(name, (None, None))) for name in names]
    cells = pd.DataFrame(rows, columns=["name", "type", "side"], dtype=object)
    cells["link"] = [(links or {}).get(name) or addresses.of_cell(name) for name in names]
    return {
        "network": signed_network(connections, cells, around=around or (), most=len(connections))
    }


def _links(spec: dict[str, Any]) -> dict[str, str]:
    """A label is a name, which the type and side in brackets may follow."""
    rows = [row for rows in spec.get("datasets", {}).values() for row in rows]
    labels = {row[key] for row in rows for key in NAMING if isinstance(row.get(key), str)}
    names = {label: (label, label.rpartition(" (")[0]) for label in labels}
    known = look_up(name for pair in names.values() for name in pair if name)
    links: dict[str, str] = {}
    for label, candidates in names.items():
        for name in candidates:
            if name in known.cells or name in known.types:
                to = addresses.of_cell if name in known.cells else addresses.of_type
                links.setdefault(label, to(name))
    return links
