"""What a word means wherever cells are named: in commands, Python, the selector and queries.

A word is a cell's name or id, else a type, else a class of the worm's neurons, else a wildcard over
types, in which `*` stands for any text and `?` for one character.
"""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from bouton import worm_names
from bouton.errors import InputError
from bouton.graph.connection import Connection
from bouton.text import listing

READS = {"Segment.name", "Segment.type"}
"""The properties on which the meaning of a word depends."""


def cells(graph: Connection, words: Sequence[str], side: str | None = None) -> list[str]:
    """Find the cells that some words name.

    Parameters
    ----------
    graph
        The connectome.
    words
        Names, ids, types, worm classes and wildcards over types.
    side
        Only the cells on this side.

    Returns
    -------
    The cells' names, each once, in the order of the words.

    Raises
    ------
    InputError
        If a word names no cell, or none on that side. The message gives the nearest words.

    Examples
    --------
    >>> cells(worm.workspace.graph, ["ASHR", "AVA", "RI?"], side="right")[:3]
    ['ASHR', 'AVAR', 'RIAR']
    """
    found = {name: [name] for name in _present(graph, "name", words)}
    respelled = {word: worm_names.spelling(word) for word in words if word not in found}
    present = _present(graph, "name", respelled.values())
    found |= {word: [name] for word, name in respelled.items() if name in present}
    groups = _groups(graph, [word for word in respelled if word not in found])
    found |= groups
    _require_all(graph, words, found, "type or name")
    names = list(dict.fromkeys(name for word in words for name in found[word]))
    if side is None:
        return names
    there = "UNWIND $names AS name MATCH (:Segment {name: name, side: $side}) RETURN collect(name)"
    on_side = set(graph.rows(there, names=names, side=side)[0][0])
    if not on_side:
        require_side(graph, side)
        raise InputError(f"No cell of {listed(words)} is on the side {side}.")
    return [name for name in names if name in on_side]


def cells_of_types(graph: Connection, words: Sequence[str]) -> list[str]:
    """As `cells`, where a word is never taken for the name of one cell."""
    found = _groups(graph, words)
    _require_all(graph, words, found, "type")
    return list(dict.fromkeys(name for word in words for name in found[word]))


def types(graph: Connection, words: Sequence[str]) -> list[str]:
    """The types that some words name, each of which is a type or a wildcard over types."""
    found = {name: [name] for name in _present(graph, "type", words)}
    found |= _wildcards(graph, [word for word in words if word not in found])
    _require_all(graph, words, found, "type")
    return list(dict.fromkeys(name for word in words for name in found[word]))


def require_side(graph: Connection, side: str) -> None:
    """Refuse a side that no cell has."""
    if not graph.rows("RETURN EXISTS { (:Segment {side: $side}) }", side=side)[0][0]:
        known = _values(graph, "side")
        there = f"There are: {', '.join(sorted(known)[:10])}." if known else "None has a side."
        raise InputError(f"No cell has the side {side}. {there}")


def pattern(wildcard: str) -> str:
    """The regular expression that a wildcard stands for."""
    return "".join(
        "." if part == "?" else ".*" if part.startswith("*") else re.escape(part)
        for part in re.split(r"(\*+|\?)", wildcard)
    )


def listed(words: Sequence[str]) -> str:
    """The first few words, for a message."""
    return listing(words, 5)


def _present(graph: Connection, key: str, values: Iterable[str]) -> set[str]:
    """Those values of a property that some cell has."""
    if not (values := list(values)):
        return set()
    find = f"UNWIND $values AS value WITH value WHERE EXISTS {{ (:Segment {{{key}: value}}) }}"
    return set(graph.rows(f"{find} RETURN collect(value)", values=values)[0][0])


def _groups(graph: Connection, words: Sequence[str]) -> dict[str, list[str]]:
    """The cells of each word that is a type, a worm class or a wildcard."""
    found = _members(graph, words)
    for word in [word for word in words if word not in found]:
        members = [name for name, group in worm_names.classes().items() if group == word]
        if present := _present(graph, "name", members):
            found[word] = sorted(present)
    for word, matches in _wildcards(graph, [word for word in words if word not in found]).items():
        members_of = _members(graph, matches)
        found[word] = [name for match in matches for name in members_of.get(match, ())]
    return found


def _members(graph: Connection, cell_types: Sequence[str]) -> dict[str, list[str]]:
    if not cell_types:
        return {}
    find = "MATCH (n:Segment) WHERE n.type IN $types RETURN n.type, collect(toString(n.name))"
    return {each: sorted(names) for each, names in graph.rows(find, types=list(cell_types))}


def _wildcards(graph: Connection, words: Sequence[str]) -> dict[str, list[str]]:
    """The types that each wildcard matches, if any."""
    found = {}
    for word in [word for word in words if "*" in word or "?" in word]:
        candidates = _values(graph, "type", prefix=re.split(r"[*?]", word)[0])
        if matches := sorted(filter(re.compile(pattern(word), re.DOTALL).fullmatch, candidates)):
            found[word] = matches
    return found


def _values(graph: Connection, key: str, prefix: str = "", most: int = 2**31) -> list[str]:
    find = f"MATCH (n:Segment) WHERE n.{key} STARTS WITH $prefix WITH DISTINCT n.{key} AS value"
    return graph.rows(f"{find} LIMIT $most RETURN collect(value)", prefix=prefix, most=most)[0][0]


def _require_all(
    graph: Connection, words: Sequence[str], found: dict[str, list[str]], kind: str
) -> None:
    """A mistyped word would select too little without a sign of it, so refuse it."""
    missing = [word for word in dict.fromkeys(words) if word not in found]
    if not missing:
        return
    word = missing[0]
    if not word.strip():  # as a shell makes of a variable that is not set
        raise InputError(f"An empty word was given in place of a {kind}.")
    others = f" (nor {len(missing) - 1:,} more of those given)" if missing[1:] else ""
    if "," in word:
        hint = " Give each as a word of its own, with no commas."
    elif kind == "type" and _present(graph, "name", [word]):
        hint = " It is the name of a cell."
    else:
        near = _nearest(graph, word, with_names=kind != "type")
        hint = f" The nearest are: {', '.join(near)}." if near else ""
    raise InputError(f"No cell has the {kind} {word}{others}.{hint}")


def _nearest(graph: Connection, word: str, *, with_names: bool) -> list[str]:
    if with_names and word.isdigit():
        known = _values(graph, "name", prefix=word[:-6], most=2000)
    else:
        known = _values(graph, "type", most=20_000)
        if with_names:
            names = _values(graph, "name", most=20_000)
            known += [name for name in names if not name.isdigit()]
    spelling = {value.casefold(): value for value in known}
    near = get_close_matches(word.casefold().strip("*?"), spelling, 5, cutoff=0.5)
    return [spelling[each] for each in near]
