"""The real FlyWire neurons with synthetic connections, as the files that Codex offers."""

from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

from benchmarks import synthetic
from benchmarks.measure import WORK
from bouton.sql import text

NEURON_FILES = {
    "classification": "flow super_class class sub_class hemilineage side nerve",
    "consolidated_cell_types": "primary_type additional_type(s)",
    "neurons": "group nt_type nt_type_score da_avg ser_avg gaba_avg glut_avg ach_avg oct_avg",
}
REGIONS = [f"{name}_{side}" for name in ("ME", "LO", "LOP", "AL", "LH", "SMP") for side in "LR"]


def files(connections: int, seed: int = 0, spread: float = 1.0) -> Path:
    """A folder of three neuron tables, connections.csv.gz, and next.csv.gz with 1% changed."""
    folder = WORK / f"codex-{connections}-{seed}-{spread}"
    if not (folder / "next.csv.gz").exists():
        folder.mkdir(parents=True, exist_ok=True)
        neurons, pre, post, weight = synthetic.connectome(connections, seed, spread)
        for name, columns in NEURON_FILES.items():
            table = neurons[["root_id", *columns.split()]]
            table.dropna(subset=columns.split(), how="all").to_csv(
                folder / f"{name}.csv.gz", index=False
            )
        edges = pd.DataFrame({"pre": pre, "post": post, "weight": weight})
        _write(neurons, edges, folder / "connections.csv.gz")
        _write(neurons, _proofread(edges, seed), folder / "next.csv.gz")
    return folder


def _proofread(edges: pd.DataFrame, seed: int) -> pd.DataFrame:
    """A third of a percent of the connections each: removed, reweighted and added."""
    random = np.random.default_rng(seed)
    fate = random.integers(0, 300, len(edges))
    added = edges[fate == 2].assign(post=lambda rows: random.permutation(rows.post))
    edges = edges.assign(weight=edges.weight + (fate == 1))[fate != 0]
    return pd.concat([edges, added]).drop_duplicates(["pre", "post"])


def _write(neurons: pd.DataFrame, edges: pd.DataFrame, file: Path) -> None:
    """Connections of three or more synapses lie in two regions, and so have two rows."""
    with duckdb.connect() as db:
        db.execute("SET enable_progress_bar = false")
        db.register("edges", edges)
        db.register("neurons", neurons[["root_id", "nt_type"]].reset_index())
        db.execute(f"""
            COPY (
                SELECT a.root_id AS pre_root_id, b.root_id AS post_root_id,
                    {REGIONS}[(post + part) % {len(REGIONS)} + 1] AS neuropil,
                    if(part = 1, weight // 3, weight - weight // 3) AS syn_count, a.nt_type
                FROM (SELECT *, unnest(range(1 + (weight >= 3)::INT)) AS part FROM edges)
                JOIN neurons a ON a.index = pre JOIN neurons b ON b.index = post
            ) TO {text(file)}
        """)
