"""Keeping the passwords and tokens of bouton.toml's URLs from other users, and out of backups."""

import json
import re
from contextlib import suppress
from pathlib import Path

from bouton.files import PRIVATE, write_atomically
from bouton.pipeline.load.sources.download import masked

URL = re.compile(r"""(?i)(?<=")https?://(?:[^"\\\n]|\\.)*|(?<=')https?://[^'\n]*|https?://\S+""")
"""In a string of either kind, or in a comment."""
LEFT_OUT = ".bouton/secrets.json"
"""The URLs that this workspace's backups lack, so that a restore here gives them back."""


def secret_urls(content: bytes) -> dict[str, str]:
    """Each URL of a bouton.toml that may hold a secret, by its masked form."""
    urls = URL.findall(content.decode(errors="surrogateescape"))
    return {masked(url): url for url in urls if masked(url) != url}


def protect(config: Path) -> None:
    """Let only its owner read a bouton.toml into which someone wrote a secret."""
    with suppress(OSError):  # there is none, or it is someone else's
        mode = config.stat().st_mode
        if mode & 0o077 and secret_urls(config.read_bytes()):
            config.chmod(mode & PRIVATE)


def without(root: Path, content: bytes) -> bytes:
    """The workspace's bouton.toml as a backup holds it."""
    if found := secret_urls(content):
        write_atomically(root / LEFT_OUT, json.dumps(_left_out(root) | found))
    text = URL.sub(lambda url: masked(url[0]), content.decode(errors="surrogateescape"))
    return text.encode(errors="surrogateescape")


def returned(root: Path, content: bytes) -> bytes:
    """A backup's bouton.toml, with those of its secrets that this workspace knows."""
    present = root / "bouton.toml"
    known = _left_out(root) | (secret_urls(present.read_bytes()) if present.exists() else {})
    text = URL.sub(lambda url: known.get(url[0], url[0]), content.decode(errors="surrogateescape"))
    return text.encode(errors="surrogateescape")


def _left_out(root: Path) -> dict[str, str]:
    file = root / LEFT_OUT
    return json.loads(file.read_bytes()) if file.exists() else {}
