"""A table's values as HTML. Text is always escaped, and every cell and type is a link."""

import math
import re
import shlex
from collections.abc import Iterator
from typing import Any

from markupsafe import Markup, escape

from bouton.explorer.reading.reader import Known, reader
from bouton.explorer.showing import addresses

SIGNS = {1: ("excitatory", "+"), -1: ("inhibitory", "−"), 0: ("unsigned", "?")}
SHARES = {"share", "shares", "excitatoryShare", "loaded", "cellFraction"}
NOT_NAMES = {"side", "sides", "direction", "kind", "match", "state", "status", "property"}
"""Columns whose words stand for no cell, though one may have such a name."""
MOST_ITEMS, MOST_CHARACTERS = 40, 400
"""Beyond these a list or text is cut short. The download has all of it."""


def names_in(column: str, value: Any) -> Iterator[str]:
    """The texts in a value that could be a cell's name or a type."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from names_in(key, item)
    elif isinstance(value, list | tuple):
        for item in value[:MOST_ITEMS]:
            yield from names_in(column, item)
    elif column not in NOT_NAMES and (isinstance(value, str) or _is_id(column, value)):
        yield str(value)[:MOST_CHARACTERS]


def html(column: str, value: Any, known: Known, *, described: bool = False) -> Markup:
    """Show one value. With `described`, the row has the type and side of a cell already."""
    if _is_sign(column) and (value is None or (type(value) in (int, float) and value in SIGNS)):
        return sign(int(value or 0))
    if value is None:
        return Markup()
    if isinstance(value, dict):
        pair = Markup('<span class="key">{}</span> {}')
        keys = sorted(value, key=lambda key: (key != "name", key != "type", key))
        parts = [pair.format(key, html(key, value[key], known)) for key in keys]
        return Markup('<span class="list">{}</span>').format(Markup(", ").join(parts))
    if isinstance(value, list | tuple):
        parts = [html(column, item, known) for item in value[:MOST_ITEMS]]
        parts += [escape(f"and {len(value) - MOST_ITEMS:,} more")] * (len(value) > MOST_ITEMS)
        items = Markup("<span class='comma'>, </span>").join(parts)
        return Markup('<span class="list">{}</span>').format(items)
    if isinstance(value, str) or _is_id(column, value):
        return _word(column, str(value), known, described)
    if isinstance(value, bool):
        return Markup("yes" if value else "no")
    if isinstance(value, int | float):
        return number(value, share=column in SHARES and 0 <= value <= 1)
    return escape(value)


def number(value: float, *, share: bool = False) -> Markup:
    """A count in full. A fraction is rounded, and gives all its digits when pointed at."""
    if not math.isfinite(value):
        return escape(value)
    if share:
        text = f"{value:.1%}" if value >= 0.00995 or value == 0 else f"{100 * value:#.2g}%"
    elif value == int(value) and abs(value) < 1e15:
        return escape(f"{int(value):,}".replace("-", "−"))
    else:
        text = f"{value:,.1f}" if 100 <= abs(value) < 1e15 else f"{value:#.3g}"
    return Markup('<span title="{}">{}</span>').format(value, re.sub("^-", "−", text))


def sign(value: int, text: str | None = None) -> Markup:
    """A sign is told by its symbol, its shape and its word, as well as its colour."""
    word, symbol = SIGNS[value]
    chip = '<span class="sign {0}"><i role="img" aria-label="{0}">{1}</i>{2}</span>'
    return Markup(chip).format(word, symbol, word if text is None else text)


def signs(excitatory: float, inhibitory: float, unsigned: float) -> Markup:
    """The sign that some synapses share, or else how many have each."""
    counts = {1: excitatory, -1: inhibitory, 0: unsigned}
    present = {key: count for key, count in counts.items() if count}
    if len(present) == 1:
        return sign(next(iter(present)))
    return Markup(" ").join(sign(key, number(count)) for key, count in present.items())


def cell(name: str, known: Known, *, described: bool = False) -> Markup:
    """A link to a cell. A numeric id says nothing, so its type and side follow it."""
    address = addresses.of_cell(name)
    if not name.isdigit() or described:
        kind = "id" if name.isdigit() else "name"
        return Markup('<a class="{}" href="{}">{}</a>').format(kind, address, name)
    cell_type, side = known.cells[name]
    facts = ", ".join(str(fact) for fact in (cell_type or "no type", side) if fact)
    link = '<a class="cell" href="{}"><span class="id">{}</span> <small>{}</small></a>'
    return Markup(link).format(address, name, facts)


def sentence(text: str) -> Markup:
    """A message, with its commands as code that can be run from any folder."""
    workspace = shlex.quote(str(reader().root))
    parts = re.split(r"`([^`\n]+)`", text)
    return Markup().join(
        Markup("<code>{}</code>").format(
            f"bouton -C {workspace} {part[7:]}" if part.startswith("bouton ") else part
        )
        if place % 2
        else part
        for place, part in enumerate(parts)
    )


def _word(column: str, word: str, known: Known, described: bool) -> Markup:
    if column not in NOT_NAMES:
        if word in known.types and ("type" in column.lower() or word not in known.cells):
            return Markup('<a class="name" href="{}">{}</a>').format(addresses.of_type(word), word)
        if word in known.cells:
            return cell(word, known, described=described)
    if column == "state":
        return Markup('<span class="state" data-state="{0}">{0}</span>').format(word)
    if column == "reason":
        return sentence(word)
    if len(word) > 40:
        cut = word[:MOST_CHARACTERS] + "…" * (len(word) > MOST_CHARACTERS)
        return Markup('<span class="long">{}</span>').format(cut)
    return escape(word)


def _is_sign(column: str) -> bool:
    return column.rpartition(".")[2] in ("sign", "signs", "netSign")


def _is_id(column: str, value: Any) -> bool:
    """An id is text, whose digits are not grouped."""
    if type(value) is not int:
        return False
    return abs(value) >= 10**12 or bool(re.search(r"(\b|_)id$|[a-z]Id$", column))
