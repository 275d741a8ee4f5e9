"""The stored cavities, and one of them."""

from bouton.errors import InputError
from bouton.explorer.reading.calls import Call
from bouton.explorer.reading.reader import ask
from bouton.explorer.showing import figures
from bouton.explorer.showing.addresses import address, given, words
from bouton.explorer.showing.panels import Field, Figures, Form, Page, Table

SIGNS = ["all excitatory", "all inhibitory", "mixed"]
SIGNS += ["some excitatory", "some inhibitory", "some unsigned"]
HEADINGS = {"key": "Cavity", "excitatory": "+", "inhibitory": "−", "unsigned": "?"}


def listing() -> Page:
    through = Field("cells", "Through", "cells", "any cell or type")
    return Page(
        "Cavities",
        [Form([through, *filters()]), table(words(given("cells")))],
        about="Rings and shells of connected cells, around a hole that no cliques fill.",
    )


def filters() -> list[Field]:
    """Order and sign; and the run, if several are stored."""
    fields = [
        Field("order", "Order", "number", "any"),
        Field("signs", "Signs", "choice", choices={"": "any", **{sign: sign for sign in SIGNS}}),
    ]
    try:
        stored = ask(Call.query("complexes")).table.query("analysis == 'cavities'")
    except InputError:  # which the table says
        return fields
    runs = dict(zip(stored["key"], stored["description"], strict=True))
    return [*fields, Field("complex", "Run", "choice", choices=runs)] if len(runs) > 1 else fields


def table(names: list[str], length: int = 25) -> Table:
    narrowing = {key: given(key) for key in ("order", "signs", "complex")}
    return Table(
        "cavities",
        "Cavities",
        Call.query("find-cavities", names=names, **narrowing),
        "+, − and ? count the excitatory, inhibitory and unsigned connections.",
        hidden=["complex"],
        headings=HEADINGS,
        links={"key": lambda row: address("/cavity", key=row["key"])},
        labels={"key": "Draw"},
        length=length,
    )


def page() -> Page:
    call = Call.query("cavity-connections", key=given("key", " "))
    connections = ask(call).table
    headings = {"pre": "From", "post": "To", "weight": "Synapses", "signBasis": "Basis"}
    hidden = [
        "key",
        "preType",
        "postType",
        *["connection"] * (connections["connection"].nunique() < 2),
    ]
    cells = len({*connections["pre"], *connections["post"]})
    return Page(
        given("key"),
        [
            Figures("figure", call, lambda answer: figures.network(answer.table), half=True),
            Table("connections", "Connections", call, hidden=hidden, headings=headings, half=True),
        ],
        "Cavity",
        facts={"Cells": cells, "Connections": len(connections)},
    )
