"""The list of datasets, which is kept in datasets.toml."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import unquote

from bouton.errors import InputError
from bouton.loaders import Options


@dataclass(frozen=True)
class DataFile:
    """One file of a dataset."""

    name: str
    url: str
    bytes: int
    sha256: str | None = None
    """Known only where the address cannot come to give other content."""
    options: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Dataset:
    """A published connectome or atlas."""

    name: str
    version: str
    title: str
    species: str
    terms: str
    citation: str
    page: str
    """The publisher's page."""
    files: tuple[DataFile, ...]
    connectome: str | None = None
    """The reconstruction that it is of. An atlas is of none."""

    @property
    def bytes(self) -> int:
        """The size of the download."""
        return sum(file.bytes for file in self.files)

    @property
    def credit(self) -> str:
        """Whom to cite, and on what terms the data may be used."""
        return f"{self.name} {self.version}: please cite {self.citation}. Terms: {self.terms}."

    def path(self, file: DataFile) -> str:
        """What one of the files is called in bouton.toml, in the cache and on a mirror."""
        return f"{self.name}/{self.version}/{file.name}"

    def options(self, file: DataFile) -> Options:
        """How to read one of the files."""
        return Options(species=self.species, **file.options)


@cache
def available() -> tuple[Dataset, ...]:
    """Every dataset that bouton knows by name.

    Returns
    -------
    The datasets, flies first.

    Examples
    --------
    >>> available()[0].name, available()[0].version
    ('flywire', '783')
    """
    text = files(__package__).joinpath("datasets.toml").read_text(encoding="utf-8")
    return tuple(
        Dataset(name=name, **entry | {"files": tuple(map(_file, entry["files"]))})
        for name, entry in tomllib.loads(text).items()
    )


def _file(entry: dict[str, Any]) -> DataFile:
    return DataFile(**{"name": unquote(entry["url"].rpartition("/")[2]), **entry})


def find(name: str) -> Dataset | None:
    """Look a dataset up.

    Parameters
    ----------
    name
        Its name, in any case.

    Returns
    -------
    The dataset, or None if none has that name.

    Examples
    --------
    >>> find("Hemibrain").terms, find("edges.csv")
    ('CC BY 4.0', None)
    """
    return next((each for each in available() if each.name == name.lower()), None)


def require(name: str) -> Dataset:
    """As `find`, but an unknown name is an error that gives the nearest known one."""
    if dataset := find(name):
        return dataset
    raise InputError(f"No dataset is named {name}.{suggestion(name)} `bouton datasets` lists them.")


def credits_for(sources: Iterable[str]) -> list[str]:
    """The credit of each dataset that has a file among a workspace's sources, given by name."""
    paths = {source.partition(" [")[0] for source in sources}
    return [each.credit for each in available() if paths & set(map(each.path, each.files))]


def suggestion(name: str) -> str:
    """A question that offers the dataset whose name is nearest, or nothing if none is near."""
    near = get_close_matches(name.lower(), [dataset.name for dataset in available()], 1, 0.7)
    return f" Did you mean {near[0]}?" if near else ""
