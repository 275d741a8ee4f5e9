"""The difference between two versions of one of the graph's tables."""

from dataclasses import dataclass
from functools import partial

import pyarrow as pa

from bouton.graph.element_types import ElementType
from bouton.graph.write.changes import Change, keys_in_graph
from bouton.pipeline.load.manifest import Manifest
from bouton.pipeline.load.tidy import Tidy
from bouton.pipeline.workspace.folder import Workspace
from bouton.sql import name

PART = 6_000_000
"""The rows compared at a time. A join that fits in memory takes half as long."""


@dataclass(frozen=True)
class Delta:
    shape: ElementType
    rows: str
    """SQL for the keys, `removed`, `added`, each new value `vN`, and whether it changed, `cN`."""
    properties: list[str]
    added: int
    altered: int
    removed: int
    blind: bool
    """The old table is not at hand, so what seems removed may have been a user's."""

    def change(self, tidy: Tidy, condition: str = "true") -> Change:
        table = tidy.db.sql(f"FROM {self.rows} WHERE {condition}").to_arrow_table()
        keys = table.column_names[: self.shape.key_columns]
        values = [table[f"v{place}"] for place in range(len(self.properties))]
        return Change(
            self.shape,
            pa.table([*(table[key] for key in keys), *values], [*keys, *self.properties]),
            table["removed"].to_numpy(),
            {key: table[f"c{place}"].to_numpy() for place, key in enumerate(self.properties)},
        )

    def change_among(self, tidy: Tidy, keys: pa.Table) -> Change:
        """What is added or altered in the rows that have these keys."""
        tidy.db.register("among", keys)
        return self.change(
            tidy, f"NOT removed AND ({', '.join(keys.column_names)}) IN (FROM among)"
        )


def between(
    tidy: Tidy, workspace: Workspace, old: Manifest, new: Manifest, whole: bool
) -> list[Delta]:
    """What changes in each shape. With `whole`, every new row is written, changed or not."""
    deltas = []
    for number, text in enumerate(old.tables | new.tables):
        before, after = old.tables.get(text), new.tables.get(text)
        if before == after and not whole:
            continue
        shape, was = ElementType.parse(text), before and tidy.scan(before)
        if blind := before is not None and not (tidy.folder / before).is_file():
            tidy.db.register(f"stored{number}", keys_in_graph(workspace.graph, shape))
            was = f"(SELECT DISTINCT * FROM stored{number} WHERE key0 <> '')"
        properties = list(dict.fromkeys(new.owns.get(text, []) + old.owns.get(text, [])))
        now = after and tidy.scan(after)
        compare = partial(_compare, tidy, shape, was, now, properties, whole or blind)
        rows = compare("true")
        if was:
            rows, parts = f"delta{number}", tidy.one(f"SELECT count(*) FROM {was}")[0] // PART + 1
            tidy.db.execute(f"CREATE OR REPLACE TEMP TABLE {rows} AS FROM {compare('false')}")
            for part in range(parts):
                tidy.db.execute(
                    f"INSERT INTO {rows} FROM {compare(f'hash(k0) % {parts} = {part}')}"
                )
        added, removed, total = tidy.one(
            f"SELECT count(*) FILTER (added), count(*) FILTER (removed), count(*) FROM {rows}"
        )
        if total:
            altered = total - added - removed
            deltas.append(Delta(shape, rows, properties, added, altered, removed, blind))
    return deltas


def counts(deltas: list[Delta]) -> dict[str, dict[str, int]]:
    totals: dict[str, dict[str, int]] = {}
    for each in deltas:
        if each.shape.name != "Source":
            total = totals.setdefault(each.shape.name, {"added": 0, "changed": 0, "removed": 0})
            total["added"] += each.added
            total["changed"] += each.altered
            total["removed"] += each.removed
    return totals


def _compare(
    tidy: Tidy,
    shape: ElementType,
    old: str | None,
    new: str | None,
    properties: list[str],
    whole: bool,
    part: str,
) -> str:
    def side(table: str | None) -> tuple[str, list[str | None]]:
        """The table with numbered columns, and each property's type."""
        nothing = "(SELECT '' AS a, '' AS b LIMIT 0)"
        columns = list(tidy.columns(table or nothing).items())
        kinds = dict(columns[shape.key_columns :])
        keys = [f"{name(key)} AS k{i}" for i, (key, _) in enumerate(columns[: shape.key_columns])]
        values = [f"{name(k) if k in kinds else 'NULL'} AS v{i}" for i, k in enumerate(properties)]
        select = f"(FROM (SELECT {', '.join(keys + values)} FROM {table or nothing}) WHERE {part})"
        return select, [kinds.get(key) for key in properties]

    (a, before), (b, after) = side(old), side(new)
    changed = [
        f"a.k0 IS NOT NULL OR b.v{i} IS NOT NULL"
        if whole
        else f"a.v{i} IS DISTINCT FROM b.v{i}"
        if was == now
        else f"a.v{i} IS NOT NULL OR b.v{i} IS NOT NULL"
        for i, (was, now) in enumerate(zip(before, after, strict=True))
    ]
    keys = ", ".join(f"k{i}" for i in range(shape.key_columns))
    values = "".join(f", b.v{i}, {test} AS c{i}" for i, test in enumerate(changed))
    touched = "".join(f" OR c{i}" for i in range(len(changed)))
    return (
        f"(FROM (SELECT {keys}, b.k0 IS NULL AS removed, a.k0 IS NULL AS added {values} "
        f"FROM {a} a {'FULL' if old else 'RIGHT'} JOIN {b} b USING ({keys})) "
        f"WHERE {whole} OR removed OR added {touched})"
    )
