"""Open Neo4j Browser on the graph, with bouton's style, a guide and a first query.

On your own server, write the style and the query library as files to drop on its Browser.

Example: bouton browse neighbourhood --param name=AVAL
"""

from __future__ import annotations

import webbrowser
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

from bouton.cli._common import Json, connectome
from bouton.cli.query import Param, parameters_of
from bouton.cypher import browser, library, statement
from bouton.errors import TooLargeError
from bouton.files import ORDINARY, write_atomically
from bouton.graph.read import advice
from bouton.progress import log
from bouton.text import to_json

if TYPE_CHECKING:
    from bouton.connectome import Connectome

LONGEST_ADDRESS = 19_000
"""Neo4j's web server takes 20,480 bytes of address and headers together."""
MANAGED = """Neo4j Browser: {url}

Sign in as {username} with the password {password}"""
OWN = """Drop these files on your server's Neo4j Browser:
  {style}  the style
  {queries}  the query library, for its Favorites"""


def command(
    query: str | None = None,
    /,
    *,
    param: Param = None,
    open: bool = True,
    json: Json = False,
) -> None:
    """
    Parameters
    ----------
    query
        The first query: Cypher or a name in the library. By default, the best connected neuron.
    param
        A parameter of that query, as KEY=VALUE.
    open
        Open the address in your web browser, as well as printing it.
    """
    with connectome(arrays=False) as opened:
        if opened.workspace.external_server:
            details, message = _files(opened), OWN
        else:
            first = _first(opened, query, parameters_of(query or "", param))
            details, message = _address(opened.info(), first), MANAGED
    print(to_json(details) if json else message.format(**details), flush=True)
    if open and "url" in details:
        webbrowser.open(details["url"])


def _first(opened: Connectome, query: str | None, values: dict[str, Any]) -> str:
    """The first query as Cypher. One of the library means what it does to `bouton query`."""
    if query is None:
        hubs = opened.records("hubs", {"limit": 1})[1]
        query, values = ("neighbourhood", {"name": hubs[0][0]}) if hubs else ("overview", {})
    if not library.is_name(query):
        return browser.filled(query, values)
    named = library.find(query)
    if query == "cavity" and values.get("key") is None:
        values = {"key": _key_of_cavity(opened, values)}
    # Browser would show only an empty answer for a mistyped name or a missing analysis.
    columns, _ = opened.records(query, named.bind(values))
    values, several = advice.resolved(opened.workspace.graph, named.bind(values))
    if several:
        return browser.filled_for_each(named.cypher, values, several, columns)
    return browser.filled(named.cypher, values)


def _key_of_cavity(opened: Connectome, values: dict[str, Any]) -> str:
    """A rank is a cavity's place in one run, whereas a key means the same in all."""
    library.find("cavity").bind(values)
    key = str(opened.records("cavity-connections", values)[1][0][0])
    columns, rows = opened.records("complexes", {})
    stored = [dict(zip(columns, row, strict=True)) for row in rows]
    runs = {each["key"]: each["description"] for each in stored if each["analysis"] == "cavities"}
    if len(runs) > 1 and values.get("complex") is None:
        log.warning(
            "This is the cavity %s, of the latest of %d runs of cavities (%s). For one of another "
            "run, give the key that the report has for it: -p key=KEY.",
            key,
            len(runs),
            next(text for start, text in runs.items() if key.startswith(start)),
        )
    return key


def _address(info: dict[str, Any], first: str) -> dict[str, Any]:
    """The password stays out of the address, which other users can see among a process's words."""
    fields = {"dbms": info["uri"].replace("//", f"//{info['username']}@"), "cmd": "edit"}
    url = f"{info['browser']}?{urlencode(fields | {'arg': first}, quote_via=quote)}"
    if len(url) > LONGEST_ADDRESS:
        raise TooLargeError(
            f"The query is too long for an address: {len(url):,} characters, of at most "
            f"{LONGEST_ADDRESS:,}. Name fewer cells, or paste it into Browser's editor."
        )
    return {"url": url, "username": info["username"], "password": info["password"]}


def _files(opened: Connectome) -> dict[str, Any]:
    folder = opened.workspace.root / "browser"
    files = {"style": folder / "bouton.grass", "queries": folder / "bouton-queries.zip"}
    [[typed_ids]] = opened.workspace.graph.rows(statement("browser/has-typed-ids"))
    caption = "{type} {side} {name}" if typed_ids else "{name}"
    write_atomically(files["style"], browser.style(caption), ORDINARY)
    write_atomically(files["queries"], browser.favourites(), ORDINARY)
    return files
