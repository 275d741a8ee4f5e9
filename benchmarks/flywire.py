"""FlyWire's two hemispheres: from files to an export, beside Neo4j's floor; then edits.

python -m benchmarks.flywire [CHECKOUT]

CHECKOUT is the folder of another version of bouton, whose commands are timed beside these.
"""

import sys
from pathlib import Path

from benchmarks import floor
from benchmarks.commands import command, workspace
from benchmarks.measure import FLYWIRE, report
from bouton.connectome import Connectome

CELL = "MATCH (n:Neuron {type: 'APL', side: 'right'}) "
SIGNS = "MATCH ()-[c:ConnectsTo]->() RETURN count(c.sign)"


def from_files_to_an_export(fly: Connectome, checkout: Path | None = None) -> dict[str, float]:
    steps = {"load": FLYWIRE, "polarity": [], "strengths": [], "topology": []}
    steps["export"] = [fly.workspace.root / "export.parquet"]
    times = {name: command(fly, name, *given, checkout=checkout) for name, given in steps.items()}
    return times | {"all five": sum(times.values())}


def edits(fly: Connectome) -> None:
    notes = [command(fly, "query", "--write", f"{CELL}SET n.note = {n}") for n in range(3)]
    report("A note that none reads", min(notes), target="1.5 s")
    report("Idle refresh", min(command(fly, "refresh") for _ in range(3)), target="0.5 s")
    fly.workspace.graph.ask(f"{CELL}SET n.note = 'from Browser'", {}, write=True)
    report("Refresh after a note from another client", command(fly, "refresh"))
    signs = f"{CELL}MATCH (n)-[c:ConnectsTo]->() SET c.sign = 1"
    report("Setting the signs of APL's outputs", command(fly, "query", "--write", signs))


def main(checkout: Path | None) -> None:
    theirs = {}
    if checkout:
        with workspace("other") as other:
            theirs = from_files_to_an_export(other, checkout)
            command(other, "db", "stop", checkout=checkout)
    with workspace("flywire") as fly:
        ours, graph = from_files_to_an_export(fly), fly.workspace.graph
        for name, taken in ours.items():
            report(name, taken, *([checkout.name, theirs[name]] if checkout else []))
        edits(fly)
        floors = {
            "polarity": floor.write(graph) * graph.rows(SIGNS)[0][0],
            "strengths": floor.create(graph, "Targets"),
            "load": floor.load(fly),
        }
        for name, least in floors.items():
            report(name, ours[name], "Neo4j's floor", least, "0.77×")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve() if sys.argv[1:] else None)
