"""What each page asks of the Python interface, and how it lays out the answers."""

from collections.abc import Callable

from bouton.explorer.pages import cavities, cells, circuits, connections, overview, queries, search
from bouton.explorer.showing.panels import Page

PAGES: dict[str, Callable[..., Page]] = {
    "/": overview.page,
    "/search": search.page,
    "/<any(cell, type):kind>": cells.page,
    "/<any(cell, type):kind>/<tab>": cells.page,
    "/connection": connections.page,
    "/<any(paths, influence, stimulate):name>": circuits.page,
    "/cavities": cavities.listing,
    "/cavity": cavities.page,
    "/queries": queries.listing,
    "/queries/<name>": queries.page,
    "/cypher": queries.cypher,
}
