"""Files that are either whole or absent, and their checksums."""

import hashlib
import os
import tempfile
from pathlib import Path


def write_atomically(path: Path, content: str | bytes, mode: int = 0o600) -> None:
    """Replace `path` in one step, with a file that by default only its owner can read."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
        draft.chmod(mode)
        move_durably(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def rewrite(path: Path, content: str | bytes) -> None:
    """Replace a file that people edit. It keeps its permissions, and a link to it stays one."""
    write_atomically(path.resolve(), content, path.stat().st_mode if path.exists() else 0o644)


def move_durably(source: Path, target: Path) -> None:
    """Rename a file once its bytes are on the disk."""
    with source.open("r+b") as file:
        os.fsync(file.fileno())
    source.replace(target)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
