"""List the public connectomes and atlases that `bouton load NAME` downloads.

With names, also give the publisher's page and the files.

Example: bouton datasets flywire
"""

import textwrap
from typing import Any

from bouton import datasets
from bouton.cli._common import Json
from bouton.datasets import cache
from bouton.text import to_json


def command(*names: str, json: Json = False) -> None:
    """
    Parameters
    ----------
    names
        Datasets to describe in full.
    """
    chosen = [datasets.require(name) for name in names] or datasets.available()
    if json:
        print(to_json([_summary(dataset) for dataset in chosen]))
    else:
        print("\n\n".join(_description(dataset, bool(names)) for dataset in chosen))


def _is_downloaded(dataset: datasets.Dataset) -> bool:
    return all(cache.path(dataset, file).exists() for file in dataset.files)


def _summary(dataset: datasets.Dataset) -> dict[str, Any]:
    files = [
        {"name": file.name, "url": file.url, "bytes": file.bytes, "path": cache.path(dataset, file)}
        for file in dataset.files
    ]
    more = {"files": files, "bytes": dataset.bytes, "downloaded": _is_downloaded(dataset)}
    return vars(dataset) | more


def _description(dataset: datasets.Dataset, in_full: bool) -> str:
    facts = [_megabytes(dataset.bytes), dataset.terms, *["downloaded"] * _is_downloaded(dataset)]
    lines = [dataset.title, *textwrap.wrap(dataset.citation, 90)]
    if in_full:
        lines += [
            dataset.page,
            *(f"{file.url} ({_megabytes(file.bytes)})" for file in dataset.files),
        ]
        lines.append(f"Kept in {cache.path(dataset, dataset.files[0]).parent}")
    return "\n  ".join([f"{dataset.name}  (version {dataset.version}; {'; '.join(facts)})", *lines])


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.{int(size < 1e7)}f} MB"
