"""Cells have roiInfo and a true property for each region, as in neuPrint."""

import json
from collections import Counter

import pandas as pd


def test_they_are_the_sums_over_connections_and_follow_the_source(connectome, tmp_path):
    rows = [("a", "b", "AL_R", 3), ("a", "b", "a'L(R)", 4), ("b", "a", "AL_R", 5)]
    rows += [("a", "a", "AL_R", 1), ("c", "b", "UNASGD", 2), ("b", "d", "type", 6)]
    file, edges = (
        tmp_path / "edges.csv",
        pd.DataFrame(rows, columns=["pre", "post", "roi", "weight"]),
    )
    edges.to_csv(file, index=False)
    connectome.load(file, pd.DataFrame({"name": list("abcd"), "type": "T"}))

    expected = Counter()
    for pre, post, region, weight in rows:
        if region != "UNASGD":
            expected.update({(pre, region, "pre"): weight, (post, region, "post"): weight})
    cells = connectome.query(
        "MATCH (n:Neuron WHERE n.roiInfo IS NOT NULL) RETURN n.name, n.roiInfo"
    )
    assert expected == Counter(
        {
            (name, region, end): count
            for name, text in cells.to_numpy()
            for region, counts in json.loads(text).items()
            for end, count in counts.items()
        }
    )

    def where(condition):
        return set(connectome.query(f"MATCH (n:Neuron) WHERE {condition} RETURN n.name")["n.name"])

    assert where("n.AL_R") == where("n.`a'L(R)`") == {"a", "b"}
    assert where("n.type = 'T'") == set("abcd")
    edges.replace("AL_R", "AL_L").to_csv(file, index=False)
    connectome.refresh()
    assert (where("n.AL_R"), where("n.AL_L")) == (set(), {"a", "b"})
