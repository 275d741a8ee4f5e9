"""The colours, type sizes and number formats that the figures share."""

import textwrap

import altair as alt
import numpy as np
import pandas as pd

EXCITATORY, INHIBITORY, GREY = "#d1495b", "#00798c", "#b0b0b0"
SIGNS = {"excitatory": EXCITATORY, "inhibitory": INHIBITORY, "unsigned": GREY}
BLUE, AMBER, INK = "#30638e", "#edae49", "#55606e"

SHORT_NUMBER = "format(datum.value, abs(datum.value) < 1 ? '~g' : '~s')"
"""An axis's labels: 2,000 as 2k, but 0.8 as it is and not as 800m."""

WIDTH = 520
"""The pixels across a figure whose labels are still 5 points high in a column of 89 mm."""

THEME = {
    "font": "Helvetica, Arial, Liberation Sans, Arimo, Nimbus Sans, sans-serif",
    # Text is measured in one font and may be shown in a wider one.
    "padding": {"left": 12, "right": 12, "top": 5, "bottom": 5},
    "title": {"anchor": "start", "fontSize": 13, "subtitleFontSize": 11, "subtitleColor": INK},
    "axis": {"labelFontSize": 11, "titleFontSize": 12, "titleFontWeight": "normal"},
    "header": {"labelFontSize": 11, "titleFontSize": 12},
    "legend": {
        "labelFontSize": 11,
        "titleFontSize": 11,
        "orient": "bottom",
        "titleOrient": "left",
        "titlePadding": 12,
        "layout": {"bottom": {"direction": "vertical", "margin": 4}},
    },
}
"""Vega-Lite's configuration for the page and for saved figures."""


def sign_names(signs: pd.Series) -> np.ndarray:
    """Each sign of 1, -1 or none as a key of `SIGNS`."""
    numbers = np.sign(pd.to_numeric(signs).astype(float).fillna(0)).astype(int)
    return np.array(["unsigned", "excitatory", "inhibitory"], object)[numbers]


def titled(text: str | alt.ExprRef, *notes: str) -> alt.Title:
    """A title, over those `notes` that are not empty, broken into lines that fit in `WIDTH`."""
    return alt.Title(text, subtitle=textwrap.wrap(" ".join(filter(None, notes)), 78))
