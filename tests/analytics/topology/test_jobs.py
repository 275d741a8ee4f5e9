"""`topology` and `cliques` on a real Neo4j, through Python, the command line and the library."""

import json
from collections import Counter
from itertools import combinations, permutations
from math import comb

import networkx as nx
import pandas as pd
import pytest

from bouton.cypher import library
from bouton.errors import InputError
from tests.analytics.topology import oracles
from tests.support import explain, value, weights


def build(connectome, arcs, gaps=()):
    """Load rows of (pre, post, weight)."""
    connectome.load(_file(connectome, "edges.csv", arcs))
    if gaps:
        connectome.load(_file(connectome, "gaps.csv", gaps), kind="gap_junctions")


def _file(connectome, name, rows):
    file = connectome.workspace.root / name
    file.parent.mkdir(exist_ok=True)
    file.write_text("pre,post,synapses\n" + "".join(f"{a},{b},{w}\n" for a, b, w in rows))
    return file


def undirected(arcs, least=1):
    rows = [(pre, post, weight) for (pre, post), weight in arcs.items() if weight >= least]
    return oracles.edge_weights(*zip(*rows, strict=True))


def reference(connectome, least=1):
    """GUDHI's counts and Betti numbers for what the graph holds."""
    names = connectome.query("MATCH (n:Segment) RETURN n.name AS name")["name"]
    place = {name: index for index, name in enumerate(names)}
    pairs = [(place[a], place[b]) for a, b in undirected(weights(connectome), least)]
    return oracles.by_gudhi(len(place), pairs, 20)


def test_topology_of_the_worm(worm, cli):
    counts, betti = reference(worm)
    assert betti[:5] == [7, 69, 219, 2, 0]
    printed = json.loads(cli(worm, "topology", "--json").out)
    assert (printed["cliques"], printed["betti"]) == (counts, betti)
    assert (printed["euler"], printed["all_orders"]) == (7 - 69 + 219 - 2, True)
    assert "Euler characteristic: 155" in cli(worm, "topology").out

    graph = nx.Graph(list(undirected(weights(worm))))
    holding = Counter(len(c) for c in nx.enumerate_all_cliques(graph) if "AVAL" in c)
    [held] = worm.query("neuron-participation", name="AVAL")["cliques"]
    assert list(held) == [holding[order + 1] for order in range(len(counts))]
    hubs = worm.query("clique-hubs", order=2, limit=5)
    most = sorted(nx.triangles(graph).items(), key=lambda item: (-item[1], item[0]))[:5]
    assert list(zip(hubs["name"], hubs["cliques"], strict=True)) == most
    assert hubs["share"][0] == most[0][1] / counts[2]

    strong = worm.topology(min_weight=5, thresholds=[10, 5], random=5)
    assert (strong.cliques, strong.betti) == reference(worm, 5)
    swept = worm.query("betti-by-threshold")
    assert swept["minWeight"].tolist() == [5, 10]
    assert (list(swept["cliques"][1]), list(swept["betti"][1])) == reference(worm, 10)
    latest = worm.query("betti-numbers")
    assert latest["betti"].tolist() == strong.table["betti"].tolist() == strong.betti
    assert latest["randomCliques"][1] == strong.cliques[1]
    assert latest["randomCliques"][2] == strong.random["mean"][2] < strong.cliques[2]
    assert worm.query("betti-numbers", complex="defaults")["betti"].tolist() == betti
    assert list(strong.tables()) == ["orders", "participation", "thresholds", "random"]

    worm.topology(min_weight=5.0, thresholds=[5, 10], random=5)
    worm.topology(directed=True, max_order=1)
    stored = worm.query("complexes")
    assert stored["description"].tolist() == [
        "directed=true max_order=1",
        "min_weight=5 random=5 thresholds=[5, 10]",
        "defaults",
    ]
    assert list(stored["cliques"][0]) == [302, sum(a != b for a, b in weights(worm))]
    assert value(worm, "MATCH ()-[m:InComplex]->() RETURN count(m)") == 3 * 302


def test_cliques_of_the_worm(worm, cli):
    arcs = weights(worm)
    edges = undirected(arcs)
    every = [tuple(sorted(c)) for c in nx.find_cliques(nx.Graph(list(edges))) if len(c) == 6]
    every.sort(key=lambda clique: (-oracles.weigh(clique, edges), clique))
    found = worm.cliques(maximal=True, order=5, store=40)
    assert list(map(tuple, found.table["cells"])) == every
    assert found.table["weight"].tolist() == [oracles.weigh(each, edges) for each in every]
    stored = worm.query("heaviest-cliques", limit=1000)
    assert sorted(map(tuple, stored["cells"])) == sorted(every[:40])
    assert stored["weight"].tolist() == found.table["weight"][:40].tolist()

    worm.query("MATCH (:Segment {name: 'AVAL'})-[c:ConnectsTo]->() SET c.sign = -1", write=True)
    through = worm.query("neuron-cliques", name="AVAL", limit=1000)
    assert sorted(map(tuple, through["cells"])) == sorted(c for c in every[:40] if "AVAL" in c)
    assert len(through)
    for row in through.itertuples():
        inside = [pair for pair in permutations(row.cells, 2) if pair in arcs]
        inhibitory = sum(pre == "AVAL" for pre, _ in inside)
        assert (row.excitatory, row.inhibitory) == (0, inhibitory)
        assert row.unsigned == len(inside) - inhibitory
    inhibited = worm.topology(sign=-1, write=False)
    assert inhibited.cliques == [302, sum(a == "AVAL" != b for a, b in arcs)]

    printed = cli(worm, "cliques", "--maximal", "--order", 5, "--store", 40).out
    assert f"{len(every):,} maximal cliques" in printed
    assert ", ".join(every[0]) in printed
    file = worm.workspace.root / "cliques.csv"
    assert cli(worm, "export", file, "--result", "cliques").code == 0
    assert [tuple(json.loads(cells)) for cells in pd.read_csv(file)["cells"]] == every
    plain = json.loads(cli(worm, "cliques", "--json").out)
    assert (plain["by_order"], plain["stored"]) == (reference(worm)[0], 1000)
    assert value(worm, "MATCH (:Complex)-[:HasClique]->(c) RETURN count(DISTINCT c)") == 1040
    assert "0 cliques" in cli(worm, "cliques", "--order", 30).out

    for name in ("neuron-cliques", "neuron-participation"):
        query = library.find(name)
        plan = str(explain(worm, query.cypher, query.bind({"name": "AVAL"})))
        assert "IndexSeek" in plan, "a query about one neuron starts from its index"
        assert "Scan" not in plan


def test_counts_past_int64_stay_exact(connectome, cli):
    build(connectome, [(f"n{a}", f"n{b}", 1) for a, b in combinations(range(70), 2)])
    counts = [comb(70, size) for size in range(1, 71)]
    printed = json.loads(cli(connectome, "topology", "--json", "--thresholds", 1, 2).out)
    assert list(map(int, printed["cliques"])) == counts
    assert list(map(int, connectome.query("betti-numbers")["cliques"])) == counts
    swept = connectome.query("betti-by-threshold")["cliques"]
    assert [list(map(int, each)) for each in swept] == [counts, [70]]
    assert int(connectome.query("clique-hubs", order=34)["cliques"][0]) == comb(69, 34)
    result = connectome.topology(thresholds=[1, 2])
    assert result.table["cliques"].tolist() == counts
    assert result.thresholds["cliques"].tolist() == [*counts, 70]
    assert result.participation["order_34"][0] == comb(69, 34)
    assert result.tables()["orders"]["cliques"][34] == str(counts[34])
    assert result.tables()["participation"]["order_1"][0] == 69

    refused = cli(connectome, "cliques", "--order", "34")
    assert refused.code == 6
    assert f"{comb(70, 35):,} cliques of order 34" in refused.err
    assert len(connectome.cliques(maximal=True).table) == 1


def test_a_gap_junction_is_two_arcs_but_weighs_once(connectome):
    chemical = [("a", "b", 1), ("b", "a", 2), ("b", "c", 4), ("c", "d", 1)]
    build(connectome, chemical, [("a", "b", 10), ("b", "c", 2), ("c", "a", 20)])

    def edges(**selection):
        table = connectome.cliques(order=1, write=False, **selection).table
        return dict(zip(map("".join, table["cells"]), table["weight"], strict=True))

    assert edges(connections="gap") == {"ab": 10, "bc": 2, "ac": 20}
    assert edges(connections="both") == {"ab": 13, "bc": 6, "ac": 20, "cd": 1}
    assert edges(connections="both", min_weight=5) == {"ab": 13, "bc": 6, "ac": 20}
    assert connectome.topology(connections="gap", directed=True).cliques == [4, 6, 6]


def test_a_change_of_wiring_replaces_the_result(connectome):
    ring = [("a", "b", 1), ("b", "c", 1), ("c", "d", 1), ("d", "a", 1)]
    build(connectome, ring)
    assert connectome.topology().betti == [1, 1]
    connectome.cliques(maximal=True)
    _file(connectome, "edges.csv", [*ring, ("a", "c", 1)])
    connectome.refresh()
    assert list(map(list, connectome.query("complexes")["betti"])) == [[1, 0, 0]] * 2
    assert sorted(map("".join, connectome.query("heaviest-cliques")["cells"])) == ["abc", "acd"]
    assert value(connectome, "MATCH (c:Clique) RETURN count(c)") == 2
    with pytest.raises(InputError, match="No cell is selected"):
        connectome.topology(where="false")


def test_bad_options(connectome, cli):
    for arguments, message in [
        ("topology --max-order -1", "max_order must be at least 0, not -1"),
        ("topology --min-weight 5 --thresholds 2", "--thresholds must be --min-weight (5)"),
        ("topology --random 1", "at least 2"),
        ("cliques --store -1", "store must be at least 0, not -1"),
    ]:
        failed = cli(connectome, *arguments.split())
        assert (failed.code, message in failed.err) == (2, True), failed.err
