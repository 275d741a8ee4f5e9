"""Make tests/formats/N, the stored workspace that every later version must open.

Run it once for each new format version: python scripts/make_format_fixture.py
The data are made up. A fixture that exists is never made again.
"""

import os
import shutil
import tempfile
from pathlib import Path

import bouton
from bouton.graph.meta import FORMAT_VERSION

FOLDER = Path(__file__).parents[1] / f"tests/formats/{FORMAT_VERSION}"
FILES = {
    "neurons.csv": "neuron,type,side A1,A,left A2,A,right B1,B,left C1,C,left",
    "connections.csv": "pre,post,synapses A1,B1,5 A2,B1,7 B1,C1,2 C1,A1,1 A1,A2,4",
    "nt_expression.csv": "neuron,nt A1,Glu A2,Glu B1,GABA",
    "receptor_expression.csv": "neuron,receptor B1,r1 C1,r2",
    "rules.csv": "nt,receptor,sign Glu,r1,1 GABA,r2,-1",
}
ADDITIONS = """
MATCH (a:Segment {name: 'A1'})-[c:ConnectsTo]->({name: 'B1'})
MATCH (clique:Clique)-[:Includes]->({name: 'C1'})
SET a:Checked, a.note = 'mine', c.proofread = date('2020-02-29'), clique.note = 'a loop'
CREATE (:Note {text: 'né', at: point({x: 1, y: 2, z: 3})})-[:About {score: 0.5}]->(a)
"""


def main() -> None:
    os.environ.pop("NEO4J_URI", None)
    FOLDER.mkdir(parents=True)
    for name, text in FILES.items():
        (FOLDER / name).write_text("\n".join(text.split()) + "\n")
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(FOLDER, Path(scratch) / "workspace")
        with bouton.open(root) as managed:
            try:
                managed.load(*(root / name for name in FILES))
                managed.polarity(method="cm")
                managed.cliques(order=2)
                managed.query(ADDITIONS, write=True)
                managed.query("CREATE INDEX notes FOR (n:Note) ON n.text", write=True)
                managed.backup(FOLDER / "store.bouton")
                info = managed.info()
                os.environ.update(NEO4J_URI=info["uri"], NEO4J_PASSWORD=info["password"])
                with bouton.open(root) as own:
                    own.backup(FOLDER / "cypher.bouton")
            finally:
                managed.stop()


if __name__ == "__main__":
    main()
