"""Public connectomes and atlases by name: what there is, and their files on this computer."""

from pathlib import Path

from bouton.datasets.cache import fetch
from bouton.datasets.catalogue import DataFile, Dataset, available, find, require
from bouton.loaders import Options

__all__ = ["DataFile", "Dataset", "available", "fetch", "files", "find", "require"]


def files(name: str, *, mirror: str | None = None) -> list[tuple[Path, Options]]:
    """A dataset's files on this computer. Those that are not in the cache are downloaded.

    Parameters
    ----------
    name
        A name that `bouton datasets` lists, such as `flywire`.
    mirror
        A URL or a folder to take the files from, in place of the publisher. By default, the
        environment variable BOUTON_MIRROR.

    Returns
    -------
    Each file's path, and the options with which `bouton.loaders.read` reads it.

    Examples
    --------
    >>> files("flywrie")
    Traceback (most recent call last):
    bouton.errors.InputError: No dataset is named flywrie. Did you mean flywire? \
`bouton datasets` lists them.
    """
    dataset = require(name)
    return [(fetch(dataset, file, mirror=mirror), dataset.options(file)) for file in dataset.files]
