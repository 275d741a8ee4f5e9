import json
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bouton.analytics.parallel import mapper
from bouton.analytics.strengths import Settings, partner_strengths, recognise_threshold
from bouton.errors import InputError
from bouton.frames import as_text

CELLS = pd.DataFrame(
    [
        ("a1", "LC4", "left", True, 1),
        ("a2", "LC4", "left", True, 2),
        ("a3", "LC4", "right", True, 1),
        ("b", "LC9", None, True, None),
        ("c", "Li1", "left", True, 1),
        ("d", None, "left", True, None),
        ("fragment", None, None, False, None),
    ],
    columns=["name", "type", "side", "neuron", "bin"],
)
FROM_A1 = [("a1", name, 1) for name in CELLS.name[1:]]


def edges(*rows):
    return pd.DataFrame(rows, columns=["pre", "post", "weight"])


@pytest.mark.parametrize(
    ("weights", "expected"),
    [((6, 5), [6, 11, 0, 2, "s_sum only"]), ((11, 4), [11, 15, 11, 2, "s_max"])],
)
def test_the_worked_examples(analyse, weights, expected):
    row = analyse(CELLS, edges(("a1", "d", weights[0]), ("a2", "d", weights[1]))).partners.iloc[0]
    assert row[["s_max", "s_sum", "s_sum_filtered", "cells", "class"]].tolist() == expected


def test_rows_of_a_pair_are_added_first(analyse):
    row = analyse(CELLS, edges(("a1", "d", 6), ("a1", "b", 0), ("a1", "d", 7))).partners
    assert row[["s_max", "cells", "class"]].to_numpy().tolist() == [[13, 1, "s_max"]]


def plainly(cells, connections, direction):
    member, partner = ("pre", "post") if direction == "outputs" else ("post", "pre")
    cells = cells.assign(side=cells.side.fillna("")).set_index("name")
    pairs = connections.groupby([member, partner]).weight.sum().reset_index()
    pairs = pairs.join(cells, on=member).rename(columns={partner: "partner", "type": "group"})
    table = (
        pairs.assign(heavy=pairs.weight.where(pairs.weight >= 10))
        .groupby(["group", "side", "partner"])
        .agg(
            s_max=("weight", "max"),
            s_sum=("weight", "sum"),
            s_sum_filtered=("heavy", "sum"),
            cells=("weight", "size"),
            strong_cells=("heavy", "count"),
        )
        .reset_index()
    )
    size = table.join(cells.value_counts(["type", "side"]), on=["group", "side"])["count"]
    return table.assign(
        cell_fraction=table.cells / size,
        s_sum_per_cell=table.s_sum / size,
        lateral=table.partner.map(cells.type) == table.group,
        fragment=~table.partner.map(cells.neuron).astype(bool),
        partner=table.partner.astype(str),
    )


def assert_same_partners(result, expected):
    keys = ["group", "side", "partner"]
    ours = result.partners
    ours = ours.assign(**{key: as_text(ours[key]) for key in keys}).fillna({"side": ""})
    ours, expected = (t.sort_values(keys, ignore_index=True) for t in (ours, expected))
    pd.testing.assert_frame_equal(ours[expected.columns], expected, check_dtype=False)


@given(
    st.lists(
        st.tuples(*[st.sampled_from(CELLS.name.tolist())] * 2, st.integers(1, 14)), max_size=40
    ),
    st.sampled_from(["outputs", "inputs"]),
    st.sampled_from([1, 0.75]),
)
def test_partners_equal_a_plain_aggregation(analyse, rows, direction, unit):
    connections = edges(("a1", "a1", 1), *rows).eval(f"weight = weight * {unit}")
    result = analyse(CELLS, connections, direction=direction)
    assert_same_partners(result, plainly(CELLS, connections, direction))
    assert json.loads(json.dumps(result.summary(), allow_nan=False))["group_count"] == 4
    assert "LC4" in str(result)


@pytest.fixture(scope="module", params=["synthetic", "larva"])
def network(request, synthetic):
    return synthetic if request.param == "synthetic" else request.getfixturevalue("real")["larva"]


@pytest.fixture(scope="module")
def answers(network, analyse):
    """bouton's result, and the partners by a plain aggregation."""
    return analyse(*network), plainly(*network, "outputs")


def test_partners_in_several_blocks(answers, network, analyse, monkeypatch):
    monkeypatch.setattr("bouton.analytics.strengths.partners.BLOCK", 2000)
    assert_same_partners(analyse(*network, draws=100), answers[1])


def test_the_summary(answers):
    result, plain = answers
    for group, (_, rows) in zip(
        result.groups.to_dict("records"), plain.groupby(["group", "side"]), strict=True
    ):
        strong, heavy = rows[rows.s_sum >= 10], rows[rows.s_max >= 10]
        kinds = {"by_max": heavy, "by_sum_only": strong.query("s_max < 10")}
        kinds["weak"] = rows.query("s_sum < 10")
        share = heavy.s_sum_filtered / heavy.s_sum
        expected = {
            "partners": len(rows),
            "strong_by_max": len(heavy),
            "strong_by_sum_only": len(strong) - len(heavy),
            "weak": len(rows) - len(strong),
            "fragments": rows.fragment.sum(),
            "strong_fragments": strong.fragment.sum(),
            "laterals": rows.lateral.sum(),
            "strong_laterals": strong.lateral.sum(),
            "cell_specific": (rows.cell_fraction < 0.1).sum(),
            "type_wide": (rows.cell_fraction > 0.5).sum(),
            "several_strong": (rows.strong_cells > 1).sum(),
            "strong_share_q1": share.quantile(0.25),
            "strong_share_median": share.median(),
            "strong_share_q3": share.quantile(0.75),
        }
        for name in ("s_max", "s_sum"):
            expected |= {f"median_{name}": rows[name].median(), f"largest_{name}": max(rows[name])}
        for name, some in kinds.items():
            others = some[~some.lateral]
            expected[f"cell_fraction_{name}"] = some.cell_fraction.median()
            expected[f"cell_fraction_{name}_without_laterals"] = others.cell_fraction.median()
        assert set(group) - set(expected) == {"group", "side", "cells"}
        assert {name: group[name] for name in expected} == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("strength", ["s_max", "s_sum", "s_sum_filtered"])
@pytest.mark.parametrize(
    ("population", "condition"),
    [
        ("neurons", "not fragment"),
        ("neurons without laterals", "not fragment and not lateral"),
        ("all", "s_sum > 0"),
        ("all without laterals", "not lateral"),
    ],
)
def test_curves_of_each_population(answers, strength, population, condition):
    result, plain = answers
    group = "group == 'LHN' and side == 'right'"
    values = plain.query(f"{group} and {condition} and {strength} > 0")[strength].to_numpy()
    curve = f"{group} and population == '{population}' and strength == '{strength}'"

    def slopes(marks):
        shares = np.array([(values >= mark).mean() or np.nan for mark in marks])
        return np.diff(np.log(shares)) / np.diff(np.log(marks))

    ccdf = result.ccdf.query(curve)
    assert ccdf.value.tolist() == sorted(set(values))
    np.testing.assert_allclose(ccdf.share, [(values >= mark).mean() for mark in ccdf.value])
    local = slopes([1, 2, 3, 6, 10, 18, 32, 56, 100])
    if strength == "s_sum_filtered":
        local[:4] = np.nan
    else:
        row, (bulk, tail) = result.cutoffs.query(curve).iloc[0], slopes([5, 10, 20])
        assert row[["bulk_slope", "tail_slope", "flattening"]].tolist() == pytest.approx(
            [bulk, tail, tail - bulk]
        )
        assert row[["partners", "strong", "median", "largest"]].tolist() == [
            len(values),
            (values >= 10).sum(),
            np.median(values),
            values.max(),
        ]
    np.testing.assert_allclose(result.slopes.query(curve).iloc[0, 4:].astype(float), local)


def test_a_group_alone_gives_what_it_gives_among_all(answers, network, analyse):
    cells, connections = network
    alone = analyse(cells.assign(selected=cells.type == "KC"), connections).cutoffs
    among = answers[0].cutoffs.query("group == 'KC'").reset_index(drop=True)
    pd.testing.assert_frame_equal(alone, among, check_categorical=False)


def test_pieces_may_run_anywhere(answers, network, analyse, monkeypatch):
    def elsewhere(function, pieces):
        return [pickle.loads(pickle.dumps(function))(piece) for piece in pieces[::-1]][::-1]

    monkeypatch.setattr("bouton.analytics.strengths.cutoffs.CURVES_A_TASK", 7)
    token = mapper.set(elsewhere)
    try:
        result = pickle.loads(pickle.dumps(analyse(*network)))
    finally:
        mapper.reset(token)
    pd.testing.assert_frame_equal(result.cutoffs, answers[0].cutoffs)


@pytest.mark.parametrize(
    ("family", "pattern", "laterals"),
    [
        (None, None, ["a2", "a3"]),
        (["LC", "LC", None, "LC", "Li", None, None], None, ["a2", "a3", "b"]),
        (["LC", "LC", None, "LC", "Li", None, None], "Li", ["c"]),
        *[(None, pattern, ["a2", "a3", "b"]) for pattern in ("LC", "^LC", "LC*", r"LC\d+", "LC.*")],
        (None, "LC9|Li1", ["b", "c"]),
        (None, "C", []),
    ],
)
def test_the_family(analyse, family, pattern, laterals):
    result = analyse(CELLS.assign(family=family), edges(*FROM_A1), lateral=pattern)
    assert result.partners.query("lateral").partner.tolist() == laterals
    assert ("matches none" in str(result)) == (not laterals)


def test_groups_by_another_property_and_over_both_sides(analyse):
    result = analyse(CELLS, edges(*FROM_A1), by="bin", pool_sides=True)
    assert result.groups[["group", "side", "cells"]].to_numpy().tolist() == [
        ["1", "both", 3],
        ["2", "left", 1],
    ]
    assert result.partners.query("lateral").partner.tolist() == ["a2", "a3", "c"]
    assert result.ungrouped == 2


def test_breadth_has_strict_limits():
    cells = pd.DataFrame({"type": ["A"] * 20 + [None] * 4})
    reached = [1, 2, 10, 11]
    pre, post = np.concatenate([np.arange(n) for n in reached]), np.repeat(range(20, 24), reached)
    partners = partner_strengths(cells, pre, post, np.ones(24)).partners
    assert partners.breadth.tolist() == ["type-wide", *["intermediate"] * 2, "cell-specific"]


@pytest.mark.parametrize(
    ("network", "fits"), [("synthetic", 20), ("larva", 100)], indirect=["network"]
)
def test_thresholded_connections_are_fitted_above_the_threshold(answers, network, analyse, fits):
    cells, connections = network
    assert (answers[0].threshold, answers[0].sum_threshold) == (1, 1)
    assert "thresholded" not in str(answers[0])
    result = analyse(cells, connections.query("weight >= 5"))
    assert "thresholded at 5" in str(result)
    cut = result.cutoffs
    assert (cut.fitted_from == cut.strength.map({"s_max": 5, "s_sum": 10}).astype(int)).all()
    assert (cut.grid_low >= cut.fitted_from).all() and cut.grid_low.count() > fits
    assert (cut.power_law_start >= cut.fitted_from).all() and cut.power_law_start.count() > fits
    assert result.slopes[["slope_1_2", "slope_2_3", "slope_3_6"]].isna().all(axis=None)
    of_max = cut.strength == "s_max"
    np.testing.assert_allclose(cut.bulk_slope[of_max], answers[0].cutoffs.bulk_slope[of_max])


def test_partners_thresholded_by_their_sum_are_recognised(real, analyse):
    result = analyse(*real["hb_lc"], draws=100)
    assert (result.threshold, result.sum_threshold) == (1, 11)
    assert (result.cutoffs.grid_low.min(), result.cutoffs.power_law_start.min()) == (12, 11)


def test_strays_do_not_hide_a_threshold_nor_a_few_weights_make_one():
    assert recognise_threshold(np.repeat([1, 2, 5, 6, 7], [2, 1, 500, 400, 300])) == 5
    assert recognise_threshold(np.repeat([1, 2, 3], [300, 400, 200])) == 1
    assert recognise_threshold([7, 8, 9]) == 1


def test_weights_that_are_not_counts_get_no_fit(network, analyse):
    cells, connections = network
    result = analyse(cells, connections.eval("weight = weight * 0.37"))
    assert set(result.cutoffs.status) == set(result.cutoffs.power_law_status) == {"not counts"}


def test_sums_do_not_overflow():
    cells = pd.DataFrame({"type": ["A", "A"]})
    for weight in (np.full(2, 200, np.uint8), np.full(2, 2**31 - 1, np.int32)):
        result = partner_strengths(cells, [0, 1], [0, 0], weight)
        assert result.partners.s_sum.tolist() == [2 * int(weight[0])]


@pytest.mark.parametrize(
    "options",
    [
        {"strong": 0},
        {"strong": float("nan")},
        {"direction": "out"},
        {"lateral": "LC("},
        {"lateral": ""},
        {"specific": 10},
        {"chords": (5, 10)},
        {"chords": (10, 5, 20)},
        {"threshold": 0},
        {"draws": 5},
        {"seed": -1},
    ],
)
def test_bad_options_are_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        Settings(**options)


@pytest.mark.parametrize(
    ("cells", "arrays", "message"),
    [
        (CELLS, ([0], [7], [1]), "post must hold row numbers"),
        (CELLS, ([-1], [0], [1]), "pre must hold row numbers"),
        (CELLS, ([0], [1], [-3]), "number 0 is -3"),
        (CELLS, ([0], [1, 2], [1]), "differ in length"),
        (CELLS.drop(columns="type"), ([0], [1], [1]), "No selected cell has a type"),
        (CELLS.assign(neuron="no"), ([0], [1], [1]), "neuron must be true or false"),
    ],
)
def test_bad_arrays_are_named(cells, arrays, message):
    with pytest.raises(InputError, match=message):
        partner_strengths(cells, *arrays)
