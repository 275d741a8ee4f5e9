"""Which table decides, where several give a cell different values of one property."""

from dataclasses import dataclass
from itertools import combinations

from bouton.errors import RefusedError
from bouton.pipeline.load.manifest import Source
from bouton.pipeline.load.tidy import Tidy

CODEX_TYPES = "Codex cell types"


@dataclass(frozen=True)
class Column:
    """One table's column of a property."""

    source: Source
    key: str
    sql: str
    type: str


def in_order(columns: list[Column]) -> list[Column]:
    """A table loaded with --prefer, then tables of cells, then what wiring mentions in passing."""
    return sorted(columns, key=lambda column: _rank(column.source))


def first_of(columns: list[Column]) -> str:
    """SQL for the value that counts."""
    return f"coalesce({', '.join(_alike(in_order(columns)))})"


def check(tidy: Tidy, columns: list[Column], rows: str, fresh: list[Source]) -> None:
    """Refuse a contradiction that no rank settles, and note the others. `rows` joins the tables."""
    ordered = in_order(columns)
    values = _alike(ordered)
    for (place, one), (other_place, other) in combinations(enumerate(ordered), 2):
        first, second = one.source, other.source
        if _rank(first) != _rank(second) or _are_codex_downloads(tidy, first, second):
            continue
        if first not in fresh and second not in fresh:
            continue
        higher = [
            v for v, each in zip(values, ordered, strict=True) if _rank(each.source) < _rank(first)
        ]
        a, b = values[place], values[other_place]
        count, cell, this, that = tidy.one(
            f"SELECT count(*), min(n.name), arg_min({a}, n.name), arg_min({b}, n.name) {rows} "
            f"WHERE {a} <> {b} AND coalesce({', '.join([*higher, 'NULL'])}) IS NULL"
        )
        if count:
            remedy = (
                "Both have `prefer` in bouton.toml: remove it from one, and refresh."
                if first.is_preferred
                else "Load the one that should win with --prefer, and then the other."
            )
            raise RefusedError(
                f"{first.name} and {second.name} disagree on the {one.key} of {count:,} cells: "
                f"{cell} has {this} and {that}. {remedy} A short table of corrections is loaded "
                "with --as corrections. Nothing was loaded."
            )
    every = ", ".join(values)
    count, cell, kept = tidy.one(
        f"SELECT count(*), min(n.name), arg_min(coalesce({every}), n.name) {rows} "
        f"WHERE least({every}) <> greatest({every})"
    )
    if count:
        names = ", then ".join(each.source.name for each in ordered)
        tidy.notes.append(
            f"Tables disagree on the {ordered[0].key} of {count:,} cells. The first of {names} "
            f"that gives a value decides: {cell} has {kept}."
        )


def _rank(source: Source) -> tuple[bool, bool]:
    in_passing = not source.tables.keys() <= {"neurons", "cells"} and "neurons" not in source.tables
    return not source.is_preferred, in_passing


def _are_codex_downloads(tidy: Tidy, *sources: Source) -> bool:
    """Codex's tables of one release are meant to be loaded together, and the longest decides."""

    def is_classification(source: Source) -> bool:
        table = source.tables.get("neurons")
        return bool(table and {"flow", "super_class"} <= tidy.columns(tidy.scan(table)).keys())

    kinds = [source.format == CODEX_TYPES for source in sources]
    return any(kinds) and all(s.format == CODEX_TYPES or is_classification(s) for s in sources)


def _alike(columns: list[Column]) -> list[str]:
    """The columns, as text unless their types go together."""
    kinds = {column.type for column in columns}
    cast = "" if len(kinds) == 1 or kinds == {"BIGINT", "DOUBLE"} else "::VARCHAR"
    return [column.sql + cast for column in columns]
