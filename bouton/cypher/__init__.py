"""bouton's Cypher. Values are always parameters; only quoted identifiers enter a query's text."""

import re
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent


@cache
def statement(name: str, /, **parts: str) -> str:
    """The text of `name`.cypher, with each `{{part}}` filled in by a piece of Cypher."""
    text = (FOLDER / f"{name}.cypher").read_text(encoding="utf-8")
    return re.sub(r"\{\{(\w+)\}\}", lambda hole: parts[hole[1]], text)


def quote(identifier: str) -> str:
    """A label, type or property key. Neo4j expands \\u escapes even between backticks."""
    return "`" + identifier.replace("\\", "\\u005C").replace("`", "``") + "`"
