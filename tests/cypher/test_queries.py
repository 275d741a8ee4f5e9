"""The library on real data, against answers from pandas and NetworkX."""

import json
import math
from itertools import pairwise, permutations

import networkx as nx
import pandas as pd
import pytest

from bouton import demo
from bouton.cypher import browser, library
from bouton.errors import InputError
from tests.analytics.polarity.support import worm_scores
from tests.support import value

ALL = {"limit": 10**6}
CELLS = ["AVAL", "AWCL", "RIAR", "ASHL", "ADAL"]


def rows(connectome, query, *columns, **parameters):
    keys, records = connectome.records(query, parameters)
    return [tuple(record[key] for key in columns or keys) for record in records]


def published(name):
    return pd.read_csv(demo.DATA / f"{name}.csv")


@pytest.fixture
def wiring(worm):
    """The worm, signed by the rules' majority, and the same signs by joins in a NetworkX graph."""
    worm.polarity(method="cm")
    graph = nx.DiGraph()
    for neuron in published("neurons").itertuples():
        graph.add_node(neuron.neuron, type=neuron.type)
    for row in worm_scores().itertuples():
        sign = (row.n_pos > row.n_neg) - (row.n_pos < row.n_neg)
        graph.add_edge(row.pre, row.post, weight=row.synapses, sign=sign or None)
    return graph


def along(graph, path, key):
    return [graph[a][b][key] for a, b in pairwise(path)]


def net(signs):
    return None if None in signs else math.prod(signs)


def strongest(partners, count, without):
    return sorted(set(partners) - {without}, key=lambda p: (-partners[p]["weight"], p))[:count]


def test_finding_cells(worm):
    neurons, edges = published("neurons"), published("connections")
    assert rows(worm, "overview", "species", "cells", "neurons", "connections") == [
        ("worm", 302, 302, len(edges))
    ]
    types = neurons[neurons["type"].str.startswith("RM")].groupby("type").size()
    assert rows(worm, "find-types", prefix="RM") == list(types.items())
    left = neurons.query("type == 'RMD' and side == 'left'")["neuron"]
    assert worm.query("find-neurons", type="RMD", side="left")["name"].tolist() == sorted(left)

    sent, received = edges.query("pre == 'AVAL'"), edges.query("post == 'AVAL'")
    releases, expresses = published("nt_expression"), published("receptor_expression")
    assert rows(worm, "neuron", name="AVAL") == [
        (
            *("AVAL", "AVA", "left", len(received), received["synapses"].sum()),
            *(len(sent), sent["synapses"].sum(), None),
            sorted(releases.query("neuron == 'AVAL'")["nt"]),
            sorted(expresses.query("neuron == 'AVAL'")["receptor"]),
            *(None, None),
        )
    ]
    for molecule, found in (
        ("glr-1", expresses.query("receptor == 'glr-1'")),
        ("GABA", releases.query("nt == 'GABA'")),
    ):
        names = worm.query("expressing", molecule=molecule)["name"]
        assert names.tolist() == sorted(found["neuron"])

    graph = nx.from_pandas_edgelist(edges, "pre", "post", create_using=nx.DiGraph)
    hubs = sorted(graph, key=lambda n: (-graph.degree(n), n))[:15]
    assert rows(worm, "hubs", "name", "inputs", "outputs", limit=15) == [
        (n, graph.in_degree(n), graph.out_degree(n)) for n in hubs
    ]


def test_partners(worm, wiring):
    types = nx.get_node_attributes(wiring, "type")
    released = published("nt_expression").sort_values("nt").groupby("neuron")["nt"].agg(" + ".join)
    for word, partners in (("input", wiring.pred), ("output", wiring.succ)):
        for name in CELLS:
            links = partners[name]
            total = sum(link["weight"] for link in links.values())
            assert rows(worm, f"{word}s", name=name, min_weight=3) == [
                (p, types[p], links[p]["weight"], links[p]["weight"] / total, links[p]["sign"], 1)
                for p in strongest(links, None, None)
                if links[p]["weight"] >= 3
            ]

        def by_type(names, partners=partners, word=word):
            found = pd.DataFrame(
                (types[p], p, link["weight"], link["sign"] or 0, p if word == "input" else n)
                for n in names
                for p, link in partners[n].items()
            )
            sums = found.groupby(0).agg({1: "nunique", 2: "sum"})
            sums = sums.assign(share=sums[2] / found[2].sum(), loaded=1)
            for sign in 1, -1, 0:
                sums[str(sign)] = (found[2] * (found[3] == sign)).groupby(found[0]).sum()
            senders = found[4].map(released).groupby(found[0])
            joined = [", ".join(sorted(set(each.dropna()))) or None for _, each in senders]
            sums["transmitter"] = pd.Series(joined, sums.index, object)
            return list(sums.sort_values(2, ascending=False, kind="stable").itertuples(name=None))

        assert rows(worm, f"{word}-shares", name="AVAL") == by_type(["AVAL"])
        assert rows(worm, f"type-{word}s", type="RMD") == by_type(
            n for n in wiring if types[n] == "RMD"
        )
        assert rows(worm, f"type-{word}s", type="AVA", side="right") == by_type(["AVAR"])

        names = ["AVDR", "AVAL", "AVAR"]
        common = {
            p: [partners[n][p]["weight"] for n in names]
            for p in set.intersection(*(set(partners[n]) for n in names))
        }
        common = {p: weights for p, weights in common.items() if min(weights) >= 2}
        found = rows(worm, f"common-{word}s", "partner", "weights", names=names, min_weight=2)
        assert found == sorted(common.items(), key=lambda each: (-sum(each[1]), each[0])) != []

    for name in CELLS:
        both = [
            (p, *along(wiring, [name, p, name], "weight"), *along(wiring, [name, p, name], "sign"))
            for p in set(wiring.pred[name]) & set(wiring.succ[name]) - {name}
        ]
        columns = ("partner", "sent", "received", "sentSign", "receivedSign")
        assert rows(worm, "reciprocal-partners", *columns, name=name) == sorted(
            both, key=lambda row: (-min(row[1:3]), row[0])
        )
        touching = {*wiring.in_edges(name, "weight"), *wiring.out_edges(name, "weight")}
        drawn = rows(worm, "neighbourhood", name=name, limit=20)
        assert [(a["name"], b["name"], c["weight"]) for a, c, b in drawn] == sorted(
            touching, key=lambda row: (-row[2], row)
        )[:20]

    edges = nx.to_pandas_edgelist(wiring)
    edges = edges.assign(pre=edges["source"].map(types), post=edges["target"].map(types))
    chosen = ["RMD", "RIA", "SMD"]
    among = edges.query("pre in @chosen and post in @chosen and weight >= 2")
    matrix = among.groupby(["pre", "post"], as_index=False)["weight"].agg(["size", "sum"])
    columns = ("pre", "post", "connections", "weight")
    assert rows(worm, "type-matrix", *columns, types=[*chosen, "RIA"], min_weight=2) == list(
        matrix.itertuples(index=False, name=None)
    )
    for pre, post in (("RIA", "RMD"), ("RMD", "RMD")):
        pairs = edges.query("pre == @pre and post == @post")[["source", "target", "weight"]]
        found = rows(
            worm, "type-connections", "pre", "post", "weight", pre_type=pre, post_type=post
        )
        assert found == sorted(pairs.itertuples(False, None), key=lambda row: (-row[2], row))


def test_paths_and_their_signs(worm, wiring):
    def described(paths):
        found = [
            (p, weights := along(wiring, p, "weight"), min(weights), net(along(wiring, p, "sign")))
            for p in paths
        ]
        return sorted(found, key=lambda row: (-row[2], len(row[0]), row[0]))

    for least in (0, 5):
        strong = nx.DiGraph((a, b) for a, b, w in wiring.edges(data="weight") if w >= least)
        for pre, post in (("ASHL", "AVAL"), ("AWCL", "RIAR"), ("ADAL", "VA8"), ("RIAR", "RMDL")):
            given = {"pre": pre, "post": post, "min_weight": least, **ALL}
            for steps in (2, 3):
                assert rows(worm, "strong-paths", three_steps=steps == 3, **given) == described(
                    nx.all_simple_paths(strong, pre, post, steps)
                )
            assert rows(worm, "shortest-paths", **given) == described(
                nx.all_shortest_paths(strong, pre, post)
            )
    assert rows(worm, "shortest-paths", pre="AVAL", post="AVAL") == []

    path = ["AWCL", "AIYL", "AIZL", "RIAL", "RMDR"]
    signs = along(wiring, path, "sign")
    assert signs[:2] == [-1, -1]
    assert rows(worm, "path-sign", "pre", "post", "weight", "sign", "netSign", names=path) == [
        (a, b, wiring[a][b]["weight"], signs[i], net(signs[: i + 1]))
        for i, (a, b) in enumerate(pairwise(path))
    ]
    assert not wiring.has_edge("AIYL", "VA8")
    broken = rows(worm, "path-sign", "step", "netSign", names=["AWCL", "AIYL", "VA8", "DD4"])
    assert broken == [(1, -1), (2, None), (3, None)]


def test_signed_motifs(worm, wiring):
    inhibition = nx.DiGraph(edge for edge in wiring.edges(data=True) if edge[2]["sign"] == -1)
    inhibition.add_nodes_from(wiring)
    seen = set()
    for name in CELLS:
        for partners in (4, 1000):
            given = {"name": name, "partners": partners, **ALL}
            freed = [
                (via, target, *along(wiring, [name, via, target], "weight"))
                for via in strongest(inhibition[name], partners, name)
                for target in set(inhibition[via]) - {name, via}
            ]
            assert rows(
                worm, "disinhibition", "via", "target", "toVia", "toTarget", **given
            ) == sorted(freed, key=lambda row: (-min(row[2:]), row))

            outputs = strongest(wiring.succ[name], partners, name)
            loops = []
            for via, target in permutations(outputs, 2):
                if wiring.has_edge(via, target):
                    route, direct = [name, via, target], wiring[name][target]
                    signs = [net(along(wiring, route, "sign")), direct["sign"]]
                    kind = {1: "coherent", -1: "incoherent"}.get(net(signs))
                    weights = [*along(wiring, route, "weight"), direct["weight"]]
                    loops.append((via, target, *weights, *signs, kind))
            assert rows(worm, "feed-forward-loops", **given) == sorted(
                loops, key=lambda row: (-min(row[2:5]), row[:2])
            )

            inputs = strongest(wiring.pred[name], partners, name)
            cycles = [[name, a, name] for a in outputs if a in inputs]
            cycles += [[name, a, b, name] for a in outputs for b in inputs if a != b in wiring[a]]
            feedback = [
                (
                    *(path, along(wiring, path, "weight"), signs := along(wiring, path, "sign")),
                    {1: "positive", -1: "negative"}.get(net(signs)),
                )
                for path in cycles
            ]
            assert rows(worm, "feedback-loops", **given) == sorted(
                feedback, key=lambda row: (-min(row[1]), row[0])
            )
            seen |= {row[-1] for row in loops + feedback} | {"freed" for _ in freed}
    assert seen == {"coherent", "incoherent", "positive", "negative", "freed", None}


def test_regions_of_flywire(connectome, data):
    edges = pd.read_parquet(data / "fly/flywire783_antennal_lobe_edges.parquet")
    edges.columns = ["pre", "post", "region", "weight"]
    name = int(library.find("regions").example_values["name"])
    edges = edges.query("pre == @name or post == @name")
    connectome.load(edges)
    sent, received = edges.query("pre == @name"), edges.query("post == @name")
    sums = pd.concat([each.groupby("region")["weight"].sum() for each in (received, sent)], axis=1)
    assert len(sums) == 2
    assert sorted(rows(connectome, "regions", name=name)) == list(sums.itertuples(name=None))
    found = rows(connectome, "region-partners", name=name, region="AL_R", **ALL)
    assert sorted(found) == sorted(
        (direction, str(row[end]), None, row["weight"])
        for direction, end, part in (("input", "pre", received), ("output", "post", sent))
        for row in part.query("region == 'AL_R'").to_dict("records")
    )


def test_regions_as_neuprint_writes_them(connectome):
    nested = {"a'L(R)": {"pre": 9, "post": 2}, "MB(R)": {"post": 3, "pre": 1}, "LH(R)": {"pre": 4}}
    infos = [json.dumps(nested), json.dumps(nested, separators=(",", ":")), None]
    connectome.load(
        pd.DataFrame({"pre": "a", "post": ["b", "c", "d"], "weight": 3, "roiInfo": infos})
    )
    assert rows(connectome, "regions", name="a") == [("MB(R)", 0, 6), ("a'L(R)", 0, 4)]
    assert rows(connectome, "region-partners", name="b", region="a'L(R)") == [
        ("input", "a", None, 2)
    ]
    with pytest.raises(InputError, match="No connection has the region"):
        connectome.query("region-partners", name="b", region="L(R)")


def test_gap_junctions_are_found_from_either_end(connectome):
    junctions = pd.DataFrame({"pre": [*"abc"], "post": [*"bca"], "weight": [2, 5, 9]})
    connectome.load(junctions, kind="gap_junctions")
    assert rows(connectome, "gap-junctions", "partner", "weight", name="b") == [("c", 5), ("a", 2)]


def test_gap_junctions_of_cook(connectome, data):
    edges = pd.read_csv(data / "worm/published/herm_full_edgelist.csv")
    connectome.load(data / "worm/published/herm_full_edgelist.csv")
    coupled = edges[(edges["Source"].str.strip() == "AIYL") & (edges["Type"] == "electrical")]
    expected = zip(coupled["Target"].str.strip(), coupled["Weight"], strict=True)
    found = rows(connectome, "gap-junctions", "partner", "weight", name="AIYL")
    assert found == sorted(expected, key=lambda row: (-row[1], row[0])) != []


def test_which_run_made_a_value(worm):
    worm.polarity(method="cm")
    worm.polarity(method="scm")
    worm.strengths("AVA")
    ids = {run.analysis: run.id for run, _ in worm.results()}
    assert rows(worm, "runs", "analysis", "status") == [
        ("strengths", "finished"),
        ("polarity", "finished"),
        ("polarity", "superseded"),
        ("load", "finished"),
    ]
    [(run, parameters)] = rows(worm, "which-run", "run", "parameters", property="signBasis")
    assert (run, json.loads(parameters)["method"]) == (ids["polarity"], "scm")
    assert rows(worm, "which-run", "run", property="sMax") == [(ids["strengths"],)]
    [(analysis, source)] = rows(worm, "which-run", "analysis", "source", property="source_name")
    assert (analysis, source) == ("load", "data/neurons.csv")
    with pytest.raises(InputError, match="wrote the property signB"):
        worm.query("which-run", property="signB")
    for label in ("CellGroup", "Cutoff"):
        key = value(worm, f"MATCH (x:{label}) RETURN min(x.key)")
        assert rows(worm, "result-run", "label", "run", key=key) == [(label, ids["strengths"])]


def test_mistyped_names_and_cut_rows_are_pointed_out(worm, cli):
    assert "The nearest are: AVAL" in cli(worm, "query", "inputs", "-p", "name=aval").err
    assert "the type AVZ" in cli(worm, "query", "type-matrix", "-p", "types=AVA,AVZ").err
    assert "first 20 rows" in cli(worm, "query", "hubs").err
    assert cli(worm, "query", "hubs", "-p", "limit=20").err == ""
    assert cli(worm, "query", "inputs", "name=AVAL", "min_weight=999").err == ""


def operators(plan):
    yield plan["operatorType"].partition("@")[0], plan["args"].get("Details", "")
    for child in plan.get("children", []):
        yield from operators(child)


def scans(connectome, cypher, parameters):
    """The steps of a plan that read all cells, all nodes, or all relationships of a type."""
    with connectome.workspace.graph.session() as session:
        plan = session.run(f"EXPLAIN {cypher}", parameters).consume().plan
    few = ("Run", "Complex", "Recovery", "Recording")
    return [
        (operator, details)
        for operator, details in operators(plan)
        if "Scan" in operator and not details.endswith(few)
    ]


def test_no_query_about_one_neuron_or_type_scans(worm):
    worm.polarity(method="cm")
    worm.strengths()
    worm.cavities(min_weight=10)
    worm.workspace.graph.ask("CALL db.prepareForReplanning()", {}, write=True)
    assert scans(worm, "MATCH (n:Segment {kind: 'motor'}) RETURN n", {})
    subjects = {"name", "names", "pre", "type", "types", "pre_type", "prefix", "molecule"}
    found = {}
    for query in map(library.find, library.names()):
        if any(each.name in subjects and each.default is not None for each in query.parameters):
            found[query.name] = scans(worm, query.cypher, query.bind(query.example_values))
    assert len(found) >= 25
    assert {name: steps for name, steps in found.items() if steps} == {}


def test_a_value_written_into_a_query_stays_a_value(connectome):
    names = ["a'b", 'c"d', "e\\", "\\u0022}) RETURN 1 //", "$limit", "é`"]
    connectome.load(pd.DataFrame({"pre": names, "post": "z", "weight": range(1, 7)}))
    query = library.find("outputs")
    for weight, name in enumerate(names, 1):
        cypher = browser.filled(query.cypher, query.bind({"name": name}))
        assert rows(connectome, cypher, "partner", "weight") == [("z", weight)]
    assert browser.filled("RETURN '$a', $a, $b", {"a": 1}) == "RETURN '$a', 1, $b"
