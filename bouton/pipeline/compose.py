"""From the sources' tidy tables to the graph's tables. The order of loading makes no difference."""

import json
from collections import Counter, defaultdict

import pyarrow as pa

from bouton.errors import InputError
from bouton.graph.shapes import CONNECTS_TO, GAP_JUNCTION, NEURON, SEGMENT, Ownership, Shape
from bouton.loaders.classes import members
from bouton.pipeline import checksums
from bouton.pipeline.manifest import Manifest, Source
from bouton.pipeline.tidy import Tidy
from bouton.sql import name, text

Files = dict[Shape, str]

EXPRESSION = {"transmitter": "Releases", "receptor": "Expresses"}


def code() -> str:
    return checksums.of_folder("pipeline")


def compose(tidy: Tidy, fresh: list[Source]) -> Manifest:
    files = _wiring(tidy)
    files |= _cells(tidy, files)
    files |= _chemistry(tidy, files, fresh) | _synapses(tidy) | _recordings(tidy)
    files |= _sources(tidy)
    owns: Ownership = {
        str(shape): list(tidy.columns(tidy.scan(file)))[shape.key_columns :]
        for shape, file in files.items()
    }
    return Manifest(tidy.sources, {str(shape): file for shape, file in files.items()}, owns, code())


def _wiring(tidy: Tidy) -> Files:
    files = {}
    for kind, shape in (("connections", CONNECTS_TO), ("gap_junctions", GAP_JUNCTION)):
        tables = tidy.having(kind)
        if len(tables) == 1 and list(tidy.columns(tables[0][1]))[:2] == ["pre", "post"]:
            files[shape] = tables[0][0].tables[kind]
        elif tables:
            files[shape] = tidy.save(_merged_pairs(tidy, kind), 2)
    if signs := tidy.union("signs", "pre, post, sign"):
        signs = f"(SELECT DISTINCT pre, post, sign::BIGINT AS measuredSign FROM {signs})"
        unmatched = f"SELECT count(*) FROM {signs}"
        if CONNECTS_TO in files:
            wiring = tidy.scan(files[CONNECTS_TO])
            unmatched += f" ANTI JOIN {wiring} USING (pre, post)"
            files[CONNECTS_TO] = tidy.save(f"FROM {wiring} LEFT JOIN {signs} USING (pre, post)", 2)
        if count := tidy.one(unmatched)[0]:
            tidy.notes.append(f"{count:,} measured signs match no connection. They are kept.")
    return files


def _merged_pairs(tidy: Tidy, kind: str) -> str:
    """Sources that agree on a pair count once, and those loaded with `add` come on top."""
    rows = tidy.union(kind) or ""
    columns = tidy.columns(rows)
    merged = {
        key: f"arg_min({name(key)}, _rank)"
        for key in columns
        if key not in ("pre", "post", "_rank", "_source", "_adds")
    }
    merged["weight"] = (
        "(coalesce(max(weight) FILTER (NOT _adds), 0) + coalesce(sum(weight) FILTER (_adds), 0))"
        f"::{columns['weight']}"
    )
    if "roiInfo" in merged and any(source.adds for source, _ in tidy.having(kind)):
        tidy.db.create_function(f"sum_{kind}", _sum_regions, ["VARCHAR[]"], "VARCHAR")
        parts = (
            "list_append(list(roiInfo) FILTER (_adds), arg_min(roiInfo, _rank) FILTER (NOT _adds))"
        )
        merged["roiInfo"] = f"if(count(roiInfo) > 1, sum_{kind}({parts}), any_value(roiInfo))"
    values = ", ".join(f"{value} AS {name(key)}" for key, value in merged.items())
    return f"SELECT pre, post, {values} FROM {rows} GROUP BY pre, post"


def _sum_regions(parts: list[str | None]) -> str:
    total: dict[str, Counter[str]] = defaultdict(Counter)
    for part in filter(None, parts):
        for region, counts in json.loads(part).items():
            total[region].update(counts)
    return json.dumps(total, sort_keys=True, ensure_ascii=False, separators=(",", ":"))


def _cells(tidy: Tidy, wiring: Files) -> Files:
    """Where tables give the same property, a neuron table outranks a mention, then the longest."""
    described = tidy.having("neurons", "cells")
    tables = {f"t{place}": table for place, (_, table) in enumerate(described)}
    names = [f"SELECT name FROM {table}" for _, table in described + tidy.having("recordings")]
    givers: dict[str, list[tuple[str, str, str]]] = defaultdict(list)
    for alias, table in tables.items():
        for key, kind in tidy.columns(table).items():
            if key not in ("name", "neuron", "bodyId"):
                givers[key.lower()].append((key, f"{alias}.{name(key)}", kind))
    values = {given[0][0]: _first_of(given) for given in givers.values()}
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
            tables[f"total_{end}"] = f"total_{end}"
            if end not in givers:
                values[end] = f"coalesce(total_{end}.total, 0)"
    if not names:
        return {}

    listing = len(tidy.having("neurons"))
    flags = [f"t{place}.neuron" for place in range(listing or len(described))]
    neuron = f"coalesce(least({', '.join(flags or ['NULL'])}), {not listing})"
    joins = " ".join(f"LEFT JOIN {t} AS {a} ON {a}.name = n.name" for a, t in tables.items())
    rows = f"FROM (SELECT DISTINCT name FROM ({' UNION ALL '.join(names)})) n {joins}"
    for given in givers.values():
        if len(given) > 1:
            _note_disagreement(tidy, given, rows)
    number = "try_cast(n.name AS BIGINT)"
    values |= {
        "bodyId": f"if({number}::VARCHAR = n.name, {number}, NULL)",
        NEURON: neuron,
    }
    columns = ", ".join(f"{value} AS {name(key)}" for key, value in sorted(values.items()))
    return {SEGMENT: tidy.save(f"SELECT n.name, {columns} {rows}", 1)}


def _alike(given: list[tuple[str, str, str]]) -> list[str]:
    """The columns, as text unless their types go together."""
    kinds = {kind for _, _, kind in given}
    cast = "" if len(kinds) == 1 or kinds == {"BIGINT", "DOUBLE"} else "::VARCHAR"
    return [column + cast for _, column, _ in given]


def _first_of(given: list[tuple[str, str, str]]) -> str:
    return f"coalesce({', '.join(_alike(given))})"


def _note_disagreement(tidy: Tidy, given: list[tuple[str, str, str]], rows: str) -> None:
    columns = ", ".join(_alike(given))
    count, cell, kept = tidy.one(
        f"SELECT count(*), min(n.name), arg_min({_first_of(given)}, n.name) {rows} "
        f"WHERE least({columns}) <> greatest({columns})"
    )
    if count:
        tidy.notes.append(
            f"Tables disagree on the {given[0][0]} of {count:,} cells. The longest neuron table "
            f"that gives a value decides: {cell} has {kept}."
        )


def _chemistry(tidy: Tidy, files: Files, fresh: list[Source]) -> Files:
    result, rules = {}, tidy.union("rules")
    if rules:
        result[Shape("Rule", "Transmitter", "Receptor")] = tidy.save(
            _best(rules, "transmitter, receptor", "sign"), 2
        )
    for what, link in EXPRESSION.items():
        rows, label = tidy.union(f"{what}s"), what.title()
        if names := [f"SELECT DISTINCT {what} AS name FROM {t}" for t in (rows, rules) if t]:
            result[Shape(label)] = tidy.save(" UNION ".join(names), 1)
        if rows and SEGMENT in files:
            _match_labels(tidy, f"{what}s", tidy.scan(files[SEGMENT]), fresh)
            matched = f"(SELECT * EXCLUDE (cell) FROM {rows} JOIN members USING (cell, _source))"
            result[Shape(link, "Segment", label)] = tidy.save(
                _best(matched, f"_cell, {what}", "level DESC"), 2
            )
        elif rows:
            tidy.notes.append(f"No cells are loaded yet. The {what}s are kept until some are.")
    return result


def _best(rows: str, keys: str, order: str) -> str:
    """One row for each value of `keys`, with those first."""
    return (
        f"SELECT DISTINCT ON ({keys}) {keys}, * EXCLUDE ({keys}, _rank, _source, _adds) "
        f"FROM (FROM {rows}) t ORDER BY _rank, {order}, t"
    )


def _match_labels(tidy: Tidy, kind: str, segments: str, fresh: list[Source]) -> None:
    """Fill the table `members` with the cells that each source's labels stand for."""
    typed = "type::VARCHAR" if "type" in tidy.columns(segments) else "NULL::VARCHAR"
    cells = tidy.db.sql(f"SELECT name, {typed} AS type FROM {segments}").df()
    tidy.db.execute("CREATE OR REPLACE TEMP TABLE members (cell TEXT, _cell TEXT, _source TEXT)")
    for source, table in tidy.having(kind):
        labels = [row[0] for row in tidy.db.sql(f"SELECT DISTINCT cell FROM {table}").fetchall()]
        found = members(labels, cells)
        unmatched = sorted(set(labels) - set(found["label"]))
        examples = ", ".join(unmatched[:5])
        if unmatched and found.empty and source in fresh:
            raise InputError(
                f"{source.name}: none of its {len(labels):,} names ({examples}) is a loaded "
                "neuron, type or class. Load the neuron table that has them first. "
                "Nothing was loaded."
            )
        if unmatched:
            tidy.notes.append(
                f"{source.name}: {len(unmatched):,} names among its {kind} match no loaded cell "
                f"({examples}). They are kept for later loads."
            )
        tidy.db.register("found", pa.Table.from_pandas(found))
        tidy.db.execute("INSERT INTO members SELECT label, name, ? FROM found", [source.name])


def _synapses(tidy: Tidy) -> Files:
    """Each connection has a set of sites at either end. A site is known by its cell and place."""
    if not (rows := tidy.union("synapses")):
        return {}
    optional = [key for key in ("confidence", "region") if key in tidy.columns(rows)]

    def site(end: str) -> str:
        return f"concat_ws(' ', {end}, '{end}', {end}X, {end}Y, {end}Z)"

    sites = " UNION ALL ".join(
        f"SELECT {site(end)} AS key, '{end}' AS type, {end} AS cell, "
        f"concat_ws(' ', pre, post, '{end}') AS synapse_set, "
        f"if({end}X + {end}Y + {end}Z IS NULL, NULL, {{'x': {end}X, 'y': {end}Y, 'z': {end}Z}}) "
        f"AS location {''.join(f', {key}' for key in optional)} FROM {rows}"
        for end in ("pre", "post")
    )
    values = ", ".join(f"max({key}) AS {key}" for key in ["type", "location", *optional])
    queries = {
        Shape("Synapse"): f"SELECT key, {values} FROM ({sites}) GROUP BY key",
        Shape("SynapseSet"): f"SELECT DISTINCT synapse_set FROM ({sites})",
        Shape("Contains", "Segment", "SynapseSet"): (
            f"SELECT DISTINCT cell, synapse_set FROM ({sites})"
        ),
        Shape("Contains", "SynapseSet", "Synapse"): (
            f"SELECT DISTINCT synapse_set, key FROM ({sites})"
        ),
        Shape("SynapsesTo", "Synapse", "Synapse"): (
            f"SELECT DISTINCT {site('pre')} AS a, {site('post')} AS b FROM {rows}"
        ),
    }
    return {shape: tidy.save(query, shape.key_columns) for shape, query in queries.items()}


def _recordings(tidy: Tidy) -> Files:
    if not (tables := tidy.having("recordings")):
        return {}
    recordings = " UNION ALL ".join(
        "SELECT recording, max(len(trace)) AS frames, max(rate)::DOUBLE AS rate, "
        f'bool_or(simulated) AS simulated, {text(source.tables["recordings"])} AS "table" '
        f"FROM {table} GROUP BY recording"
        for source, table in tables
    )
    seen = f"SELECT recording, name FROM {tidy.union('recordings', 'recording, name')}"
    return {
        Shape("Recording"): tidy.save(recordings, 1),
        Shape("Saw", "Recording", "Segment"): tidy.save(seen, 2),
    }


def _sources(tidy: Tidy) -> Files:
    rows = [
        {
            "name": source.name,
            "format": source.format,
            "checksum": source.checksum,
            "species": source.species,
            "owns": json.dumps(
                {kind: list(tidy.columns(tidy.scan(file))) for kind, file in source.tables.items()}
            ),
        }
        for source in tidy.sources
    ]
    if not rows:
        return {}
    tidy.db.register(
        "sources", pa.Table.from_pylist(rows, pa.schema(dict.fromkeys(rows[0], "str")))
    )
    return {Shape("Source"): tidy.save("FROM sources", 1)}
