"""Recordings, and the cells that each saw."""

from collections import defaultdict
from itertools import combinations, count

from bouton.errors import RefusedError
from bouton.graph.element_types import ElementType
from bouton.pipeline.load.manifest import Source
from bouton.pipeline.load.tidy import Tidy
from bouton.sql import text


def tables(tidy: Tidy) -> dict[ElementType, str]:
    if not (found := tidy.having("recordings")):
        return {}
    prefixes = _prefixes(tidy, found)
    traces = " UNION ALL ".join(
        f"SELECT * REPLACE ({text(prefixes[source.name])} || recording AS recording), "
        f"{text(source.tables['recordings'])} AS file FROM {table}"
        for source, table in found
    )
    recordings = (
        "SELECT recording, max(len(trace)) AS frames, max(rate)::DOUBLE AS rate, "
        f'bool_or(simulated) AS simulated, min(file) AS "table" FROM ({traces}) GROUP BY recording'
    )
    return {
        ElementType("Recording"): tidy.save(recordings, 1),
        ElementType("Saw", "Recording", "Segment"): tidy.save(
            f"SELECT recording, name FROM ({traces})", 2
        ),
    }


def _prefixes(tidy: Tidy, found: list[tuple[Source, str]]) -> dict[str, str]:
    """For each source, the fewest of its folders that tell its recordings from their namesakes."""
    holders: dict[str, dict[str, Source]] = defaultdict(dict)
    for source, table in found:
        for [name] in tidy.db.sql(f"SELECT DISTINCT recording FROM {table}").fetchall():
            holders[name][source.name] = source
    folders = {source.name: _folders(source) for source, _ in found}
    depths = dict.fromkeys(folders, 0)
    for name, sources in sorted(holders.items()):
        for one, other in combinations(sorted(sources), 2):
            if folders[one] == folders[other]:
                raise RefusedError(
                    f"{one} and {other} both hold a recording named {name}. If they are different "
                    "recordings, rename one file. Nothing was loaded."
                )
            depth = next(n for n in count(1) if folders[one][-n:] != folders[other][-n:])
            depths |= {each: max(depths[each], depth) for each in (one, other)}
    return {
        source: "".join(f"{folder}/" for folder in folders[source][-depth:]) if depth else ""
        for source, depth in depths.items()
    }


def _folders(source: Source) -> list[str]:
    return source.entry()["path"].split("/")[:-1]
