"""Plain Cypher in place of `apoc.convert.fromJsonMap`, with which neuPrint's users read roiInfo.

Cypher cannot make a map from text, but it can cut a region's count out of that text.
"""

import re

_CALL = r"(?i:apoc\.convert\.fromJsonMap)\(\s*([\w.`]+)\s*\)"
_KEY = r"(?:\s*\[([^\[\]]+)\]|\.(\w+|`[^`]+`))"


def advice(query: str) -> str:
    """What to write instead, if a query calls that function. Otherwise the empty text."""
    if "apoc.convert.fromjsonmap" not in query.lower():
        return ""
    if plain := without_apoc(query):
        return f"\nThis server has no APOC. This plain Cypher does the same:\n\n{plain}"
    return (
        "\nThis server has no APOC. In plain Cypher, a region's count is\n\n"
        f"  {_count('n.roiInfo', repr('AL_R'), repr('post'))}\n\n"
        f"and the list of regions is\n\n  {_regions('n.roiInfo')}"
    )


def without_apoc(query: str) -> str | None:
    """The same query in plain Cypher, if it uses each map only for its counts and its keys.

    >>> print(without_apoc("RETURN keys(apoc.convert.fromJsonMap(n.roiInfo))"))
    RETURN [piece IN split(n.roiInfo, '}') WHERE piece CONTAINS '"' | split(piece, '"')[1]]
    """
    # A variable that held a map now holds the text.
    naming = rf"{_CALL}(\s+(?i:AS)\s+(\w+))"
    variables = [found[3] for found in re.finditer(naming, query)]
    query = re.sub(naming, r"\1\2", query)
    a_map = rf"(?:{_CALL}|(?<![\w.$])({'|'.join(variables) or '(?!)'})\b)"
    query = re.sub(
        a_map + _KEY + _KEY,
        lambda m: _count(m[1] or m[2], m[3] or _text(m[4]), m[5] or _text(m[6])),
        query,
    )
    query = re.sub(rf"(?i:keys)\(\s*{a_map}\s*\)", lambda m: _regions(m[1] or m[2]), query)
    return None if re.search(rf"(?i:apoc\.)|{a_map}{_KEY}", query) else query


def _text(key: str) -> str:
    escaped = key.strip("`").replace("\\", "\\\\").replace("'", "\\'")
    return f"'{escaped}'"


def _count(text: str, region: str, count: str) -> str:
    """Each argument is a Cypher expression. The result is null where the count is absent."""
    counts = f"split(split({text}, '\"' + {region} + '\":')[1], '}}')[0]"
    return f"toFloat(split(split({counts}, '\"' + {count} + '\":')[1], ',')[0])"


def _regions(text: str) -> str:
    return f"[piece IN split({text}, '}}') WHERE piece CONTAINS '\"' | split(piece, '\"')[1]]"
