"""The library's queries about one neuron or type, on a warm database.

python -m benchmarks.queries WORKSPACE

Each is timed through `Connectome.query` for a cell of median degree and for the largest hub, or
for a type of median size and for the type at the 99th percentile and the largest.
"""

import logging
import statistics
import sys
from typing import Any

import bouton
from benchmarks.measure import report, seconds
from bouton.connectome import Connectome
from bouton.cypher import library

TARGET = "under 0.1 s"
FLOOR = "MATCH (:Segment {type: $type})<-[c:ConnectsTo]-() RETURN sum(c.weight)"
OF_CELLS = {"name", "names", "pre", "post"}
OF_TYPES = {"type", "types", "pre_type", "post_type", "prefix"}


def cases(connectome: Connectome) -> dict[str, dict[str, Any]]:
    """Values for every parameter, by the words that describe them."""
    cells = connectome.query(
        "MATCH (n:Neuron) RETURN n.name AS name, n.type AS type, "
        "COUNT { (n)-[:ConnectsTo]-() } AS degree ORDER BY degree DESC, name"
    )
    cells = cells[cells["degree"] > 0].reset_index(drop=True)
    types = cells.groupby("type")["degree"].sum().sort_values(ascending=False)
    found = {}
    for words, place in (("median cell", len(cells) // 2), ("largest hub", 0)):
        a, b = cells["name"][place], cells["name"][place + 1]
        regions = connectome.query("regions", name=a)["region"]
        found[f"{words} ({cells['degree'][place]:,} connections)"] = {
            **{"name": a, "names": [a, b], "pre": a, "post": b},
            "region": next(iter(regions), ""),
        }
    places = {"median": len(types) // 2, "99th-percentile": len(types) // 100, "largest": 0}
    for words, place in places.items():
        a, b = types.index[place], types.index[place + 1]
        values = {"type": a, "types": [a, b], "pre_type": a, "post_type": b, "prefix": a[:2]}
        found[f"{words} type ({types.iloc[place]:,} connections)"] = values
    return found


def timed(connectome: Connectome, name: str, values: dict[str, Any]) -> float:
    """The median of five calls, after as many as a second allows, up to ten, to warm up."""

    def once() -> float:
        return seconds(lambda: connectome.query(name, **values))

    for _ in range(min(10, int(1 / once()))):
        once()
    return statistics.median(once() for _ in range(5))


def main(workspace: str) -> None:
    logging.getLogger("bouton").setLevel(logging.ERROR)
    with bouton.open(workspace) as connectome:
        for case, values in cases(connectome).items():
            times = {}
            for query in map(library.find, library.names()):
                keys = {each.name for each in query.parameters} & values.keys()
                if keys & (OF_CELLS | OF_TYPES):
                    given = {key: values[key] for key in keys}
                    try:
                        times[query.name] = timed(connectome, query.name, given)
                    except bouton.InputError:  # it needs something else as well
                        continue
            slowest = sorted(times, key=times.__getitem__, reverse=True)
            report(f"Median of {len(times)} queries, {case}", statistics.median(times.values()))
            for name in [slowest[0], *(each for each in slowest[1:] if times[each] > 0.1)]:
                report(f"`{name}`, {case}", times[name], target=TARGET)
            if "type" in values:
                least = timed(connectome, FLOOR, {"type": values["type"]})
                report(f"Only adding up the weights of the inputs, {case}", least)


if __name__ == "__main__":
    main(sys.argv[1])
