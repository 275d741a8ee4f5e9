"""A page as the browser asks for it: as HTML, or one panel's download or figures."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from flask import Response, abort, render_template, request

from bouton.errors import BoutonError, ServerError
from bouton.explorer.reading.reader import reader, warnings
from bouton.explorer.showing import addresses, figures, tables, values
from bouton.explorer.showing.addresses import given
from bouton.explorer.showing.panels import Figures, Page, Table
from bouton.text import to_json


def respond(page: Page) -> Response:
    panels = {panel.key: panel for panel in page.panels if isinstance(panel, Table | Figures)}
    if not (given("download") or given("figures")):
        return Response(html(page))
    key, _, name = (given("download") or given("figures")).partition(".")
    match panels.get(key):
        case Figures() as panel if given("figures"):
            return Response(to_json(figures.specifications(panel)), mimetype="application/json")
        case Figures() as panel:
            content = figures.svg(panel, name.removesuffix(".svg"))
            return _file(content, f"{page.title}-{name}", "image/svg+xml")
        case Table() as panel:
            return _file(tables.csv(panel), f"{page.title}-{key}.csv", "text/csv")
    return abort(404)


def html(page: Page) -> str:
    root = reader().root
    return render_template(
        "page.html",
        page=page,
        workspace=root.name,
        addresses=addresses,
        values=values,
        sentence=values.sentence,
        sheet=partial(_attempt, tables.sheet),
        spellings=partial(_attempt, lambda call: call.spellings(root)),
        warnings=warnings,
        given=request.args,
    )


def _attempt(show: Callable[[Any], Any], what: Any) -> tuple[Any, str | None]:
    """What one panel cannot show leaves the others standing, unless Neo4j is away."""
    try:
        return show(what), None
    except ServerError:
        raise
    except BoutonError as error:
        return None, str(error)


def _file(content: str | bytes, name: str, kind: str) -> Response:
    name = re.sub(r"[^A-Za-z0-9_.-]+", "_", name).strip("._")[-100:]
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, mimetype=kind, headers=headers)
