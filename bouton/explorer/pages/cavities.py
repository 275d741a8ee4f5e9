"""The stored cavities, and one of them."""

from bouton.errors import InputError
from bouton.explorer.reading.calls import Answer, Call
from bouton.explorer.reading.reader import ask
from bouton.explorer.showing import figures
from bouton.explorer.showing.addresses import address, given, words
from bouton.explorer.showing.panels import Field, Figures, Form, Page, Table

SIGNS = ["all excitatory", "all inhibitory", "mixed"]
SIGNS += ["some excitatory", "some inhibitory", "some unsigned"]
HEADINGS = {"key": "Cavity", "excitatory": "+", "inhibitory": "−", "unsigned": "?"}
BY_SIGN = {key: f"Its {key} connections." for key in ("excitatory", "inhibitory", "unsigned")}
MEANINGS = BY_SIGN | {
    "order": "1 is a ring of connections, 2 a shell of triangles, 3 one of tetrahedra.",
    "rank": "Its place in its order: the shortest first, and then the heaviest.",
    "length": "The number of its cliques: edges in order 1, triangles in order 2, and so on.",
    "weight": "Of all its cliques. Above order 1 a synapse counts once for each that holds it.",
}


def listing() -> Page:
    through = Field("cells", "Through", "cells", "any cell or type")
    return Page(
        "Cavities",
        [Form([through, *filters()]), table(words(given("cells")))],
        about="Rings and shells of connected cells, around a hole that no cliques fill.",
    )


def filters() -> list[Field]:
    """Order and sign, and which of the stored runs."""
    fields = [
        Field("order", "Order", "number", "any"),
        Field("signs", "Signs", "choice", choices={"": "any", **{sign: sign for sign in SIGNS}}),
    ]
    try:
        stored = ask(Call.query("complexes")).table.query("analysis == 'cavities'")
    except InputError:  # which the table says
        return fields
    runs = dict(zip(stored["key"], stored["description"], strict=True))
    return [*fields, Field("complex", "Run", "choice", choices=runs)] if runs else fields


def table(names: list[str], length: int = 25) -> Table:
    narrowing = {key: given(key) for key in ("order", "signs", "complex")}
    return Table(
        "cavities",
        "Cavities",
        Call.query("find-cavities", names=names, **narrowing),
        lambda answer: f"{options_of(answer)} Other cells may surround the same holes.",
        hidden=["complex"],
        headings=HEADINGS | {"weight": "Weight of cliques"},
        meanings=MEANINGS,
        links={"key": lambda row: address("/cavity", key=row["key"])},
        labels={"key": "Draw"},
        length=length,
    )


def options_of(answer: Answer) -> str:
    """Those of the run that found some cliques or cavities, such as its threshold."""
    return "".join(f"Found with {each}." for each in answer.table["complex"][:1])


def page() -> Page:
    call = Call.query("cavity-connections", key=given("key", " "))
    connections = ask(call).table
    [cavity] = ask(Call.query("find-cavities", key=given("key"))).rows
    title = f"Order {cavity['order']}, rank {cavity['rank']}"
    caption = f"Cavity of {title.lower()} ({cavity['complex']})"
    hidden = ["key", "preType", "postType"]
    hidden += ["connection"] * (connections["connection"].nunique() < 2)
    return Page(
        title,
        [
            Figures("figure", call, lambda _: figures.network(connections, caption), half=True),
            Table(
                "connections",
                "Connections along its edges",
                call,
                "Only those that the run kept. Its cells may have others with each other.",
                hidden=hidden,
                headings={"pre": "From", "post": "To", "weight": "Synapses", "signBasis": "Basis"},
                half=True,
            ),
        ],
        "Cavity",
        facts={
            "Found with": cavity["complex"],
            "Cells": len(cavity["cells"]),
            "Cliques": cavity["length"],
            "Key": cavity["key"],
        },
    )
