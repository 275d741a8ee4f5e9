"""Sources that are files of a dataset with a name, such as `flywire`.

bouton.toml lists each such file with the dataset's name and version, and with the checksum that
the file had when it was first loaded.
"""

from pathlib import Path
from typing import Any

from bouton import datasets
from bouton.datasets import DataFile, Dataset, cache
from bouton.errors import InputError
from bouton.files import checksum
from bouton.pipeline.workspace.config import Entry
from bouton.pipeline.workspace.folder import Workspace

KEYS = ("dataset", "version", "sha256")
"""The keys of such an entry that do not say how to read the file."""


def find(workspace: Workspace, given: Any) -> Dataset | None:
    """The dataset that an argument of `load` names. A file of the same name comes first."""
    if not isinstance(given, str) or not (dataset := datasets.find(given)):
        return None
    return None if Path(given).is_file() or (workspace.root / given).is_file() else dataset


def entries(dataset: Dataset) -> list[Entry]:
    """How bouton.toml lists each of a dataset's files, but for their checksums."""
    return [
        {"path": dataset.path(file), "dataset": dataset.name, "version": dataset.version}
        | file.options
        for file in dataset.files
    ]


def with_checksum(given: Entry) -> Entry:
    """An entry with the checksum of its file, which is downloaded if need be."""
    return given | {"sha256": checksum(datasets.fetch(*listed(given)))}


def listed(given: Entry) -> tuple[Dataset, DataFile]:
    """The dataset and the file that an entry means."""
    dataset = datasets.require(str(given["dataset"]))
    for file in dataset.files:
        if (given["path"], given.get("version")) == (dataset.path(file), dataset.version):
            return dataset, file
    raise InputError(
        f"bouton.toml lists {given['path']} of version {given.get('version')}, but the "
        f"{dataset.name} that bouton knows is version {dataset.version}, with the files "
        f"{', '.join(file.name for file in dataset.files)}. "
        f"`bouton load {dataset.name} --replace` starts over with that."
    )


def path(given: Entry) -> Path:
    """Where an entry's file is kept, whether or not it is there."""
    return cache.path(*listed(given))


def fetch(given: Entry) -> Path:
    """An entry's file. It must still be the one that was loaded."""
    file = datasets.fetch(*listed(given))
    if "sha256" in given and checksum(file) != given["sha256"]:
        raise InputError(
            f"{file} is not the file that was loaded as {given['path']}; its publisher may have "
            f"changed it. `bouton load {given['dataset']}` takes the new one. Nothing was loaded."
        )
    return file
