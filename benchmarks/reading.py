"""Files into tidy tables, beside a plain DuckDB query and plain pandas. Connections are synthetic.

`--synapses` adds a table of 100 million synapses, which takes a few minutes.
"""

import multiprocessing
import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from importlib.resources import files
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.measure import WORK, report, seconds
from benchmarks.synthetic import connectome
from bouton.loaders import Options, read

REGIONS = pa.array([f"REGION{number}_{side}" for number in range(39) for side in "LR"])
TRANSMITTERS = pa.array(["ACH", "GLUT", "GABA", "DA", "SER", "OCT"])


def codex_file(connections: int) -> Path:
    """A gzipped Codex file in which a third of the pairs lie in two neuropils."""
    path = WORK / f"reading-{connections}.csv.gz"
    if not path.exists():
        neurons, pre, post, weight = connectome(connections)
        random = np.random.default_rng(1)
        pair = np.repeat(np.arange(len(pre)), 1 + (random.random(len(pre)) < 1 / 3))
        ids = neurons["root_id"].to_numpy()
        rows = {
            "pre_root_id": ids[pre[pair]],
            "post_root_id": ids[post[pair]],
            "neuropil": REGIONS.take((pre[pair] + np.arange(len(pair)) % 4) % len(REGIONS)),
            "syn_count": weight[pair],
            "nt_type": TRANSMITTERS.take(pre[pair] % len(TRANSMITTERS)),
        }
        partial = path.with_suffix(".part")
        duckdb.execute("SET enable_progress_bar = false")
        duckdb.from_arrow(pa.table(rows)).write_csv(str(partial), compression="gzip")
        partial.replace(path)
    return path


def synapse_file(synapses: int) -> Path:
    """A Parquet file with a row for each synapse, in random order, of 15 million pairs."""
    path = WORK / f"reading-synapses-{synapses}.parquet"
    if not path.exists():
        neurons, pre, post, _ = connectome(15_000_000)
        random, ids, step = np.random.default_rng(2), neurons["root_id"].to_numpy(), 2_000_000

        def rows(start: int) -> pa.Table:
            pair = random.integers(len(pre), size=step)
            return pa.table(
                {
                    "id": np.arange(start, start + step),
                    "pre_pt_root_id": ids[pre[pair]],
                    "post_pt_root_id": ids[post[pair]],
                    "neuropil": REGIONS.take((pair + random.integers(2, size=step)) % len(REGIONS)),
                }
            )

        with pq.ParquetWriter(partial := path.with_suffix(".part"), rows(0).schema) as writer:
            for start in range(0, synapses, step):
                writer.write_table(rows(start))
        partial.replace(path)
    return path


def plain_file(connections: int) -> Path:
    """An edge list of no published format, whose kinds of row and repeats must be checked."""
    path = WORK / f"reading-plain-{connections}.csv"
    if not path.exists():
        duckdb.read_csv(str(codex_file(connections))).query(
            "rows",
            """SELECT pre_root_id AS pre, post_root_id AS post, syn_count AS weight,
                if(row_number() OVER () % 4 = 0, 'electrical', 'chemical') AS type FROM rows""",
        ).write_csv(str(path))
    return path


def ours(path: Path, into: Path) -> None:
    read(path, Options(repeats="once" if "plain" in path.name else None), into)


def plain_duckdb(path: Path, into: Path) -> None:
    """The same table from one query, which checks nothing and has no limit on memory."""
    duckdb.execute("SET enable_progress_bar = false")
    duckdb.read_csv(str(path)).query(
        "rows",
        """SELECT pre_root_id::VARCHAR AS pre, post_root_id::VARCHAR AS post,
            sum(syn_count)::BIGINT AS weight, any_value(nt_type) AS nt_type,
            '{' || string_agg('"' || neuropil || '": {"post": ' || syn_count || '}', ', ') || '}'
                AS roiInfo
        FROM rows GROUP BY pre_root_id, post_root_id""",
    ).write_parquet(str(into / "connections.parquet"))


def plain_pandas(path: Path, into: Path) -> None:
    """The weights alone, with no roiInfo."""
    pairs = pd.read_csv(path).groupby(["pre_root_id", "post_root_id"], as_index=False)
    pairs["syn_count"].sum().to_parquet(into / "connections.parquet")


def _measure(work, path: Path) -> tuple[float, float]:
    with tempfile.TemporaryDirectory(dir=WORK) as into:
        taken = seconds(lambda: work(path, Path(into)))
    unit = 1 if sys.platform == "darwin" else 1024
    return taken, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def apart(work, *arguments):
    """Run in a fresh process, so that peak memory is the work's own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def main() -> None:
    WORK.mkdir(exist_ok=True)
    worm = sorted(Path(str(files("bouton") / "data/worm")).glob("*.csv"))
    with tempfile.TemporaryDirectory() as into:
        taken = seconds(lambda: [ours(path, Path(into)) for path in worm], repeats=3)
    report("Read the five worm tables", taken, target="under 0.3 s")

    for connections, target in ((1_500_000, ""), (15_000_000, "under 12 s and 3 GB")):
        path = apart(codex_file, connections)
        taken, memory = apart(_measure, ours, path)
        case = f"Read a gzipped Codex file of {connections:,} connections ({memory:.1f} GB)"
        for name, peer in (("DuckDB", plain_duckdb), ("pandas, no roiInfo", plain_pandas)):
            theirs, their_memory = apart(_measure, peer, path)
            report(case, taken, f"{name} ({their_memory:.1f} GB)", theirs, target)

    taken, memory = apart(_measure, ours, apart(plain_file, 1_500_000))
    report(f"Read a plain edge list of 2,000,000 rows of two kinds ({memory:.1f} GB)", taken)

    if "--synapses" in sys.argv:
        taken, memory = apart(_measure, ours, apart(synapse_file, 100_000_000))
        report(f"Add up 100,000,000 synapses ({memory:.1f} GB)", taken, target="under 4 GB")


if __name__ == "__main__":
    main()
