"""Exports and the report of a workspace that has signs.

python -m benchmarks.exports WORKSPACE
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import bouton
from benchmarks.measure import report, seconds
from bouton.cypher import quote
from bouton.graph.element_types import CONNECTS_TO
from bouton.graph.read import scan

PART = 200_000
ROWS = (
    "MATCH (a)-[c:ConnectsTo]->(b) WITH a, c, b LIMIT $part "
    "RETURN a.name AS pre, b.name AS post, properties(c) AS properties"
)
KEYS = "MATCH ()-[x:ConnectsTo]->() WITH x LIMIT $part UNWIND keys(x) AS key RETURN DISTINCT key"


def main(workspace: str) -> None:
    with bouton.open(workspace) as connectome, tempfile.TemporaryDirectory() as folder:
        [count] = connectome.query("overview")["connections"]

        def plainly() -> None:
            with connectome.workspace.graph.session() as session:
                rows = session.run(ROWS, part=PART).to_df(expand=True)
            rows.to_parquet(Path(folder, "plain.parquet"))

        def scan_once() -> None:
            graph = connectome.workspace.graph
            values = [scan.ENDS, *(f"x.{quote(key)}" for key in keys)]
            list(scan.links(graph, CONNECTS_TO, scan.all_ids(graph, "Segment"), values, len))

        keys = connectome.query(KEYS, part=PART)["key"]
        peer = f"the driver's `to_df`, timed on {min(PART, count):,} rows"
        theirs = seconds(plainly) * count / min(PART, count)
        for suffix, beside in (("parquet", peer), ("csv", ""), ("npz", "")):
            ours = seconds(partial(connectome.export, Path(folder, f"all.{suffix}")))
            report(f"Export {count:,} connections as .{suffix}", ours, beside, theirs)
        report(f"Their floor: one scan of {len(keys)} properties", seconds(scan_once))
        page = Path(folder, "report.html")
        ours = seconds(partial(connectome.report, page))
        report(f"The report, of {page.stat().st_size / 1e6:.1f} MB", ours, target="under 15 MB")


if __name__ == "__main__":
    main(sys.argv[1])
