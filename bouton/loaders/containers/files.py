"""Telling a file's container by its first bytes, whatever its name."""

import csv
import errno
import io
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineError

from bouton.errors import BoutonError, InputError
from bouton.loaders import limits
from bouton.loaders.containers import columnar, delimited, unsupported
from bouton.loaders.containers.grid import Grid
from bouton.loaders.containers.table import Table
from bouton.loaders.containers.workbook import Workbook


@dataclass
class File:
    """A file, with enough of it to tell what it is."""

    path: Path
    where: str
    start: bytes
    """The first bytes, decompressed."""
    members: list[str]
    """The names in a zip file, which a workbook and a NumPy archive are too."""

    @classmethod
    def at(cls, path: Path, where: str) -> "File":
        """Look at a file."""
        limits.check(where, "bytes", path.stat().st_size)
        with delimited.stream(path) as stream:
            start = stream.read(4096)
        members = []
        if start.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(path) as archive:
                members = archive.namelist()
        return cls(path, where, start, members)

    @property
    def is_workbook(self) -> bool:
        """Whether this is an Excel or OpenDocument file."""
        parts = {"[Content_Types].xml", "content.xml"}
        return self.start.startswith(b"\xd0\xcf\x11\xe0") or not parts.isdisjoint(self.members)

    @property
    def is_tar(self) -> bool:
        """Whether this is a tar archive."""
        return self.start[257:262] == b"ustar"

    def content(self) -> bytes:
        """The whole file, decompressed, for a format that is held in memory."""
        what = "bytes in a workbook or graph file"
        limits.check(self.where, what, self.path.stat().st_size)
        content = io.BytesIO()
        with delimited.stream(self.path) as stream:
            while content.write(stream.read(2**20)):
                limits.check(self.where, what, content.tell())
        return content.getvalue()

    def open(self) -> Table | Grid | Workbook:
        """The table or tables in the file."""
        if "word/document.xml" in self.members:
            raise InputError(f"{self.where} is a Word document. Copy its table to a spreadsheet.")
        if self.is_workbook:
            return Workbook(self.path, self.where)
        if self.start.startswith(b"PAR1"):
            return columnar.parquet(self.path, self.where)
        if self.start.startswith(b"ARROW1"):
            return columnar.feather(self.path, self.where)
        unsupported.refuse(self.where, self.path.name, self.start)
        return delimited.grid(self.path, self.where)

    def only_table(self) -> Table | Grid:
        """As `open`, where no option can name a sheet."""
        if not isinstance(content := self.open(), Workbook):
            return content
        if len(content.sheets) > 1:
            raise InputError(f"{self.where} has several sheets. Save the one you mean as CSV.")
        return content.grid(content.sheets[0])


@contextmanager
def explaining(where: str) -> Iterator[None]:
    """Turn what libraries raise for a damaged file into an error that names it."""
    damage = (EOFError, zlib.error, zipfile.BadZipFile, tarfile.TarError, csv.Error, CalamineError)
    try:
        yield
    except BoutonError:
        raise
    except UnicodeDecodeError:
        raise delimited.not_utf8(where) from None
    except (OSError, pa.ArrowInvalid, *damage) as error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            raise BoutonError(f"The disk filled up while reading {where}.") from error
        if isinstance(error, PermissionError):
            raise InputError(f"{where} cannot be read: {error}.") from error
        raise InputError(
            f"{where} is truncated or damaged ({str(error).rstrip('.')}). "
            "Download or export it again."
        ) from error
