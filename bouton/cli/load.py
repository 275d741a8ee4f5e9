"""Load files or URLs into the graph, telling each one's kind from its header.

Makes the workspace if there is none. Results that the change touches are computed again.

Example: bouton load connections.csv.gz classification.csv.gz neurons.csv.gz
"""

from typing import Annotated

from cyclopts import Parameter

from bouton.cli._common import Flag, Force, Json, connectome, show
from bouton.loaders.tidy import Options


def command(
    *files: str,
    options: Annotated[Options | None, Parameter(name="*", negative=())] = None,
    kind: Annotated[str | None, Parameter(name="--as")] = None,
    add: Flag = False,
    replace: Flag = False,
    force: Force = False,
    json: Json = False,
) -> None:
    """
    Parameters
    ----------
    files
        Files or URLs.
    kind
        What the files hold: connections, gap_junctions, synapses, matrix, neurons, cells,
        transmitters, receptors, rules, signs or recordings.
    add
        These are further synapses of the same connectome: sum them with those loaded.
    replace
        Start over with these files alone, after a backup.
    """
    given = vars(options or Options()) | ({"kind": kind} if kind else {})
    with connectome() as opened:
        show(opened.load(*files, add=add, replace=replace, force=force, **given), json)
