"""Rewrite the table that ends docs/queries.md: python -m scripts.document_queries"""

import json
from pathlib import Path

from bouton.cypher import library

PAGE = Path(__file__).parents[1] / "docs/queries.md"
HEADING = "| Query | Answers | Parameters |\n|---|---|---|\n"


def _parameter(parameter: library.Parameter) -> str:
    if parameter.default is library.REQUIRED:
        return f"**`{parameter.name}`**: {parameter.description}"
    default = "" if parameter.default is None else f"={json.dumps(parameter.default)}"
    return f"`{parameter.name}{default}`: {parameter.description}"


def page() -> str:
    rows = [
        f"| `{query.name}` | {query.description.removesuffix('.')} "
        f"| {'<br>'.join(map(_parameter, query.parameters))} |\n"
        for query in map(library.find, library.names())
    ]
    return PAGE.read_text(encoding="utf-8").partition(HEADING)[0] + HEADING + "".join(rows)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
