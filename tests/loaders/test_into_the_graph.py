"""Real files through `bouton load`, into a real Neo4j."""

import networkx as nx
import pandas as pd
import scipy.sparse

from tests.support import contents, table, value, weights


def count(connectome, pattern):
    return value(connectome, f"MATCH {pattern} RETURN count(*)")


def test_varshney_with_wangs_transmitters_and_bad_input_after(connectome, cli, data):
    published = data / "worm/published"
    files = [published / "elife-95402-supp2-v1.xlsx", published / "NeuronConnectFormatted.xlsx"]
    result = cli(connectome, "load", *map(str, files))
    assert result.code == 0, result.err
    assert "NMJ rows" in result.out
    chemical = weights(connectome)
    assert (len(chemical), sum(chemical.values())) == (2194, 6394)
    assert len(weights(connectome, "GapJunction")) == 517
    assert count(connectome, "(:Neuron {name: 'RIML'})-[:Releases]->({name: 'tyramine'})") == 1

    before = contents(connectome)
    bad = table(connectome, "bad.csv", "pre,post,weight AVAL,RID,1 AVAL,RIH,-2")
    result = cli(connectome, "load", str(bad))
    assert result.code == 2
    assert "bad.csv, row 3, column weight: the weight -2 is negative" in result.err
    assert contents(connectome) == before


def test_muscles_are_segments_and_not_neurons(connectome, data):
    connectome.load(data / "worm/published/witvliet_2020_7 adult.xlsx")
    assert count(connectome, "(n:Segment WHERE NOT n:Neuron)") == 41
    assert count(connectome, "(n:Neuron WHERE n.name STARTS WITH 'BWM')") == 0


def test_named_columns_keep_19_digits(connectome, cli, data):
    file = data / "formats/hazard_19_digit_ids.csv"
    assert cli(connectome, "load", str(file)).code == 2
    result = cli(connectome, "load", str(file), "--pre", "root_id", "--post", "analysis_body_id")
    assert result.code == 0, result.err
    found = set(connectome.query("MATCH ()-[:ConnectsTo]->(n) RETURN n.bodyId AS id")["id"])
    assert found == set(map(int, pd.read_csv(file, dtype=str)["analysis_body_id"]))


def test_synapses_become_nodes(connectome, cli, data):
    result = cli(connectome, "load", str(data / "formats/neuprintr_synapses.csv"), "--synapses")
    assert result.code == 0, result.err
    assert sum(weights(connectome).values()) == 200
    assert count(connectome, "(:Synapse)-[:SynapsesTo]->(:Synapse {type: 'post'})") == 200
    assert count(connectome, "(:Synapse {location: point({x: 8556, y: 18886, z: 34878})})") == 2


def test_synthetic_synapses_become_nodes_at_their_places(connectome):
    places = {f"{end}_{axis}": [1, 2, 3] for end in ("pre", "post") for axis in "xyz"}
    synapses = pd.DataFrame({"pre": [*"aab"], "post": [*"bbc"], **places, "post_z": [7, 8, 9]})
    connectome.load(synapses, synapses=True)
    found = connectome.query(
        "MATCH (a:Segment)-[:Contains*2]->(s:Synapse {type: 'pre'})-[:SynapsesTo]->(t:Synapse)"
        "<-[:Contains*2]-(b:Segment) RETURN a.name, b.name, s.location.z AS z, t.location.z "
        "ORDER BY z"
    )
    assert found.to_numpy().tolist() == [["a", "b", 1, 7], ["a", "b", 2, 8], ["b", "c", 3, 9]]


def test_python_sources(connectome):
    matrix = scipy.sparse.csr_array([[0, 2, 0], [0, 0, 0], [0, 0, 0]])
    connectome.load((matrix, ["a", "b", "alone"]))
    connectome.load(nx.Graph([("b", "a", {"weight": 4})]), kind="gap_junctions")
    connectome.load(pd.DataFrame({"cell": ["a"], "transmitter": ["ACH"]}))
    assert weights(connectome) == {("a", "b"): 2}
    assert weights(connectome, "GapJunction") == {("a", "b"): 4}
    assert count(connectome, "(:Neuron)") == 3
    assert count(connectome, "({name: 'a'})-[:Releases]->({name: 'ACh'})") == 1
