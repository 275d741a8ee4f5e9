"""bouton's Cypher. Values are always parameters; only quoted identifiers enter a query's text."""

import re
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent


@cache
def statement(name: str, /, **parts: str) -> str:
    """The text of `name`.cypher, with each `{{part}}` filled in by a piece of Cypher.

    `{{id x}}` stands for the `internal_id` of `x`.
    """
    text = (FOLDER / f"{name}.cypher").read_text(encoding="utf-8")
    text = re.sub(r"\{\{id (\w+)\}\}", lambda hole: internal_id(hole[1]), text)
    return re.sub(r"\{\{(\w+)\}\}", lambda hole: parts[hole[1]], text)


def internal_id(variable: str) -> str:
    """Cypher for the integer by which Neo4j knows a node or relationship.

    `id()` is deprecated, and this is its only use. `elementId()` is text, which takes much longer
    to send and to turn into arrays.
    """
    return f"id({variable})"


def quote(identifier: str) -> str:
    """A label, type or property key. Neo4j expands \\u escapes even between backticks."""
    return "`" + identifier.replace("\\", "\\u005C").replace("`", "``") + "`"
