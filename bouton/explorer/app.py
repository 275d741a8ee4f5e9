"""The web application: its addresses, and what it says when it cannot answer."""

import traceback
from collections.abc import Callable

from flask import Flask, Response, request
from jinja2 import StrictUndefined
from werkzeug.exceptions import Forbidden, HTTPException

from bouton.errors import BoutonError, BusyError, ServerError
from bouton.explorer.access import Access
from bouton.explorer.pages import PAGES, search
from bouton.explorer.reading.reader import Reader
from bouton.explorer.showing import responses
from bouton.explorer.showing.panels import Note, Page
from bouton.progress import log
from bouton.report.page.template import vega_script

RETRY_SECONDS = 3


def create(reader: Reader, access: Access) -> Flask:
    app = Flask(__name__)
    app.extensions["reader"] = reader
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True, "undefined": StrictUndefined}
    app.before_request(access.check)
    app.after_request(access.finish)
    app.register_error_handler(Exception, _explain)
    for path, page in PAGES.items():
        app.add_url_rule(path, path, _view(page))
    app.add_url_rule("/suggestions", view_func=search.suggestions)
    app.add_url_rule("/vega.js", view_func=_vega_script)
    return app


def _view(page: Callable[..., Page]) -> Callable[..., Response]:
    return lambda **parts: responses.respond(page(**parts))


def _vega_script() -> Response:
    return Response(
        vega_script(), mimetype="text/javascript", headers={"Cache-Control": "max-age=86400"}
    )


def _explain(error: Exception) -> Response:
    headers = {}
    match error:
        case Forbidden():  # which learns nothing of the workspace
            return Response(error.description, 403, mimetype="text/plain")
        case HTTPException():
            status, title, text = error.code or 500, error.name, error.description or ""
        case ServerError() | BusyError():
            status, title, text = 503, "Waiting for Neo4j", f"{error}\nThis page tries again."
            headers = {"Refresh": str(RETRY_SECONDS)}
        case BoutonError():
            status, title, text = 400, "No answer", str(error)
        case _:
            log.error("This is a fault in bouton.", exc_info=error)
            text = "".join(traceback.format_exception_only(error))
            status, title = 500, "This is a fault in bouton"
    if "figures" in request.args or request.path == "/suggestions":
        return Response(text, status, mimetype="text/plain")
    return Response(responses.html(Page(title, [Note(text, "warning")])), status, headers)
