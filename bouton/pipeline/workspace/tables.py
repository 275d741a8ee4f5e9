"""The workspace's Parquet tables, each named by its content.

They are the only record of what bouton last wrote to the graph, and so of what people have changed
since. `.bouton/tables` looks like a cache, and people clear it, so each file has a second name in
`.bouton/written`. A hard link takes no room.
"""

from collections.abc import Collection
from contextlib import suppress
from itertools import permutations
from pathlib import Path

from bouton.files import checksum, move_durably


def keep(file: Path, folder: Path) -> str:
    """Move a table into the workspace's folder of tables, and return its name there."""
    name = _name_of(file)
    folder.mkdir(exist_ok=True)
    move_durably(file, folder / name)
    return name


def is_intact(file: Path) -> bool:
    return file.is_file() and file.name == _name_of(file)


def link(folder: Path) -> None:
    """Give each table both of its names, where the file system allows."""
    for source, target in permutations(_both(folder)):
        for file in source.glob("*.parquet"):
            with suppress(OSError):
                target.mkdir(exist_ok=True)
                (target / file.name).hardlink_to(file)


def prune(folder: Path, needed: Collection[str]) -> None:
    for file in [file for each in _both(folder) for file in each.glob("*")]:
        if file.name not in needed:
            with suppress(OSError):
                file.unlink()


def _both(folder: Path) -> tuple[Path, Path]:
    return folder, folder.with_name("written")


def _name_of(file: Path) -> str:
    return f"{checksum(file)[:32]}.parquet"
