"""What tests of the graph share."""

from collections import Counter

BOOKKEEPING = "(x:Run OR x:Meta OR x:Lock OR x:Source)"
VARYING = ("identity", "noticed")


def value(connectome, cypher, **parameters):
    """The one value that a query returns."""
    [[result]] = connectome.records(cypher, parameters)[1]
    return result


def contents(connectome, bookkeeping=False):
    """Every node and relationship with its labels and properties, whatever its internal id.

    The workspace's identity is left out too, and the time at which a correction was noticed.
    """
    graph = connectome.workspace.graph
    keep = "true" if bookkeeping else f"NOT {BOOKKEEPING}"
    nodes = {
        node: repr(
            (sorted(labels), sorted(each for each in properties.items() if each[0] not in VARYING))
        )
        for node, labels, properties in graph.rows(
            f"MATCH (x) WHERE {keep} RETURN id(x), labels(x), properties(x)"
        )
    }
    links = graph.rows("MATCH (a)-[x]->(b) RETURN id(a), type(x), properties(x), id(b)")
    return Counter(nodes.values()) + Counter(
        repr((nodes[start], kind, sorted(properties.items()), nodes[end]))
        for start, kind, properties, end in links
        if start in nodes and end in nodes
    )


def weights(connectome, kind="ConnectsTo"):
    cypher = f"MATCH (a)-[c:{kind}]->(b) RETURN a.name, b.name, c.weight"
    rows = connectome.records(cypher, {})[1]
    pairs = {(pre, post): weight for pre, post, weight in rows}
    assert len(pairs) == len(rows), "a pair has two relationships"
    return pairs


def table(connectome, name, text):
    """Write a file into the workspace, with a line for each word of `text`."""
    file = connectome.workspace.root / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("\n".join(text.split()) + "\n")
    return file


def explain(connectome, cypher, parameters):
    """A query's plan, from fresh statistics rather than from those that an earlier test left."""
    graph = connectome.workspace.graph
    graph.ask("CALL db.prepareForReplanning()", {}, write=True)
    with graph.session() as session:
        return session.run(f"EXPLAIN {cypher}", parameters).consume().plan
