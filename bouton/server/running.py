"""The Neo4j processes that bouton started for this user. No stored list can go stale."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from bouton.server import java
from bouton.server.watch import alive, folder_id


@dataclass(frozen=True)
class Running:
    process: psutil.Process
    is_server: bool
    """False for the importer."""
    started_in: Path
    """The path by which it opens its files."""
    works_in: Path
    """Where that folder is now, or last was."""
    folder: str | None
    """The `folder_id` of that folder."""
    watched: bool
    """False if bouton 0.1.0 started it."""

    @property
    def in_place(self) -> bool:
        """Whether its folder is still where it was: not moved, deleted or replaced."""
        return self.folder is not None and folder_id(self.started_in) == self.folder

    def kill(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self.process.kill()
        while alive(self.process):
            time.sleep(0.02)


def every() -> Iterator[Running]:
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):  # it has just ended, or is another user's
            arguments = process.cmdline()
            is_neo4j = java.SERVER in arguments or java.ADMIN in arguments
            if is_neo4j and (found := _recognised(process, arguments)):
                yield found


def _recognised(process: psutil.Process, arguments: list[str]) -> Running | None:
    """None for a Neo4j that someone else installed."""
    options = dict(each.split("=", 1) for each in arguments if "=" in each)
    is_server, here = java.SERVER in arguments, Path(process.cwd())
    if java.FOLDER in options:
        home = Path(options[java.HOME])
        return Running(process, is_server, home, here, options[java.FOLDER], watched=True)
    if any(Path(each).match("web/browser.jar") for each in arguments):
        folder = folder_id(here) if (here / "access.json").exists() else None
        home = Path(options.get("--home-dir", here))
        return Running(process, is_server, home, here, folder, watched=False)
    return None
