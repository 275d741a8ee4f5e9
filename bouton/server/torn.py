"""Cutting an uncommitted transaction off the end of Neo4j's log.

When its disk fills in the middle of a transaction, Neo4j 5.26 writes that part a second time as it
shuts down, and can then never read the log again. What follows the last commit was never
acknowledged, so nothing is lost with it.
"""

import re
from pathlib import Path

from bouton.files import write_atomically

COMMIT = b"\x14\x05"
"""The log's version and the entry's type. An id and a time of 8 bytes follow, and a checksum."""
COMMIT_BYTES = 22
BOUNDARY = re.compile(COMMIT + rb"(.{8}).{8}(.{4})(?=\x14\x01.{16}\2)", re.DOTALL)
"""A commit, known for one because the start of the next transaction repeats its checksum."""


def newest_log(folder: Path) -> Path | None:
    logs = folder.glob("neostore.transaction.db.[0-9]*")
    return max(logs, key=lambda log: int(log.suffix[1:]), default=None)


def unpad(folder: Path) -> None:
    """The importer's log is one empty transaction and 256 MB of zeros, which would hide commits."""
    if log := newest_log(folder):
        with log.open("r+b") as file:
            file.truncate(file.read(4096).rindex(COMMIT) + COMMIT_BYTES)


def trim(folder: Path, copy: Path) -> bool:
    """Mend the newest log of a stopped database, after writing it to `copy`. Say whether it did.

    A log that ends in a commit, or is not understood, is left alone.
    """
    if (log := newest_log(folder)) is None:
        return False
    content = log.read_bytes()
    boundaries = list(BOUNDARY.finditer(content))
    if content[-COMMIT_BYTES:].startswith(COMMIT) or not boundaries:
        return False
    last = boundaries[-1]
    following = (int.from_bytes(last[1], "little") + 1).to_bytes(8, "little")
    commit = content.rfind(COMMIT + following, last.end())
    end = last.end() if commit < 0 else commit + COMMIT_BYTES
    if end >= len(content):
        return False
    write_atomically(copy, content)
    with log.open("r+b") as file:
        file.truncate(end)
    return True
