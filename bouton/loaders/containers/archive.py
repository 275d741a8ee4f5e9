"""The files of a zip or tar archive."""

import shutil
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from bouton.errors import InputError
from bouton.loaders import limits
from bouton.loaders.containers.files import File

_DOCUMENTS = ("readme", "license", "licence", "citation", "changelog")


class Archive:
    """An open archive. `names` lists its files, without hidden ones and documents."""

    def __init__(self, opened: zipfile.ZipFile | tarfile.TarFile, where: str) -> None:
        self._opened, self.where = opened, where
        if isinstance(opened, zipfile.ZipFile):
            self._sizes = {m.filename: m.file_size for m in opened.infolist() if not m.is_dir()}
        else:
            self._sizes = {member.name: member.size for member in opened if member.isfile()}
        self.names = [n for n in self._sizes if not _base(n).lower().startswith((".", *_DOCUMENTS))]

    def matching(self, wanted: str) -> list[str]:
        """The files with this path in the archive, or else with this name."""
        return [wanted] if wanted in self.names else [n for n in self.names if _base(n) == wanted]

    def unpack(self, name: str, folder: Path) -> File:
        """Write one file into `folder`, which is made."""
        limits.check(self.where, "bytes", self._sizes[name])
        folder.mkdir(parents=True)
        target = folder / _base(name)
        with self._member(name) as member, target.open("wb") as file:
            shutil.copyfileobj(member, file)
        return File.at(target, f"{target.name} in {self.where}")

    def _member(self, name: str) -> IO[bytes]:
        if isinstance(self._opened, tarfile.TarFile):
            member = self._opened.extractfile(name)
            assert member is not None  # Only regular files are listed.
            return member
        if self._opened.getinfo(name).flag_bits & 1:
            raise InputError(f"{self.where} is protected by a password. Unpack it first.")
        return self._opened.open(name)


@contextmanager
def opened(file: File) -> Iterator[Archive]:
    """Open a zip or tar file."""
    with tarfile.open(file.path) if file.is_tar else zipfile.ZipFile(file.path) as archive:
        yield Archive(archive, file.where)


def _base(name: str) -> str:
    return PurePosixPath(name.replace("\\", "/")).name
