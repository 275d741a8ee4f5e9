"""A NetworkX graph, and the files that hold one: GML, GraphML, GEXF and JSON."""

import io
import re
from dataclasses import replace
from typing import Any
from xml.etree.ElementTree import ParseError

from bouton.errors import InputError
from bouton.loaders import edges, neurons
from bouton.loaders.columns import conditions
from bouton.loaders.containers import columnar
from bouton.loaders.containers.files import File
from bouton.loaders.containers.json_file import Graph
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options

READS = object

_FORMATS = {
    "GraphML": rb"<graphml",
    "GEXF": rb"<gexf",
    "GML": rb"(^|\n)(\xef\xbb\xbf)?\s*graph\s*\[",
}
_DRAWING = ("graphics", "LabelGraphics", "viz", "networkx_key")
_PRE, _POST = "presynaptic", "postsynaptic"


def _format(file: File) -> str | None:
    return next((name for name, mark in _FORMATS.items() if re.search(mark, file.start)), None)


def claims(source: object, options: Options) -> bool:
    if isinstance(source, File):
        return _format(source) is not None
    return isinstance(source, Graph) or hasattr(source, "is_multigraph")


def read(source: Any, options: Options, out: Output) -> None:
    naming = [options.id] if options.id else ["name", "label"]
    if isinstance(source, File):
        out.identify(_format(source) or "")
        where, graph = source.where, _parse(source, directed=options.pre == "source")
    elif isinstance(source, Graph):
        out.identify("JSON graph")
        where, graph = source.where, source.graph
    else:
        out.identify("NetworkX graph")
        where, graph, naming = "The graph", source, [options.id] if options.id else []
    if not len(graph):
        raise InputError(f"{where} has no nodes.")
    name = _read_nodes(where, graph, naming, options, out)
    rows = [
        {**_filled(graph, "edge", attributes), _PRE: name[a], _POST: name[b]}
        for a, b, attributes in graph.edges(data=True)
    ]
    if not rows:
        return

    both_ways = not graph.is_directed() and options.kind == "connections"
    if both_ways:
        rows += [r | {_PRE: r[_POST], _POST: r[_PRE]} for r in rows if r[_PRE] != r[_POST]]
    table = columnar.records(
        where, [{_PRE: row[_PRE], _POST: row[_POST]} | row for row in rows], "edge"
    )
    if options.only:
        table = conditions.only(table, options.only, out.notes)
    # A graph may join two nodes several times, so edges that are alike are no mistake.
    layout = edges.layout(table, replace(options, repeats=options.repeats or "sum"), _PRE, _POST)
    if (
        not graph.is_directed()
        and options.kind != "gap_junctions"
        and not (both_ways and not layout.junction)
    ):
        choices = ["--as gap_junctions"]
        if not layout.junction:
            choices.append("--as connections to make each edge a connection in both directions")
        if isinstance(source, File):
            choices.append("--pre source if the source of each edge is presynaptic all the same")
        raise InputError(f"{where} is undirected. Give {', or '.join(choices)}.")
    edges.read(table, layout, out)


def _filled(graph: Any, element: str, attributes: dict[str, Any]) -> dict[str, Any]:
    """An element's attributes, with GraphML's defaults and without what only lays out a drawing."""
    found = graph.graph.get(f"{element}_default", {}) | attributes
    return {k: v for k, v in found.items() if k not in _DRAWING}


def _read_nodes(
    where: str, graph: Any, naming: list[str], options: Options, out: Output
) -> dict[Any, Any]:
    """Write the nodes. Gives each one's name: an attribute that tells all apart, or its id."""
    attributes = {node: _filled(graph, "node", found) for node, found in graph.nodes(data=True)}
    name = {node: node for node in graph}
    for attribute in naming:
        found = {node: graph.nodes[node].get(attribute) for node in graph}
        if None not in found.values() and len(set(map(str, found.values()))) == len(found):
            name = found
            attributes = {
                n: {k: v for k, v in a.items() if k != attribute} for n, a in attributes.items()
            }
            break
    else:
        if options.id:
            raise InputError(f"{where}: not every node has a {options.id} of its own.")
    name = {node: str(found) if isinstance(found, tuple) else found for node, found in name.items()}
    table = columnar.records(where, [{"(node)": name[n], **attributes[n]} for n in graph], "node")
    neurons.read(table, "(node)", out, complete=table.has("neuron"))
    return name


def _parse(file: File, directed: bool) -> Any:
    """With `directed`, each edge runs from its source to its target, whatever the file declares."""
    import networkx as nx

    content, form = file.content(), _format(file)
    if directed:
        content = re.sub(
            rb"(edgedefault|edgetype|\btype)=([\"'])undirected\2", rb'\1="directed"', content
        )
        content = re.sub(rb"\bdirected=([\"'])false\1", b'directed="true"', content)
    try:
        if form == "GraphML":
            return nx.read_graphml(io.BytesIO(content), force_multigraph=True, edge_key_type=str)
        if form == "GEXF":
            # The versions differ in nothing that is read here, and NetworkX knows only some.
            known = b"http://www.gexf.net/1.2draft"
            graph = nx.read_gexf(
                io.BytesIO(re.sub(rb"https?://(www\.)?gexf\.net/1\.\w+", known, content))
            )
            for *_, attributes in graph.edges(data=True):
                attributes.pop("id", None)
            return graph
        # Many GML files repeat an edge without saying that they are multigraphs.
        text = re.sub(r"\bmultigraph\s+[01]\b", "", content.decode("utf-8-sig"), count=1)
        if directed:
            text = re.sub(r"\bdirected\s+[01]\b", "", text, count=1)
        start = f"graph [ multigraph 1 {'directed 1 ' * directed}"
        return nx.parse_gml(re.sub(r"(?m)^\s*graph\s*\[", start, text, count=1), label=None)
    except (nx.NetworkXError, ParseError, KeyError, ValueError) as error:
        raise InputError(
            f"{file.where} is truncated or not a valid graph file: {error}."
        ) from error
