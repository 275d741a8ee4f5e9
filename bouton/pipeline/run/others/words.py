"""How an other is written: `edges.xlsx#male+neurons.csv` is a sheet and a second file."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from bouton import datasets
from bouton.errors import InputError
from bouton.files import expanded
from bouton.pipeline.load import sources
from bouton.pipeline.workspace.folder import Workspace


def parts(word: str, *folders: Path) -> Iterator[tuple[str, str | None]]:
    """Each file with its sheet. The name of a file that is in one of the folders is not split."""

    def exists(name: str) -> bool:
        with suppress(OSError):  # such as a name that is too long
            return any((folder / expanded(name)).exists() for folder in folders)
        return False

    pieces = word.split("+")
    while pieces:
        joined = ["+".join(pieces[:count]) for count in range(len(pieces), 0, -1)]
        part = next((j for j in joined if exists(j) or _is_sheet(j, exists)), joined[-1])
        pieces = pieces[part.count("+") + 1 :]
        file, _, sheet = (part, "", "") if exists(part) or "#" not in part else part.rpartition("#")
        yield file, sheet or None


def _is_sheet(text: str, exists: Callable[[str], bool]) -> bool:
    file, _, sheet = text.rpartition("#")
    return bool(file) and "+" not in sheet and exists(file)


def located(workspace: Workspace, word: str) -> str:
    """The word with its files named as bouton.toml names those of sources."""
    if sources.is_url(word):
        raise InputError("An address cannot be compared with. Download its file, and name that.")
    found = []
    for file, sheet in parts(word, Path(), workspace.root):
        there = expanded(file).exists() or (workspace.root / file).exists()
        if there or not datasets.find(file):
            whole = expanded(file).resolve() if Path(file).name in ("", "..") else file
            file = sources.location(workspace, whole)
        found.append(f"{file}#{sheet}" if sheet else file)
    return "+".join(found)
