"""No threshold, scale, spelling or partial download passes for biology."""

import numpy as np
import pandas as pd
import pytest

from bouton import demo
from bouton.analytics.compare import Options, compare, compare_sides
from bouton.errors import InputError
from tests.analytics.compare.support import made

EDGES = pd.read_csv(demo.DATA / "connections.csv")
CELLS = pd.read_csv(demo.DATA / "neurons.csv").rename(columns={"neuron": "name"})
CELLS = CELLS[["name", "type", "side"]]
WORM = made("own", EDGES, CELLS, "worm")
QUICK = Options(topology=False)
SOME = CELLS["name"].sample(150, random_state=0)


def edges(text):
    rows = [row.split(">") for row in text.split()]
    return pd.DataFrame(rows).astype({2: int})


@pytest.mark.parametrize(
    "other",
    [
        EDGES.query("synapses >= 5"),
        EDGES.assign(synapses=EDGES["synapses"] * 3),
        EDGES.assign(synapses=EDGES["synapses"] * 3).query("synapses >= 12"),
        EDGES.assign(synapses=EDGES["synapses"] / 8),
        EDGES[EDGES["pre"].isin(SOME)],
        EDGES[EDGES["post"].isin(SOME)],
        EDGES[EDGES["pre"].isin(SOME) & EDGES["post"].isin(SOME)],
    ],
    ids=["cut", "tripled", "tripled and cut", "fractions", "outputs", "inputs", "part"],
)
def test_the_same_animal_in_another_form_does_not_differ(other):
    for pair in ([WORM, made("other", other)], [made("other", other), WORM]):
        table = compare(pair, QUICK).table
        assert len(table) > 500
        assert set(table["found"]) == {"both"}
        assert table["ratio"].to_numpy() == pytest.approx(1)
        assert table["share_own"].to_numpy() == pytest.approx(table["share_other"].to_numpy())
        assert not table["differs"].any()


def test_the_table_is_a_join_on_the_shared_cells(data):
    theirs = pd.read_csv(data / "worm/connections_varshney.csv")
    found = compare([WORM, made("other", theirs)], QUICK)
    shared = {*theirs["pre"], *theirs["post"]} & {*EDGES["pre"], *EDGES["post"]}
    joined = EDGES.merge(theirs, "outer", ["pre", "post"]).fillna(0)
    joined = joined.query("pre in @shared and post in @shared")
    table = found.table.sort_values(["pre", "post"])
    assert table[["pre", "post", "own", "other"]].to_numpy().tolist() == joined.to_numpy().tolist()
    shares = joined["synapses_x"] / joined.groupby("post")["synapses_x"].transform("sum")
    assert table["share_own"].tolist() == pytest.approx(shares.fillna(0).tolist())
    missing = found.unmatched.query("connectome == 'other'")["name"]
    assert set(missing) == {*EDGES["pre"], *EDGES["post"]} - shared


def test_a_rewired_cell_is_the_most_changed():
    random = np.random.default_rng(0)
    other = EDGES.assign(synapses=random.poisson(EDGES["synapses"]))
    outputs = other["pre"] == "RIAL"
    other.loc[outputs, "synapses"] = random.permutation(other.loc[outputs, "synapses"])
    assert compare([WORM, made("other", other)], QUICK).changes["name"][0] == "RIAL"


def test_sides_keep_crossing_and_midline_connections_apart():
    wiring = edges("XL>YL>5 XR>YR>7 XL>YR>2 M>YL>3 M>YR>4 XR>M>1 YL>XL>1 YR>XR>1 YL>M>1 YR>M>1")
    table = compare_sides(made("animal", wiring), QUICK).table
    rows = table.set_index(["pre", "post", "crossing"])[["left", "right"]].T.to_dict("list")
    assert rows[("XL", "YL", False)] == [5, 7]
    assert rows[("XL", "YL", True)] == [2, 0]
    assert rows[("M", "YL", False)] == [3, 4]
    assert rows[("XL", "M", False)] == [0, 1]


def test_types_match_on_their_common_side_and_by_their_other_names():
    own = pd.DataFrame({"name": [*"abcd"], "type": [*"AABB"], "side": ["left", "right"] * 2})
    own["additional_type(s)"] = [None, None, "B1, B2", None]
    theirs = pd.DataFrame({"name": [*"xyz"], "type": ["A", "B1", "B2"], "side": "right"})
    pair = [
        made("own", edges("a>c>9 c>a>9 b>d>4 d>b>1"), own),
        made("other", edges("x>y>2 x>z>3 y>x>1 z>x>1"), theirs),
    ]
    table = compare(pair, QUICK).table.sort_values("pre")
    assert table[["pre", "post", "own", "other"]].to_numpy().tolist() == [
        ["A", "B+B1+B2", 4, 5],
        ["B+B1+B2", "A", 1, 2],
    ]


def test_a_table_matches_what_names_cannot():
    numbers = {name: str(place) for place, name in enumerate(CELLS["name"])}
    other = made(
        "other", EDGES.assign(pre=EDGES["pre"].map(numbers), post=EDGES["post"].map(numbers))
    )
    with pytest.raises(InputError, match="nothing to compare: they share 0 names"):
        compare([WORM, other], QUICK)
    matches = pd.DataFrame(numbers.items(), columns=["mine", "theirs"])
    table = compare([WORM, other], QUICK, matches).table
    assert (len(table), set(table["found"])) == (len(EDGES), {"both"})
    with pytest.raises(InputError, match=r"column theirs .* has no name or type of own"):
        compare([WORM, other], QUICK, matches[["theirs", "mine"]])


@pytest.mark.parametrize(
    "matches",
    [
        pd.DataFrame([["b", "c"], ["c", "a"]], columns=["a", "b"]),
        pd.DataFrame({"Other": [*"bca"], "score": 1, "own": [*"abc"]}),
    ],
    ids=["no header", "by label"],
)
def test_a_table_of_matches_in_other_shapes(matches):
    pair = [made("own", edges("a>b>1 b>c>2 c>a>3")), made("other", edges("b>c>1 c>a>2 a>b>3"))]
    table = compare(pair, QUICK, matches).table.sort_values("pre")
    assert table[["own", "other"]].to_numpy().tolist() == [[1, 1], [2, 2], [3, 3]]


def test_a_cell_with_a_partner_in_the_table_is_not_joined_by_its_namesake():
    pair = [made("own", edges("a>c>1 c>a>1")), made("other", edges("a>c>50 b>c>1 c>a>50 c>b>1"))]
    matches = pd.DataFrame({"mine": ["a"], "theirs": ["b"]})
    table = compare(pair, Options(by="name", topology=False), matches).table
    assert table["other"].tolist() == [1, 1]


@pytest.mark.parametrize("end", ["pre", "post"])
def test_a_download_of_some_cells_outputs_or_inputs_covers_all_their_partners(end):
    """By type, few of the partners' cells are in it, and hardly any of their synapses."""
    fetched = CELLS.query("type in ['RIA', 'AIZ', 'AIB', 'RIM', 'AVA']")["name"]
    rows = EDGES[EDGES[end].isin(fetched)]
    download = made("other", rows, CELLS.assign(post=10_000 if end == "pre" else 0, side=None))
    table = compare([WORM, download], Options(by="type", topology=False)).table
    types = CELLS.set_index("name")["type"]
    sums = rows.groupby([rows["pre"].map(types), rows["post"].map(types)])["synapses"].sum()
    found = table.set_index(["pre", "post"])
    assert found["own"].to_dict() == found["other"].to_dict() == sums.to_dict()


def test_the_summary_says_what_is_left_out_and_what_may_be_a_matter_of_labels():
    assert "Nothing changed more than is usual" in str(compare([WORM, made("other", EDGES)], QUICK))
    cells = CELLS.assign(type=CELLS["type"].replace({"AVB": "AVA", "AVD": "AVA"}))
    text = str(compare([WORM, made("other", EDGES, cells)], Options(by="type", topology=False)))
    assert "Not in other, and so left out: AVB, AVD." in text
    assert "Most changed: AVA (2 and 6 cells)" in text


def test_an_id_comes_with_its_type_and_side():
    cells = pd.DataFrame({"name": [*"123"], "type": [*"ABC"], "side": "left"})
    pair = [
        made("own", edges("1>2>9 2>3>9 3>1>9"), cells),
        made("other", edges("1>2>90 2>3>9 3>1>9")),
    ]
    found = compare(pair, QUICK)
    rows = found.table[["pre", "post", "pre_type", "post_type"]].agg("".join, axis=1)
    assert sorted(rows) == ["12AB", "23BC", "31CA"]
    assert found.changes.set_index("name")["type"].to_dict() == {"1": "A", "2": "B", "3": "C"}
    assert "3 (C, left)" in str(found)


def test_the_two_spellings_of_muscles_match():
    pair = [
        made(label, edges(f"RIML>{muscle}>3"), species="worm")
        for label, muscle in (("cook", "dBWML1"), ("witvliet", "BWM-DL01"))
    ]
    assert compare(pair, QUICK).table[["post", "found"]].to_numpy().tolist() == [["dBWML1", "both"]]


def test_refusals():
    with pytest.raises(InputError, match=r"another species \(fly\)"):
        compare([WORM, made("other", EDGES, species="fly")])
    with pytest.raises(InputError, match="2 connectomes and 3 ages"):
        compare([WORM, made("other", EDGES)], Options(ages=(1, 2, 3)))
    with pytest.raises(InputError, match="have no types"):
        compare([WORM, made("other", EDGES)], Options(by="type"))
    with pytest.raises(InputError, match="both a left and a right side"):
        compare_sides(made("one", edges("a>b>1")))


def test_planted_changes_with_age_are_classed():
    """Six synthetic animals share the worm's strong connections, but for three."""
    strong = EDGES.query("synapses >= 5").set_index(["pre", "post"])["synapses"]
    planted = {
        ("AVG", "DVA"): ("strengthened", [1, 2, 6, 12, 20, 30]),
        ("DVA", "AVG"): ("weakened", [30, 20, 12, 6, 2, 1]),
        ("RID", "AVG"): ("variable", [0, 9, 0, 0, 9, 0]),
    }
    animals = []
    for age in range(6):
        changing = pd.Series({pair: weights[age] for pair, (_, weights) in planted.items()})
        table = changing.combine_first(strong - 4).reset_index()
        animals.append(made(f"age{age}", table, CELLS, "worm"))
    found = compare(animals, Options(ages=tuple(range(6)), topology=False)).table
    classes = found.set_index(["pre", "post"])["stability"]
    assert {pair: classes[pair] for pair in planted} == {p: c for p, (c, _) in planted.items()}
    others = classes[strong.index[strong > 5]].drop([*planted], errors="ignore").dropna()
    assert set(others) == {"stable"}
