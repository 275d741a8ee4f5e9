"""Other programs can use the graph."""

import neo4j
import pandas as pd
import py2neo

from bouton import demo
from bouton.cypher import library


def outputs_of_aval():
    edges = pd.read_csv(demo.DATA / "connections.csv").query("pre == 'AVAL'")
    return dict(zip(edges["post"], edges["synapses"], strict=True))


def test_the_official_driver(worm, neo4j_address):
    worm.polarity(method="cm")
    auth = worm.info()["username"], neo4j_address.password
    with neo4j.GraphDatabase.driver(worm.info()["uri"], auth=auth) as driver:
        query = library.find("outputs")
        records = driver.execute_query(query.cypher, query.bind({"name": "AVAL"})).records
        assert {record["partner"]: record["weight"] for record in records} == outputs_of_aval()
        [[link]] = driver.execute_query(
            "MATCH (:Neuron {name: 'AWCL'})-[c:ConnectsTo]->(:Neuron {name: 'AIYL'}) RETURN c"
        ).records
    assert (link["sign"], link["signBasis"]) == (-1, "rule")


def test_py2neo(worm, neo4j_address):
    graph = py2neo.Graph(worm.info()["uri"], auth=(neo4j_address.username, neo4j_address.password))
    try:
        aval = graph.nodes.match("Neuron", name="AVAL").first()
        assert (aval["type"], set(aval.labels)) == ("AVA", {"Segment", "Neuron"})
        links = graph.match((aval, None), "ConnectsTo")
        assert {link.end_node["name"]: link["weight"] for link in links} == outputs_of_aval()
        assert graph.evaluate("MATCH (n:Neuron) RETURN count(n)") == 302
    finally:
        graph.service.connector.close()
