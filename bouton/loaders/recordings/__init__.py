"""Recordings of activity: delimited text, NWB, WormWideWeb JSON and npz."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

from bouton.loaders.tidy import Options, Reading

_FORMATS = {".nwb": "nwb", ".json": "wormwideweb", ".npz": "npz"}


def claims(path: Path, options: Options) -> bool:
    """Whether the file was said to be a recording or, failing any word, looks like one."""
    if options.kind or options.pre or options.post or options.weight or options.id:
        return options.kind == "recordings"
    return _format(path).recognises(path, options)


def read(path: Path, options: Options, into: Path) -> Reading:
    from bouton.loaders.recordings.traces import tidy

    module = _format(path)
    return tidy(path, module.FORMAT, module.read(path, options), options.species, into)


def _format(path: Path) -> ModuleType:
    return import_module(f"{__name__}.{_FORMATS.get(path.suffix.lower(), 'columns')}")
