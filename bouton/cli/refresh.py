"""Apply what changed in bouton.toml and its sources, and rerun the analyses that this touches.

Leaves the managed server as it found it, running or stopped.

Example: bouton refresh --dry-run
"""

from contextlib import nullcontext

from bouton.cli._common import Flag, Force, Json, Scheduler, connectome, show
from bouton.errors import BoutonError


def command(
    *, dry_run: Flag = False, force: Force = False, json: Json = False, scheduler: Scheduler = None
) -> None:
    """
    Parameters
    ----------
    dry_run
        Print the plan, and change nothing.
    """
    with connectome(arrays=False) as opened:
        workspace = opened.workspace
        # Held until the server has stopped, so that the next writer finds it as this one did.
        with workspace.locked() if workspace.config.exists() else nullcontext():
            try:
                summary = opened.refresh(dry_run=dry_run, force=force, scheduler=scheduler)
            finally:
                if workspace.started:
                    opened.stop()
    show(summary, json)
    if summary.failures:
        raise BoutonError("\n".join(f"{s.analysis} failed: {s.reason}" for s in summary.failures))
