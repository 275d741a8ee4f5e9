"""Files that are either whole or absent, and their checksums."""

import hashlib
import os
import secrets
import stat
import sys
import time
from pathlib import Path

from bouton.errors import RefusedError

PRIVATE, ORDINARY = 0o600, 0o666
"""The permissions of a new file, from which the umask takes away."""


def expanded(path: str | os.PathLike[str]) -> Path:
    """With `~` as a shell reads it: `~name` stays as it is if there is no such user."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser raises then)


def user_cache() -> Path:
    """The folder for downloads, which all of a user's workspaces share."""
    from platformdirs import user_cache_path

    return expanded(os.environ.get("BOUTON_CACHE") or user_cache_path("bouton")).resolve()


def refuse_to_replace(path: Path, force: bool) -> None:
    """Raise `RefusedError` if a file is there, unless the user gave --force."""
    if path.exists() and not force:
        raise RefusedError(f"{path} exists. Give another name, or --force to replace it.")


def write_atomically(path: Path, content: str | bytes, mode: int = PRIVATE) -> None:
    """Replace `path` in one step, with a file that by default only its owner can read.

    Text is written as UTF-8. The umask applies to `mode`.
    """
    _replace(path, content, mode, exactly=False)


def rewrite(path: Path, content: str | bytes, *, private: bool = False) -> None:
    """Replace a file that people edit. It keeps its permissions, and a link to it stays one.

    If it is `private`, others lose whatever access they had.
    """
    exists = path.exists()
    mode = stat.S_IMODE(path.stat().st_mode) if exists else ORDINARY
    _replace(path.resolve(), content, mode & PRIVATE if private else mode, exactly=exists)


def _replace(path: Path, content: str | bytes, mode: int, *, exactly: bool) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name[:50]}.{secrets.token_hex(4)}")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        if exactly:
            draft.chmod(mode)
        rename(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def move_durably(source: Path, target: Path) -> None:
    """Rename a file once its bytes are on the disk."""
    with source.open("r+b") as file:
        os.fsync(file.fileno())
    rename(source, target)


def rename(source: Path, target: Path) -> None:
    """Rename a file over any other, or a folder to a free name.

    Windows refuses while another program has either open, as a reader, the search indexer or a
    virus scanner does for a moment. There this keeps trying for five seconds.
    """
    move = source.rename if source.is_dir() else source.replace
    for _ in range(50 if sys.platform == "win32" else 0):
        try:
            move(target)
            return
        except PermissionError:
            time.sleep(0.1)
    move(target)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
