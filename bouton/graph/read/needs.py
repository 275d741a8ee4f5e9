"""Why a library query has no answer, where the reason is not that the answer is "none".

A query lists its `Needs:` in its header. Each is a statement in cypher/needs/ that returns a
sentence if the need is not met. A word after the need's name is the analysis that it is about.
"""

import re
from collections.abc import Mapping
from typing import Any

from bouton.cypher import statement
from bouton.cypher.library import Query
from bouton.errors import InputError
from bouton.graph.connection import Connection
from bouton.progress import log

SIGNS = "run polarity"
"""The one need without which a query can still have rows, all of them unsigned."""


def check(graph: Connection, query: Query, parameters: Mapping[str, Any], rows: int) -> None:
    """Raise an `InputError` for an empty answer that one of the query's needs explains."""
    for need in query.needs:
        if rows and need != SIGNS:
            continue
        name, _, analysis = need.partition(" ")
        cypher = statement(f"needs/{name}")
        given = {key: parameters.get(key) for key in re.findall(r"\$(\w+)", cypher)}
        for (problem,) in graph.ask(cypher, given | {"analysis": analysis})[1][:1]:
            if problem and rows:
                log.warning("%s", problem)
            elif problem:
                raise InputError(problem)


def require_properties(graph: Connection, predicate: str) -> None:
    """Raise if a Cypher predicate on `n` reads a property that no cell has."""
    code = re.sub(r"'[^']*'|\"[^\"]*\"", "", predicate)
    for plain, quoted in re.findall(r"\bn\.(?:(\w+)|`([^`]+)`)", code):
        if not graph.rows(statement("needs/cell-property"), key=plain or quoted)[0][0]:
            raise InputError(f"No cell is selected, since none has the property {plain or quoted}.")
