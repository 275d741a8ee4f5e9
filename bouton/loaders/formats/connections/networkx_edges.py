"""An edge list as NetworkX's `write_edgelist` saves it: `a b {'weight': 3}`."""

import re
from dataclasses import replace

from bouton.errors import InputError
from bouton.loaders.containers import columnar
from bouton.loaders.containers.files import File
from bouton.loaders.containers.table import Table
from bouton.loaders.formats.connections import edge_list
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options

READS = File


def claims(file: File, options: Options) -> bool:
    return re.match(rb"[^\s,{#]+ [^\s,{]+ \{('|\}\r?\n)", file.start) is not None


def read(file: File, options: Options, out: Output) -> None:
    import networkx as nx

    lines = file.content().decode().splitlines()
    try:
        graph = nx.parse_edgelist(lines, comments=None, create_using=nx.MultiDiGraph)
    except TypeError as error:
        raise InputError(
            f"{file.where} is not an edge list as NetworkX writes it: {error}"
        ) from None
    if graph.number_of_edges() != sum(bool(line.strip()) for line in lines):
        raise InputError(f"{file.where} has a line with only one cell. It may be cut short.")
    edges = nx.to_pandas_edgelist(graph)
    columns = {c: columnar.column(edges[c].tolist()) for c in edges.columns}
    out.notes.append("With no header, the first column is taken as presynaptic.")
    name = file.path.name.partition(".")[0]
    table = Table.of(file.where, columns, name=name, unit="edge")
    ends = {"column1": "source", "column2": "target"}
    pre, post = options.pre or "source", options.post or "target"
    pre, post = (table.need(ends.get(end, end)) for end in (pre, post))
    edge_list.read(table, replace(options, pre=pre, post=post), out)
