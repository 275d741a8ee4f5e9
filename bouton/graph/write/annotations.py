"""What people added to the graph themselves: everything that no source or analysis owns."""

import numpy as np

from bouton.cypher import quote, statement
from bouton.graph.client import Graph
from bouton.graph.element_types import NEURON, ElementType, Ownership, key_of
from bouton.graph.read import scan
from bouton.graph.write import batches
from bouton.graph.write.batches import Rows


def carried_by(graph: Graph, rows: Rows, owned: Ownership) -> np.ndarray:
    """Whether each row has a property, label or relationship of the user's."""
    condition = "any(key IN keys(x) WHERE NOT key IN $keys)"
    if not rows.shape.is_link:
        condition = statement("write/annotated_node")
    return batches.satisfying(graph, rows, condition, **_owned(rows.shape, owned))


def keys_in_use(graph: Graph, wanted: Ownership, owned: Ownership) -> list[str]:
    """The properties that bouton would start to write, and that people already use."""
    return [
        f"`{key}` on :{ElementType.parse(text).name}"
        for text, keys in wanted.items()
        for key in _in_use(
            graph, ElementType.parse(text), [k for k in keys if k not in owned.get(text, [])]
        )
    ]


def _in_use(graph: Graph, shape: ElementType, keys: list[str]) -> list[str]:
    """Those of `keys` that some element of the shape already has."""
    pattern = f"()-[x:{quote(shape.name)}]->()" if shape.is_link else f"(x:{quote(shape.name)})"
    if not keys or not scan.in_use(graph, shape):
        return []
    known = scan.property_keys(graph)
    return [
        key
        for key in keys
        if key in known
        and graph.rows(f"RETURN EXISTS {{ {pattern} WHERE x.{quote(key)} IS NOT NULL }}")[0][0]
    ]


def retire(graph: Graph, rows: Rows, owned: Ownership) -> None:
    """Delete outdated results. One that a person added to becomes :Retired, and keeps just that.

    A node's own relationships must be gone by now, since any that are left count as a person's.
    """
    if not len(rows):
        return
    shape = rows.shape
    owned = {str(shape): owned.get(str(shape), [])}
    annotated = carried_by(graph, rows, owned)
    batches.delete(graph, rows[~annotated])
    action = statement(
        "write/retire_link" if shape.is_link else "write/retire_node", label=quote(shape.name)
    )
    blank = dict.fromkeys(_owned(shape, owned)["keys"])
    batches.each(graph, rows[annotated], action, blank=blank, was=shape.name)


def _owned(shape: ElementType, owned: Ownership) -> dict:
    shapes = {ElementType.parse(text): keys for text, keys in owned.items()}
    columns = shapes.get(shape, [])
    links: dict[str, list[str]] = {"FromRun": []}
    for other, keys in shapes.items():
        if other.is_link:
            links.setdefault(other.name, []).extend(keys)
    return {
        "keys": columns if shape.is_link else [key_of(shape.name), *columns],
        "labels": [shape.name, *(["Neuron"] if NEURON in columns else [])],
        "links": links,
    }
