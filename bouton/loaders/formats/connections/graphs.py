"""A NetworkX graph, and the GML and GraphML files that hold one."""

import io
import re
from typing import Any
from xml.etree.ElementTree import ParseError

from bouton.errors import InputError
from bouton.loaders import edges, limits, neurons
from bouton.loaders.containers import columnar, delimited
from bouton.loaders.containers.files import File
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options

READS = object

_GML = re.compile(rb"(^|\n)(\xef\xbb\xbf)?\s*graph\s*\[")


def claims(source: object, options: Options) -> bool:
    if isinstance(source, File):
        return b"<graphml" in source.start or _GML.search(source.start) is not None
    return hasattr(source, "is_multigraph")


def read(source: Any, options: Options, out: Output) -> None:
    if isinstance(source, File):
        out.identify("GraphML" if b"<graphml" in source.start else "GML")
        where, graph = source.where, _parse(source)
        naming = [options.id] if options.id else ["name", "label"]
    else:
        out.identify("NetworkX graph")
        where, graph, naming = "The graph", source, [options.id] if options.id else []
    if not len(graph):
        raise InputError(f"{where} has no nodes.")
    name = _read_nodes(where, graph, naming, options, out)

    ends = {"pre": "presynaptic", "post": "postsynaptic"}
    rows = [
        {ends["pre"]: name[a], ends["post"]: name[b], **_filled(graph, "edge", attributes)}
        for a, b, attributes in graph.edges(data=True)
    ]
    if not rows:
        return
    table = columnar.records(where, rows, "edge")
    layout = edges.layout(table, options, *ends.values())
    if not graph.is_directed() and options.kind != "gap_junctions":
        if options.kind != "connections" or layout.junction:
            raise InputError(
                f"{where} is undirected. Give --as gap_junctions, or --as connections "
                "to make each edge a connection in both directions."
            )
        back = [
            row | dict(zip(ends.values(), (row[ends["post"]], row[ends["pre"]]), strict=True))
            for row in rows
        ]
        table = columnar.records(
            where, rows + [b for a, b in zip(rows, back, strict=True) if a != b], "edge"
        )
    edges.read(table, layout, out)


def _filled(graph: Any, element: str, attributes: dict[str, Any]) -> dict[str, Any]:
    """An element's attributes, with GraphML's defaults and without what only lays out a drawing."""
    found = graph.graph.get(f"{element}_default", {}) | attributes
    return {k: v for k, v in found.items() if k not in ("graphics", "LabelGraphics")}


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


def _parse(file: File) -> Any:
    import networkx as nx

    what = "bytes in a workbook or graph file"
    limits.check(file.where, what, file.path.stat().st_size)
    content = io.BytesIO()
    with delimited.stream(file.path) as stream:
        while content.write(stream.read(2**20)):
            limits.check(file.where, what, content.tell())
    content.seek(0)
    try:
        if b"<graphml" in file.start:
            return nx.read_graphml(content, force_multigraph=True, edge_key_type=str)
        # Many GML files repeat an edge without saying that they are multigraphs.
        text = content.read().decode("utf-8-sig")
        if not re.search(r"\bmultigraph\s", text):
            text = re.sub(r"(?m)^\s*graph\s*\[", "graph [ multigraph 1 ", text, count=1)
        return nx.parse_gml(text, label=None)
    except (nx.NetworkXError, ParseError, KeyError, ValueError) as error:
        raise InputError(
            f"{file.where} is truncated or not a valid graph file: {error}."
        ) from error
