"""Opening some pages unseen, so that the first ones that a person opens are as quick as later."""

from flask import Flask

from bouton.explorer.reading.calls import Call
from bouton.explorer.reading.reader import Reader
from bouton.explorer.showing.addresses import address, spelled


def warm(application: Flask, reader: Reader, token: str) -> None:
    """Neo4j plans each query once, and the first analysis reads the wiring and loads its code."""
    reader.answer(Call("search", ""))
    for name, cell_type in (
        reader.answer(Call.query("hubs", limit=1)).table[["name", "type"]].values
    ):
        word = spelled([name])
        pages = [
            "/?",
            address("/cell", name=name),
            *([address("/type", name=cell_type)] if isinstance(cell_type, str) else []),
            address("/cell/network", name=name, figures="figure"),
            address("/paths", source=word, target=word),
            address("/cell/similar", name=name),
            "/vega.js?",
        ]
        for page in pages:
            application.test_client().get(f"{page}&token={token}")
