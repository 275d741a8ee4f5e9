"""Tables with a row for each cell, under the graph's own property names."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bouton.loaders.columns import groups, properties, values
from bouton.loaders.containers.table import Batch, Table, key
from bouton.loaders.output import Output
from bouton.loaders.vocabulary import transmitters

_SIDES = {
    **dict.fromkeys(("left", "l", "lhs"), "left"),
    **dict.fromkeys(("right", "r", "rhs"), "right"),
    **dict.fromkeys(("center", "centre", "c", "m", "mid", "middle", "midline"), "center"),
    **dict.fromkeys(("", "na", "nan", "none", "unknown", "u", "unk"), None),
}
_NOT_NEURONS = ("notaneuron", "nonneuronal", "glia", "trachea", "muscle", "fragment")

# A source's own counts of a cell's input and output synapses, under neuPrint's names.
_TOTALS = {"upstream": ("input_connections",), "downstream": ("output_connections", "pre_con2")}


def side(cell: str) -> str | None:
    """left, right or center. Anything else, such as "left,right", stays as it is."""
    return _SIDES.get(key(cell), cell)


def _sides(batch: Batch, column: str) -> pa.Array:
    return values.labels(batch, column, side)


def _transmitters(batch: Batch, column: str) -> pa.Array:
    return values.labels(batch, column, transmitters.named)


def _doubles(batch: Batch, column: str) -> pa.Array:
    found = values.numbers(batch, column)
    if (bad := np.abs(found) >= 1e15).any():
        raise batch.error(bad.argmax(), column, f"{found[bad.argmax()]:g} is no count or score.")
    if pa.types.is_floating(batch[column].type):
        return properties.Property(batch.table, column).read(batch)
    return pa.array(found, from_pandas=True)


def _counts(batch: Batch, column: str) -> pa.Array:
    found = _doubles(batch, column)
    return found.cast(pa.int64()) if pc.all(pc.equal(found, pc.floor(found))).as_py() else found


# Each property of the graph model: how to read it, and its columns, the first found winning.
PROPERTIES: dict[str, tuple[Callable[[Batch, str], pa.Array], tuple[str, ...]]] = {
    "type": (
        values.text,
        ("type", "primary_type", "Primary Cell Type", "cell_type", "neuron_type"),
    ),
    "instance": (values.text, ("instance",)),
    "side": (_sides, ("side", "somaSide", "hemisphere")),
    "kind": (values.text, ("kind",)),
    "pre": (_counts, ("pre",)),
    "post": (_counts, ("post",)),
    "predictedNt": (
        _transmitters,
        (
            "predictedNt",
            "nt_type",
            "top_nt",
            "Predicted NT type",
            "neurotransmitter_predicted",
            "neurotransmitter_predicted_v2",
            "conf_nt",
            "nt",
        ),
    ),
    "predictedNtConfidence": (
        _doubles,
        (
            *("predictedNtConfidence", "predictedNtProb", "predictedNtScore"),  # neuPrint
            *("nt_type_score", "top_nt_conf", "top_nt_p", "conf_nt_p"),  # FlyWire
            *("neurotransmitter_score", "neurotransmitter_score_v2"),  # BANC
            *("nt_confidence", "nt_conf", "nt_prob", "nt_score", "neurotransmitter_confidence"),
        ),
    ),
    "predictedNtMargin": (_doubles, ("predictedNtMargin",)),
}


def read(
    table: Table,
    id_column: str,
    out: Output,
    *,
    complete: bool = True,
    is_neuron: Callable[[Batch], np.ndarray] | None = None,
) -> None:
    """Read a table of cells. A `complete` one lists the neurons; another only describes some."""
    batch = table.whole()
    columns = {"name": out.names.read(batch, id_column)}
    flag = table.find("neuron") if table.find("neuron") != id_column else None
    flag = flag if flag and has_flags(table, flag) else None
    if flag:
        neuron = values.flags(batch, flag)
    else:
        neuron = _unmarked(batch) & (is_neuron(batch) if is_neuron else True)
    columns["neuron"] = pa.array(neuron)

    # An export has what polarity assigned. That is no source's value, and is worked out again.
    exported = table.matching("assignednt(basis|outcome)")
    assigned = table.matching("assignednt(basis|confidence|outcome)?") if exported else []
    used = [id_column, flag, *_copies(batch, columns["name"]), *assigned]
    for name, (parse, aliases) in PROPERTIES.items():
        if (column := table.find(*aliases)) and column not in used:
            columns[name] = parse(batch, column)
            used.append(column)
            out.explain({column: name})
    # A transmitter that comes with a confidence was predicted, whatever its column is called.
    unclaimed = "predictedNtConfidence" in columns and "predictedNt" not in columns
    if unclaimed and (column := table.find("transmitter", "neurotransmitter")):
        columns["predictedNt"] = _transmitters(batch, column)
        used.append(column)
    if "predictedNt" in columns:
        _add_certainty(batch, columns)
    columns = {name: cells for name, cells in columns.items() if cells.null_count < len(cells)}
    taken = ["name", "neuron", "bodyId", "assignedNt", *PROPERTIES]
    others = properties.read(batch, table.others(*used), taken, out.notes)
    columns |= _under_usual_names(others)

    out.explain(
        {id_column: "cell"} | dict.fromkeys(table.others(id_column), "property of the cell")
    )
    hint = "Keep one row a cell. If these are connections, name the columns with --pre and --post."
    cells = groups.unique(columns, ["name"], table, batch.rows, out.notes, hint)
    if marked := len(cells) - pc.sum(cells["neuron"]).as_py():
        out.notes.append(f"The table marks {marked:,} of {len(cells):,} cells as not neurons.")
    if complete and (flag or neuron.any()):
        out.write("neurons", cells)
    else:
        out.describe(cells)


def _under_usual_names(columns: dict[str, pa.Array]) -> dict[str, pa.Array]:
    """The columns, with a copy of each that analyses or queries look for under another name."""
    of_transmitters = (*transmitters.KNOWN_PROPERTIES, *transmitters.CONSENSUS_PROPERTIES)
    usual = {key(name): name for name in of_transmitters}
    usual |= {key(alias): name for name, aliases in _TOTALS.items() for alias in (name, *aliases)}
    probability = {nt: name for name, nt in reversed(transmitters.PROBABILITY_PROPERTIES.items())}
    read_as_it_is = {*of_transmitters, *transmitters.PROBABILITY_PROPERTIES}
    result = dict(columns)
    for column, cells in columns.items():
        name = usual.get(key(column))
        if pa.types.is_floating(cells.type):
            name = name or probability.get(transmitters.of_probability(column) or "")
        if name and column not in read_as_it_is:
            if name.casefold() == column.casefold():  # two properties may not differ only in case
                del result[column]
            result.setdefault(name, cells)
    return result


def has_flags(table: Table, column: str) -> bool:
    """Whether a column holds true and false, and not names."""
    sample = table.sample(column)
    return bool(sample) and all(cell.lower() in ("true", "false", "1", "0") for cell in sample)


def _unmarked(batch: Batch) -> np.ndarray:
    """The rows that no column marks as glia, a fragment or the like."""
    neuron = np.ones(len(batch), bool)
    for column in batch.table.matching("superclass|status|kind"):
        neuron &= values.codes(batch, column, lambda cell: key(cell) not in _NOT_NEURONS, bool)
    return neuron


def _copies(batch: Batch, names: pa.Array) -> list[str]:
    """The `bodyId` or `name` column, where it only repeats the names."""
    found = []
    for column in batch.table.matching("bodyid|name"):
        cells = pc.replace_substring_regex(values.text(batch, column), r"\.0$", "")
        if pc.all(pc.equal(cells, names), min_count=0).as_py():
            found.append(column)
    return found


def _add_certainty(batch: Batch, columns: dict[str, pa.Array]) -> None:
    """Add the predicted transmitter's lead over the best other, where probabilities are given."""
    predicted = columns["predictedNt"]
    if "predictedNtConfidence" in columns:
        unpredicted = values.mask(predicted.is_null())
        columns["predictedNtConfidence"] = values.blanked(
            columns["predictedNtConfidence"], unpredicted
        )
    found = {
        name: _doubles(batch, column).to_numpy(zero_copy_only=False)
        for column in batch.table.header
        if (name := transmitters.of_probability(column))
        and all(values.is_number(c) or c in values.MISSING for c in batch.table.sample(column))
    }
    if len(found) < 2 or "predictedNtMargin" in columns:
        return
    chances = np.stack(list(found.values()))
    chosen = np.stack([values.mask(pc.equal(predicted, name)) for name in found])
    own = np.fmax.reduce(np.where(chosen, chances, np.nan))
    margin = own - np.fmax.reduce(np.where(chosen, np.nan, chances))
    columns["predictedNtMargin"] = pa.array(margin.round(12), from_pandas=True)
