"""What bouton gives Neo4j Browser: a style, a guide, and the library with its values written in."""

import io
import json
import re
import shlex
import zipfile
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

from bouton.cypher import library

STYLE = Path(__file__).with_name("bouton.grass")


def literal(value: Any) -> str:
    """Cypher reads JSON's values, but expands \\u0022 to a quote before it reads anything."""
    return json.dumps(value, ensure_ascii=False).replace("\\\\", "\\u005C\\u005C")


def filled(cypher: str, values: Mapping[str, Any]) -> str:
    """Browser cannot be handed parameters along with a query, so they become literals."""
    return _substituted(cypher, {key: literal(value) for key, value in values.items()})


def _substituted(cypher: str, texts: Mapping[str, str]) -> str:
    quoted_or_parameter = r"""//.*|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|\$(\w+)"""
    return re.sub(quoted_or_parameter, lambda found: texts.get(found[1], found[0]), cypher)


def example(query: library.Query) -> dict[str, Any]:
    """Every parameter's value in the query's example."""
    return query.bind(dict(word.split("=", 1) for word in shlex.split(query.example)))


def guide() -> str:
    entries = "\n".join(_entry(library.find(name)) for name in library.names())
    page = Path(__file__).with_name("guide.html").read_text(encoding="utf-8")
    return page.replace("{{library}}", entries)


def _entry(query: library.Query) -> str:
    """Browser copies what is typed in a `value-for` field to each `value-key` of that name."""
    values = {key: escape(literal(value)) for key, value in example(query).items()}
    fields = "".join(
        f'<p><code>{each.name}</code> <input value-for="{query.name}-{each.name}" '
        f'value="{values[each.name]}" size="24"> {escape(each.description)}</p>'
        for each in query.parameters
    )
    spans = {
        key: f'<span value-key="{query.name}-{key}">{value}</span>' for key, value in values.items()
    }
    return (
        '<details><summary style="cursor: pointer">'
        f"<b>{query.name}</b>: {escape(query.description)}</summary>{fields}"
        '<pre class="pre-scrollable code runnable">'
        f"{_substituted(escape(query.cypher, quote=False), spans)}</pre></details>"
    )


def favourites() -> bytes:
    """A zip file that Browser adds to its favourites when it is dropped on the page."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for query in map(library.find, library.names()):
            text = f"// {query.name}: {query.description}\n{filled(query.cypher, example(query))}\n"
            archive.writestr(zipfile.ZipInfo(f"bouton/{query.name}.cypher"), text)
    return content.getvalue()
