"""A chart as a Vega-Lite specification, and as an SVG or PNG image."""

from typing import Any

import altair as alt

VEGA_LITE = ".".join(alt.SCHEMA_VERSION.removeprefix("v").split(".")[:2])


def specification(chart: alt.TopLevelMixin) -> dict[str, Any]:
    with alt.data_transformers.enable("default", max_rows=None):
        return chart.to_dict(validate=False)


def image(chart: alt.TopLevelMixin, format: str) -> str | bytes:
    """A chart as the content of an SVG or PNG file."""
    import vl_convert

    options: dict[str, Any] = {"vl_version": VEGA_LITE, "allowed_base_urls": []}
    if format == "svg":
        return vl_convert.vegalite_to_svg(specification(chart), **options)
    return vl_convert.vegalite_to_png(specification(chart), scale=2, **options)
