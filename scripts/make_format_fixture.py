"""Make tests/formats/N, the stored workspace that every later version must open.

Run it once for each new format version: python scripts/make_format_fixture.py
The data are made up. A file that exists is never made again. Format 1's workspace.tar.xz, with the
backup inside it, was made with the released commit, 04484bf, on PYTHONPATH.
"""

import os
import shutil
import tarfile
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


LEFT_OUT = ("logs", "console.log", "web", "run")
"""The server's logs name this machine's paths, and its Browser is 15 MB."""


def main() -> None:
    os.environ.pop("NEO4J_URI", None)
    FOLDER.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "workspace")
        root.mkdir()
        for name, text in FILES.items():
            (root / name).write_text("\n".join(text.split()) + "\n")
        with bouton.open(root) as managed:
            try:
                managed.load(*(root / name for name in FILES))
                managed.polarity(method="cm")
                managed.cliques(order=2)
                managed.query(ADDITIONS, write=True)
                managed.query("CREATE INDEX notes FOR (n:Note) ON n.text", write=True)
                managed.backup(Path(scratch, "store.bouton"))
                info = managed.info()
                os.environ.update(NEO4J_URI=info["uri"], NEO4J_PASSWORD=info["password"])
                with bouton.open(root) as own:
                    shutil.copy(own.backup(Path(scratch, "cypher.bouton")), root / "backup.bouton")
            finally:
                managed.stop()
        with tarfile.open(Path(scratch, "workspace.tar.xz"), "w:xz") as packed:
            packed.add(root, root.name, filter=_anonymous)
        for file in [*root.glob("*.csv"), *Path(scratch).glob("*.*")]:
            if not (FOLDER / file.name).exists():
                shutil.copy(file, FOLDER)


def _anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return None if Path(member.name).name in LEFT_OUT else member


if __name__ == "__main__":
    main()
