"""The difference between two versions of one of the graph's tables."""

from dataclasses import dataclass
from functools import partial

import pyarrow as pa

from bouton.graph.element_types import ElementType
from bouton.graph.write.changes import Change, keys_in_graph
from bouton.pipeline.load.manifest import Manifest
from bouton.pipeline.load.tidy import Tidy
from bouton.pipeline.workspace.folder import Workspace
from bouton.pipeline.workspace.tables import is_intact
from bouton.sql import name

PART = 6_000_000
"""The rows compared at a time. A join that fits in memory takes half as long."""


@dataclass(frozen=True)
class Delta:
    element_type: ElementType
    rows: str
    """SQL for the keys, `removed` and `added`; then each property's last value `oN`, its new
    value `vN`, and whether it changed, `cN`."""
    properties: list[str]
    added: int
    altered: int
    removed: int
    last_is_lost: bool
    """True if the table that was last written is gone, so that corrections cannot be told."""

    def change(self, tidy: Tidy, condition: str = "true") -> Change:
        table = tidy.db.sql(f"FROM {self.rows} WHERE {condition}").to_arrow_table()

        def values(prefix: str) -> pa.Table:
            names = [f"{prefix}{place}" for place in range(len(self.properties))]
            return table.select(names).rename_columns(self.properties)

        return Change(
            self.element_type,
            table.select(range(self.element_type.key_columns)),
            values("v"),
            None if self.last_is_lost else values("o"),
            table["added"].to_numpy(),
            table["removed"].to_numpy(),
            {key: values("c")[key].to_numpy() for key in self.properties},
        )

    def change_among(self, tidy: Tidy, keys: pa.Table) -> Change:
        """What is added or altered in the rows that have these keys."""
        tidy.db.register("among", keys)
        return self.change(
            tidy, f"NOT removed AND ({', '.join(keys.column_names)}) IN (FROM among)"
        )


def between(
    tidy: Tidy, workspace: Workspace, old: Manifest, new: Manifest, replace: bool
) -> list[Delta]:
    """What changes in each label and type. With `replace`, every new row counts as added."""
    deltas = []
    for number, text in enumerate(old.tables | new.tables):
        before, after = old.tables.get(text), new.tables.get(text)
        if before == after and not replace:
            continue
        element_type, was = ElementType.parse(text), before and tidy.scan(before)
        if lost := before is not None and not is_intact(tidy.folder / before):
            tidy.db.register(f"stored{number}", keys_in_graph(workspace.graph, element_type))
            was = f"(SELECT DISTINCT * FROM stored{number} WHERE key0 <> '')"
        properties = list(dict.fromkeys(new.owns.get(text, []) + old.owns.get(text, [])))
        now, whole = after and tidy.scan(after), replace or element_type.name == "Source"
        compare = partial(_compare, tidy, element_type, was, now, properties, whole, lost)
        rows = compare("true")
        if was:
            rows, parts = f"delta{number}", tidy.one(f"SELECT count(*) FROM {was}")[0] // PART + 1
            tidy.db.execute(f"CREATE OR REPLACE TEMP TABLE {rows} AS FROM {compare('false')}")
            for part in range(parts):
                tidy.db.execute(
                    f"INSERT INTO {rows} FROM {compare(f'hash(k0) % {parts} = {part}')}"
                )
        added, removed, total = tidy.one(
            f"SELECT count(*) FILTER (is_new), count(*) FILTER (removed), count(*) FROM {rows}"
        )
        if total:
            altered = total - added - removed
            deltas.append(Delta(element_type, rows, properties, added, altered, removed, lost))
    return deltas


def counts(deltas: list[Delta]) -> dict[str, dict[str, int]]:
    totals: dict[str, dict[str, int]] = {}
    for each in deltas:
        if each.element_type.name != "Source":
            total = totals.setdefault(
                each.element_type.name, {"added": 0, "changed": 0, "removed": 0}
            )
            total["added"] += each.added
            total["changed"] += each.altered
            total["removed"] += each.removed
    return totals


def _compare(
    tidy: Tidy,
    element_type: ElementType,
    old: str | None,
    new: str | None,
    properties: list[str],
    whole: bool,
    lost: bool,
    part: str,
) -> str:
    def side(table: str | None) -> tuple[str, list[str | None]]:
        """The table with numbered columns, and each property's type."""
        nothing = "(SELECT '' AS a, '' AS b LIMIT 0)"
        columns = list(tidy.columns(table or nothing).items())
        kinds = dict(columns[element_type.key_columns :])
        keys = [
            f"{name(key)} AS k{i}" for i, (key, _) in enumerate(columns[: element_type.key_columns])
        ]
        values = [f"{name(k) if k in kinds else 'NULL'} AS v{i}" for i, k in enumerate(properties)]
        select = f"(FROM (SELECT {', '.join(keys + values)} FROM {table or nothing}) WHERE {part})"
        return select, [kinds.get(key) for key in properties]

    (a, before), (b, after) = side(old), side(new)
    changed = [
        f"a.k0 IS NOT NULL OR b.v{i} IS NOT NULL"
        if lost
        else f"a.v{i} IS DISTINCT FROM b.v{i}"
        if was == now
        else f"a.v{i} IS NOT NULL OR b.v{i} IS NOT NULL"
        for i, (was, now) in enumerate(zip(before, after, strict=True))
    ]
    keys = ", ".join(f"k{i}" for i in range(element_type.key_columns))
    values = "".join(f", a.v{i} AS o{i}, b.v{i}, {test} AS c{i}" for i, test in enumerate(changed))
    touched = "".join(f" OR c{i}" for i in range(len(changed)))
    return (
        f"(FROM (SELECT {keys}, b.k0 IS NULL AS removed, a.k0 IS NULL AS is_new, "
        f"a.k0 IS NULL OR ({whole} AND b.k0 IS NOT NULL) AS added {values} "
        f"FROM {a} a {'FULL' if old else 'RIGHT'} JOIN {b} b USING ({keys})) "
        f"WHERE {lost} OR removed OR added {touched})"
    )
