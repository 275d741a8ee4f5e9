"""A small process beside each managed Neo4j, which ends it if its folder is moved or deleted.

Neo4j opens and deletes files by the path that it was started with. After a move, that path leads
nowhere, or into another workspace, whose database it would destroy. It is killed, since even a
clean shutdown deletes old logs by that path. Every commit is on the disk by then, and the next
start recovers it.

This file is run as a script, and imports nothing of bouton: python watch.py PID FOLDER ID [OWNER]
"""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

SECONDS_BETWEEN_LOOKS = 0.1


def alive(process: psutil.Process) -> bool:
    """A dying JVM shows as a zombie while its last threads still hold the store's lock."""
    try:
        dead = process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
        return process.is_running() and not dead
    except psutil.NoSuchProcess:
        return False


def folder_id(folder: str | os.PathLike[str]) -> str | None:
    """What a folder keeps when it is renamed, and its copy lacks. None if there is no folder.

    No other folder gets the id while a process works in this one, even after it is deleted.
    """
    try:
        status = Path(folder).stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return f"{status.st_dev}:{status.st_ino or folder}"  # some network drives number nothing


def watch(server: psutil.Process, folder: str, expected: str, owner: psutil.Process | None) -> None:
    """A server that has an `owner` also ends with that process."""
    while alive(server):
        with suppress(OSError):  # a network drive that is away for a moment has not moved
            if folder_id(folder) != expected or (owner and not alive(owner)):
                server.kill()
        time.sleep(SECONDS_BETWEEN_LOOKS)


if __name__ == "__main__":
    pid, path, known, *owners = sys.argv[1:]
    with suppress(psutil.NoSuchProcess):
        watched = psutil.Process(int(pid))
        try:
            watch(watched, path, known, psutil.Process(int(owners[0])) if owners else None)
        except psutil.NoSuchProcess:
            watched.kill()
