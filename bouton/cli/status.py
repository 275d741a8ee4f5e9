"""Show what is loaded, what is stale, and the latest runs.

Example: bouton status --json
"""

from bouton.cli._common import Json, connectome, show


def command(*, json: Json = False) -> None:
    with connectome() as opened:
        show(opened.status(), json)
