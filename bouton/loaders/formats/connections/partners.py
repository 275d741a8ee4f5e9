"""Tables of some neurons' partners, as CATMAID, pymaid and neuprintr export them."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bouton.errors import InputError
from bouton.loaders import edges, matrices
from bouton.loaders.columns import values
from bouton.loaders.containers.table import Batch, Table, key
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options

READS = Table
RANK = -1

_UPSTREAM, _DOWNSTREAM, _GAP, _OTHER = range(4)
_PARTNERS = "(?!synapseswith).+neurons?"
_RELATIONS = {"upstream": _UPSTREAM, "downstream": _DOWNSTREAM, "gapjunction": _GAP}


def _is_catmaid(table: Table) -> bool:
    return len(table.matching(_PARTNERS)) == 1 and bool(table.matching("synapseswith.+"))


def _is_pymaid(table: Table) -> bool:
    return table.has("skeleton_id", "relation") and bool(table.matching(r"\d+"))


def claims(table: Table, options: Options) -> bool:
    neuprintr = table.has("bodyid", "partner", "prepost", "weight")
    return not options.pre and (neuprintr or _is_catmaid(table) or _is_pymaid(table))


def read(table: Table, options: Options, out: Output) -> None:
    batch = table.whole()
    if _is_catmaid(table):
        _read_catmaid(batch, out)
    elif _is_pymaid(table):
        out.identify("pymaid partners")
        column = table.need("relation")
        relation = values.codes(batch, column, lambda c: _RELATIONS.get(key(c), _OTHER), int)
        if count := np.count_nonzero(relation == _OTHER):
            out.notes.append(f"Left out {count:,} rows of contacts that are not synapses.")
        out.explain({column: "upstream, downstream or electrical"})
        own = {column: column for column in table.matching(r"\d+")}
        _read_wide(batch, table.need("skeleton_id"), own, relation, out)
    else:
        _read_neuprintr(batch, out)


def _read_catmaid(batch: Batch, out: Output) -> None:
    """The Connectivity Widget's table: the header says on which side the partners are."""
    out.identify("CATMAID partners")
    table, label = batch.table, batch.table.matching(_PARTNERS)[0]
    relation = next(
        (code for word, code in _RELATIONS.items() if key(label).startswith(word)), None
    )
    if relation is None:
        raise InputError(f"{table.where} lists contacts that are not synapses: {label}.")
    totals = values.codes(batch, label, lambda c: bool(re.match(r"all\d+neuron", key(c))), bool)
    if totals.any():
        out.notes.append("Left out the row ALL, which holds totals.")
    if not len(batch := batch.only(~totals)):
        return
    own = {
        c: re.sub(r"(?i)^\W*synapses\W*with\s*", "", c) for c in table.matching("synapseswith.+")
    }
    matrices.names(table.where, values.text(batch, label), out, "row", batch.rows)
    _read_wide(batch, label, own, np.full(len(batch), relation), out)


def _read_wide(
    batch: Batch, label: str, own: dict[str, str], relation: np.ndarray, out: Output
) -> None:
    """A row for each partner, and a column for each of the neurons that were asked about."""
    counts = matrices.numbers(batch, list(own), "weight", signed=False)
    column, row = np.nonzero(counts * (relation != _OTHER))
    out.explain({label: "partner"} | {c: f"synapses with {name}" for c, name in own.items()})
    out.explain(dict.fromkeys(batch.table.header, "left out"))
    cells = pa.array(list(own.values())).take(column), values.text(batch, label).take(row)
    _write(batch.table.where, batch.rows[row], *cells, relation[row], counts[column, row], out)


def _read_neuprintr(batch: Batch, out: Output) -> None:
    """Unlike in neuprintr's synapses, `prepost` is 0 where the partner is presynaptic."""
    out.identify("neuprintr connections", "fly")
    table = batch.table
    own, partner, side, weight = map(table.need, ("bodyid", "partner", "prepost", "weight"))
    meanings = {"0": _UPSTREAM, "0.0": _UPSTREAM, "1": _DOWNSTREAM, "1.0": _DOWNSTREAM}
    relation = values.codes(batch, side, values.keyword(meanings, "a direction"), int)
    cells = out.names.read(batch, own), out.names.read(batch, partner)
    roles = {own: "cell", partner: "partner", side: "upstream or downstream", weight: "weight"}
    for column, name in (("type", "type"), ("name", "instance")):
        if found := table.find(column):
            out.describe({"name": cells[1], name: values.text(batch, found)})
            roles[found] = f"{name} of the partner"
    out.explain(dict.fromkeys(table.header, "left out") | roles)
    _write(table.where, batch.rows, *cells, relation, values.amounts(batch, weight), out)


def _write(
    where: str,
    rows: np.ndarray,
    own: pa.Array,
    partner: pa.Array,
    relation: np.ndarray,
    weight: np.ndarray,
    out: Output,
) -> None:
    """Write the connections. One between two of the chosen neurons is listed from both."""
    upstream = relation == _UPSTREAM
    columns = {
        "pre": pc.if_else(upstream, partner, own),
        "post": pc.if_else(upstream, own, partner),
        "weight": weight,
        "type": np.where(relation == _GAP, "electrical", "chemical"),
    }
    layout = edges.Layout(kind="connections", pre="pre", post="post", weight="weight")
    layout.junction, layout.electrical = "type", {"chemical": False, "electrical": True}
    layout.options = Options(repeats="once")
    edges.read(Table.of(where, columns, rows), layout, out, explain=False)
