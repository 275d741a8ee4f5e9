import json

import numpy as np
import pandas as pd
import pytest

from bouton.cypher import library
from bouton.errors import InputError
from tests.support import contents, explain, value

PLAIN = """
MATCH {pattern} WHERE cell.type IS NOT NULL
WITH cell.type AS type, coalesce(cell.side, '') AS side, partner, c.weight AS weight
WITH type, side, partner.name AS partner, max(weight) AS sMax, sum(weight) AS sSum,
     sum(CASE WHEN weight >= 10 THEN weight ELSE 0 END) AS sSumFiltered, count(*) AS cells
WHERE sSum >= $least
RETURN type, side, partner, sMax, sSum, sSumFiltered, cells,
       CASE WHEN sMax >= 10 THEN 's_max' WHEN sSum >= 10 THEN 's_sum only' ELSE 'weak' END AS class
ORDER BY type, side, partner
"""
STORED = """
MATCH (g:CellGroup)-[t:{link}]->(partner)
RETURN g.type AS type, coalesce(g.side, '') AS side, partner.name AS partner, t.sMax AS sMax,
       t.sSum AS sSum, t.sSumFiltered AS sSumFiltered, t.cells AS cells, t.class AS class
ORDER BY type, side, partner
"""
PATTERNS = {
    "Targets": "(cell)-[c:ConnectsTo]->(partner)",
    "ReceivesFrom": "(cell)<-[c:ConnectsTo]-(partner)",
}


def plain(connectome, link="Targets", least=0):
    return connectome.query(PLAIN.format(pattern=PATTERNS[link]), least=least)


def stored(connectome, link="Targets"):
    return connectome.query(STORED.format(link=link))


def load(connectome, folder, cells, edges):
    neurons = cells[cells.neuron].drop(columns="neuron").rename(columns={"name": "neuron"})
    neurons.astype({"neuron": "str"}).to_parquet(folder / "neurons.parquet", index=False)
    edges.astype({"pre": "str", "post": "str"}).to_parquet(folder / "edges.parquet", index=False)
    connectome.load(folder / "neurons.parquet", folder / "edges.parquet")


def test_the_hemibrain_equals_a_plain_aggregation(connectome, real, tmp_path):
    load(connectome, tmp_path, *real["hb_lc"])
    result = connectome.strengths()
    pd.testing.assert_frame_equal(stored(connectome), plain(connectome))
    assert len(result.groups) == 47
    assert value(connectome, "MATCH (g:CellGroup {type: 'LC10'}) RETURN g.threshold") == 11


def test_the_larva_equals_a_plain_aggregation(connectome, real, data, tmp_path):
    load(connectome, tmp_path, *real["larva"])
    connectome.strengths()
    pd.testing.assert_frame_equal(stored(connectome), plain(connectome, least=5))
    total = value(connectome, "MATCH (g:CellGroup {minSum: 5}) RETURN sum(g.partners)")
    assert total == len(plain(connectome))

    expected = pd.read_csv(data / "fly/expected_cutoffs.csv").query("group == 'CN|left'")
    cutoffs = connectome.query("cutoffs", type="CN", side="left", population="all")
    for name in ("strength", "partners", "knot"):
        assert cutoffs[name].tolist() == expected[name].tolist()
    assert cutoffs.powerLawStart.tolist() == expected.start.tolist()
    np.testing.assert_allclose(cutoffs.exponent, expected.exponent, atol=0.01)
    assert set(cutoffs.powerLawVerdict) == {"untested"}


def test_a_run_leaves_nothing_of_one_whose_groups_it_takes_over(worm):
    worm.strengths(by="kind", pool_sides=True)
    before = contents(worm)
    tested = "MATCH (c:Cutoff) RETURN count(c.powerLawP)"
    assert value(worm, tested) == 0
    worm.strengths(by="kind", pool_sides=True, where="true", lateral="AV", test_power_laws=True)
    assert value(worm, tested) > 0
    worm.strengths(by="kind", pool_sides=True)
    assert contents(worm) == before


def test_runs_stand_side_by_side(worm, cli):
    assert cli(worm, "strengths").code == 0
    run = cli(worm, "strengths", "AVA", "AVB", "--json")
    assert [group["group"] for group in json.loads(run.out)["groups"]] == ["AVA"] * 2 + ["AVB"] * 2
    inputs = cli(worm, "strengths", "AVA", "--direction", "inputs", "--side", "left")
    assert inputs.out.startswith("Inputs of 1 group by type")

    wanted = plain(worm).query("sSum >= 5 or type in ['AVA', 'AVB']").reset_index(drop=True)
    pd.testing.assert_frame_equal(stored(worm), wanted)
    wanted = plain(worm, "ReceivesFrom").query("type == 'AVA' and side == 'left'")
    pd.testing.assert_frame_equal(stored(worm, "ReceivesFrom"), wanted.reset_index(drop=True))
    assert value(worm, "MATCH (g:CellGroup {minSum: 0}) RETURN count(*)") == 5
    eight = "MATCH (g:CellGroup) RETURN collect(DISTINCT COUNT { (g)-[:HasCutoff]->() })"
    assert value(worm, eight) == [8]

    before = contents(worm)
    assert cli(worm, "strengths", "AVD", "--strong", 3, "--no-write").code == 0
    assert cli(worm, "refresh").code == 0
    assert contents(worm) == before

    mistyped = cli(worm, "strengths", "AVAA")
    assert mistyped.code == 2 and "The nearest are: AVA" in mistyped.err
    with pytest.raises(InputError, match="No selected cell has a bin"):
        worm.strengths(by="bin")
    with pytest.raises(InputError, match="min_sum"):
        worm.strengths(min_sum=-1)


def test_groups_by_a_property_that_a_user_added(worm):
    worm.query("MATCH (n:Neuron) SET n.`my bin` = size(n.name) % 2", write=True)
    for kind in ("VB", "VA"):
        worm.strengths(kind, by="my bin")
    groups = worm.query(
        "MATCH (g:CellGroup) RETURN g.selection AS of, g.value AS bin, g.cells AS cells, "
        "g.type AS type ORDER BY of, bin"
    )
    assert groups.drop(columns="type").to_numpy().tolist() == [
        ['{"types":["VA"]}', "0", 3],
        ['{"types":["VA"]}', "1", 9],
        ['{"types":["VB"]}', "0", 2],
        ['{"types":["VB"]}', "1", 9],
    ]
    assert groups.type.isna().all()


def test_a_threshold_is_known_through_a_selection(worm):
    assert worm.strengths("ASE", side="left", min_weight=4, write=False).threshold == 4
    worm.query("MATCH ()-[c:ConnectsTo WHERE c.weight < 5]->() DELETE c", write=True)
    region = json.dumps({"ring": {"post": 1}})
    worm.query("MATCH ()-[c:ConnectsTo]->() SET c.roiInfo = $region", region=region, write=True)
    result = worm.strengths(region="ring", write=False)
    assert (result.threshold, result.partners.s_max.max()) == (5, 1)


@pytest.mark.parametrize("direction", ["outputs", "inputs"])
def test_strong_partners_and_their_signs(worm, direction):
    worm.query("MATCH ()-[c:ConnectsTo]->() SET c.sign = [1, -1, null][c.weight % 3]", write=True)
    for pool_sides in (False, True):
        worm.strengths("AVA", direction=direction, pool_sides=pool_sides)
    part = worm.subgraph()
    ends = ["cell", "partner"] if direction == "outputs" else ["partner", "cell"]
    edges = part.to_frame().set_axis([*ends, "weight"], axis=1).astype(dict.fromkeys(ends, "str"))
    for side, cells in (("left", ["AVAL"]), ("both", ["AVAL", "AVAR"])):
        own = edges[edges.cell.isin(cells)]
        by_sign = own.groupby(["partner", own.weight % 3]).weight.sum().unstack(fill_value=0)
        by_sign = by_sign[by_sign.sum(axis=1) >= 10]
        shares = by_sign.div(by_sign.sum(axis=1), axis=0)
        found = worm.query("strong-partners", type="AVA", side=side, direction=direction, limit=99)
        assert found.sSum.is_monotonic_decreasing and len(found) > 5
        found = found.set_index("partner").sort_index()
        assert found.index.tolist() == by_sign.index.tolist()
        np.testing.assert_array_equal(found[["excitatory", "inhibitory", "unsigned"]], by_sign)
        assert found.sign.fillna(0).tolist() == (1 * (shares[0] > 0.5) - (shares[1] > 0.5)).tolist()

    for name in ("strong-partners", "cutoffs"):
        query = library.find(name)
        plan = explain(worm, query.cypher, query.bind({"type": "AVA"}))
        assert "NodeIndexSeek" in str(plan) and "Scan" not in str(plan)


def test_a_threshold_is_rounded_up_for_counts_alone(connectome):
    wiring = pd.DataFrame({"pre": "a", "post": list("bcde"), "weight": [0.25, 0.75, 1.75, 3]})
    connectome.load(wiring)
    for least in (0, 0.5, 1, 1.5):
        result = connectome.strengths(by="name", min_weight=least)
        assert result.summary()["threshold"] == least
        assert (f"thresholded at {least}:" in str(result)) == (least > 0)
        assert value(connectome, "MATCH (g:CellGroup {value: 'a'}) RETURN g.threshold") == least
    assert result.partners.s_max.tolist() == [3, 1.75]
    assert connectome.strengths(by="name", min_weight=2.5, write=False).threshold == 3
