"""What every format of recording is read into, and the tidy table that is made of it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from bouton.errors import InputError
from bouton.loaders.columns import ids
from bouton.loaders.columns.names import checked
from bouton.loaders.columns.values import trimmed
from bouton.loaders.tidy import Reading
from bouton.loaders.vocabulary import worm
from bouton.text import plural

UNNAMED = re.compile(r"|nan?|n/a|none|null|unknown|unlabell?ed|-|unnamed: \d+", re.IGNORECASE)
JITTER = 0.5
"""A step within this share of the usual one is one frame. A longer one is a gap."""
MOST_IRREGULAR = 0.05
LONGEST_GAP = 10
"""A longer pause is stored as this many empty frames: no estimate reaches across either."""
LARGEST = 1e15

SCHEMA = pa.schema(
    {
        "recording": pa.string(),
        "name": pa.string(),
        "trace": pa.list_(pa.float32()),
        "rate": pa.float64(),
        "simulated": pa.bool_(),
    }
)


@dataclass(frozen=True)
class Traces:
    """One recording, as its file has it."""

    labels: Sequence[str]
    values: np.ndarray
    """A row a frame and a column a label."""
    times: np.ndarray | None = None
    """Each frame's, in any unit."""
    second: float | None = 1
    """One second in that unit; None if the times only count frames."""
    rate: float | None = None
    simulated: bool = False
    note: str | None = None
    sheet: str | None = None
    """Its sheet, in a workbook that has several."""


def tidy(
    path: Path, format: str, recordings: Sequence[Traces], species: str | None, into: Path
) -> Reading:
    sure = {name for each in recordings for name in each.labels if name and "?" not in name}
    species = species or ("worm" if worm.recognised(sure) else None)
    stem = Path(re.sub(r"\.(gz|bz2|xz|zst|zip)$", "", path.name, flags=re.IGNORECASE)).stem
    digits = len(str(len(recordings)))
    notes: list[str] = []
    tables = []
    for index, traces in enumerate(recordings, 1):
        name = f"{stem}-{index:0{digits}}" if len(recordings) > 1 else stem
        name += f"-{traces.sheet}" if traces.sheet else ""
        where = f"{path.name}, recording {index}" if len(recordings) > 1 else path.name
        labels = [_spelled(where, label, species) for label in traces.labels]
        tables.append(_table(name, where, replace(traces, labels=labels), notes))
    if not tables:
        raise InputError(f"{path.name} holds no recordings.")
    table = pa.concat_tables(tables)
    into.mkdir(parents=True, exist_ok=True)
    file = into / "recordings.parquet"
    pq.write_table(table, file, compression="none", use_dictionary=["recording", "name"])

    kind = "simulated " * recordings[0].simulated + "recording" + "s" * (len(recordings) > 1)
    summary = f"{len(recordings):,} {kind} of {len(table['name'].unique()):,} neurons."
    return Reading(format, {"recordings": file}, species, notes=[summary, *dict.fromkeys(notes)])


def _spelled(where: str, label: str, species: str | None) -> str:
    """A name as the readers of anatomy spell it, so that the two meet."""
    try:
        name = ids.exact(checked(label)) if (label := trimmed(label)) else ""
    except ValueError as cause:
        raise InputError(f"{where}, in the cells' names: {cause}") from None
    if species == "worm":
        return worm.neuron(name) or name
    return name if species else worm.spelling(name)


def _table(name: str, where: str, traces: Traces, notes: list[str]) -> pa.Table:
    values = np.asarray(traces.values)
    if values.dtype.kind not in "biuf" or values.shape[1:] != (len(traces.labels),):
        raise InputError(
            f"{where} names {len(traces.labels):,} cells, but its traces are not that many "
            f"columns of numbers: they have the shape {values.shape}."
        )
    if len(values) < 2:
        raise InputError(f"{where} has fewer than two frames.")
    finite = np.isfinite(values)
    if float(np.abs(values).max(initial=0, where=finite)) > LARGEST:
        raise InputError(
            f"{where} has values beyond {LARGEST:g}. If they mark gaps, leave those empty or NaN."
        )
    notes += filter(None, [traces.note])
    names = _names(traces.labels, finite.any(axis=0), notes)
    if not names:
        raise InputError(
            f"{where} has no trace with a sure name of its own, so it cannot be matched with other "
            "recordings or with anatomy. Name the cells."
        )
    values = np.where(finite, values, np.nan)[:, list(names)].astype(np.float32)
    rate = traces.rate
    if traces.times is not None:
        values, step = _on_a_grid(where, values, np.asarray(traces.times, float), notes)
        rate = traces.second / step if traces.second else rate
    if rate is not None and not 0 < rate < np.inf:
        raise InputError(f"{where} has a frame rate of {rate}. It must be above 0.")
    if gaps := int(np.isnan(values).any(axis=1).sum()):
        notes.append(f"{where}: {gaps:,} of {len(values):,} frames have gaps, which stay empty.")

    starts = np.arange(len(names) + 1, dtype=np.int32) * len(values)
    columns = [
        [name] * len(names),
        list(names.values()),
        pa.ListArray.from_arrays(starts, values.T.ravel()),
        [rate and float(f"{rate:.6g}")] * len(names),
        [traces.simulated] * len(names),
    ]
    return pa.table(dict(zip(SCHEMA.names, columns, strict=True)), SCHEMA)


def _names(labels: Sequence[str], filled: np.ndarray, notes: list[str]) -> dict[int, str]:
    """The name of each column that has a sure and unique one, and any values."""
    names = dict(enumerate(labels))
    if unnamed := [column for column, name in names.items() if UNNAMED.fullmatch(name)]:
        notes.append(f"Left out {len(unnamed):,} unnamed {'cells' if unnamed[1:] else 'cell'}.")
        names = {column: name for column, name in names.items() if column not in unnamed}

    def leave_out(columns: Iterable[int], why: str) -> None:
        if left := dict.fromkeys([names.pop(column) for column in list(columns)]):
            notes.append(f"Left out {', '.join(left)}: {why}.")

    leave_out((column for column, name in names.items() if "?" in name), "the name is in doubt")
    leave_out((column for column in names if not filled[column]), "the trace is empty")
    counts = Counter(names.values())
    leave_out((c for c, name in names.items() if counts[name] > 1), "several traces have the name")
    return names


def _on_a_grid(
    where: str, values: np.ndarray, times: np.ndarray, notes: list[str]
) -> tuple[np.ndarray, float]:
    """Put empty frames where the clock skips, and give the time of one step."""
    if times.shape != (len(values),):
        raise InputError(f"{where} has {times.size:,} times for {len(values):,} frames.")
    steps = np.diff(times)
    if not (ordered := (steps > 0) & np.isfinite(steps)).all():
        frame = int(ordered.argmin())
        raise InputError(
            f"{where}: frame {frame + 1:,} is at time {times[frame]:g} and the next at "
            f"{times[frame + 1]:g}. Every frame needs a time later than the last, and each "
            "recording a file of its own."
        )
    frames = steps / np.quantile(steps, 0.5, method="lower")
    whole = np.maximum(frames.round(), 1)
    if frames.min() < 1 - JITTER or (np.abs(frames - whole) > JITTER * 0.7).mean() > MOST_IRREGULAR:
        raise InputError(
            f"{where} has no steady frame rate: its steps run from {steps.min():.3g} to "
            f"{steps.max():.3g}. Resample it, or give its times with more digits."
        )
    rows = np.concatenate([[0], np.minimum(whole, LONGEST_GAP + 1).astype(int).cumsum()])
    if skips := int((whole > 1).sum()):
        notes.append(f"{where}: the clock skips frames in {plural(skips, 'place')}.")
    grid = np.full((rows[-1] + 1, values.shape[1]), np.nan, np.float32)
    grid[rows] = values
    return grid, float(steps[whole == 1].mean())
