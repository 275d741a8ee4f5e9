"""The datasets' files on this computer. Each is fetched once, and shared by all workspaces."""

import os
import shutil
from pathlib import Path
from urllib.parse import quote

from bouton.datasets.catalogue import DataFile, Dataset
from bouton.datasets.download import DownloadError, download
from bouton.errors import InputError
from bouton.files import checksum, expanded, move_durably, user_cache
from bouton.progress import log


def path(dataset: Dataset, file: DataFile) -> Path:
    """Where a file is kept, whether or not it is there yet."""
    root = expanded(os.environ.get("BOUTON_DATASETS") or user_cache() / "datasets")
    return root.resolve() / dataset.path(file)


def fetch(dataset: Dataset, file: DataFile, *, mirror: str | None = None) -> Path:
    """The path of one of a dataset's files, which is first downloaded if the cache lacks it.

    See `bouton.datasets.files`, which does this for all of them.
    """
    from filelock import FileLock

    if (target := path(dataset, file)).exists():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{file.name}.part")
    with FileLock(target.parent / ".lock"):
        if target.exists():  # Another process fetched it meanwhile.
            return target
        try:
            _obtain(dataset, file, mirror or os.environ.get("BOUTON_MIRROR"), partial)
            _verify(file, partial)
        except DownloadError as error:
            raise _failure(dataset, file, str(error)) from None
        move_durably(partial, target)
    return target


def _obtain(dataset: Dataset, file: DataFile, mirror: str | None, partial: Path) -> None:
    """With a mirror, the publisher is never contacted."""
    inner = dataset.path(file)
    if mirror and not mirror.lower().startswith(("http://", "https://")):
        places = [expanded(mirror) / inner, expanded(mirror) / file.name]
        if (found := next((place for place in places if place.is_file()), None)) is None:
            raise DownloadError(f"the folder {mirror} does not hold it")
        shutil.copyfile(found, partial)
        return
    log.info("Downloading %s of %s %s", file.name, dataset.name, dataset.version)
    url = f"{mirror.rstrip('/')}/{quote(inner)}" if mirror else file.url
    download(url, partial, end_is_checked=file.sha256 is not None)


def _verify(file: DataFile, partial: Path) -> None:
    """What is not the file must not stay in the cache, where it would be found again."""
    with partial.open("rb") as content:
        start = content.read(200).lstrip().lower()
    if not start or start.startswith((b"<!doctype html", b"<html")):
        problem = "a web page came in its place" if start else "it is empty"
    elif file.sha256 and checksum(partial) != file.sha256:
        problem = "it does not have its known SHA-256"
    else:
        return
    partial.unlink()
    raise DownloadError(problem)


def _failure(dataset: Dataset, failed: DataFile, cause: str) -> InputError:
    missing = [file for file in dataset.files if not path(dataset, file).exists()]
    return InputError(
        f"{failed.name} of {dataset.name} {dataset.version} could not be fetched: {cause}. "
        "Nothing was loaded. Run the command again to go on from where it stopped, or fetch these "
        f"files by hand from the publisher, {dataset.page}\n"
        + "".join(f"  {file.name}: {file.url}\n" for file in missing)
        + f"Put them in one folder, and run: bouton load {dataset.name} --mirror FOLDER"
    )
