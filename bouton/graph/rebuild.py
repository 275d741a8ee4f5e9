"""A large load into a small managed database: import a new store, and swap it in.

The new store is finished on a private server, with everything that the old one held, while the
old one goes on answering. So the live store is whole at every moment.
"""

from collections import defaultdict
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from typing import Any

import duckdb
import pyarrow.parquet as pq

from bouton.cypher import quote
from bouton.graph import importer, literals, schema, write
from bouton.graph.address import Address
from bouton.graph.client import Graph
from bouton.graph.ends import locate
from bouton.graph.shapes import Shape, key_of
from bouton.progress import log
from bouton.server.process import Server
from bouton.server.settings import Access, configure

WORTHWHILE = 400_000
"""The number of new elements from which a rebuild beats writing to the running server."""


def pays(graph: Graph, added: int, removed: int) -> bool:
    """What stays of the old store has to be copied through memory, so it must be little."""
    if added < WORTHWHILE:
        return False
    kept = graph.rows("RETURN COUNT { () } + COUNT { ()-->() }")[0][0] - removed
    return kept <= min(added / 3, 1_000_000)


def rebuild(
    server: Server,
    staging: Server,
    graph: Graph,
    tables: dict[Shape, Path],
    db: duckdb.DuckDBPyConnection,
) -> bool:
    """Return False, having changed nothing, if someone wrote while the old store was copied."""
    try:
        log.info("Importing into a new store")
        staging.home.mkdir(mode=0o700)
        configure(staging.home, Access(server.access.password).on_free_ports())
        importer.build(staging.home, tables, db)
        staging.start(quietly=True)
        with closing(Graph(Address.of(staging))) as new:
            schema.ensure(new, [shape.name for shape in tables if not shape.is_link])
            _write_unspellable(new, tables)
            commit = server.last_commit()
            _copy(graph, new, list(tables))
        staging.stop()
        with server.exclusive():
            graph.close()
            server.stop()
            if untouched := server.last_commit() == commit:
                staging.take_accounts(server)
                server.swap(staging.home / "data")
            server.start(quietly=True)
        graph.connect(Address.of(server))
        return untouched
    finally:
        staging.discard()


def _write_unspellable(graph: Graph, tables: dict[Shape, Path]) -> None:
    for shape, file in tables.items():
        columns = pq.read_schema(file).names
        for key in columns[shape.key_columns :]:
            if not importer.accepts(key):
                table = pq.ParquetFile(file).read([*columns[: shape.key_columns], key]).drop_null()
                write.update(graph, locate(graph, shape, table)[0], table.select([key]))


def _copy(old: Graph, new: Graph, imported: list[Shape]) -> None:
    """Lay all that `old` holds over `new`: onto the same element if it was imported, else anew."""
    keyed = [shape.name for shape in imported if not shape.is_link]
    labels_of: dict[int, list[str]] = {}
    groups = defaultdict(list)
    nodes = old.rows("MATCH (x) RETURN id(x), properties(x), labels(x)")
    for node, properties, labels in _exact(old, literals.NODE, nodes):
        label = next((each for each in keyed if each in labels and key_of(each) in properties), "")
        labels_of[node] = labels
        everything = "".join(f":{quote(each)}" for each in labels)
        find = f"CREATE (x{everything})"
        if label:
            key = key_of(label)
            find = f"MERGE (x:{quote(label)} {{{key}: row[1].{key}}}) SET x{everything}"
        groups[f"{find} SET x += row[1]"].append([node, properties])
    ids = _write(new, groups)

    groups, seen = defaultdict(list), set()
    links = "MATCH (a)-[x]->(b) RETURN id(x), properties(x), id(a), id(b), type(x) ORDER BY id(x)"
    for link, properties, start, end, kind in _exact(old, literals.LINK, old.rows(links)):
        shapes = (Shape(kind, a, b) for a in labels_of[start] for b in labels_of[end])
        first = (kind, start, end) not in seen
        seen.add((kind, start, end))
        verb = "MERGE" if first and any(shape in imported for shape in shapes) else "CREATE"
        find = "MATCH (a) WHERE id(a) = row[2] MATCH (b) WHERE id(b) = row[3]"
        cypher = f"{find} {verb} (a)-[x:{quote(kind)}]->(b) SET x += row[1]"
        groups[cypher].append([link, properties, ids[start], ids[end]])
    _write(new, groups)

    definitions = [
        "SHOW CONSTRAINTS YIELD createStatement",
        "SHOW INDEXES YIELD * WHERE owningConstraint IS NULL RETURN createStatement",
    ]
    for show in definitions:
        present = {row[0] for row in new.ask(show, {})[1]}
        wanted = [row[0] for row in old.ask(show, {})[1] if row[0] not in present]
        schema.apply(new, [each.replace("` FOR ", "` IF NOT EXISTS FOR ", 1) for each in wanted])


def _exact(graph: Graph, pattern: str, rows: list[Any]) -> list[tuple[Any, ...]]:
    """Rows that begin with an id and properties, whose times keep their zones when written."""
    encoded = literals.encode(graph, pattern, {row[0]: row[1] for row in rows})
    return [(element, literals.decode(encoded[element]), *rest) for element, _, *rest in rows]


def _write(graph: Graph, groups: dict[str, list[list[Any]]]) -> dict[int, int]:
    """Run each statement on its rows, and return the new id of each row's old one."""
    ids: dict[int, int] = {}
    for cypher, rows in groups.items():
        for first, last in pairwise(range(0, len(rows) + 5000, 5000)):
            done = f"UNWIND $rows AS row {cypher} RETURN collect([row[0], id(x)])"
            ids.update(graph.write(done, rows=rows[first:last])[0][0])
    return ids
