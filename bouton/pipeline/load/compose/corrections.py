"""Tables of corrections, which outrank every other source."""

import json
import math
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from bouton.errors import InputError, RefusedError
from bouton.graph.corrections import MANUAL_SIGN, Correction, is_sign
from bouton.graph.element_types import GAP_JUNCTION, NEURON, SEGMENT, ElementType
from bouton.pipeline.load.manifest import Source
from bouton.pipeline.load.tidy import Tidy
from bouton.sql import name

NUMBERS = ("weight", "level", "pre", "post")


def in_tables(folder: Path, sources: list[Source]) -> list[Correction]:
    """The rows of all tables of corrections, with their values as text. One is given for each."""
    rows: dict[str, Correction] = {}
    preferred: dict[str, bool] = {}
    for source in sorted(sources, key=lambda source: not source.is_preferred):
        file = folder / source.tables.get("corrections", "")
        for row in pq.read_table(file).to_pylist() if file.is_file() else []:
            names = (row["name"],) if row["name"] else (row["pre"], row["post"])
            each = Correction(
                row["element"],
                tuple(sorted(names)) if row["element"] == GAP_JUNCTION.name else names,
                row["change"],
                row["property"],
                row["value"],
                set_by=source.name,
            )
            first = rows.setdefault(each.key(), each)
            outranked = preferred.setdefault(each.key(), source.is_preferred) > source.is_preferred
            if first.value != each.value and not outranked:
                raise RefusedError(
                    f"{first.set_by} and {source.name} correct the {each.property} of "
                    f"{' → '.join(names)} differently: {first.value} and {each.value}. Load the "
                    "one that should win with --prefer. Nothing was loaded."
                )
    return list(rows.values())


def typed(text: str | None) -> Any:
    """A number, true or false where the text is one, and otherwise the text."""
    with suppress(TypeError, ValueError):
        value = json.loads(text or "")
        if isinstance(value, int | float) and abs(value) < 2**63 and math.isfinite(value):
            return value
    return text


class Corrector:
    """Corrects each of the graph's tables as it is made, so that later ones build on that."""

    def __init__(self, tidy: Tidy) -> None:
        self._tidy = tidy
        self._waiting = in_tables(tidy.folder, tidy.sources)
        self._total = len(self._waiting)
        self._unmatched: list[Correction] = []
        gone = [
            k.names[0] for k in self._waiting if (k.element, k.change) == ("Segment", "deleted")
        ]
        tidy.db.register("deleted_cells", pa.table({"name": pa.array(gone, "str")}))
        self._has_deleted_cells = bool(gone)

    def corrected(self, files: dict[ElementType, str]) -> dict[ElementType, str]:
        return {element_type: self._correct(element_type, files) for element_type in files}

    def report(self, fresh: list[Source]) -> None:
        """Say which corrections matched nothing, as some will not in a newer release."""
        if not (left := self._unmatched + self._waiting):
            return
        examples = ", ".join(list(dict.fromkeys(" → ".join(each.names) for each in left))[:3])
        if (
            len(left) == self._total
            and all("corrections" in each.tables for each in fresh)
            and fresh
        ):
            raise InputError(
                f"None of the {len(left):,} corrections ({examples}) is of a loaded cell or "
                "connection. Load the connectome first. Nothing was loaded."
            )
        self._tidy.notes.append(
            f"{len(left):,} corrections match nothing that is loaded ({examples}). "
            "They are kept for later loads."
        )

    def _correct(self, element_type: ElementType, files: dict[ElementType, str]) -> str:
        tidy, file = self._tidy, files[element_type]
        columns = tidy.columns(table := tidy.scan(file))
        keys = list(map(name, list(columns)[: element_type.key_columns]))
        due = [
            each
            for each in self._waiting
            if (each.element, len(each.names)) == (element_type.name, element_type.key_columns)
            and (each.property != "measuredSign" or each.property in columns)
        ]
        ends = (element_type.start, element_type.end) if element_type.is_link else ()
        of_cells = [key for key, label in zip(keys, ends, strict=False) if label == SEGMENT.name]
        if not due and not (of_cells and self._has_deleted_cells):
            return file
        done = set(due)
        self._waiting = [each for each in self._waiting if each not in done]
        table = self._with_additions(element_type, files, keys, due)
        self._register("named", [each.names for each in due], keys)
        found = set(
            tidy.db.sql(f"FROM named SEMI JOIN {table} USING ({', '.join(keys)})").fetchall()
        )
        self._unmatched += [each for each in due if each.names not in found]

        self._register("deleted", [each.names for each in due if each.change == "deleted"], keys)
        joins = [f"ANTI JOIN deleted USING ({', '.join(keys)})"]
        values = {key: f"t.{name(key)}" for key in columns}
        by_property = defaultdict(list)
        for each in due:
            if each.property:
                is_manual = (each.element, each.property) == ("ConnectsTo", "sign")
                by_property[MANUAL_SIGN if is_manual else each.property].append(each)
        for number, (key, given) in enumerate(sorted(by_property.items())):
            if name(key) in keys or (element_type == SEGMENT and key == "bodyId"):
                raise InputError(
                    f"{given[0].set_by} corrects {key}, which tells what is corrected."
                )
            new = _values(key, given, columns.get(key))
            self._register(
                f"new{number}",
                [each.names for each in given],
                keys,
                value=new,
                given=[True] * len(new),
            )
            joins.append(f"LEFT JOIN new{number} USING ({', '.join(keys)})")
            was = values.get(key, "NULL") + (
                "::VARCHAR" if key in columns and new.type == "str" else ""
            )
            values[key] = f"if(new{number}.given, new{number}.value, {was})"
        alive = " AND ".join(
            [f"t.{key} NOT IN (FROM deleted_cells)" for key in of_cells] or ["true"]
        )
        selected = ", ".join(f"{value} AS {name(key)}" for key, value in values.items())
        return tidy.save(
            f"SELECT {selected} FROM {table} t {' '.join(joins)} WHERE {alive}", len(keys)
        )

    def _with_additions(
        self,
        element_type: ElementType,
        files: dict[ElementType, str],
        keys: list[str],
        due: list[Correction],
    ) -> str:
        """A relationship is added only between cells, transmitters or receptors of a source."""
        table = self._tidy.scan(files[element_type])
        added = {each.names for each in due if each.change == "added"}
        if not added or not element_type.is_link:
            return table
        self._register("added", sorted(added), keys)
        cells = " UNION ".join(
            f"SELECT {column} FROM {given}"
            for kinds, columns in (
                (("neurons", "cells"), ["name"]),
                (("connections", "gap_junctions"), ["pre", "post"]),
            )
            for _, given in self._tidy.having(*kinds)
            for column in columns
        )
        names = {SEGMENT.name: cells} | {
            each.name: f"SELECT #1 FROM {self._tidy.scan(file)}"
            for each, file in files.items()
            if not each.is_link
        }
        known = " AND ".join(
            f"{key} IN ({names.get(str(label), 'SELECT NULL')})"
            for key, label in zip(keys, (element_type.start, element_type.end), strict=True)
        )
        weight = ", 1 AS weight" if element_type.start == element_type.end else ""
        new = f"FROM added ANTI JOIN {table} USING ({', '.join(keys)}) WHERE {known}"
        return f"(FROM {table} UNION ALL BY NAME SELECT *{weight} {new})"

    def _register(
        self, view: str, names: list[tuple[str, ...]], keys: list[str], **more: Any
    ) -> None:
        columns = {
            key.strip('"'): pa.array([each[end] for each in names], "str")
            for end, key in enumerate(keys)
        }
        self._tidy.db.register(view, pa.table(columns | more))


def _values(key: str, given: list[Correction], column_type: str | None) -> pa.Array:
    """The new values in one type: the column's if they fit it."""
    texts = [None if each.change == "removed" else each.value for each in given]
    values = [typed(text and text.lower()) for text in texts]
    for each, value in zip(given, values, strict=True):
        wrong = (
            (key == MANUAL_SIGN and not is_sign(value))
            or (key in NUMBERS and not (type(value) in (int, float) and value >= 0))
            or (key == NEURON and not isinstance(value, bool))
        )
        if wrong and value is not None:
            raise InputError(
                f"{each.set_by}: {each.value!r} cannot be the {each.property} of "
                f"{' → '.join(each.names)}. Nothing was loaded."
            )
    kinds = {type(value) for value in values} - {type(None)}
    if column_type != "VARCHAR" and kinds <= {int, float} and column_type != "BOOLEAN":
        return pa.array(values, "double" if float in kinds else "int64")
    if column_type in (None, "BOOLEAN") and kinds <= {bool}:
        return pa.array(values, "bool")
    return pa.array(texts, "str")
