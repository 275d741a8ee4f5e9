"""A new store from tables, through Neo4j's offline importer."""

import csv
import re
import shutil
from datetime import datetime
from pathlib import Path
from typing import Any

import duckdb
import pyarrow.parquet as pq

from bouton.graph.client import Graph
from bouton.graph.element_types import NEURON, ElementType, key_of
from bouton.graph.read.ends import locate
from bouton.graph.write import batches, schema
from bouton.memory import megabytes
from bouton.progress import log
from bouton.server import java, torn
from bouton.server.process import Server
from bouton.server.settings import configure
from bouton.sql import name, text

TYPES = {"VARCHAR": "string", "BIGINT": "long", "DOUBLE": "double", "BOOLEAN": "boolean"}


def build(
    server: Server,
    tables: dict[ElementType, Path],
    db: duckdb.DuckDBPyConnection,
    records: dict[str, dict[str, Any]] | None = None,
) -> None:
    """Give a server its first store: Parquet tables, and a node for each of `records`."""
    log.info("Importing into a new store")
    configure(server.home, server.access)
    folder, records = server.home / "csv", records or {}
    folder.mkdir()
    files = [_record(folder, number, *each) for number, each in enumerate(records.items())]
    java.admin(
        server.home,
        *("database", "import", "full", "neo4j", "--id-type=actual", "--bad-tolerance=0"),
        "--normalize-types=false",
        "--input-encoding=UTF-8",
        f"--max-off-heap-memory={megabytes(1 / 12, 512)}m",
        *files,
        *_tables(folder, tables, db, len(records)),
    )
    shutil.rmtree(folder)
    torn.unpad(server.logs)


def complete(graph: Graph, tables: dict[ElementType, Path]) -> None:
    """Add what the importer cannot: indexes, and properties that its header cannot spell."""
    schema.ensure(graph, [element_type.name for element_type in tables if not element_type.is_link])
    for element_type, file in tables.items():
        columns = pq.read_schema(file).names
        for key in columns[element_type.key_columns :]:
            if not _accepts(key):
                table = (
                    pq.ParquetFile(file)
                    .read([*columns[: element_type.key_columns], key])
                    .drop_null()
                )
                rows, place = locate(graph, element_type, table)
                batches.update(graph, rows, table.select([key]).take(place))


def _record(folder: Path, number: int, label: str, properties: dict[str, Any]) -> str:
    kinds = {str: "string", int: "long", datetime: "datetime"}
    header = [f"{key}:{kinds[type(value)]}" for key, value in properties.items()]
    row = [each.isoformat() if isinstance(each, datetime) else each for each in properties.values()]
    with (folder / f"{label}.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows([[":ID", *header], [number, *row]])
    return f"--nodes={label}=csv/{label}.csv"


def _tables(
    folder: Path, tables: dict[ElementType, Path], db: duckdb.DuckDBPyConnection, count: int
) -> list[str]:
    """Write each table as CSV, numbering the nodes from `count`, and return the arguments."""
    arguments, multiline = [], False
    for number, element_type in enumerate(
        sorted(tables, key=lambda element_type: element_type.is_link)
    ):
        source = f"read_parquet({text(tables[element_type])}, file_row_number = true)"
        relation = db.read_parquet(str(tables[element_type]))
        columns = dict(zip(relation.columns, map(str, relation.types), strict=True))
        keys = [name(key) for key in relation.columns[: element_type.key_columns]]
        fields = dict(_field(*each) for each in list(columns.items())[element_type.key_columns :])
        if element_type.is_link:
            fields = {":START_ID": "a.id", ":END_ID": "b.id", **fields}
            joins = (
                f"JOIN {name('id' + element_type.start)} a ON a.key = t.{keys[0]} "
                f"JOIN {name('id' + element_type.end)} b ON b.key = t.{keys[1]}"
            )
        else:
            node = f"file_row_number + {count}"
            db.execute(
                f"CREATE OR REPLACE TEMP TABLE {name('id' + element_type.name)} AS "
                f"SELECT {keys[0]} AS key, {node} AS id FROM {source}"
            )
            count += len(relation)
            fields, joins = (
                {":ID": node, f"{key_of(element_type.name)}:string": keys[0], **fields},
                "",
            )
        header, rows = folder / f"{number}.head.csv", folder / f"{number}.csv"
        with header.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerow(fields)
        db.execute(
            f"COPY (SELECT {', '.join(fields.values())} FROM {source} t {joins}) TO {text(rows)} "
            "(HEADER false, PRESERVE_ORDER true)"
        )
        texts = [name(key) for key, kind in columns.items() if kind == "VARCHAR"]
        multiline = multiline or _has_line_breaks(relation, texts[2 * element_type.is_link :])
        option = "relationships" if element_type.is_link else "nodes"
        arguments.append(f"--{option}={element_type.name}=csv/{header.name},csv/{rows.name}")
    return [*arguments, f"--multiline-fields={str(multiline).lower()}"]


def _accepts(key: str) -> bool:
    """Whether the importer's header can spell this property key."""
    return key == NEURON or bool(re.fullmatch(r"\w[\w ./%#+-]*(?<! )", key))


def _field(key: str, kind: str) -> tuple[str, str]:
    """A column's header, and the SQL for its values."""
    column = f"t.{name(key)}"
    if key == NEURON:
        return ":LABEL", f"CASE WHEN {column} THEN 'Neuron' END"
    if not _accepts(key):
        return f"skipped{key.encode().hex()}:IGNORE", "NULL"
    if kind.startswith("STRUCT"):
        point = f"'{{x:' || {column}.x || ',y:' || {column}.y || ',z:' || {column}.z || '}}'"
        return f"{key}:point{{crs:cartesian-3d}}", point
    if kind == "DOUBLE":
        column = f"replace(replace({column}::VARCHAR, 'inf', 'Infinity'), 'nan', 'NaN')"
    return f"{key}:{TYPES.get(kind, 'long' if 'INT' in kind else 'double')}", column


def _has_line_breaks(relation: duckdb.DuckDBPyRelation, columns: list[str]) -> bool:
    """Allowing for them makes the importer parse with one thread."""
    tests = [f"contains({column}, chr({code}))" for column in columns for code in (10, 13)]
    return bool(tests and relation.filter(" OR ".join(tests)).limit(1).fetchall())
