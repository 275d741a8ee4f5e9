"""The report's one HTML file, which holds its scripts and data and may fetch nothing."""

import base64
import gzip
import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2

from bouton import __version__
from bouton.files import ORDINARY, write_atomically
from bouton.progress import log
from bouton.report.drawing.images import VEGA_LITE, specification
from bouton.report.page.look_up import MOST_CARRIED, LookUp
from bouton.report.page.section import Section, in_words
from bouton.server import jars
from bouton.text import to_json

ASSETS = Path(__file__).with_name("assets")
SCRIPTS = ["page.js", "figures.js", "look-up.js"]
GENERATOR = '<meta name="generator" content="bouton'

LIMIT = 15_000_000
"""The most bytes in a report. Past it, the largest figures give way to a note."""


def is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return GENERATOR.encode() in file.read(500)


def render(
    title: str, facts: Mapping[str, Any], sections: Sequence[Section], look_up: LookUp | None
) -> str:
    charts = {key: chart for each in sections for key, chart in each.figures.items()}
    packed = {key: _packed(specification(chart)) for key, chart in charts.items()}
    if look_up and look_up.data:
        packed["look-up"] = _packed(look_up.data)
    own = "\n".join((ASSETS / name).read_text(encoding="utf-8") for name in SCRIPTS)
    scripts = [vega_script(), own]
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters["words"] = in_words
    values = {
        "title": title,
        "facts": facts,
        "sections": sections,
        "look_up": look_up,
        "most_carried": MOST_CARRIED,
        "scripts": scripts,
        "hashes": [base64.b64encode(hashlib.sha256(s.encode()).digest()).decode() for s in scripts],
        "version": __version__,
        "now": datetime.now(UTC),
    }
    while True:
        html = templates.get_template("report.html").render(values, packed=packed)
        if len(html.encode()) < LIMIT or not packed:
            return html
        largest = max(packed, key=lambda key: len(packed[key]))
        log.warning("%s is left out, to keep the report small", largest)
        del packed[largest]


def _packed(data: dict[str, Any]) -> str:
    """Compressed, a figure is a fifth of the size, and nothing in it can be taken for HTML."""
    try:
        text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    except ValueError:
        text = to_json(data)
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()


@cache
def vega_script() -> str:
    """Vega, Vega-Lite and Vega-Embed as one script. Bundling takes a second, so it is kept."""
    file = jars.cache().parent / f"vega-{VEGA_LITE}-{version('vl-convert-python')}.js"
    with suppress(OSError):
        return file.read_text(encoding="utf-8")
    import vl_convert

    script = vl_convert.javascript_bundle(vl_version=VEGA_LITE)  # type: ignore[call-arg]
    with suppress(OSError):
        write_atomically(file, script, ORDINARY)
    return script
