"""Transmitters, receptors and rules, and the cells that release and express them."""

import pyarrow as pa

from bouton.errors import InputError
from bouton.graph.element_types import SEGMENT, ElementType
from bouton.loaders.classes import members
from bouton.pipeline.load.manifest import Source
from bouton.pipeline.load.tidy import Tidy

EXPRESSION = {"transmitter": "Releases", "receptor": "Expresses"}


def tables(
    tidy: Tidy, files: dict[ElementType, str], fresh: list[Source]
) -> dict[ElementType, str]:
    result, rules = {}, tidy.union("rules")
    if rules:
        result[ElementType("Rule", "Transmitter", "Receptor")] = tidy.save(
            _best(rules, "transmitter, receptor", "sign"), 2
        )
    for what, link in EXPRESSION.items():
        rows, label = tidy.union(f"{what}s"), what.title()
        if names := [f"SELECT DISTINCT {what} AS name FROM {t}" for t in (rows, rules) if t]:
            result[ElementType(label)] = tidy.save(" UNION ".join(names), 1)
        if rows and len(tidy.having(f"{what}s")) > 1:
            rows = _on_one_scale(tidy, what, rows)
        if rows and SEGMENT in files:
            _match_labels(tidy, f"{what}s", tidy.scan(files[SEGMENT]), fresh)
            matched = f"(SELECT * EXCLUDE (cell) FROM {rows} JOIN members USING (cell, _source))"
            result[ElementType(link, "Segment", label)] = tidy.save(
                _best(matched, f"_cell, {what}", "level DESC"), 2
            )
        elif rows:
            tidy.notes.append(f"No cells are loaded yet. The {what}s are kept until some are.")
    return result


def _on_one_scale(tidy: Tidy, what: str, rows: str) -> str:
    """Beside levels in the hundreds, a table that says only present or absent would not count."""
    givers = [source.name for source, _ in tidy.having(f"{what}s")]
    joined = f"A cell has each {what} that {' or '.join(givers)} gives it"
    levelled = f"SELECT DISTINCT bool_or(level <> 1) FROM {rows} GROUP BY _source"
    if len(tidy.db.sql(levelled).fetchall()) < 2:
        tidy.notes.append(f"{joined}, at the level in the first of these that does.")
        return rows
    tidy.notes.append(f"{joined}. Not all have levels, so each is 1, beside its `sourceLevel`.")
    return f"(SELECT * REPLACE (1::DOUBLE AS level), level AS sourceLevel FROM {rows})"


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
