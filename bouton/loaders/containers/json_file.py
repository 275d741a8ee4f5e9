"""JSON: a list of records, which is a table, or a graph as NetworkX or Cytoscape writes one."""

import json
import re
from dataclasses import dataclass
from typing import Any, TypeGuard

from bouton.errors import InputError
from bouton.loaders.containers import columnar
from bouton.loaders.containers.files import File
from bouton.loaders.containers.table import Table
from bouton.text import listing


@dataclass
class Graph:
    """A NetworkX graph, and the file that it came from."""

    where: str
    graph: Any


def is_json(file: File) -> bool:
    """Whether a file starts as a JSON object, or a list of objects or lists."""
    return re.match(rb'(\xef\xbb\xbf)?\s*(\[\s*[{\[]|\{\s*")', file.start) is not None


def content(file: File) -> Table | Graph:
    """A file's records, or its nodes and edges."""
    text = file.content().decode("utf-8-sig")
    try:
        by_line = file.path.name.lower().removesuffix(".gz").endswith((".jsonl", ".ndjson"))
        found = (
            [*map(json.loads, filter(str.strip, text.split("\n")))] if by_line else json.loads(text)
        )
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file.where} is truncated or not valid JSON: {error}.") from None
    if _are_records(found):
        return _table(file, found)
    if isinstance(found, dict):
        parts = found.get("elements", found)
        if isinstance(parts, dict) and _are_records(
            links := parts.get("links", parts.get("edges"))
        ):
            return _graph(file, parts.get("nodes"), links, found.get("directed", True))
    held = f"the keys {listing(found, 6)}" if isinstance(found, dict) else "a list"
    raise InputError(
        f"{file.where} is JSON with {held}, and no list of records or of nodes and edges. Read it "
        "with Python's json, and pass a DataFrame, or a matrix with its names, to `load`."
    )


def _are_records(found: Any) -> TypeGuard[list[dict[str, Any]]]:
    return isinstance(found, list) and bool(found) and all(isinstance(x, dict) for x in found)


def _table(file: File, records: list[dict[str, Any]]) -> Table:
    table = columnar.records(file.where, records, "record")
    table.name = file.path.name.partition(".")[0]
    return table


def _graph(file: File, nodes: Any, links: list[dict[str, Any]], directed: bool) -> Table | Graph:
    """Cytoscape keeps each element's attributes under `data`."""
    import networkx as nx

    graph = nx.MultiDiGraph() if directed else nx.MultiGraph()
    try:
        for number, node in enumerate(nodes if _are_records(nodes) else []):
            attributes = dict(node.get("data", node))
            graph.add_nodes_from([(attributes.pop("id", number), attributes)])
        listed = len(graph)
        for link in links:
            attributes = {k: v for k, v in link.get("data", link).items() if k not in ("key", "id")}
            graph.add_edges_from([(attributes.pop("source"), attributes.pop("target"), attributes)])
    except (KeyError, TypeError, ValueError, AttributeError):
        return _table(file, links)  # The columns may tell the two cells by other names.
    if 0 < listed < len(graph):
        raise InputError(
            f"{file.where}: an edge names the node {[*graph][listed]}, which is not listed."
        )
    return Graph(file.where, graph)
