"""A query that reads roiInfo with APOC is answered with plain Cypher that does the same."""

import pandas as pd
import pytest

from bouton.errors import InputError

MATCH = "MATCH ()-[c:ConnectsTo]->() "
MAP = "apoc.convert.fromJsonMap(c.roiInfo)"


def test_the_suggested_cypher_gives_the_counts(connectome):
    regions = [
        '{"AL_R": {"post": 3, "pre": 1}, "a\'L(R)": {"pre":2,"post":4}}',
        '{"R": {"post": 5}}',
    ]
    connectome.load(
        pd.DataFrame({"pre": ["a", "b"], "post": "c", "weight": [7, 5], "roiInfo": regions})
    )
    expected = {
        f"RETURN {MAP}.AL_R.post AS x": {3},
        f"RETURN {MAP}[\"a'L(R)\"]['pre'] AS x": {2},
        f"WITH {MAP} AS roi WHERE roi.R.post > 2 RETURN roi.`R`.post AS x": {5},
        f"WITH {MAP} AS roi UNWIND keys(roi) AS k RETURN k + toInteger(roi[k].post) AS x": {
            *("AL_R3", "a'L(R)4", "R5")
        },
    }
    for ending, values in expected.items():
        with pytest.raises(InputError, match="does the same") as refusal:
            connectome.query(MATCH + ending)
        plain = str(refusal.value).rpartition("\n\n")[2]
        assert set(connectome.query(plain)["x"].dropna()) == values

    with pytest.raises(InputError, match="a region's count is") as refusal:
        connectome.query(f"{MATCH} RETURN {MAP}")
    _, count, _, listed = str(refusal.value).split("\n\n")[-4:]
    rows = connectome.query(f"MATCH ({{name: 'a'}})-[n:ConnectsTo]->() RETURN {count}, {listed}")
    assert [rows.iloc[0, 0], list(rows.iloc[0, 1])] == [3, ["AL_R", "a'L(R)"]]
