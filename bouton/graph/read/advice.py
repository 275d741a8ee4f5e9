"""What rows do not show: that a name was mistyped, or that there are more of them."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from bouton.errors import InputError
from bouton.graph.connection import Connection
from bouton.progress import log

PROPERTIES = {
    **dict.fromkeys(("name", "names", "pre", "post"), "name"),
    **dict.fromkeys(("type", "types", "pre_type", "post_type"), "type"),
}
"""The property of a cell that a parameter of each name is compared with."""


def advise(
    graph: Connection, given: Mapping[str, Any], bound: Mapping[str, Any], rows: int
) -> None:
    """Warn about the answer to a library query."""
    if "limit" not in given and rows == bound.get("limit"):
        log.warning("These are the first %d rows. The parameter limit gives more.", rows)
    for parameter, key in PROPERTIES.items():
        value = bound.get(parameter)
        if isinstance(value, list) or (value is not None and not rows):
            try:
                require(graph, key, value if isinstance(value, list) else [value])
            except InputError as error:
                log.warning("%s", error)


def require(graph: Connection, key: str, wanted: Sequence[str]) -> None:
    """A mistyped value would select too little without a word, so refuse it."""
    missing = graph.rows(
        f"UNWIND $wanted AS value WITH value WHERE NOT EXISTS {{ (:Segment {{{key}: value}}) }} "
        "RETURN collect(value)",
        wanted=list(wanted),
    )[0][0]
    if missing:
        known = graph.rows(
            f"MATCH (n:Segment) WHERE n.{key} IS NOT NULL WITH DISTINCT n.{key} AS value "
            "LIMIT 20000 RETURN collect(toStringOrNull(value))"
        )[0][0]
        spelling = {value.casefold(): value for value in known}
        near = [spelling[each] for each in get_close_matches(missing[0].casefold(), spelling, 5)]
        others = f" (nor {len(missing) - 1:,} more of those given)" if missing[1:] else ""
        hint = f" The nearest are: {', '.join(near)}." if near else ""
        raise InputError(f"No cell has the {key} {missing[0]}{others}.{hint}")
