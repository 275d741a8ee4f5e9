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
    if not rows.element_type.is_link:
        condition = statement("write/annotated_node")
    return batches.satisfying(graph, rows, condition, **_owned(rows.element_type, owned))


def keys_in_use(graph: Graph, wanted: Ownership, owned: Ownership) -> list[str]:
    """The properties that bouton would start to write, and that people already use."""
    return [
        f"`{key}` on :{ElementType.parse(text).name}"
        for text, keys in wanted.items()
        for key in _in_use(
            graph, ElementType.parse(text), [k for k in keys if k not in owned.get(text, [])]
        )
    ]


def _in_use(graph: Graph, element_type: ElementType, keys: list[str]) -> list[str]:
    """Those of `keys` that some element of the element type already has."""
    pattern = (
        f"()-[x:{quote(element_type.name)}]->()"
        if element_type.is_link
        else f"(x:{quote(element_type.name)})"
    )
    if not keys or not scan.in_use(graph, element_type):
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
    element_type = rows.element_type
    owned = {str(element_type): owned.get(str(element_type), [])}
    annotated = carried_by(graph, rows, owned)
    batches.delete(graph, rows[~annotated])
    action = statement(
        "write/retire_link" if element_type.is_link else "write/retire_node",
        label=quote(element_type.name),
    )
    blank = dict.fromkeys(_owned(element_type, owned)["keys"])
    batches.each(graph, rows[annotated], action, blank=blank, was=element_type.name)


def _owned(element_type: ElementType, owned: Ownership) -> dict:
    element_types = {ElementType.parse(text): keys for text, keys in owned.items()}
    columns = element_types.get(element_type, [])
    links: dict[str, list[str]] = {"FromRun": []}
    for other, keys in element_types.items():
        if other.is_link:
            links.setdefault(other.name, []).extend(keys)
    return {
        "keys": columns if element_type.is_link else [key_of(element_type.name), *columns],
        "labels": [element_type.name, *(["Neuron"] if NEURON in columns else [])],
        "links": links,
    }
