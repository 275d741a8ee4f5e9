"""Load files, URLs or public datasets into the graph, telling each file's kind from its header.

Makes the workspace if there is none. Results that the change touches are computed again.
`bouton datasets` lists the datasets.

Example: bouton load connections.csv.gz classification.csv.gz neurons.csv.gz
"""

from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from bouton.cli._common import Flag, Force, Json, connectome, show, workspace
from bouton.errors import InputError
from bouton.loaders.tidy import Options

if TYPE_CHECKING:
    from bouton.connectome import Connectome


def command(
    *files: str,
    options: Annotated[Options | None, Parameter(name="*", negative=())] = None,
    kind: Annotated[str | None, Parameter(name="--as")] = None,
    add: Flag = False,
    prefer: Flag = False,
    replace: Flag = False,
    force: Force = False,
    dry_run: Flag = False,
    mirror: str | None = None,
    json: Json = False,
) -> None:
    """
    Parameters
    ----------
    files
        Files, URLs or the names of datasets.
    kind
        What the files hold: connections, gap_junctions, synapses, matrix, neurons, cells,
        transmitters, receptors, rules, signs, recordings or corrections.
    add
        These are further synapses of the same connectome: sum them with those loaded.
    prefer
        Where other tables give a cell another value, these files win.
    replace
        Start over with these files alone, after a backup.
    dry_run
        Show how each file would be read: its format, columns, counts and first rows.
    mirror
        A URL or a folder to take a dataset's files from, in place of its publisher.
    """
    given = vars(options or Options()) | ({"kind": kind} if kind else {})
    if dry_run:
        show(_dry_run(files, given), json)
        return
    with connectome() as opened:
        if mirror:
            _fetch(opened, files, mirror)
        show(
            opened.load(*files, add=add, prefer=prefer, replace=replace, force=force, **given), json
        )


def _dry_run(files: tuple[str, ...], given: dict[str, Any]) -> object:
    from bouton.pipeline.load.sources.dry_run import dry_run
    from bouton.pipeline.workspace import config
    from bouton.pipeline.workspace.folder import Workspace

    if not files:
        raise InputError("Name at least one file to load.")
    options = config.entry(config.parse(Options, given, "load"))
    return dry_run(Workspace(workspace.get(), read_only=True), files, options)


def _fetch(opened: "Connectome", files: tuple[str, ...], mirror: str) -> None:
    """Fill the cache from a mirror, so that the load finds the datasets there."""
    from bouton import datasets
    from bouton.pipeline.load.sources import named

    if not (names := [file for file in files if named.find(opened.workspace, file)]):
        raise InputError("--mirror goes with the name of a dataset. `bouton datasets` lists them.")
    for name in names:
        datasets.files(name, mirror=mirror)
