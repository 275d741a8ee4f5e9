"""What bouton gives Neo4j Browser: a style, a guide, and the library with its values written in.

The guide's forms and the captions of numeric ids need `bouton.js`, which the managed server adds.
"""

import io
import json
import re
import zipfile
from collections.abc import Mapping, Sequence
from html import escape
from itertools import product
from pathlib import Path
from typing import Any

from bouton.cypher import library, quote, statement

FOLDER = Path(__file__).parent
FIRST_IN_GUIDE = ["neighbourhood", "inputs", "outputs", "why-sign", "shortest-paths", "cavity"]
"""The rest follow by name."""


def style(caption: str = "{cellCaption}") -> str:
    """The style sheet, with this caption for cells. `bouton.js` defines the default one."""
    return (FOLDER / "bouton.grass").read_text(encoding="utf-8").replace("{cellCaption}", caption)


def script() -> str:
    return (FOLDER / "bouton.js").read_text(encoding="utf-8")


def literal(value: Any) -> str:
    """Cypher reads JSON's values, but expands \\u0022 to a quote before it reads anything."""
    return json.dumps(value, ensure_ascii=False).replace("\\\\", "\\u005C\\u005C")


def filled(cypher: str, values: Mapping[str, Any]) -> str:
    """Browser cannot be handed parameters along with a query, so they become literals."""
    return _substituted(cypher, {key: literal(value) for key, value in values.items()})


def filled_for_each(
    cypher: str, values: Mapping[str, Any], several: Mapping[str, list[str]], columns: Sequence[str]
) -> str:
    """One query that runs `cypher` for each choice of `several`, which its first `columns` give."""
    parts = []
    for chosen in product(*several.values()):
        given = [
            f"{literal(word)} AS {quote(to)}" for word, to in zip(chosen, columns, strict=False)
        ]
        returned = ", ".join([*given, *map(quote, columns[len(chosen) :])])
        once = filled(cypher, {**values, **dict(zip(several, chosen, strict=True))})
        parts.append(f"CALL () {{\n{once}\n}}\nRETURN {returned}")
    return "\nUNION ALL\n".join(parts)


def _substituted(cypher: str, texts: Mapping[str, str]) -> str:
    quoted_or_parameter = r"""//.*|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|\$(\w+)"""
    return re.sub(quoted_or_parameter, lambda found: texts.get(found[1], found[0]), cypher)


def _required_examples(query: library.Query) -> dict[str, str]:
    """The example's values of the parameters that have no default.

    Its other values are filters, which would change the answer for anyone who left them in.
    """
    return {
        each.name: query.example_values[each.name]
        for each in query.parameters
        if each.default is library.REQUIRED
    }


def _checked(query: library.Query) -> str:
    """A query's Cypher, after a check that each word in it is a whole name or type.

    `bouton query` also understands types, classes and wildcards. Cypher would take such a word for
    a cell that does not exist, and give another answer with no sign of it.
    """
    checks = []
    for key, naming, others in (
        ("name", library.NAMING_CELLS, "a type or a wildcard"),
        ("type", library.NAMING_TYPES, "a wildcard"),
    ):
        if given := [each.name for each in query.parameters if each.name in naming]:
            words = " + ".join(f"coalesce(${name}, [])" for name in given)
            command = " ".join(["bouton browse", query.name, *(f"-p {name}=…" for name in given)])
            parts = {"key": key, "words": words, "others": others, "command": command}
            checks.append(statement("browser/require-words", **parts))
    return "".join([*checks, query.cypher])


def guide() -> str:
    names = dict.fromkeys([*FIRST_IN_GUIDE, *library.names()])
    entries = "\n".join(_entry(library.find(name)) for name in names)
    return (FOLDER / "guide.html").read_text(encoding="utf-8").replace("{{library}}", entries)


def _entry(query: library.Query) -> str:
    """A form, and its query. `bouton.js` copies each field to the `data-value`s of its name."""
    examples = _required_examples(query)
    places = {
        key: f'<span data-value="{key}">{escape(literal(value))}</span>'
        for key, value in query.bind(examples).items()
    }
    fields = "".join(_field(each, examples.get(each.name)) for each in query.parameters)
    return (
        f'<details data-query="{query.name}"><summary style="cursor: pointer; margin: 6px 0">'
        f"<b>{query.name}</b>: {escape(query.description)}</summary>{fields}"
        '<pre class="pre-scrollable code runnable">'
        f"// {query.name}\n"
        f"{_substituted(escape(_checked(query), quote=False), places)}</pre></details>"
    )


def _field(parameter: library.Parameter, example: str | None) -> str:
    if example is not None:
        text, empty = example, f"<{parameter.name} is needed>"
    else:
        empty = literal(parameter.default)
        text = "" if parameter.default is None else empty.strip('"')
    return (
        f'<p><label style="font-weight: normal"><code>{parameter.name}</code> '
        f'<input data-parameter="{parameter.name}" data-type="{parameter.type}" '
        f'data-empty="{escape(empty)}" value="{escape(text)}" size="20" spellcheck="false" '
        f'style="color: #1d2229; background: white; padding: 0 4px"> '
        f"{escape(parameter.description)}</label></p>"
    )


def favourites() -> bytes:
    """A zip file that Browser adds to its favourites when it is dropped on the page."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for query in map(library.find, library.names()):
            cypher = filled(_checked(query), query.bind(_required_examples(query)))
            text = f"// {query.name}: {query.description}\n{cypher}\n"
            archive.writestr(zipfile.ZipInfo(f"bouton/{query.name}.cypher"), text)
    return content.getvalue()
