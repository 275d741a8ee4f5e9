"""Opening some pages unseen, so that the first ones that a person opens are as quick as later."""

import threading

from flask import Flask

from bouton.explorer.reading.calls import Call
from bouton.explorer.reading.reader import Reader
from bouton.explorer.showing.addresses import address, spelled


def warm(application: Flask, reader: Reader, token: str) -> None:
    """Neo4j plans each query once, and the first analysis reads the wiring and loads its code."""

    def visit(*pages: str) -> None:
        for page in pages:
            application.test_client().get(f"{page}&token={token}")

    for hub in reader.answer(Call.query("hubs", limit=2)).rows[-1:]:
        name, word = hub["name"], spelled([hub["name"]])
        analyses = address("/paths", source=word, target=word), address("/cell/similar", name=name)
        (meanwhile := threading.Thread(target=visit, args=analyses, daemon=True)).start()
        visit("/suggestions?q=", address("/cell", name=name), "/vega.js?")
        visit(address("/cell/network", name=name, figures="figure"))
        # Java compiles what it has run often, so a large type speeds up all the others.
        for large in reader.answer(Call.query("largest-types", limit=2)).rows[-1:]:
            visit(address("/type", name=large["type"]))
        meanwhile.join()
