"""Which column of an edge list or a synapse table is which."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

from bouton.errors import InputError
from bouton.loaders.columns import values
from bouton.loaders.containers.table import Table, key
from bouton.loaders.edges import kinds, regions
from bouton.loaders.tidy import Kind, Options
from bouton.loaders.vocabulary import worm
from bouton.text import listing, quoted

WEIGHTS = (
    *("weight", "syn_count", "synapses", "synapse_count", "count", "n_synapses", "num_synapses"),
    *("number of synapses", "n_syn", "edge weight", "weights", "strength", "value"),
    *("number of connections", "connectivity", "n_syns", "num_syn", "syn_counts", "nb_synapses"),
)
RESULTS = (
    "sign",
    "signBasis",
    "signScore",
    "signClass",
    "signPrecision",
    "signPrecisionAgainst",
    "signZ",
)
"""What analyses write on connections."""

_OF_CELLS = {"type": "type", "celltype": "type", "instance": "instance", "side": "side"}
_ENDS = {"pre": "pre", "source": "pre", "post": "post", "target": "post"}
_OF_SYNAPSES = ".*id|size|cleftscore"
_PREDICTED = "predict|infer|putative"


@dataclass(kw_only=True)
class Layout:
    """The columns of a table, by what they hold."""

    kind: Kind
    """What a row is, unless `junction` says: connections, gap_junctions or signs."""
    pre: str
    post: str
    weight: str | None = None
    """Without it, a row is one synapse."""
    region: str | None = None
    roi_info: str | None = None
    junction: str | None = None
    """The column that says chemical or electrical."""
    electrical: dict[str, bool] = field(default_factory=dict)
    """The words of that column, and whether each means a gap junction."""
    sign: str | None = None
    sign_basis: str | None = None
    transmitter: str | None = None
    synapse_id: str | None = None
    confidence: str | None = None
    positions: dict[str, list[str]] = field(default_factory=dict)
    """For `pre` and `post`: three columns, or one with three numbers. Empty unless wanted."""
    of_cells: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Columns such as `type_pre`, each with its end and property."""
    of_pairs: list[str] = field(default_factory=list)
    of_synapses: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    background: bool = False
    """Whether the id 0 is no cell."""
    id_offset: int = 0
    """What the header says to add to each id."""
    options: Options = field(default_factory=Options)
    ask_about_kinds: bool = False
    """Whether to stop at a pair whose rows differ in a column that may sort them into kinds."""
    ask_about_repeats: bool = False
    """Whether to stop at weighted rows that repeat exactly."""
    ask_about_symmetry: bool = False
    """Whether to stop if each connection is matched by an equal one the other way."""
    notes: list[str] = field(default_factory=list)

    def roles(self) -> dict[str, str]:
        """What each column is read as, in words."""
        named = {
            self.pre: "presynaptic cell",
            self.post: "postsynaptic cell",
            self.weight: "weight",
            self.region: "region",
            self.roi_info: "synapses by region",
            self.junction: "chemical or electrical",
            self.sign: "sign",
            self.sign_basis: "which signs were measured",
            self.transmitter: "transmitter",
            self.synapse_id: "id of the synapse",
            self.confidence: "confidence of the synapse",
        }
        return {
            **dict.fromkeys(self.unread, "left out"),
            **dict.fromkeys(self.of_synapses, "property of the synapse"),
            **dict.fromkeys(self.of_pairs, "property of the connection"),
            **{column: "position" for site in self.positions.values() for column in site},
            **{c: f"{name} of the {end}synaptic cell" for c, (end, name) in self.of_cells.items()},
            **{column: role for column, role in named.items() if column},
        }


def layout(table: Table, options: Options, pre: str, post: str, published: bool = False) -> Layout:
    """Tell the other columns of a table, given those of its two cells.

    In a `published` format, no column but that for chemical or electrical sorts rows into kinds.
    """
    if pre == post:
        raise InputError(f"{table.where}: --pre and --post name the same column, {pre}.")
    found = Layout(kind="connections", pre=pre, post=post, options=options)
    found.region = table.find("neuropil", "roi", "region", "primary_post")
    if options.only and found.region and all(map(regions.is_total, table.sample(found.region))):
        found.region = None
    found.roi_info = table.find("roiInfo", "conn_roiInfo")
    found.sign = table.find("sign", "polarity" if options.kind == "signs" else "sign")
    found.sign_basis = table.find("signBasis")
    found.transmitter = table.find("nt_type", "Neuro Transmitter")
    found.of_cells = _of_cells(table, pre, post)
    found.background = "rootid" in key(pre)
    described = table.others(pre, post, options.weight, *found.of_cells)
    if junction := kinds.junction(table, options, described):
        found.junction, found.electrical = junction
    if options.kind == "gap_junctions" or not published:
        kinds.refuse_mixed(table, options, [c for c in described if c != found.junction])
    positions = _positions(table)
    found.weight = _weight(table, options, found, bool(positions))
    found.kind = _kind(table, options, found, bool(positions))
    found.ask_about_kinds = not published and found.kind != "signs"
    found.ask_about_repeats = not (published and found.region)
    found.options = replace(options, signs=options.signs or _signs(table, found))
    found.ask_about_symmetry = bool(found.weight) and not (
        published or options.kind or found.junction
    )
    if found.kind == "connections" and found.weight and not found.junction:
        found.notes += [
            f"{column} is not read as gap junctions. --weight {quoted(column)} would read them."
            for column in described
            if kinds.counted(column) == "electrical" and _numeric(table, column)
        ]
    if found.roi_info and found.weight and table.find("weight") not in (None, found.weight):
        found.notes.append(
            f"Left out {found.roi_info}, which counts weight and not {found.weight}."
        )
        found.unread, found.roi_info = [found.roi_info], None
    if found.roi_info:
        found.region = None
    if found.kind == "signs":
        found.sign = found.sign or table.need("sign")
        found.weight = found.region = found.roi_info = None

    used = [pre, post, found.weight, found.region, found.roi_info, found.junction, found.sign]
    used += [found.sign_basis, found.transmitter, *found.of_cells, *found.unread]
    if found.sign_basis:
        used += [table.find(name) for name in RESULTS]
    if found.weight or found.kind == "signs":
        found.of_pairs = table.others(*used)
        return found

    found.synapse_id = table.find("synapse_id", "id")
    found.background |= any(len(c) > 15 and c.isdigit() for c in table.sample(pre))
    used += [column for columns in positions.values() for column in columns]
    others = table.others(*used)
    # Numbers and places describe one synapse. Words, such as a glomerulus, may describe the pair.
    found.of_pairs = [c for c in others if not _numeric(table, c) and "position" not in key(c)]
    if options.synapses and positions:
        found.positions = positions
        found.confidence = table.find("confidence", "conf_post", "conf")
        found.of_synapses = [column for column in others if column != found.confidence]
    else:
        found.unread = [column for column in others if column not in found.of_pairs]
    return found


def _numeric(table: Table, column: str) -> bool:
    sample = [cell for cell in table.sample(column) if cell not in values.MISSING]
    return bool(sample) and all(map(values.is_number, sample))


def _signs(table: Table, found: Layout) -> Literal["predicted"] | None:
    """Whether the table's name, or its other columns, show that its signs are predictions."""
    if not found.sign or found.sign_basis or found.options.kind == "signs":
        return None
    if re.search(_PREDICTED, table.name.lower()):
        return "predicted"
    if released := found.transmitter or table.find("nt", "transmitter", "neurotransmitter"):
        columns = (table.header.index(released), table.header.index(found.sign))
        rows = [tuple(row[i] for i in columns) for row in table.head if len(row) > max(columns)]
        signed = [(name, sign) for name, sign in rows if name and sign]
        if len(signed) >= 20 and len(set(signed)) == len(dict(signed)):
            raise InputError(
                f"{table.where}: each {found.sign} follows from the {released}, as a prediction "
                f"would. To load it, {values.ASK_SIGNS}"
            )
    return None


def _of_cells(table: Table, pre: str, post: str) -> dict[str, tuple[str, str]]:
    found: dict[str, tuple[str, str]] = {}
    for word, name in _OF_CELLS.items():
        for prefix, end in _ENDS.items():
            column = table.find(prefix + word, word + prefix)
            if column and column not in (pre, post) and (end, name) not in found.values():
                found[column] = (end, name)
    # Where the cells are themselves types, or the ends are swapped, these describe nothing.
    swapped = re.search("post|target", key(pre)) or re.search("pre|source", key(post))
    return {} if swapped or "type" in key(pre) else found


def _positions(table: Table) -> dict[str, list[str]]:
    """The columns of the two sites' positions. Where one position is given, it serves both."""

    def site(*prefixes: str) -> list[str]:
        for prefix in prefixes:
            for pattern in ("{p}{a}", "{a}{p}", "{p}ptposition{a}", "{p}position{a}"):
                names = [pattern.format(p=prefix, a=axis) for axis in "xyz"]
                if table.has(*names):
                    return [table.need(name) for name in names]
            if column := table.find(f"{prefix}ptposition", f"{prefix}position"):
                return [column]
        return []

    pre, post = site("pre", "presyn"), site("post", "postsyn")
    centre = site("ctr", "center", "centre", "centroid", "")
    if not (pre or post or centre):
        return {}
    return {"pre": pre or centre or post, "post": post or centre or pre}


def _weight(table: Table, options: Options, found: Layout, has_positions: bool) -> str | None:
    if options.weight:
        return table.need(options.weight)
    if options.kind in ("synapses", "signs"):
        return None
    ends = (found.pre, found.post)
    known = [column for name in WEIGHTS if (column := table.find(name)) and column not in ends]
    if len(known) == 1 or (known and key(known[0]) == "weight"):
        return known[0]
    sorting = kinds.answered(table, options)
    rest = table.others(*ends, found.sign, found.junction, *found.of_cells, *sorting)
    candidates = known or [column for column in rest if _numeric(table, column)]
    a_synapse_a_row = has_positions or table.matching("synapseid|connectorid|.*supervoxelid")
    if not known and (a_synapse_a_row or found.sign):
        return None
    if candidates := [c for c in candidates if not re.fullmatch(_OF_SYNAPSES, key(c))]:
        raise InputError(
            f"{table.where} does not show which column is the weight: {listing(candidates)}. "
            f"Name it, as in --weight {quoted(candidates[0])}, or give --as synapses if each row "
            "is one synapse."
        )
    return None


def _kind(table: Table, options: Options, found: Layout, has_positions: bool) -> Kind:
    if options.kind == "signs" or (
        options.kind is None
        and found.sign
        and options.signs != "predicted"
        and not (found.weight or has_positions)
    ):
        return "signs"
    if found.junction:
        return "connections"
    electrical = kinds.all_electrical(table.where, table.name, options)
    senders = set(table.sample(found.pre))
    if not (electrical or options.kind) and len(senders) > 3 and all(map(worm.other_cell, senders)):
        raise InputError(
            f"{table.where}: its {found.pre} column starts with muscles and other cells that make "
            "no chemical synapses. Give --as gap_junctions, or --as connections."
        )
    return "gap_junctions" if electrical else "connections"
