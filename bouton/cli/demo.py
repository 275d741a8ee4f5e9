"""Make a workspace with the C. elegans connectome, analyse it, and write its report.

Example: bouton demo worm
"""

import shlex
from pathlib import Path

from bouton.cli import _common

NEXT = """
Next:
  {bouton} query 'MATCH (:Neuron {{name: "AVAL"}})-[c:ConnectsTo]->(m) RETURN m.name, c.sign'
  {bouton} query      lists the query library
  {bouton} browse     draws the graph in Neo4j Browser
  {bouton} db stop    stops Neo4j

To look up any neuron in your web browser, with its partners, signs and cavities:
  {bouton} explore"""


def command(folder: Path | None = None, /) -> None:
    """
    Parameters
    ----------
    folder
        Where to make the workspace: by default the one that -C names, or else ./worm.
    """
    named = _common.workspace.get()
    folder = named / folder if folder else named if named != Path() else Path("worm")
    _common.workspace.set(folder)
    with _common.connectome(arrays=False) as worm:
        from bouton import demo

        print(demo.load(worm), end="\n\n")
        for name, parameters in demo.ANALYSES.items():
            first_paragraph = str(worm.analyse(name, **parameters)).partition("\n\n")[0]
            print(name.title(), first_paragraph, sep="\n", end="\n\n", flush=True)
        print(f"The report: {worm.report().path}")
    print(NEXT.format(bouton=f"bouton -C {shlex.quote(str(folder))}"))
