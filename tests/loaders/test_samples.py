"""Every real sample, against what the standard library and openpyxl make of it."""

import ast
import csv
import gzip
import json
import re
from collections import Counter, defaultdict
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from bouton.errors import InputError

COOK = "worm/published/SI 5 Connectome adjacency matrices, corrected July 2020.xlsx"


def rows(path, delimiter=","):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        found = csv.DictReader(file, delimiter=delimiter)
        return [{name: cell.strip() for name, cell in row.items()} for row in found]


def sheet(path, name=None):
    book = openpyxl.load_workbook(path, read_only=True, data_only=True)
    found = list((book[name] if name else book.worksheets[0]).values)
    book.close()
    return found


def unpadded(name):
    return re.sub(r"^([A-Z]{2})0", r"\1", name.strip())


def added(triples):
    total = Counter()
    for pre, post, weight in triples:
        total[unpadded(pre), unpadded(post)] += int(weight)
    return dict(+total)


def undirected(weights):
    return {
        (min(pair), max(pair)): max(weight, weights.get(pair[::-1], 0))
        for pair, weight in weights.items()
    }


def test_every_sample_is_named_in_this_file(data):
    source = Path(__file__).read_text(encoding="utf-8")
    samples = [*(data / "formats").iterdir(), *(data / "worm/published").iterdir()]
    assert [path.name for path in samples if path.name not in source] == []


def test_cave_synapses(load, data):
    given = rows(path := data / "formats/cave_synapses_user_export.csv")
    loaded = load(path)
    assert loaded.pairs() == Counter((r["pre_pt_root_id"], r["post_pt_root_id"]) for r in given)
    assert (len(loaded["connections"]), loaded.reading.dataset) == (89, "FlyWire")
    types = {r["post_pt_root_id"]: r["target_cell_type"] or None for r in given}
    assert {name: loaded.cells("cells")[name]["type"] for name in types} == types
    glomeruli = {(r["pre_pt_root_id"], r["glomerulus"] or None) for r in given}
    assert {(row["pre"], row["glomerulus"]) for row in loaded["connections"]} == glomeruli


@pytest.mark.parametrize(
    ("name", "kind", "count", "columns"),
    [
        ("codex_classification.csv.gz", "neurons", 200, {"side": "side", "class": "class"}),
        ("codex_consolidated_cell_types.csv", "cells", 200, {"primary_type": "type"}),
        ("codex_visual_neuron_types.csv", "cells", 9, {"type": "type", "side": "side"}),
        ("hemibrain_v1.0_traced-neurons.csv", "neurons", 200, {"instance": "instance"}),
        ("hemibrain_meta_file5.csv", "neurons", 200, {"type": "type", "notes": "notes"}),
    ],
)
def test_neuron_tables(load, data, name, kind, count, columns):
    given, loaded = rows(data / "formats" / name), load(data / "formats" / name)
    assert list(loaded) == [kind]
    cells = loaded.cells(kind)
    assert len(cells) == len(given) == count
    for row in given:
        cell = cells[row.get("root_id") or row["bodyId"]]
        assert cell["neuron"]
        assert [cell[to] for to in columns.values()] == [row[c] or None for c in columns]


def test_a_neuron_tables_pre_and_post_are_counts(load, data):
    cell = load(data / "formats/hemibrain_meta_file5.csv").cells()["200326126"]
    assert repr((cell["pre"], cell["post"], cell["cropped"])) == "(395, 1068, False)"


def test_codex_transmitters(load, data):
    path = data / "formats/codex_neurons.csv.gz"
    cells = load(path).cells()
    names = {"ACH": "ACh", "GLUT": "Glu", "GABA": "GABA", "DA": "dopamine", "SER": "serotonin"}
    assert len(cells) == 200
    for row in rows(path):
        cell = cells[row["root_id"]]
        found = [cell[f"predictedNt{part}"] for part in ("", "Confidence", "Margin")]
        if not row["nt_type"]:
            assert found == [None, None, None]
            continue
        chances = {name: float(value) for name, value in row.items() if name.endswith("_avg")}
        margin = chances.pop(f"{row['nt_type'].lower()}_avg") - max(chances.values())
        assert found == [names[row["nt_type"]], float(row["nt_type_score"]), pytest.approx(margin)]


def test_codex_web_export(load, data):
    first, second, third = load(data / "formats/codex_web_ui_connections.csv")["connections"]
    assert [row["weight"] for row in (first, second, third)] == [24, 13, 12]
    assert json.loads(second["roiInfo"]) == {
        region: {"post": count}
        for region, count in {"MB_VL_L": 1, "SLP_L": 6, "LH_L": 2, "SCL_L": 4}.items()
    }
    assert sum(part["post"] for part in json.loads(third["roiInfo"]).values()) == 11
    assert "UNASGD" not in third["roiInfo"]
    assert (first["nt_type"], third["nt_type"]) == ("dopamine", "serotonin")


def test_flywires_glia_are_not_neurons_and_no_list_of_neurons(load, data):
    path = data / "formats/flywire_annotations_file2.tsv"
    loaded = load(path)
    assert list(loaded) == ["cells"]
    found = {(c["name"], c["neuron"], c["supervoxel_id"]) for c in loaded["cells"]}
    assert found == {(r["root_id"], False, int(r["supervoxel_id"])) for r in rows(path, "\t")}
    cell = loaded.cells("cells")["720575940621522189"]
    assert repr((cell["nucleus_id"], cell["predictedNt"])) == "(5717891, 'ACh')"


def test_types_with_several_weights_ask_for_the_columns(load, data):
    path = data / "formats/flywire_type_to_type.csv"
    with pytest.raises(InputError, match=r"from type, to type.*--pre, --post and --weight"):
        load(path)
    with pytest.raises(InputError, match=r"connections total.*synapses total.*--weight"):
        load(path, pre="from type", post="to type")
    loaded = load(path, pre="from type", post="to type", weight="synapses total")
    expected = {(r["from type"], r["to type"]): int(r["synapses total"]) for r in rows(path)}
    assert loaded.pairs() == expected


def test_19_digit_ids_ask_for_the_columns_and_keep_every_digit(load, data):
    given = rows(path := data / "formats/hazard_19_digit_ids.csv")
    with pytest.raises(InputError, match="--pre, --post"):
        load(path)
    loaded = load(path, pre="root_id", post="analysis_body_id")
    assert loaded.pairs() == added(
        (r["root_id"], r["analysis_body_id"], r["n_synapses"]) for r in given
    )
    kept = {(row["post"], row["source_root_id"]) for row in loaded["connections"]}
    assert kept == {(r["analysis_body_id"], int(r["source_root_id"])) for r in given}


def test_microns_has_a_row_a_synapse(load, data):
    path = data / "formats/microns_pinky_synapses.csv"
    assert load(path).pairs() == Counter((row["pre"], row["post"]) for row in rows(path))


def test_neuprints_nested_regions_are_not_added(load, data):
    given = rows(path := data / "formats/neuprint_fetch_simple_connections.csv")
    loaded = load(path)
    found = {(c["pre"], c["post"]): c for c in loaded["connections"]}
    assert len(found) == 200
    for row in given:
        connection = found[row["bodyId_pre"], row["bodyId_post"]]
        assert connection["weight"] == int(row["weight"])
        assert json.loads(connection["roiInfo"]) == ast.literal_eval(row["conn_roiInfo"])
        assert loaded.cells("cells")[row["bodyId_post"]]["instance"] == row["instance_post"]


def test_neuprintr_inputs(load, data):
    given = rows(path := data / "formats/neuprintr_synapses.csv")
    loaded = load(path, synapses=True)
    assert {row["prepost"] for row in given} == {"1"}
    assert loaded.pairs() == Counter((row["partner"], row["bodyid"]) for row in given)
    found = Counter((s["post"], s["postX"], s["confidence"]) for s in loaded["synapses"])
    assert found == Counter((r["bodyid"], float(r["x"]), float(r["confidence"])) for r in given)


def test_neuprintr_synapses_seen_from_both_sides_count_once(load, data):
    given = pd.read_parquet(path := data / "fly/hemibrain_lc_lobula_synapses.parquet")
    columns = [given[name].tolist() for name in ("prepost", "bodyid", "partner", "connector_id")]
    synapses = {(b, a, c) if way else (a, b, c) for way, a, b, c in zip(*columns, strict=True)}
    assert len(synapses) == 170_455 < len(given)
    assert load(path).pairs() == Counter((str(pre), str(post)) for pre, post, _ in synapses)


def test_larva_annotations(load, data):
    path = data / "formats/winding_annotations.csv"
    expected = {
        (row[f"{side}_id"], side, row["celltype"])
        for row in rows(path)
        for side in ("left", "right")
        if row[f"{side}_id"] != "no pair"
    }
    assert {(c["name"], c["side"], c["type"]) for c in load(path)["cells"]} == expected
    assert len(expected) == 372


def test_larva_matrix(load, data):
    loaded = load(path := data / "formats/winding_matrix_30x30.csv")
    expected = added((r[""], post, float(r[post])) for r in rows(path) for post in r if post)
    assert loaded.pairs() == expected
    assert (expected["29", "8419602"], expected["8419602", "29"]) == (9, 6)
    assert len(loaded["cells"]) == 30


def test_varshney(load, data):
    loaded = load(path := data / "worm/published/NeuronConnectFormatted.xlsx")
    weights = loaded.pairs()
    assert (len(weights), sum(weights.values())) == (2194, 6394)
    assert weights == added(row.values() for row in rows(data / "worm/connections_varshney.csv"))
    gaps = added((a, b, count) for a, b, kind, count in sheet(path)[1:] if kind == "EJ")
    assert loaded.pairs("gap_junctions") == undirected(gaps)


def test_witvliet(load, data):
    loaded = load(path := data / "worm/published/witvliet_2020_7 adult.xlsx")
    by_kind = defaultdict(list)
    for pre, post, kind, count in sheet(path)[1:]:
        by_kind[kind].append((pre, post, count))
    assert loaded.pairs() == added(by_kind["chemical"])
    assert loaded.pairs("gap_junctions") == undirected(added(by_kind["electrical"]))
    assert (len(loaded["connections"]), len(loaded["gap_junctions"])) == (2202, 291)
    assert_only_neurons_are_neurons(loaded, data)


def assert_only_neurons_are_neurons(loaded, data):
    neurons = {row["neuron"] for row in rows(data / "worm/neurons.csv")}
    wired = {n for kind in ("connections", "gap_junctions") for p in loaded.pairs(kind) for n in p}
    others = {cell["name"] for cell in loaded["cells"] if not cell["neuron"]}
    assert others & wired == wired - neurons
    assert not others & neurons


def test_cooks_edge_list(load, data):
    loaded = load(path := data / "worm/published/herm_full_edgelist.csv")
    by_kind = defaultdict(list)
    for row in rows(path):
        by_kind[row["Type"]].append((row["Source"], row["Target"], row["Weight"]))
    assert loaded.pairs() == added(by_kind["chemical"])
    assert loaded.pairs("gap_junctions") == undirected(added(by_kind["electrical"]))
    assert "differ for 13" in loaded.notes
    assert_only_neurons_are_neurons(loaded, data)


def test_cooks_workbook_asks_for_the_sheet(load, data):
    with pytest.raises(InputError, match=r"two sexes.*--sheet.*'male chemical'"):
        load(data / COOK)


@pytest.mark.parametrize(("sex", "connections"), [("hermaphrodite", 4879), ("male", 5306)])
def test_cooks_matrices(load, data, sex, connections):
    def matrix(name):
        cells = sheet(data / COOK, f"{sex} {name}")
        return added(
            (row[2], post, weight)
            for row in cells[3:]
            for post, weight in zip(cells[2][3:], row[3:], strict=False)
            if row[2] and post and weight
        )

    loaded = load(data / COOK, sheet=sex)
    assert loaded.pairs() == matrix("chemical")
    assert len(loaded["connections"]) == connections
    assert loaded.pairs("gap_junctions") == undirected(matrix("gap jn symmetric"))
    assert loaded.reading.dataset == f"Cook 2019 {sex}"
    one_sheet = load(data / COOK, sheet=f"{sex} gap jn asymmetric")
    assert "connections" not in one_sheet
    assert one_sheet.pairs("gap_junctions") == undirected(matrix("gap jn asymmetric"))
    if sex == "hermaphrodite":
        assert_only_neurons_are_neurons(loaded, data)
    else:
        marks = {name: cell["neuron"] for name, cell in loaded.cells("cells").items()}
        assert [marks[n] for n in ("CA1", "R1AL", "R1stR", "dglL1")] == [True, True, False, False]


def test_fenyves_alone_gives_connections_expression_and_rules(load, data):
    loaded = load(path := data / "worm/published/journal.pcbi.1007974.s003.xlsx")

    def table(name):
        return [tuple(row.values()) for row in rows(data / "worm" / f"{name}.csv")]

    assert list(loaded) == ["connections", "transmitters", "receptors", "rules"]
    assert loaded.pairs() == added(table("connections"))
    assert (len(loaded.pairs()), sum(loaded.pairs().values())) == (3638, 20_589)
    released = {(r["cell"], r["transmitter"], r["role"]) for r in loaded["transmitters"]}
    assert released == set(table("nt_expression"))
    assert set(loaded.pairs("receptors")) == set(table("receptor_expression"))
    assert loaded.pairs("rules") == {(nt, gene): int(sign) for nt, gene, sign in table("rules")}
    assert list(load(path, sheet="rules")) == ["rules"]
    with pytest.raises(InputError, match="take one with --sheet: connections, transmitters"):
        load(path, kind="rules")
    assert list(load(path, sheet="1. NT expr")) == ["transmitters"]


@pytest.mark.filterwarnings("ignore:Unknown extension")  # openpyxl, on the sheet's formatting
def test_wang(load, data):
    loaded = load(path := data / "worm/published/elife-95402-supp2-v1.xlsx")
    names = {"DA": "dopamine", "5-HT": "serotonin"}
    expected = set()
    for row in openpyxl.load_workbook(path).active["A5:W306"]:
        for label in filter(None, (cell.value for cell in row[20:])):
            word = label.strip("* ").split()[0]
            # The loader goes by the comments. This goes by the grey fill of unc-47 or cat-1.
            packs = row[7 if word == "GABA" else 8].fill.fgColor.tint < -0.1
            if "nknown" not in label and word != "male" and (packs or "(uptake)" not in label):
                expected.add((row[2].value.split("/")[0], names.get(word, word)))
    assert set(loaded.pairs("transmitters")) == expected
    assert {("DB1", "ACh"), ("DB3", "ACh"), ("RIML", "tyramine")} < expected
    assert {cell for cell, _ in expected} < {r["neuron"] for r in rows(data / "worm/neurons.csv")}
    assert not {("AVFL", "GABA"), ("AIML", "serotonin"), ("VB2", "betaine")} & expected
    marks = {(r["cell"], r["transmitter"]): (r["uptake"], r["dim"]) for r in loaded["transmitters"]}
    assert (marks["RIH", "serotonin"], marks["ADFL", "serotonin"]) == (
        (True, False),
        (False, False),
    )


def test_cengen(load, data):
    path = data / "worm/published/cengen_021821_medium_threshold2.csv.gz"
    expected = {}
    for row in rows(path):
        gene = row["gene_name"]
        levels = {unpadded(label): float(level) for label, level in list(row.items())[3:]}
        levels["AWC"] = (levels.pop("AWC_ON") + levels.pop("AWC_OFF")) / 2
        expected |= {(label, gene): level for label, level in levels.items() if level}
    assert load(path).pairs("receptors") == expected
    assert len({label for label, _ in expected}) == 127


def test_gml_with_repeated_edges(load, data):
    loaded = load(data / "topology/celegansneural.gml")
    text = (data / "topology/celegansneural.gml").read_text()
    label = dict(re.findall(r'id (\d+)\s+label "(\d+)"', text))
    edges = re.findall(r"source (\d+)\s+target (\d+)\s+value (\d+)", text)
    assert loaded.pairs() == added((label[a], label[b], weight) for a, b, weight in edges)
    assert (len(loaded["cells"]), len(loaded["connections"])) == (297, 2345)
