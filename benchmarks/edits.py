"""Edits and idle refreshes on FlyWire's two hemispheres, with analyses stored."""

from benchmarks.commands import command, workspace
from benchmarks.measure import DATA, report

CELL = "MATCH (n:Neuron {type: 'APL', side: 'right'}) "
ANALYSES = (["polarity"], ["strengths"], ["topology"], ["cavities", "--min-weight", 100])

with workspace("edits") as fly:
    files = [DATA / f"fly/flywire783_{name}.parquet" for name in ("same_side_edges", "neurons")]
    report("load", command(fly, "load", *files))
    for analysis in ANALYSES:
        report(analysis[0], command(fly, *analysis))
    notes = [command(fly, "query", "--write", f"{CELL}SET n.note = {n}") for n in range(3)]
    report("A note that none reads", min(notes), target="1.5 s")
    report("Idle refresh", min(command(fly, "refresh") for _ in range(3)), target="0.5 s")
    fly.workspace.graph.ask(f"{CELL}SET n.note = 'from Browser'", {}, write=True)
    report("Refresh after a note from another client", command(fly, "refresh"))
    signs = f"{CELL}MATCH (n)-[c:ConnectsTo]->() SET c.sign = 1"
    report("Setting the signs of APL's outputs", command(fly, "query", "--write", signs))
