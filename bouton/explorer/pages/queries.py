"""The query library as forms, and a box for Cypher."""

import json

from bouton.cypher import library
from bouton.explorer.reading.calls import Call
from bouton.explorer.showing.addresses import address, given, spelled, words
from bouton.explorer.showing.panels import Field, Form, Link, Links, Page, Panel, Table
from bouton.graph.read.advice import RESOLVERS

EXAMPLE = """MATCH (a:Neuron)-[c:ConnectsTo]->(b:Neuron)
RETURN a.name AS pre, b.name AS post, c.weight AS weight, c.sign AS sign
LIMIT 100"""


def listing() -> Page:
    cards = [
        Link(query.name, f"/queries/{query.name}", about=query.description)
        for query in map(library.find, library.names())
    ]
    about = "Everyday questions, each with a form. They are those of `bouton query`."
    return Page("Queries", [Links("", cards, "cards")], about=about)


def page(name: str) -> Page:
    query = library.find(name)
    values = {each.name: _value(each) for each in query.parameters}
    panels: list[Panel] = []
    if query.parameters:
        panels.append(Form([_field(each) for each in query.parameters], "Run"))
    required = [each.name for each in query.parameters if each.default is library.REQUIRED]
    if all(values[key] for key in required):
        panels.append(Table("rows", "Answer", Call.query(name, **values)))
    example = query.example_values
    actions = [Link(f"Example: {query.example}", address(f"/queries/{name}", **example))]
    return Page(name, panels, "Query", query.description, actions=actions if example else [])


def _value(parameter: library.Parameter) -> str | list[str]:
    text = given(parameter.name).strip()
    return words(text) if parameter.type == "texts" else text


def _field(parameter: library.Parameter) -> Field:
    """A field starts empty, and then stands for the query's default."""
    name, default, about = parameter.name, parameter.default, parameter.description
    required = default is library.REQUIRED
    hint = "" if required or default is None else json.dumps(default).strip('"')
    if parameter.type == "boolean":
        choices = {"": hint or "any", "true": "true", "false": "false"}
        return Field(name, name, "choice", choices=choices, about=about)
    if parameter.type in ("integer", "number"):
        return Field(name, name, "number", hint, about=about, required=required)
    if parameter.type == "texts":
        hint = spelled(default) if isinstance(default, list) else ""
        return Field(name, name, "cells", hint, about=about, required=required)
    return Field(
        name, name, "cell" if name in RESOLVERS else "text", hint, about=about, required=required
    )


def cypher() -> Page:
    form = Form([Field("q", "Cypher", "code", EXAMPLE, required=True)], "Run")
    text = given("q").replace("\r\n", "\n").strip()
    answer = [Table("rows", "Answer", Call("cypher", text))] if text else []
    about = "Any query that only reads. Ctrl-Enter runs it."
    actions = [Link("An example", address("/cypher", q=EXAMPLE))]
    return Page("Cypher", [form, *answer], about=about, actions=actions)
