"""Run Cypher or a query of the library. With no query, list the library.

Example: bouton query 'MATCH (n:Neuron {name: $name}) RETURN n.type' --param name=AVAL
"""

import json
import re
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from bouton import text
from bouton.cli._common import Flag, connectome
from bouton.cypher import library
from bouton.errors import InputError

Param = Annotated[list[str] | None, Parameter(name=["--param", "-p"])]

WRITERS = {"table": text.to_table, "csv": text.to_csv, "json": text.to_json_rows}


def command(
    query: Annotated[str | None, Parameter(allow_leading_hyphen=False)] = None,
    /,
    *pairs: str,
    param: Param = None,
    format: Literal["table", "csv", "json"] = "table",
    write: Flag = False,
    show: Flag = False,
) -> None:
    """
    Parameters
    ----------
    query
        Cypher, or the name of a query in the library.
    pairs
        Parameters, as for --param.
    param
        A parameter, as KEY=VALUE. For your own Cypher, a VALUE that is JSON is read as JSON.
    format
        How to print the rows.
    write
        Let the query change the graph.
    show
        Print a library query's Cypher and parameters instead of running it.
    """
    if query is None:
        print(WRITERS[format](["name", "description", "parameters", "example"], _library()))
    elif show:
        library.find(query)
        print((library.FOLDER / f"{query}.cypher").read_text(encoding="utf-8"), end="")
    else:
        parameters = parameters_of(query, [*pairs, *(param or [])])
        with connectome(arrays=False) as opened:
            from bouton.graph.read.values import plain

            keys, records = opened.records(query, parameters, write=write)
            print(WRITERS[format](keys, [[plain(value) for value in row] for row in records]))


def _library() -> list[list[str]]:
    return [
        [each.name, each.description, ", ".join(p.name for p in each.parameters), each.example]
        for each in map(library.find, library.names())
    ]


def parameters_of(query: str, given: list[str] | None) -> dict[str, Any]:
    return dict(_parameter(each, query) for each in given or [])


def _parameter(given: str, query: str) -> tuple[str, Any]:
    """A value that the query compares with a name or a type is text, though it look a number."""
    key, equals, value = given.partition("=")
    if not equals:
        raise InputError(
            f"A parameter is written KEY=VALUE, such as name=AVAL, not {given}. "
            "Cypher goes in one pair of quotes."
        )
    if library.is_name(query):
        return key, value
    compared = rf"\b(name|type|instance)\s*(:|=|<>|IN)\s*\${re.escape(key)}\b"
    number: Any = str if re.search(compared, query, re.IGNORECASE) else None
    try:
        return key, json.loads(value, parse_int=number, parse_float=number, parse_constant=str)
    except ValueError:
        return key, value
