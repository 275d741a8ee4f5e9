"""Any table with a row for each connection, or for each synapse."""

from bouton.errors import InputError
from bouton.loaders import edges
from bouton.loaders.containers.table import Table
from bouton.loaders.edges.layout import WEIGHTS
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options

READS = Table
RANK = 1

KINDS = (None, "connections", "gap_junctions", "synapses", "signs")

# The two cells' columns, who writes them so, and the species if that tells it.
_ENDS = (
    ("pre_root_id", "post_root_id", "Codex", None),
    ("pre_pt_root_id", "post_pt_root_id", "CAVE", None),
    ("bodyId_pre", "bodyId_post", "neuPrint", "fly"),
    ("body_pre", "body_post", "male CNS", "fly"),
    *(
        (pattern.format(pre), pattern.format(post), "", None)
        for pattern in (
            *("{}", "{}_id", "{}_neuron", "{}_cell", "{}_name", "{}_neuron_id", "{}_skid"),
            *("{}_node_id", "{}_node", "{}_skeleton_id", "{}_body_id", "{}_seg_id", "{}_cell_id"),
        )
        for pre, post in (
            ("pre", "post"),
            ("presynaptic", "postsynaptic"),
            ("source", "target"),
            ("from", "to"),
            ("src", "dst"),
            ("origin", "target"),
            ("presyn", "postsyn"),
            ("upstream", "downstream"),
            ("sender", "receiver"),
        )
    ),
)


def ends(table: Table, options: Options) -> tuple[str, str, str, str | None] | None:
    if options.pre and options.post:
        return (
            (options.pre, options.post, "", None) if table.has(options.pre, options.post) else None
        )
    for pre, post, origin, species in _ENDS:
        if table.has(options.pre or pre, options.post or post):
            return options.pre or pre, options.post or post, origin, species
    # Without a weight, this is a neuron table that says which muscle each neuron drives.
    if table.has("neuron", "muscle") and table.find(*WEIGHTS) and not (options.pre or options.post):
        return "neuron", "muscle", "", None
    return None


def claims(table: Table, options: Options) -> bool:
    if options.kind not in KINDS or not (found := ends(table, options)):
        return False
    if options.kind or options.pre or options.post or found[0] != "pre":
        return True
    # In a neuron table, `pre` and `post` count a cell's synapses.
    if options.id:
        return False
    if table.matching("weight|synapses|syncount|count"):
        return True
    if table.matching("(body|root|cell|neuron)(id)?|skid|name|instance"):
        return False
    if table.has("id") and table.matching("(cell)?type|side") and not table.matching("(pre)?x"):
        raise InputError(
            f"{table.where} could list synapses, or neurons with their counts of synapses. "
            "Give --as synapses or --as neurons."
        )
    return True


def read(table: Table, options: Options, out: Output) -> None:
    found = ends(table, options)
    assert found  # The table was claimed.
    pre, post, origin, species = found
    layout = edges.layout(table, options, table.need(pre), table.need(post), bool(origin))
    rows = "edge list" if layout.weight else "synapse table"
    out.identify(f"{origin} {'signs' if layout.kind == 'signs' else rows}".strip(), species)
    edges.read(table, layout, out)
