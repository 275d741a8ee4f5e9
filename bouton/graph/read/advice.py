"""Running a library query on the cells that its parameters name."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

from bouton.cypher.library import NAMING_CELLS, NAMING_TYPES, Query
from bouton.errors import TooLargeError
from bouton.graph.connection import Connection
from bouton.graph.read import naming, needs
from bouton.progress import log

RESOLVERS = {
    **dict.fromkeys(NAMING_CELLS, naming.cells),
    **dict.fromkeys(NAMING_TYPES, naming.types),
}
"""How the words in a parameter of each name are understood."""
MOST_RUNS = 5_000
CUT = "These are the first"
"""How the warning begins that a query's default `limit` left rows out."""


def resolved(
    graph: Connection, bound: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, list[str]]]:
    """The values with each word resolved, and the lists of those that name several for one."""
    values = dict(bound)
    several: dict[str, list[str]] = {}
    for key, resolve in RESOLVERS.items():
        if isinstance(words := bound.get(key), list):
            values[key] = resolve(graph, words)
        elif words is not None:
            values[key], *more = resolve(graph, [words])
            if more:
                several[key] = [values[key], *more]
    return values, several


def answer(
    graph: Connection,
    query: Query,
    given: Mapping[str, Any],
    bound: Mapping[str, Any],
    timeout: float | None = None,
) -> tuple[list[str], Sequence[Sequence[Any]]]:
    """Run a library query with the values `bound`, of which the user has `given` some.

    Where it takes one cell or type and a word names several, it is run for each, and a first
    column says which.
    """
    values, several = resolved(graph, bound)
    if (runs := prod(map(len, several.values()))) > MOST_RUNS:
        raise TooLargeError(
            f"This would run the query {runs:,} times, once for each {' and '.join(several)}. "
            f"The most is {MOST_RUNS:,}. Name fewer cells, or use a query about types."
        )
    rows: list[Sequence[Any]] = []
    cut = False
    for chosen in product(*several.values()):
        values |= dict(zip(several, chosen, strict=True))
        keys, found = graph.ask(query.cypher, values, timeout=timeout)
        rows += [(*chosen, *row) for row in found] if several else found
        cut |= "limit" not in given and len(found) == bound.get("limit")
    needs.check(graph, query, values, len(rows))
    if cut:
        log.warning(
            "%s %d rows%s. The parameter limit gives more.",
            CUT,
            bound["limit"],
            f" for each {' and '.join(several)}" if several else "",
        )
    return [*(f"given_{key}" if key in keys else key for key in several), *keys], rows
