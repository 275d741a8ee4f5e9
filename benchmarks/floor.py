"""What Neo4j itself needs for a load or a write, whatever its client does."""

import time
from contextlib import closing
from unittest import mock

from benchmarks.commands import workspace
from benchmarks.measure import seconds
from bouton.connectome import Connectome
from bouton.graph import meta
from bouton.graph.address import Address
from bouton.graph.bulk import importer
from bouton.graph.client import Graph
from bouton.graph.read import scan
from bouton.graph.write import schema
from bouton.graph.write.batches import ROWS_A_TRANSACTION
from bouton.pipeline.load import tidy
from bouton.pipeline.load.manifest import Manifest
from bouton.server import java

PART = 500_000
SET = """
UNWIND $ids AS id MATCH ()-[c]->() WHERE id(c) = id
SET c.four = 1, c.five = 'transmitter', c.six = 0.5
"""
CREATE = """
UNWIND range(0, size($start) - 1) AS i
MATCH (a) WHERE id(a) = $start[i] MATCH (b) WHERE id(b) = $end[i]
CREATE (a)-[c:Floor]->(b) SET c = $values
"""


def load(loaded: Connectome) -> float:
    """The importer on that graph's CSV files, one start and the indexes. `loaded` is stopped."""
    manifest, admin, began = Manifest.of(meta.read(loaded.workspace.graph)), java.admin, []
    loaded.stop()

    def timed_admin(*arguments):
        began.append(time.perf_counter())
        admin(*arguments)

    with workspace("floor") as empty, tidy.opened(loaded.workspace, []) as tables:
        server = empty.workspace.server
        with mock.patch.object(java, "admin", timed_admin):
            importer.build(server, tables.files(manifest), tables.db)
        server.start(quietly=True)
        with closing(Graph(Address.of(server))) as graph:
            schema.ensure(graph, ["Segment"])
        return time.perf_counter() - began[0]


def write(graph: Graph) -> float:
    """Seconds a connection to set three constants by internal id, on two threads."""
    last = "MATCH ()-[c:ConnectsTo]->() WITH c SKIP $part LIMIT $part RETURN collect(id(c))"
    ids = graph.rows(last, part=PART)[0][0]
    batches = [ids[i : i + ROWS_A_TRANSACTION] for i in range(0, len(ids), ROWS_A_TRANSACTION)]

    def send(some: list[list[int]]) -> None:
        list(scan.side_by_side(lambda batch: graph.write(SET, ids=batch), some, 2))

    send(batches[:20])
    return seconds(lambda: send(batches[20:])) / sum(map(len, batches[20:]))


def create(graph: Graph, kind: str) -> float:
    """Seconds to make every relationship of a type again, with constants, scaled from a part."""
    ends = f"MATCH (a)-[:{kind}]->(b) WITH a, b LIMIT $part RETURN collect(id(a)), collect(id(b))"
    [[start, end]] = graph.rows(ends, part=PART)
    [[values]] = graph.rows(f"MATCH ()-[c:{kind}]->() RETURN properties(c) LIMIT 1")
    [[count]] = graph.rows(f"MATCH ()-[c:{kind}]->() RETURN count(c)")

    def send(first: int, last: int) -> None:
        for i in range(first, last, ROWS_A_TRANSACTION):
            rows = slice(i, i + ROWS_A_TRANSACTION)
            graph.write(CREATE, start=start[rows], end=end[rows], values=values)

    warm = 20 * ROWS_A_TRANSACTION
    send(0, warm)
    return seconds(lambda: send(warm, len(start))) / (len(start) - warm) * count
