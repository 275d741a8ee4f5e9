"""The search box: its suggestions, and the page of all matches."""

from typing import Any

from flask import Response, abort, redirect

from bouton.errors import InputError
from bouton.explorer.reading.calls import Call, plain_rows
from bouton.explorer.reading.reader import ask
from bouton.explorer.showing import addresses
from bouton.explorer.showing.addresses import given
from bouton.explorer.showing.panels import Link, Links, Note, Page, Panel, Row, Table
from bouton.text import plural, to_json

SUGGESTIONS = 10


def suggestions() -> Response:
    rows = plain_rows(ask(Call("search", given("q"))).table.head(SUGGESTIONS))
    return Response(to_json([_suggestion(row) for row in rows]), mimetype="application/json")


def _suggestion(row: Row) -> dict[str, Any]:
    facts = [row["type"], row["side"]]
    if row["kind"] == "type":
        facts = [plural(row["cells"], "cell")]
    return {
        "kind": row["kind"],
        "name": row["name"],
        "word": addresses.spelled([row["name"]]),
        "about": ", ".join(filter(None, facts)),
        "address": _address(row),
    }


def _address(row: Row) -> str:
    return (addresses.of_cell if row["kind"] == "cell" else addresses.of_type)(row["name"])


def page() -> Page:
    """A word that names one cell or type leads straight to its page."""
    text = given("q").strip()
    answer = ask(call := Call("search", text))
    if (found := answer.table).empty:
        return _nothing_found(text)
    best, wildcard = found[found["match"] == found["match"].iloc[0]], "*" in text or "?" in text
    exact = best["match"].iloc[0].startswith("exact") and best["name"].nunique() == 1
    if (exact or len(found) == 1) and not (wildcard or answer.warnings):
        abort(redirect(_address(best.iloc[-1])))  # a cell outranks a type of its name
    table = Table(
        "matches",
        "Cells and types",
        call,
        headings={},
        hidden=["match"],
        links={"name": _address},
    )
    actions = [Link("Paths from these", addresses.address("/paths", source=text))]
    usable = wildcard and (best["match"] == "exact").all() and (best["kind"] == "type").any()
    return Page(text, [table], "Search", actions=actions if usable else [])


def _nothing_found(text: str) -> Page:
    panels: list[Panel] = []
    try:
        if text:
            ask(Call.query("neuron", name=text))
    except InputError as error:
        problem, _, nearest = str(error).partition(" The nearest are: ")
        names = nearest.removesuffix(".").split(", ") if nearest else []
        links = [Link(name, addresses.address("/search", q=name)) for name in names]
        panels = [Note(problem, "warning"), *[Links("The nearest are", links)] * bool(links)]
    about = "Type a name, an id, a type, or a wildcard such as LC10*."
    return Page("Search", panels, about=about)
