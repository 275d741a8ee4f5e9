"""A chart as a Vega-Lite specification, and as an SVG, PDF or PNG image."""

from typing import Any

import altair as alt

from bouton.report.drawing.style import THEME

VEGA_LITE = ".".join(alt.SCHEMA_VERSION.removeprefix("v").split(".")[:2])
PNG_SCALE = 3
"""A figure of the usual width then has over 400 dots an inch in a journal's column."""


def specification(chart: alt.TopLevelMixin) -> dict[str, Any]:
    """A chart with its data, in bouton's type sizes unless it has been given its own."""
    with alt.data_transformers.enable("default", max_rows=None):
        spec = chart.to_dict(validate=False)
    return spec | {"config": THEME | spec.get("config", {})}


def image(chart: alt.TopLevelMixin, format: str) -> str | bytes:
    """A chart as the content of an SVG, PDF or PNG file."""
    import vl_convert

    options: dict[str, Any] = {"vl_version": VEGA_LITE, "allowed_base_urls": []}
    if format == "svg":
        return vl_convert.vegalite_to_svg(specification(chart), **options)
    if format == "pdf":
        return vl_convert.vegalite_to_pdf(specification(chart), **options)
    return vl_convert.vegalite_to_png(specification(chart), scale=PNG_SCALE, **options)
