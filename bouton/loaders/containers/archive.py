"""One file out of a zip or tar archive."""

import shutil
import tarfile
import zipfile
from pathlib import Path, PurePosixPath
from typing import IO

from bouton.errors import InputError
from bouton.loaders import limits
from bouton.loaders.containers.table import listing


def from_zip(path: Path, where: str, wanted: str | None, scratch: Path) -> Path:
    """Unpack the wanted file, or the only one, into `scratch`."""
    with zipfile.ZipFile(path) as archive:
        sizes = {m.filename: m.file_size for m in archive.infolist() if not m.is_dir()}
        name = _choose(where, sizes, wanted)
        if archive.getinfo(name).flag_bits & 1:
            raise InputError(f"{where} is protected by a password. Unpack it first.")
        with archive.open(name) as member:
            return _save(member, name, scratch)


def from_tar(path: Path, where: str, wanted: str | None, scratch: Path) -> Path:
    """Unpack the wanted file, or the only one, into `scratch`."""
    with tarfile.open(path) as archive:
        name = _choose(where, {m.name: m.size for m in archive if m.isfile()}, wanted)
        member = archive.extractfile(name)
        assert member is not None  # Only regular files were offered.
        return _save(member, name, scratch)


def _choose(where: str, sizes: dict[str, int], wanted: str | None) -> str:
    names = [n for n in sizes if not PurePosixPath(n).name.lower().startswith((".", "readme"))]
    found = [name for name in names if wanted in (None, name, PurePosixPath(name).name)]
    if len(found) != 1:
        raise InputError(f"{where} holds {listing(names) or 'no files'}. Name one with --sheet.")
    limits.check(where, "bytes", sizes[found[0]])
    return found[0]


def _save(member: IO[bytes], name: str, scratch: Path) -> Path:
    target = scratch / "unpacked" / PurePosixPath(name.replace("\\", "/")).name
    target.parent.mkdir()
    with target.open("wb") as file:
        shutil.copyfileobj(member, file)
    return target
