"""Which column of an edge list or a synapse table is which."""

import re
from dataclasses import dataclass, field

from bouton.errors import InputError
from bouton.loaders.columns import values
from bouton.loaders.containers.table import Table, key, listing
from bouton.loaders.tidy import Kind, Options

WEIGHTS = (
    *("weight", "syn_count", "synapses", "synapse_count", "count", "n_synapses", "num_synapses"),
    *("number of synapses", "n_syn", "edge weight", "weights", "strength", "value"),
)
CHEMICAL = ("chemical", "chem", "chemicalsynapse", "connectsto", "send")
ELECTRICAL = (
    "electrical",
    "elec",
    "electric",
    "electricalsynapse",
    "gap",
    "gapjunction",
    "gj",
    "ej",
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
_SHORT = {"gap", "gj", "ej", "send"}
_JUNCTION = "(edge|syn|synapse|connection|junction|relationship)?(type|kind)"
_OF_SYNAPSES = "id|synapseid|connectorid|size|cleftscore|.*supervoxelid"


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
    """Chemical or electrical."""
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


def layout(table: Table, options: Options, pre: str, post: str) -> Layout:
    """Tell the other columns of a table, given those of its two cells."""
    if pre == post:
        raise InputError(f"{table.where}: --pre and --post name the same column, {pre}.")
    found = Layout(kind="connections", pre=pre, post=post)
    found.region = table.find("neuropil", "roi", "region", "primary_post")
    found.roi_info = table.find("roiInfo", "conn_roiInfo")
    found.sign = table.find("sign", "polarity" if options.kind == "signs" else "sign")
    found.sign_basis = table.find("signBasis")
    found.transmitter = table.find("nt_type", "Neuro Transmitter")
    found.of_cells = _of_cells(table, pre, post)
    found.background = "rootid" in key(pre)
    found.junction = _junction(table, table.others(pre, post, options.weight, *found.of_cells))
    positions = _positions(table)
    found.weight = _weight(table, options, found, bool(positions))
    found.kind = _kind(table, options, found, bool(positions))
    if found.kind == "gap_junctions" and (types := table.matching(_JUNCTION)):
        # Words that are not known, or not among the first rows, may mark chemical synapses.
        found.kind, found.junction = "connections", types[0]
    if found.roi_info:
        found.region = None
    if found.kind == "signs":
        found.sign = found.sign or table.need("sign")
        found.weight = found.region = found.roi_info = None

    used = [pre, post, found.weight, found.region, found.roi_info, found.junction, found.sign]
    used += [found.sign_basis, found.transmitter, *found.of_cells]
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


def _junction(table: Table, columns: list[str]) -> str | None:
    """The column that tells chemical from electrical, if its first rows show one."""
    named = table.matching(_JUNCTION)
    for column in (*named, *columns):
        words = set(map(key, table.sample(column)))
        told = words & junctions(column).keys()
        # Among other words, a short one may be the name of a region or a type.
        if told and (told == words or column in named or told - _SHORT):
            return column
    return None


def junctions(column: str) -> dict[str, bool]:
    """The words that a column may hold, and whether each means a gap junction."""
    words = dict.fromkeys(CHEMICAL, False) | dict.fromkeys(ELECTRICAL, True)
    if (flag := words.get(key(column).removeprefix("is"))) is None:
        return words
    flags = {"true": flag, "yes": flag, "false": not flag, "no": not flag}
    # Under a plain `electrical`, numbers are weights.
    return flags | ({"1": flag, "0": not flag} if key(column).startswith("is") else {})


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

    pre, post, centre = site("pre"), site("post"), site("ctr", "center", "centre", "")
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
    rest = table.others(*ends, found.sign, found.junction, *found.of_cells)
    candidates = known or [column for column in rest if _numeric(table, column)]
    a_synapse_a_row = has_positions or table.matching("synapseid|connectorid|.*supervoxelid")
    if not known and (a_synapse_a_row or found.sign):
        return None
    if candidates := [c for c in candidates if not re.fullmatch(_OF_SYNAPSES, key(c))]:
        raise InputError(
            f"{table.where} does not show which column is the weight: {listing(candidates)}. "
            "Name it with --weight, or give --as synapses if each row is one synapse."
        )
    return None


def _kind(table: Table, options: Options, found: Layout, has_positions: bool) -> Kind:
    if options.kind == "signs" or (
        options.kind is None and found.sign and not (found.weight or has_positions)
    ):
        return "signs"
    if found.junction:
        return "connections"
    return "gap_junctions" if electrical(table, options) else "connections"


def electrical(table: Table, options: Options) -> bool:
    """Whether a table with no column to say so holds gap junctions."""
    if options.kind:
        return options.kind == "gap_junctions"
    if key(table.name) in ("gapjunctions", "gapjunction", "electrical"):
        return True
    if key(options.weight or "").removesuffix("s") in ELECTRICAL:
        return True
    if re.search(r"(?<![a-z])(gap|gj|electrical)(?![a-z])|gapj", table.name.lower()):
        raise InputError(
            f"{table.where} is named as if it held gap junctions, and no column says so. "
            "Give --as gap_junctions or --as connections."
        )
    return False
