"""Neurodata Without Borders: a RoiResponseSeries, named by its table of regions or `NeuronIDs`."""

from pathlib import Path
from typing import Any

import numpy as np

from bouton.errors import InputError
from bouton.loaders.recordings.traces import Traces
from bouton.loaders.tidy import Options

FORMAT = "NWB recording"
NAME_COLUMNS = (
    *("name", "names", "neuron", "neurons", "neuron_name", "neuron_names", "cell_name", "roi_name"),
    *("id_labels", "label", "labels", "neuron_label", "cell_label", "neuron_id", "cell_id"),
)


def recognises(path: Path, options: Options) -> bool:
    return True


def read(path: Path, options: Options) -> list[Traces]:
    try:
        from pynwb import NWBHDF5IO
    except ImportError as error:
        raise InputError(f"{path.name} needs pynwb: pip install 'bouton[nwb]'") from error

    try:
        with NWBHDF5IO(path, "r") as file:
            content = file.read()
            series, note = _series(path, content, options.sheet)
            return [_traces(series, _labels(path, series), note)]
    except (OSError, TypeError, KeyError) as error:
        raise InputError(f"{path.name} cannot be read as NWB 2: {error}") from error


def _series(path: Path, content: Any, wanted: str | None) -> tuple[Any, str | None]:
    """The series asked for, the only one, or the only ΔF/F of regions that all others share."""
    from pynwb.ophys import DfOverF, RoiResponseSeries

    found = {
        f"{each.parent.name}/{each.name}": each
        for each in content.objects.values()
        if isinstance(each, RoiResponseSeries)
    }
    if not found:
        raise InputError(f"{path.name} has no RoiResponseSeries, which is where traces are kept.")
    chosen = [key for key, each in found.items() if wanted in (None, key, each.name)]
    if wanted is None and len(chosen) > 1 and len({id(e.rois.table) for e in found.values()}) == 1:
        chosen = [key for key in chosen if isinstance(found[key].parent, DfOverF)]
    if len(chosen) != 1:
        raise InputError(
            f"{path.name} has the series {', '.join(sorted(found))}. Choose one with --sheet."
        )
    return found[chosen[0]], f"Read the series {chosen[0]}." if len(found) > 1 else None


def _labels(path: Path, series: Any) -> list[str]:
    """The name of each trace: from NeuroPAL's `NeuronIDs`, or else from the table of regions."""
    table, regions = series.rois.table, series.rois.data[:]
    module = series.get_ancestor("ProcessingModule")
    if module is not None and "NeuronIDs" in module.data_interfaces:
        labels = [_text(label) for label in module["NeuronIDs"].labels[:]]
        if len(labels) == len(table):
            return [labels[row] for row in regions]
        if len(labels) == len(regions):
            return labels
        raise InputError(
            f"{path.name} has {len(labels):,} names in NeuronIDs, and {len(regions):,} traces."
        )
    columns = {column.lower(): column for column in table.colnames}
    column = next((columns[each] for each in NAME_COLUMNS if each in columns), None)
    if column is None:
        raise InputError(
            f"{path.name}: the table {table.name} has no column of names, only "
            f"{', '.join(table.colnames)}. Add one called `name`."
        )
    return [_text(table[column][int(row)]) for row in regions]


def _traces(series: Any, labels: list[str], note: str | None) -> Traces:
    values = np.asarray(series.get_data_in_units())
    times = None if series.timestamps is None else series.timestamps[:]
    return Traces(labels, values.reshape(len(values), -1), times, rate=series.rate, note=note)


def _text(label: Any) -> str:
    """NeuroPAL files store a name as a list of its letters."""
    if np.ndim(label):
        parts = [_text(part) for part in label]
        return ("" if all(len(part) == 1 for part in parts) else "?").join(parts)
    return label.decode() if isinstance(label, bytes) else str(label)
