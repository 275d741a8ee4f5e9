import csv
import json
import shutil
from datetime import date

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
import scipy.sparse

from bouton import InputError, RefusedError, demo
from bouton.export import writers
from tests.analytics.polarity.support import worm_scores
from tests.support import contents, weights

NAMES = [
    "720575940602398473",
    "9223372036854775807",
    "=1+1",
    "'=2",
    "-x",
    "<b>&amp;\"é'",
    "a,b c",
    "NA",
]


def empty(connectome):
    """Leave the workspace and its database as new."""
    connectome.workspace.graph.ask("MATCH (x) DETACH DELETE x", {}, write=True)
    connectome.close()
    shutil.rmtree(connectome.workspace.root)


@pytest.fixture
def awkward(connectome):
    """Awkward names, fragments, a lone cell, regions, measured signs and gap junctions."""
    random = np.random.default_rng(0)
    pairs = [(a, b) for a in [*NAMES, "fragment"] for b in NAMES if random.random() < 0.5]
    links = pd.DataFrame(pairs, columns=["pre", "post"])
    links["weight"] = random.integers(1, 30, len(links))
    links["roiInfo"] = [json.dumps({"a'L(R)": {"post": int(w)}}) for w in links["weight"]]
    links["sign"] = random.choice([1, -1, np.nan], len(links))
    links["note"] = random.choice(["@home", "x < y\nz", None], len(links))
    gaps = links[links["pre"] <= links["post"]][["pre", "post", "weight"]].assign(type="electrical")
    neurons = pd.DataFrame(
        {"name": [*NAMES, "lone"], "neuron": True, "type": [*"ABAB", "+C", *"BAB", None]}
    ).assign(size=np.linspace(0.1, 9, 9))
    connectome.load(links, gaps, neurons)
    connectome.links, connectome.gaps = links, gaps
    return connectome


@pytest.mark.parametrize("suffix", ["csv", "parquet", "graphml"])
def test_export_then_load_gives_the_same_graph(awkward, tmp_path, suffix):
    before = contents(awkward)
    assert len(weights(awkward, "GapJunction")) == len(awkward.gaps) > 5
    files = awkward.export(tmp_path / f"out/all.{suffix}")
    assert sorted(files) == sorted((tmp_path / "out").iterdir())
    empty(awkward)
    awkward.load(*files)
    assert contents(awkward) == before


def test_the_worm_comes_back_with_its_chemistry_and_no_inferred_sign(worm, cli, tmp_path):
    loaded = contents(worm)
    worm.polarity(method="scm")
    files = cli(worm, "export", tmp_path / "Worm.CSV.GZ").out.split()
    assert pd.read_csv(files[0])["sign"].count() == 2255
    empty(worm)
    worm.load(*files)
    assert contents(worm) == loaded


def test_a_spreadsheet_finds_no_formula(awkward, tmp_path):
    files = awkward.export(tmp_path / "all.csv")
    files += awkward.export(tmp_path / "rows.csv", query="RETURN '=A1' AS `+x`, ['@'] AS list")
    cells = set()
    for file in files:
        with file.open(newline="", encoding="utf-8") as text:
            cells |= {cell for row in csv.reader(text) for cell in row}
    assert {"'=1+1", "''=2", "'@home", "'+x", "'=A1", '["@"]', NAMES[1]} <= cells
    assert [cell for cell in cells if cell.startswith(tuple("=+-@"))] == ["-1"]


def test_networkx_reads_the_graphml(awkward, tmp_path):
    awkward.query("MATCH (n {name: 'NA'}) SET n.mixed = 1, n.list = [1, 2]", write=True)
    awkward.query("MATCH (n {name: '-x'}) SET n.mixed = 'one'", write=True)
    [file] = awkward.export(tmp_path / "all.graphml", connections="chemical")
    graph = nx.read_graphml(file)
    assert set(graph) == {*NAMES, "lone", "fragment"}
    assert set(graph.edges(data="weight")) == set(
        awkward.links[["pre", "post", "weight"]].itertuples(False, None)
    )
    assert nx.get_node_attributes(graph, "mixed") == {"NA": "1", "-x": "one"}
    assert graph.nodes["NA"]["list"] == "[1, 2]"
    assert graph.nodes["fragment"]["neuron"] is False


def test_each_property_stays_with_its_connection(worm, tmp_path):
    """Keys that few have, or that show late, and types that differ from one piece to the next."""
    worm.query(
        """
        MATCH (a)-[x:ConnectsTo]->(b)
        SET x.ends = a.name + b.name, x.some = CASE WHEN x.weight % 3 = 0 THEN x.weight END,
            x.`la``te` = CASE WHEN a.name > 'V' THEN true END,
            x.mixed = CASE a.name WHEN 'ADAL' THEN 9007199254740993 WHEN 'VD1' THEN 0.5 END
        """,
        write=True,
    )

    def check(expected, **selection):
        file = worm.export(tmp_path / "all.parquet", force=True, **selection)[0]
        assert pq.read_table(file).to_pylist() == [
            {
                "pre": pre,
                "post": post,
                "weight": weight,
                "ends": pre + post,
                "some": loaded[pre, post] if loaded[pre, post] % 3 == 0 else None,
                "la`te": pre > "V" or None,
                "mixed": {"ADAL": "9007199254740993", "VD1": "0.5"}.get(pre),
            }
            for (pre, post), weight in sorted(expected.items())
        ]

    loaded = weights(worm)
    check(loaded)
    check({pair: weight for pair, weight in loaded.items() if weight >= 2}, min_weight=2)
    worm.query(
        "MATCH (a {name: 'AVAL'})-[x:ConnectsTo]->(b {name: 'AVAR'}) "
        "CREATE (a)-[twin:ConnectsTo]->(b) SET twin = properties(x), twin.weight = null",
        write=True,
    )
    check(loaded | {("AVAL", "AVAR"): loaded["AVAL", "AVAR"] + 1})
    worm.query("CREATE (:Segment {name: 7})", write=True)
    with pytest.raises(InputError, match="name is not text: 7"):
        worm.export(tmp_path / "none.csv")


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("2.5, true", ["2.5", "true"]),
        ("[2.5], [true]", ["[2.5]", "[true]"]),
        ("[1], [2.5]", [[1], [2.5]]),
        ("date('2020'), localdatetime('2020-01-01T05')", ["2020-01-01", "2020-01-01 05:00:00"]),
        ("date('2020'), null", [date(2020, 1, 1), None]),
        ("time('10:00+02:00'), duration('P1M')", ["10:00:00+02:00", "P1M"]),
        ("$bytes, null", ["b'\\xff'", None]),
    ],
)
def test_no_value_is_changed_to_fit_a_column(connectome, tmp_path, values, expected):
    connectome.load(pd.DataFrame({"pre": ["A", "B"], "post": "C"}))
    each = f"UNWIND [0, 1] AS i WITH i, [{values}][i] AS value"
    given = {"bytes": b"\xff"}
    edit = f"{each} MATCH ({{name: ['A', 'B'][i]}})-[x]->() SET x.value = value"
    connectome.query(edit, write=True, **given)
    for options in ({}, {"query": f"{each} RETURN value", "parameters": given}):
        file = connectome.export(tmp_path / "x.parquet", force=True, **options)[0]
        assert pq.read_table(file)["value"].to_pylist() == expected
    assert connectome.export(tmp_path / "x.graphml")[0].exists()


def test_a_signed_matrix(worm, cli, tmp_path):
    file = tmp_path / "worm.npz"
    refused = cli(worm, "export", file)
    assert (refused.code, file.exists()) == (2, False)
    assert "bouton polarity" in refused.err

    worm.polarity(method="cm")
    expected = worm_scores()
    signs = np.sign(expected["n_pos"] - expected["n_neg"])
    for unsigned in (0, -1):
        done = cli(worm, "export", file, f"--unsigned={unsigned}", "--force")
        assert f"{(signs == 0).sum():,} of 3,638" in done.err
        names = pd.Index(np.load(file)["names"])
        dense = np.zeros((302, 302))
        places = names.get_indexer(expected["pre"]), names.get_indexer(expected["post"])
        dense[places] = expected["synapses"] * signs.replace(0, unsigned)
        assert np.array_equal(scipy.sparse.load_npz(file).toarray(), dense)


def test_a_matrix_loads_as_the_same_wiring(awkward, tmp_path):
    before = weights(awkward), weights(awkward, "GapJunction")
    [file] = awkward.export(tmp_path / "all.npz")
    signs = awkward.links["sign"].fillna(0)
    assert scipy.sparse.load_npz(file).sum() == (awkward.links["weight"] * signs).sum()
    empty(awkward)
    awkward.load(file)
    assert (weights(awkward), weights(awkward, "GapJunction")) == before
    assert awkward.query("MATCH (n:Segment&!Neuron) RETURN n.name AS n")["n"].tolist() == [
        "fragment"
    ]


def test_a_selection(worm, cli, tmp_path):
    file = tmp_path / "ring.parquet"
    assert not cli(worm, "export", file, "--types", "AVA", "PVC", "--min-weight", 5).code
    names = ["AVAL", "AVAR", "PVCL", "PVCR"]
    expected = pd.read_csv(demo.DATA / "connections.csv").rename(columns={"synapses": "weight"})
    expected = expected.query("pre in @names and post in @names and weight >= 5")
    pd.testing.assert_frame_equal(pd.read_parquet(file), expected.reset_index(drop=True))
    assert pd.read_parquet(tmp_path / "ring.neurons.parquet")["name"].tolist() == names
    for suffix in ("csv", "parquet", "graphml", "npz"):
        assert worm.export(tmp_path / f"none.{suffix}", where="false")[0].exists()
        assert worm.export(tmp_path / f"apart.{suffix}", names=["AVAL", "I1L"])[0].exists()


def test_every_table_of_every_result(worm, cli, tmp_path):
    worm.polarity(method="scm")
    worm.strengths("AVA")
    worm.topology(min_weight=10)
    worm.cliques(min_weight=10)
    worm.cavities(min_weight=10)
    for run, result in worm.results():
        for name, table in result.tables().items():
            for suffix, read in (("csv", pd.read_csv), ("parquet", pd.read_parquet)):
                path = tmp_path / f"{run.analysis}-{name}.{suffix}"
                worm.export(path, result=run.analysis, table=name)
                found = read(path)
                assert (list(found), len(found)) == (list(table), len(table))
                for column in table.select_dtypes("number"):
                    wanted = table[column].to_numpy(float, na_value=np.nan)
                    np.testing.assert_allclose(found[column].astype(float), wanted, rtol=1e-6)

    [(first, earlier)], later = worm.results("topology"), worm.topology(min_weight=20)
    assert first.id[:8] in cli(worm, "export", tmp_path / "b.csv", "--result", "topology").err
    worm.export(tmp_path / "a.csv", result=first.id[:8])
    assert pd.read_csv(tmp_path / "a.csv")["cliques"].tolist() == earlier.cliques
    assert pd.read_csv(tmp_path / "b.csv")["cliques"].tolist() == later.cliques

    [file] = worm.export(tmp_path / "signs.graphml", result="polarity")
    assert nx.read_graphml(file)["AWCL"]["AIYL"]["sign"] == -1
    rows = ["--query", "type-matrix", "-p", "types=AVA,AVB"]
    assert not cli(worm, "export", tmp_path / "types.npz", *rows).code
    assert scipy.sparse.load_npz(tmp_path / "types.npz")[0, 0] == 19


def test_what_cannot_be_exported(worm, tmp_path):
    for file, options, cause in [
        ("x.xlsx", {}, "must end in"),
        ("x.csv", {"result": "polarity"}, "no result of polarity"),
        ("x.csv", {"result": "polarity", "types": ["AVA"]}, "one thing at a time"),
        ("x.csv", {"table": "rules"}, "goes with a result"),
        ("x.csv", {"types": ["AVZ"]}, "No cell has the type AVZ"),
        ("x.npz", {"query": "hubs"}, "needs the columns pre, post, weight"),
        (
            "x.npz",
            {"query": "UNWIND [1, 2] AS weight RETURN 'a' AS pre, 'b' AS post, weight"},
            "several rows",
        ),
        ("x.graphml", {"query": "RETURN 'a\\u0001' AS pre, 'b' AS post"}, "control character"),
    ]:
        with pytest.raises(InputError, match=cause):
            worm.export(tmp_path / "out" / file, **options)
    assert list((tmp_path / "out").iterdir()) == []


def test_no_file_is_replaced_unasked_or_in_part(worm, tmp_path, monkeypatch):
    mine = tmp_path / "out/all.neurons.csv"
    mine.parent.mkdir()
    mine.write_text("mine")
    with pytest.raises(RefusedError, match=r"all\.neurons\.csv exists"):
        worm.export(tmp_path / "out/all.csv")

    worm.export(tmp_path / "some.csv")
    with pytest.raises(RefusedError, match=r"some\.transmitters\.csv would pass for a part"):
        worm.export(tmp_path / "some.csv", where="false", force=True)

    def fill_the_disk(table, file):
        file.write_text("a part")
        if "rules" in file.name:
            raise OSError("No space left on device")

    monkeypatch.setattr(writers, "csv", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        worm.export(tmp_path / "out/all.csv", force=True)
    assert (list(mine.parent.iterdir()), mine.read_text()) == ([mine], "mine")
