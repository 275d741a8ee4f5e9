"""The explorer on the real connections of FlyWire's DA1 projection neurons, with their regions."""

import pandas as pd


def test_partners_regions_and_labels(connectome, data, explore, browse):
    cells = pd.read_parquet(data / "fly/flywire783_neurons.parquet")
    edges = pd.read_parquet(data / "fly/flywire783_antennal_lobe_edges.parquet")
    edges = edges[edges["post_root_id"].isin(cells["root_id"][cells["primary_type"] == "DA1_lPN"])]
    cells = cells[cells["root_id"].isin([*edges["pre_root_id"], *edges["post_root_id"]])]
    connectome.load(edges, cells)
    connectome.polarity()
    site, facts = explore(connectome), cells.set_index("root_id")

    left = edges[edges["neuropil"] == "AL_L"]
    expected = left.groupby(left["pre_root_id"].map(facts["primary_type"]))["syn_count"].sum()
    shown = site.table("/type", "inputs", name="DA1_lPN", region="AL_L").dropna(subset="type")
    assert shown.set_index("type")["weight"].to_dict() == expected.to_dict()

    pairs = edges.groupby(["pre_root_id", "post_root_id"])["syn_count"].sum()
    pre, post = pairs.idxmax()
    page = browse.visit(site, f"/search?q={post}")
    first = page.locator("#inputs tbody tr").first.locator("td").all_inner_texts()
    assert first[:4] == [str(pre), *facts.loc[pre, ["primary_type", "side"]], str(pairs.max())]
    assert "AL_" in first[-1]
    browse.visit(site, f"/cell/network?name={post}")
    page.locator("figure svg a", has_text=facts.loc[pre, "primary_type"]).first.click()
    page.wait_for_url("**grow=7205759*")
