"""WormWideWeb's JSON, flat or grouped under `gcamp`, `timing` and `label`."""

import json
import mmap
from pathlib import Path
from typing import Any

import numpy as np

from bouton.errors import InputError
from bouton.loaders.recordings.traces import Traces
from bouton.loaders.tidy import Options

FORMAT = "WormWideWeb recording"


def recognises(path: Path, options: Options) -> bool:
    if not path.stat().st_size:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(b'"trace_array"') >= 0


def read(path: Path, options: Options) -> list[Traces]:
    try:
        content = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path.name} is not valid JSON: {error}.") from error
    if not isinstance(content, dict):
        raise InputError(f"{path.name} is not one WormWideWeb recording: it is not a JSON object.")
    for group in ("gcamp", "timing"):
        if isinstance(content.get(group), dict):
            content |= content[group]
    values = _numbers(path, content, "trace_array", 2, "a list of equal length for each neuron")
    times = None
    if content.get("timestamp_confocal") is not None:
        times = _numbers(path, content, "timestamp_confocal", 1, "a list of seconds")
    labels = _labels(path, content.get("labeled") or content.get("label") or {}, len(values))
    return [Traces(labels, values.T, times)]


def _numbers(path: Path, content: dict[str, Any], key: str, axes: int, form: str) -> np.ndarray:
    problem = f"{path.name}: `{key}` must be {form}, with numbers and nulls only."
    try:
        values = np.array(content.get(key), float)
    except (TypeError, ValueError) as error:
        raise InputError(problem) from error
    if values.ndim != axes:
        raise InputError(problem)
    return values


def _labels(path: Path, labelled: Any, count: int) -> list[str]:
    labels = dict.fromkeys(map(str, range(1, count + 1)), "")
    if not isinstance(labelled, dict):
        raise InputError(f"{path.name}: `labeled` must map each trace's number to its `label`.")
    for number, entry in labelled.items():
        if number not in labels:
            raise InputError(
                f"{path.name} labels trace {number}, but its {count:,} traces count from 1."
            )
        labels[number] = str((entry.get("label") if isinstance(entry, dict) else entry) or "")
    return list(labels.values())
