"""NumPy archives: one recording, or several of equal shape, as `bouton simulate` writes."""

import zipfile
from pathlib import Path

import numpy as np

from bouton.errors import InputError
from bouton.loaders.recordings.traces import Traces
from bouton.loaders.tidy import Options

FORMAT = "npz"
VALUES = ("Y", "traces")
NAMES = ("names", "neurons")


def recognises(path: Path, options: Options) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return any(f"{key}.npy" in archive.namelist() for key in VALUES)


def read(path: Path, options: Options) -> list[Traces]:
    arrays = _arrays(path)
    values = next((arrays[key] for key in VALUES if key in arrays), None)
    if values is None or values.ndim not in (2, 3):
        raise InputError(
            f"{path.name} needs an array `traces` or `Y`, by frame and neuron, or by recording, "
            "frame and neuron."
        )
    labels = _labels(path, arrays)
    if values.ndim == 2 and len(values) == labels.shape[1]:
        if values.shape[0] == values.shape[1]:
            raise InputError(
                f"{path.name} has as many frames as neurons, so either axis could be time. "
                "Save it by recording, frame and neuron."
            )
        values = values.T
    values = values if values.ndim == 3 else values[None]
    if len(labels) not in (1, len(values)):
        raise InputError(
            f"{path.name} has {len(values):,} recordings, but names cells for {len(labels):,}."
        )
    rates = arrays.get("rate", np.array([None])).ravel()
    if len(rates) not in (1, len(values)) or ("rate" in arrays and rates.dtype.kind not in "iuf"):
        raise InputError(f"{path.name}: `rate` must be one number, or one for each recording.")
    # Only a simulation knows its true weights.
    simulated = bool(np.all(arrays.get("simulated", "W" in arrays)))
    return [
        Traces(
            labels[index % len(labels)].tolist(),
            each,
            times=arrays.get("time"),
            rate=rates.tolist()[index % len(rates)],
            simulated=simulated,
        )
        for index, each in enumerate(values)
    ]


def _arrays(path: Path) -> dict[str, np.ndarray]:
    wanted = (*VALUES, *NAMES, "observed", "rate", "time", "simulated", "W")
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            return {key: archive[key] for key in wanted if key in archive}
    except zipfile.BadZipFile as error:
        raise InputError(f"{path.name} is not a whole .npz file: {error}.") from error
    except ValueError as error:
        raise InputError(
            f"{path.name} cannot be read: {error}. Save arrays of numbers, and names as text, "
            "with np.array(names, dtype=str)."
        ) from error


def _labels(path: Path, arrays: dict[str, np.ndarray]) -> np.ndarray:
    """A row of names for each recording, or one row for all."""
    names = next((arrays[key] for key in NAMES if key in arrays), None)
    observed = arrays.get("observed")
    if names is not None and observed is not None and observed.dtype.kind in "iu":
        if names.ndim != 1 or ((observed < 0) | (observed >= len(names))).any():
            raise InputError(f"{path.name}: `observed` must hold places in `names`, from 0.")
        observed = names[observed]
    labels = names if observed is None else observed
    if labels is None or labels.dtype.kind not in "iuSU" or labels.ndim not in (1, 2):
        raise InputError(
            f"{path.name} does not name its neurons. Add `names`, or `observed` with a row for "
            "each recording, as text or integers."
        )
    return np.atleast_2d(np.char.decode(labels) if labels.dtype.kind == "S" else labels.astype(str))
