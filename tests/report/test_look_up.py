"""Looking up a neuron in the report, against the library's queries."""

import pandas as pd
import pytest

from bouton.report.page import look_up

SIGNS = {1: "+ excitatory", -1: "− inhibitory", 0: "unsigned"}
IDS = [str(720575940602398473 + 1000 * i) for i in range(5)]


def find(page, text):
    page.fill("input[type=search]", text)
    page.keyboard.press("Enter")


def shown(page, heading, nth=0):
    """A whole table of the cell's page, as text."""
    part = page.locator("article", has=page.locator("h4", has_text=heading)).nth(nth)
    if part.locator(".more").is_visible():
        part.locator(".more").click()
    header, *rows = part.locator("tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )
    return pd.DataFrame(rows, columns=header)


def test_a_neurons_partners_signs_and_cavities(worm, tab):
    worm.polarity()
    runs = [worm.cavities(min_weight=10), worm.cavities(min_weight=12, side="left")]
    worm.query(
        "MATCH (:Neuron {name: 'AVAL'})-[c:ConnectsTo]->(:Neuron {name: 'DA5'}) SET c.sign = -1",
        write=True,
    )
    page = tab.page
    page.goto(worm.report().path.as_uri() + "#cell=AVAR")
    assert page.inner_text(".cell h3") == "AVAR"
    assert "did not select the cell" in page.inner_text(".cell")
    find(page, "ava")
    assert page.locator(".matches a").all_text_contents() == ["AVAL", "AVAR"]
    find(page, "aval")
    for direction in ("inputs", "outputs"):
        table, expected = shown(page, direction), worm.query(direction, name="AVAL")
        assert table["Partner"].tolist() == expected["partner"].tolist()
        assert table["Weight"].astype(int).tolist() == expected["weight"].tolist()
        assert table["Sign"].tolist() == expected["sign"].fillna(0).map(SIGNS).tolist()
        shares = table["Share"].str[:-1].astype(float).tolist()
        assert shares == pytest.approx((100 * expected["share"]).tolist(), abs=0.051)
    assert table.set_index("Partner").loc["DA5", ["Sign", "Basis"]].tolist() == [
        SIGNS[-1],
        "manual",
    ]
    [heading] = page.locator("h4", has_text="Cavities (min weight 10)").all_text_contents()
    key = runs[0].summary()["complex"]
    table = shown(page, heading)
    expected = worm.query("neuron-cavities", name="AVAL", complex=key)
    assert table["Key"].tolist() == expected["key"].tolist() != []
    counts = expected[["excitatory", "inhibitory", "unsigned"]].to_numpy().tolist()
    assert table[["Excitatory", "Inhibitory", "Unsigned"]].astype(int).to_numpy().tolist() == counts
    assert table["Cells"].str.split(", ").tolist() == expected["cells"].tolist()

    page.locator("article").first.get_by_role("button", name="Partner").click()
    by_name = sorted(worm.query("inputs", name="AVAL")["partner"])
    assert shown(page, "Inputs")["Partner"][:5].tolist() == by_name[:5]
    page.click("article a:text-is('PVCL')")
    page.wait_for_selector(".cell h3:text-is('PVCL')")
    page.go_back()
    page.wait_for_selector(".cell h3:text-is('AVAL')")
    assert "majority: most matching rules agree" in page.inner_text(".cell")
    for text, names in (("VB02", ["VB2"]), ("as?", ["AS1", "AS2"]), ("AV*L", ["AVAL", "AVBL"])):
        find(page, text)
        assert page.locator(".matches a").all_text_contents()[:2] == names
    find(page, "nothing")
    assert "No cell in this report" in page.inner_text(".matches")
    assert (tab.errors, tab.outside) == ([], [])


def test_a_large_connectome_says_so_and_carries_one_type(connectome, tab, monkeypatch):
    ring = pd.DataFrame({"pre": IDS, "post": IDS[1:] + IDS[:1], "weight": [5, 6, 7, 8, 9]})
    cells = {"name": IDS, "type": ["DA1_lPN", *["LN1"] * 4], "side": "left", "post": 90}
    connectome.load(
        ring,
        pd.DataFrame(cells).assign(predictedNt="gaba", predictedNtConfidence=0.9),
        species="fly",
    )
    connectome.query(
        "MATCH (a:Segment {name: $a}), (b:Segment {name: $b}) "
        "CREATE (b)-[:GapJunction {weight: 2}]->(a)",
        write=True,
        a=IDS[0],
        b=IDS[2],
    )
    connectome.polarity()
    connectome.cavities()
    monkeypatch.setattr(look_up, "MOST_CARRIED", 10)
    page = tab.page
    page.goto(connectome.report().path.as_uri())
    assert "too large for a report to carry" in page.inner_text("#look-up")
    assert not page.locator("input[type=search]").count()

    page.goto(connectome.report(around="DA1_lPN").path.as_uri())
    assert "Only the cells of DA1_lPN" in page.inner_text("#look-up")
    page.click(f".matches a:text-is('{IDS[0]} (DA1_lPN, left)')")
    page.wait_for_selector(".cell h3")
    assert "transmitter GABA (predicted, confidence 0.90)" in page.inner_text(".cell")
    inputs = [[IDS[4], "LN1", "left", "9", "10.0%", SIGNS[-1], "transmitter"]]
    assert shown(page, "Inputs").to_numpy().tolist() == inputs
    assert shown(page, "Gap junctions").to_numpy().tolist() == [[IDS[2], "LN1", "left", "2"]]
    assert shown(page, "Cavities")["Inhibitory"].tolist() == ["5"]
    assert page.locator("article a").all_text_contents() == [f"{IDS[0]} (DA1_lPN, left)"]
    page.wait_for_selector("#polarity-around >> text=LN1 left …399473")
    assert (tab.errors, tab.outside) == ([], [])

    assert 'id="look-up"' not in connectome.report(look_up=False).path.read_text()
