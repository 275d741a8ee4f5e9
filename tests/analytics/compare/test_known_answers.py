"""Published figures, on real data."""

import numpy as np
import pandas as pd
import pytest

from bouton import loaders
from bouton.analytics.compare import Options, compare, compare_sides
from bouton.analytics.compare.similarity import nearest, profiles
from tests.analytics.compare import support


@pytest.fixture(scope="module")
def flywire(data):
    return support.flywire(data)


def test_witvliets_labels(data):
    worms = [
        support.made(f"worm{n}", support.witvliet_edges(data, n), species="worm")
        for n in support.WORMS
    ]
    table = compare(worms, Options(ages=support.AGES, topology=False)).table
    both = support.witvliet_labels(data).merge(table, how="left")
    assert len(both) == 3122
    # Only one worm has CANR, so its one connection is compared with nothing.
    assert both.loc[both["stability"].isna(), "post"].tolist() == ["CANR"]
    assert (both["published"] == both["stability"]).sum() == 3114


def test_flywires_two_sides(flywire):
    found = compare_sides(flywire)
    [row] = found.agreement.to_dict("records")
    assert found.coverage["groups_matched"].tolist() == [8429, 8429]
    assert (row["connections"], row["other_connections"], row["both"]) == (237912, 259841, 169117)
    assert (round(row["correlation"], 3), round(row["log_correlation"], 3)) == (0.982, 0.834)
    assert (row["reliable_90"], row["reliable_99"]) == (25, 92)


def test_flywire_beside_the_partial_hemibrain(flywire, data):
    hemibrain = support.hemibrain(data)
    found = compare([flywire, hemibrain], Options(topology=False))
    assert found.by == "type"
    assert found.coverage["partial"].tolist() == [False, True]
    assert found.coverage["threshold"].tolist() == [5, 5]
    assert "hardly any connection between the two sides" in found.notes[0]
    # The neuron table lists the Kenyon cells, but the download has next to nothing of them.
    assert not found.table["post"].str.startswith("KC").any()
    assert "KCg-m" in set(found.unmatched.query("connectome == 'hemibrain'")["name"])

    edges = pd.read_csv(data / "fly/hemibrain_partial_edges.csv.gz", dtype=str)
    cells = hemibrain.cells.set_index("name")
    pre, post = (cells.loc[edges[end]].reset_index() for end in ("bodyId_pre", "bodyId_post"))
    weight = edges["weight"].astype(int)
    crossing = (pre["side"] + post["side"]).isin(["leftright", "rightleft"])
    chosen = (pre["type"] == "ER4d") & (post["type"] == "EPG") & ~crossing & (weight >= 5)
    row = found.table.query("pre == 'ER4d' and post == 'EPG'")
    assert row["hemibrain"].tolist() == [weight[chosen].sum()]


def test_the_nearest_right_cell_has_the_same_type(flywire):
    kind, names = pd.factorize(flywire.cells["type"])
    rows = profiles(flywire.chemical, kind, len(names))
    wired = np.diff(rows.indptr) > 0
    left, right = (np.flatnonzero((flywire.sides == side) & wired) for side in (0, 1))
    left = left[(kind[left] >= 0) & np.isin(kind[left], kind[right])]
    found = nearest(rows[left], rows[right], 1)[0][:, 0]
    assert len(left) > 65_000
    assert (kind[right[found]] == kind[left]).mean() >= 0.93


def test_between_cooks_sexes_a_lighter_absence_is_never_the_more_telling(data, tmp_path):
    """Many middling connections are in one animal only. That is scatter, and no discovery."""
    book, sexes = next(data.glob("worm/published/SI 5*")), []
    for sex in ("hermaphrodite", "male"):
        tables = loaders.read(book, loaders.Options(sheet=sex), tmp_path / sex).tables
        sexes.append(support.made(sex, pd.read_parquet(tables["connections"])))
    table = compare(sexes, Options(topology=False)).table
    lacking = table.query("male == 0").sort_values("hermaphrodite")
    assert (np.diff(lacking["q"]) <= 1e-12).all()
    assert ["PHBL", "AVAL"] in lacking.loc[lacking["differs"], ["pre", "post"]].to_numpy().tolist()
