"""The plain ways in and out of Neo4j. Each is timed on a part, and gives seconds a connection."""

from pathlib import Path

import duckdb
import pandas as pd

from benchmarks.measure import seconds
from bouton.graph.client import Graph

PART = 300_000

LOAD = """
UNWIND $rows AS row
MATCH (a:Segment {name: row.pre}), (b:Segment {name: row.post})
MERGE (a)-[c:ConnectsTo]->(b) SET c.weight = row.weight, c.roiInfo = row.roiInfo
"""
SIGN = """
UNWIND $rows AS row
MATCH (:Segment {name: row.pre})-[c:ConnectsTo]->(:Segment {name: row.post})
SET c.one = 1, c.two = 'transmitter', c.three = 0.5
"""
DELETE = """
UNWIND $rows AS row
MATCH (:Segment {name: row.pre})-[c:ConnectsTo]->(:Segment {name: row.post}) DELETE c
"""
PULL = "MATCH (a:Segment)-[c:ConnectsTo]->(b) RETURN a.name, b.name, c.weight LIMIT $count"


def part_of(table: Path) -> list[dict]:
    """The first connections of a table in (pre, post) order, which is the kindest to Neo4j."""
    return duckdb.read_parquet(str(table)).limit(PART).to_arrow_table().to_pylist()


def write(graph: Graph, cypher: str, rows: list[dict]) -> float:
    """The first 20,000 rows warm the server up, and are not timed."""

    def send(first: int, last: int) -> None:
        with graph.session(write=True) as session:
            for i in range(first, last, 10_000):
                session.run(cypher, rows=rows[i : i + 10_000]).consume()

    send(0, 20_000)
    return seconds(lambda: send(20_000, len(rows))) / (len(rows) - 20_000)


def pull(graph: Graph) -> float:
    def frame() -> pd.DataFrame:
        with graph.session() as session:
            return session.run(PULL, count=PART).to_df()

    return seconds(frame, 2) / PART
