"""Show what is loaded, what is stale, and the latest runs.

Example: bouton status --json
"""

from bouton.cli._common import Json, connectome, show


def command(*, check: bool = True, json: Json = False) -> None:
    """
    Parameters
    ----------
    check
        After an edit or an upgrade, read each analysis's inputs to see whether they changed.
    """
    with connectome() as opened:
        show(opened.status(check=check), json)
