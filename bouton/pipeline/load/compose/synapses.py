"""Single synapses, in neuPrint's model."""

from bouton.graph.element_types import ElementType
from bouton.pipeline.load.tidy import Tidy


def tables(tidy: Tidy) -> dict[ElementType, str]:
    """Each connection has a set of sites at either end. A site is known by its cell and place."""
    if not (rows := tidy.union("synapses")):
        return {}
    optional = [key for key in ("confidence", "region") if key in tidy.columns(rows)]

    def site(end: str) -> str:
        return f"concat_ws(' ', {end}, '{end}', {end}X, {end}Y, {end}Z)"

    sites = " UNION ALL ".join(
        f"SELECT {site(end)} AS key, '{end}' AS type, {end} AS cell, "
        f"concat_ws(' ', pre, post, '{end}') AS synapse_set, "
        f"if({end}X + {end}Y + {end}Z IS NULL, NULL, {{'x': {end}X, 'y': {end}Y, 'z': {end}Z}}) "
        f"AS location {''.join(f', {key}' for key in optional)} FROM {rows}"
        for end in ("pre", "post")
    )
    values = ", ".join(f"max({key}) AS {key}" for key in ["type", "location", *optional])
    queries = {
        ElementType("Synapse"): f"SELECT key, {values} FROM ({sites}) GROUP BY key",
        ElementType("SynapseSet"): f"SELECT DISTINCT synapse_set FROM ({sites})",
        ElementType("Contains", "Segment", "SynapseSet"): (
            f"SELECT DISTINCT cell, synapse_set FROM ({sites})"
        ),
        ElementType("Contains", "SynapseSet", "Synapse"): (
            f"SELECT DISTINCT synapse_set, key FROM ({sites})"
        ),
        ElementType("SynapsesTo", "Synapse", "Synapse"): (
            f"SELECT DISTINCT {site('pre')} AS a, {site('post')} AS b FROM {rows}"
        ),
    }
    return {
        element_type: tidy.save(query, element_type.key_columns)
        for element_type, query in queries.items()
    }
