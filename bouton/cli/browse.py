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
from bouton.cypher import browser, library
from bouton.files import ORDINARY, write_atomically
from bouton.text import to_json

if TYPE_CHECKING:
    from bouton.connectome import Connectome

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
    if query is None:
        hubs = opened.records("hubs", {"limit": 1})[1]
        query, values = ("neighbourhood", {"name": hubs[0][0]}) if hubs else ("overview", {})
    if library.is_name(query):
        named = library.find(query)
        query, values = named.cypher, named.bind(values)
    return browser.filled(query, values)


def _address(info: dict[str, Any], first: str) -> dict[str, Any]:
    """The password stays out of the address, which other users can see among a process's words."""
    fields = {"dbms": info["uri"].replace("//", f"//{info['username']}@"), "cmd": "edit"}
    url = f"{info['browser']}?{urlencode(fields | {'arg': first}, quote_via=quote)}"
    return {"url": url, "username": info["username"], "password": info["password"]}


def _files(opened: Connectome) -> dict[str, Any]:
    folder = opened.workspace.root / "browser"
    files = {"style": folder / "bouton.grass", "queries": folder / "bouton-queries.zip"}
    write_atomically(files["style"], browser.STYLE.read_bytes(), ORDINARY)
    write_atomically(files["queries"], browser.favourites(), ORDINARY)
    return files
