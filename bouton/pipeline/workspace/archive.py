"""The file that holds a backup: a zip, whose checksums show any damage.

backup.json           the format version, bouton's version and the time
bouton.toml
sources/*.parquet     what was loaded from Python, and so has no file of its own
.bouton/tables/*      the tidy tables
data/**/*.zst         the managed server's store, or
graph.jsonl.zst       any database, as `bouton.graph.bulk.dump` writes it
"""

import json
import os
import re
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

import pyarrow as pa

from bouton import __version__
from bouton.errors import InputError, RefusedError
from bouton.files import move_durably
from bouton.graph.meta import FORMAT_VERSION

GRAPH = "graph.jsonl"
BLOCK = 1 << 22
MEMBERS = re.compile(
    r"backup\.json|bouton\.toml|graph\.jsonl\.zst|(sources|\.bouton/tables)/[^/]+\.parquet"
    r"|data/(databases|transactions)/neo4j/.+\.zst"
)
"""Nothing else is unpacked, since Neo4j would obey any settings or plugins beside its store."""


class Archive:
    def __init__(self, file: IO[bytes]) -> None:
        self.zip = zipfile.ZipFile(file, "w", strict_timestamps=False)

    @contextmanager
    def compressed(self, name: str) -> Iterator[IO[bytes]]:
        """A member to write to. Zstandard packs a store several times faster than zip does."""
        with (
            self.zip.open(f"{name}.zst", "w", force_zip64=True) as member,
            pa.CompressedOutputStream(member, "zstd") as output,
        ):
            yield output

    def add(self, file: Path, name: str) -> None:
        with file.open("rb") as source, self.compressed(name) as output:
            shutil.copyfileobj(source, output, BLOCK)


def require_free(file: Path) -> None:
    if file.exists():
        raise RefusedError(f"{file} exists, and a backup overwrites nothing. Name a new file.")


@contextmanager
def creating(file: Path, draft: Path) -> Iterator[Archive]:
    """The file appears whole or not at all, and only its owner can read it."""
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with open(draft, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as output:
            archive = Archive(output)
            with archive.zip:
                made = datetime.now(UTC).isoformat(timespec="seconds")
                about = {"formatVersion": FORMAT_VERSION, "bouton": __version__, "made": made}
                archive.zip.writestr("backup.json", json.dumps(about))
                yield archive
                archive.zip.comment = b"%d" % len(archive.zip.infolist())
        require_free(file)
        move_durably(draft, file)
    finally:
        draft.unlink(missing_ok=True)


def unpack(file: Path, folder: Path) -> None:
    """Check every member, and write it under `folder`."""
    if not file.is_file():
        raise InputError(f"{file} is not a file. Nothing was restored.")
    try:
        with zipfile.ZipFile(file) as archive:
            members = archive.infolist()
            if any(each.compress_type or each.header_offset < 0 for each in members):
                raise zipfile.BadZipFile("its list of files is wrong")
            version = json.loads(archive.read("backup.json"))["formatVersion"]
            if version != FORMAT_VERSION:
                raise RefusedError(
                    f"{file} has format version {version}, and bouton {__version__} reads version "
                    f"{FORMAT_VERSION}. Upgrade bouton to restore it. Nothing was restored."
                )
            if json.loads(archive.comment) != len(members):
                raise zipfile.BadZipFile("some of its files are missing")
            if stray := [name for name in archive.namelist() if not MEMBERS.fullmatch(name)]:
                raise zipfile.BadZipFile(f"it holds {stray[0]}")
            for member in members:
                _expand(Path(archive.extract(member, folder)))
    except (zipfile.BadZipFile, KeyError, ValueError, EOFError, RuntimeError) as error:
        raise InputError(
            f"{file} is damaged, or is not a backup of bouton's ({error}). Nothing was restored."
        ) from error


def _expand(file: Path) -> None:
    if file.suffix == ".zst":
        with pa.input_stream(file) as source, file.with_suffix("").open("wb") as output:
            shutil.copyfileobj(source, output, BLOCK)
            output.flush()
            os.fsync(output.fileno())
        file.unlink()
