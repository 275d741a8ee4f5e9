"""A whole fly brain, from gzipped files to signs, strengths, a refresh and a backup.

python -m benchmarks.brain [CONNECTIONS [SEED [SPREAD]]]
"""

import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks import codex, floor, plain
from benchmarks.commands import Memory, command, workspace
from benchmarks.measure import report, seconds
from bouton.connectome import Connectome
from bouton.graph import meta
from bouton.graph.element_types import CONNECTS_TO
from bouton.pipeline.load.manifest import Manifest
from bouton.pipeline.run import checksums


def main(size: int = 15_000_000, seed: int = 12, spread: float = 1.25) -> None:
    folder = codex.files(size, seed, spread)
    neurons = [folder / f"{name}.csv.gz" for name in codex.NEURON_FILES]
    print(f"\n{size:,} synthetic connections among the FlyWire neurons (seed {seed}, σ {spread})\n")

    with workspace("afresh") as afresh:
        first = command(afresh, "load", *neurons)
        later = command(afresh, "load", folder / "next.csv.gz")
        signing = command(afresh, "polarity")
        expected, rows = _signed(afresh), plain.part_of(_connections(afresh))
        plain_pull = plain.pull(afresh.workspace.graph) * size
        signs = _signs(afresh)
        plain_sign = plain.write(afresh.workspace.graph, plain.SIGN, rows) * signs
        least_sign = floor.write(afresh.workspace.graph) * signs
        least_load = floor.load(afresh)
    plain_nodes, plain_edges = _own_server(neurons, folder / "next.csv.gz", rows, size)
    plain_load = plain_nodes + plain_edges
    report("load, after the neuron tables", later, "plain", plain_edges, "10×")
    report("both of those loads", first + later, "plain", plain_load, "10×")

    with workspace("brain") as brain, Memory(brain.workspace.root) as memory:
        brain.workspace.create()
        edges = shutil.copy(folder / "connections.csv.gz", brain.workspace.root)
        loading = command(brain, "load", edges, *neurons)
        report("load, from an empty folder", loading, "plain", plain_load, "10×")
        report("the same", loading, "Neo4j's part, from ready CSV files", least_load)
        report("whole graph into arrays", _pull(brain, 3), "plain", plain_pull, "50×")
        names = brain.subgraph(min_weight=10**6).names[:100_000]
        report("subgraph of 100,000 ids", _pull(brain, 1, names=names))
        signed = command(brain, "polarity")
        report(f"polarity, {_signs(brain):,} signs written", signed, "plain", plain_sign, "7×")
        report("the same", signed, "Neo4j's part, setting constants", least_sign)
        report("polarity, again", command(brain, "polarity"), target="20 s")
        unchanged = command(brain, "polarity", "--method", "transmitter")
        report("polarity, other options but the same signs", unchanged, target="20 s")
        report("refresh, nothing changed", command(brain, "refresh"), target="2 s")
        shutil.copy(folder / "next.csv.gz", edges)
        anew = loading + signing
        report("refresh, 1% changed", command(brain, "refresh"), "load and sign", anew, "3×")
        if _signed(brain) != expected:
            raise AssertionError("the refreshed graph differs from a fresh one")
        command(brain, "strengths", "LC9")
        report("strengths of one type", command(brain, "strengths", "LC10a"), target="3 s")
        report("strengths of all types", command(brain, "strengths"), target="120 s")
        print(f"| peak memory of bouton and Neo4j | {memory.gigabytes:.1f} GB | | | 8 GB |")
        for script in ("benchmarks.queries", "benchmarks.exports"):
            subprocess.run([sys.executable, "-m", script, brain.workspace.root], check=True)
        report("backup", command(brain, "db", "backup"), target="40 s")


def _pull(brain: Connectome, repeats: int, **selection: object) -> float:
    """The time to read a selection from Neo4j, with no arrays kept from before."""

    def once() -> float:
        shutil.rmtree(brain.workspace.state / "arrays", ignore_errors=True)
        return seconds(lambda: brain.subgraph(**selection))

    return min(once() for _ in range(repeats))


def _own_server(
    neurons: list[Path], edges: Path, rows: list[dict], size: int
) -> tuple[float, float]:
    """Time a load through NEO4J_URI. Return the time for the neurons, and the plain way's after.

    That slows down as the graph grows, so it is the mean of its rates at the start and the end.
    """
    with workspace("server") as host, workspace("client") as client:
        command(host, "db", "start")
        info, graph = host.info(), host.workspace.graph
        own = {"NEO4J_URI": info["uri"], "NEO4J_PASSWORD": info["password"]}
        nodes = command(client, "load", *neurons, **own)
        when_empty = plain.write(graph, plain.LOAD, rows)
        plain.write(graph, plain.DELETE, rows)
        ours = nodes + command(client, "load", edges, **own)
        plain.write(graph, plain.DELETE, rows)
        when_full = plain.write(graph, plain.LOAD, rows)
    plain_edges = (when_empty + when_full) / 2 * size
    report("load into your own server", ours, "plain", nodes + plain_edges, "2×")
    return nodes, plain_edges


def _signs(connectome: Connectome) -> int:
    return connectome.records("MATCH ()-[c:ConnectsTo]->() RETURN count(c.sign)", {})[1][0][0]


def _connections(connectome: Connectome) -> Path:
    manifest = Manifest.of(meta.read(connectome.workspace.graph))
    return connectome.workspace.tables / manifest.tables[str(CONNECTS_TO)]


def _signed(connectome: Connectome) -> str:
    cells = ["pre", "post", "type"]
    part = connectome.subgraph(cell_properties=cells, properties=["sign", "signScore"])
    return checksums.of_data(part)


if __name__ == "__main__":
    main(*(kind(given) for kind, given in zip((int, int, float), sys.argv[1:], strict=False)))
