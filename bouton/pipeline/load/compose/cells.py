"""Every cell that a source names, with its properties and whether it is a neuron."""

from collections import defaultdict

import pyarrow as pa

from bouton.graph.element_types import CONNECTS_TO, GAP_JUNCTION, NEURON, SEGMENT, ElementType
from bouton.loaders.vocabulary import worm
from bouton.pipeline.load.compose import ranking
from bouton.pipeline.load.compose.ranking import Column
from bouton.pipeline.load.manifest import Source
from bouton.pipeline.load.tidy import Tidy
from bouton.sql import name

CHEMISTRY = {"transmitters", "receptors", "rules", "signs"}
"""The kinds of table that make no cell."""


def tables(
    tidy: Tidy, wiring: dict[ElementType, str], fresh: list[Source]
) -> dict[ElementType, str]:
    """Where several tables give the same property, `ranking` decides."""
    described = tidy.having("neurons", "cells")
    joined = {f"t{place}": table for place, (_, table) in enumerate(described)}
    names = [f"SELECT name FROM {table}" for _, table in described + tidy.having("recordings")]
    givers: dict[str, list[Column]] = defaultdict(list)
    for alias, (source, table) in zip(joined, described, strict=True):
        for key, kind in tidy.columns(table).items():
            if key not in ("name", "neuron", "bodyId"):
                givers[key.lower()].append(Column(source, key, f"{alias}.{name(key)}", kind))
    values = {given[0].key: ranking.first_of(given) for given in givers.values()}
    for end in ("pre", "post"):
        if GAP_JUNCTION in wiring:
            names.append(f"SELECT {end} AS name FROM {tidy.scan(wiring[GAP_JUNCTION])}")
        if CONNECTS_TO in wiring:
            table = tidy.scan(wiring[CONNECTS_TO])
            tidy.db.execute(
                f"CREATE TEMP TABLE total_{end} AS SELECT {end} AS name, "
                f"sum(weight)::{tidy.columns(table)['weight']} AS total FROM {table} GROUP BY 1"
            )
            names.append(f"SELECT name FROM total_{end}")
            joined[f"total_{end}"] = f"total_{end}"
            if end not in givers:
                values[end] = f"coalesce(total_{end}.total, 0)"
    if not names:
        return {}

    all_names = f"(SELECT DISTINCT name FROM ({' UNION ALL '.join(names)}))"
    if any(source.species == "worm" for source in tidy.sources):
        joined["worm"] = _worm_classes(tidy, all_names)
        for key in "type", "side":
            if given := givers.get(key):
                values[given[0].key] = f"coalesce({ranking.first_of(given)}::VARCHAR, worm.{key})"
            else:
                values[key] = f"worm.{key}"

    listing = len(tidy.having("neurons"))
    flags = [f"t{place}.neuron" for place in range(listing or len(described))]
    neuron = f"coalesce(least({', '.join(flags or ['NULL'])}), {not listing})"
    joins = " ".join(f"LEFT JOIN {t} AS {a} ON {a}.name = n.name" for a, t in joined.items())
    rows = f"FROM {all_names} n {joins}"
    for given in givers.values():
        if len(given) > 1:
            ranking.check(tidy, given, rows, fresh)
    number = "try_cast(n.name AS BIGINT)"
    values |= {
        "bodyId": f"if({number}::VARCHAR = n.name, {number}, NULL)",
        NEURON: neuron,
    }
    columns = ", ".join(f"{value} AS {name(key)}" for key, value in sorted(values.items()))
    file = tidy.save(f"SELECT n.name, {columns} {rows}", 1)
    if listing and any(source.tables.keys() - CHEMISTRY for source in fresh):
        _note_fragments(tidy, tidy.scan(file), wiring.get(CONNECTS_TO))
    return {SEGMENT: file}


def _worm_classes(tidy: Tidy, names: str) -> str:
    """A table of the `type` and `side` that each cell's name tells."""
    rows = [(cell, *worm.class_and_side(cell)) for (cell,) in tidy.db.sql(names).fetchall()]
    columns = [pa.array([row[place] for row in rows], "str") for place in range(3)]
    tidy.db.register("worm_classes", pa.table(columns, ["name", "type", "side"]))
    return "worm_classes"


def _note_fragments(tidy: Tidy, cells: str, connections: str | None) -> None:
    fragments, total = tidy.one(f"SELECT count_if(NOT {name(NEURON)}), count(*) FROM {cells}")
    if fragments:
        touching = ""
        if connections:
            others = f"(SELECT name FROM {cells} WHERE NOT {name(NEURON)})"
            theirs, synapses = tidy.one(
                f"SELECT coalesce(sum(weight) FILTER (pre IN {others} OR post IN {others}), 0), "
                f"sum(weight) FROM {tidy.scan(connections)}"
            )
            touching = f"They are at an end of {theirs:,.0f} of the {synapses:,.0f} synapses. "
        tidy.notes.append(
            f"No neuron table lists {fragments:,} of the {total:,} cells as neurons, so they are "
            f":Segment without :Neuron. {touching}A table loaded --as cells only adds properties."
        )
