"""paths, influence and stimulate on a graph, against dense NumPy on the tables that were loaded."""

import json
import tomllib

import numpy as np
import pandas as pd
import pytest

import bouton
from bouton import InputError, RefusedError, TooLargeError
from bouton.jobs.influence import _largest_first
from tests.analytics.circuits import plain
from tests.support import contents, table, value

SIZE = 24
NAMES = np.array([str(720575940600000100 + cell) for cell in range(SIZE)])
TYPES = np.array([f"T{cell // 3}" for cell in range(SIZE)])
WEIGHTS, SIGNS, TOTAL = plain.random_wiring(7, SIZE, 0.13, 150)
SHARES = WEIGHTS / np.maximum(TOTAL, 1)
PARTS = ["excitation", "inhibition", "unsigned"]
SET_SIGNS = """
UNWIND $rows AS row
MATCH (:Segment {name: row[0]})-[c:ConnectsTo]->(:Segment {name: row[1]}) SET c.sign = row[2]
"""


@pytest.fixture
def brain(connectome):
    """Three cells of each type, two on the left. Some have inputs that are not loaded."""
    pre, post = np.nonzero(WEIGHTS)
    edges = pd.DataFrame({"pre": NAMES[pre], "post": NAMES[post], "weight": WEIGHTS[pre, post]})
    sides = ["left", "left", "right"] * (SIZE // 3)
    neurons = pd.DataFrame({"name": NAMES, "type": TYPES, "side": sides, "post": TOTAL})
    connectome.load(edges, neurons)
    signed = np.argwhere(WEIGHTS * SIGNS)
    rows = [[*NAMES[pair].tolist(), int(SIGNS[*pair])] for pair in signed]
    connectome.query(SET_SIGNS, rows=rows, write=True)
    return connectome


def walks(shares=SHARES, steps=5, silence=(), signs=SIGNS):
    """The influence of each cell on each, with the axes (part, on, of)."""
    step = plain.one_step(shares, signs, silence)
    total = sum(np.linalg.matrix_power(step, length) for length in range(1, steps + 1))
    return total[:, :SIZE].reshape(3, SIZE, SIZE)


def check(found, names, expected, ending=""):
    values = found.set_index("name").select_dtypes("number").reindex(names, fill_value=0)
    assert pytest.approx(expected, 1e-6) == values[[part + ending for part in PARTS]].to_numpy().T
    assert values["net" + ending].to_numpy() == pytest.approx(expected[0] - expected[1], abs=1e-9)


def test_influence(brain):
    before, listed = contents(brain, bookkeeping=True), brain.workspace.config.read_text()
    whole, types = walks(), TYPES[::3]
    from_t0 = whole[:, :, :3].sum(2)
    result = brain.influence(source="T0")
    check(result.table, NAMES, from_t0)
    assert len(result.table) == from_t0.any(0).sum()
    steps = result.tables()["steps"]
    check(steps[steps["step"] == 2], NAMES, (walks(steps=2) - walks(steps=1))[:, :, :3].sum(2))
    check(brain.influence(source="T0", by="type").table, types, from_t0.reshape(3, -1, 3).mean(2))
    narrowed = brain.influence(source="T0", source_side="left", target="T5", target_side="right")
    assert narrowed.table["name"].tolist() == [NAMES[17]]
    check(narrowed.table, NAMES[17:18], whole[:, 17:18, :2].sum(2))

    on_t5 = whole[:, 15:18].mean(1)
    check(brain.influence(target="T5").table, NAMES, on_t5)
    check(brain.influence(target="T5", by="type").table, types, on_t5.reshape(3, -1, 3).mean(2))

    silenced = walks(silence=[3, 4, 5])[:, :, :3].sum(2)
    result = brain.influence(source="T0", silence="T1")
    check(result.table, NAMES, silenced)
    check(result.table, NAMES, silenced - from_t0, "_change")

    scaled = WEIGHTS * 0.99 / abs(np.linalg.eigvals(WEIGHTS)).max()
    steady = np.linalg.inv(np.eye(3 * SIZE) - plain.one_step(scaled, SIGNS)) - np.eye(3 * SIZE)
    found = brain.influence(source="T0", steady_state=True).table
    check(found, NAMES, steady[:, :3].sum(1).reshape(3, SIZE))

    left = np.arange(SIZE) % 3 < 2  # neither a selection nor a threshold changes a share
    cut = walks(SHARES * (WEIGHTS >= 40) * np.outer(left, left))[:, :, :2].sum(2)
    check(brain.influence(source="T0", side="left", min_weight=40).table, NAMES, cut)
    assert (contents(brain, bookkeeping=True), brain.workspace.config.read_text()) == (
        before,
        listed,
    )


@pytest.mark.parametrize("size", [0, 1, 5000])
def test_equal_influences_keep_the_order_of_the_names(size):
    values = np.random.default_rng(0).integers(0, 40, size) / 7
    assert _largest_first(values).tolist() == np.argsort(-values, kind="stable").tolist()


def test_paths_by_cell_and_by_type(brain):
    every = plain.all_paths(SHARES, [0, 1, 2], [15, 16, 17], 5, avoid=[3], through=[6, 7, 8])
    every = sorted(every, key=lambda path: -plain.strength(SHARES, path))[:6]
    options = {"max_steps": 5, "avoid": NAMES[3], "through": "T2"}
    found = brain.paths(source="T0", target="T5", top=6, **options).table
    assert len(found) == 6
    for path, row in zip(every, found.itertuples(), strict=True):
        steps = path[:-1], path[1:]
        assert (row.cells, row.weights) == (NAMES[[*path]].tolist(), WEIGHTS[steps].tolist())
        assert row.strength == pytest.approx(plain.strength(SHARES, path))
        assert (0 if row.sign is pd.NA else row.sign) == SIGNS[steps].prod()

    member = np.eye(SIZE // 3).repeat(3, axis=0)
    pooled = member.T @ WEIGHTS @ member
    shares = pooled / (TOTAL @ member)
    every = sorted(plain.all_paths(shares, [0], [5]), key=lambda p: -plain.strength(shares, p))[:20]
    found = brain.paths(source="T0", target="T5", by="type").table
    assert found["cells"].tolist() == [[f"T{each}" for each in path] for path in every]
    left = brain.paths(source="T0", source_side="left", target="T5", by="type").table
    assert {cells[0] for cells in left["cells"]} == {"T0 (left)"}

    [file] = brain.export(brain.workspace.root / "types.csv", by="type")
    exported = pd.read_csv(file)
    pre, post = (exported[end].str[1:].astype(int) for end in ("pre", "post"))
    assert exported["weight"].tolist() == pooled[pooled > 0].tolist()
    assert exported["share"].to_numpy() == pytest.approx(shares[pre, post])
    plus, minus = (member.T @ (WEIGHTS * (sign == SIGNS)) @ member for sign in (1, -1))
    agreed = (plus >= 0.9 * pooled) * 1 - (minus >= 0.9 * pooled)
    assert exported["sign"].fillna(0).tolist() == agreed[pre, post].tolist()


def test_the_next_command_finds_the_matrices_ready_until_a_sign_changes(brain, monkeypatch):
    def ask():
        with bouton.open(brain.workspace.root) as later:
            return later.influence(source="T0").table, later.paths(source="T0", target="T5").table

    first = ask()
    with monkeypatch.context() as patched:
        patched.delattr("bouton.jobs._shared.signed_wiring._signed")
        for again, earlier in zip(ask(), first, strict=True):
            pd.testing.assert_frame_equal(again, earlier, check_exact=True)
    brain.query("MATCH ()-[c:ConnectsTo]->() SET c.sign = -c.sign", write=True)
    check(ask()[0], NAMES, walks(signs=-SIGNS)[:, :, :3].sum(2))


def test_stimulation(connectome):
    """`a` spikes at every event, and passes each on to `b`, whose outputs are weak or unsigned."""
    connectome.load(table(connectome, "e.csv", "pre,post,weight a,b,4000 b,c,10 b,d,4000"))
    connectome.query(SET_SIGNS, rows=[["a", "b", 1], ["b", "c", -1]], write=True)
    options = {"source": "a", "rate": 10, "seconds": 5, "trials": 40}
    result = connectome.stimulate(**options)
    a, b = result.table.set_index("name").loc[["a", "b"], "rate"]
    assert (
        len(result.table) == 2 and a == pytest.approx(10, rel=0.1) and b == pytest.approx(a, 0.05)
    )
    assert result.table["spread"][0] == pytest.approx((10 / 5) ** 0.5, rel=0.35)
    assert result.unsigned_share == pytest.approx(4000 * b / (4000 * a + 4010 * b))
    assert "species is not known" in str(result) and result.spikes["time"].between(0, 5).all()
    pd.testing.assert_frame_equal(connectome.stimulate(**options).table, result.table)
    assert not connectome.stimulate(**options, seed=1).table.equals(result.table)
    assert "d" in set(connectome.stimulate(**options, unsigned=1).table["name"])
    assert len(connectome.stimulate(**options, synapse_weight=0.001).table) == 1
    silenced = connectome.stimulate(**options, silence="a").table.set_index("name")
    assert silenced["rate"].to_dict() == {"a": a, "b": 0}
    assert silenced["rate_change"].to_dict() == {"a": 0, "b": -b}


def test_saved_answers_stand_side_by_side_and_follow_a_changed_sign(brain):
    def on_cells(key):
        found = brain.query("MATCH (n:Segment) RETURN n[$key] AS value ORDER BY n.name", key=key)
        return found["value"].astype(float).fillna(0).to_numpy()

    def net(cells, signs):
        excitation, inhibition, _ = walks(signs=signs)[:, :, cells].sum(2)
        return pytest.approx(excitation - inhibition, abs=1e-12)

    brain.influence(source="T0", by="type", save="first")
    brain.influence(source="T1", save="second one")
    rates = brain.stimulate(source="T0", trials=2, save="driven").table.set_index("name")["rate"]
    pre, post = np.argwhere((WEIGHTS[:3] > 0) & (SIGNS[:3] == 1) & (np.arange(SIZE) > 2))[0]
    brain.paths(source=NAMES[pre], target=NAMES[post], max_steps=1, save="direct")
    brain.paths(source="T0", target="T5", by="type", top=3, save="types")
    visits = (
        "MATCH (p:Path {name: 'direct'})-[v:Visits]->(n) RETURN p.sign, n.name ORDER BY v.position"
    )
    assert on_cells("first") == net([0, 1, 2], SIGNS)
    assert on_cells("second one") == net([3, 4, 5], SIGNS)
    assert on_cells("driven").tolist() == rates.reindex(NAMES, fill_value=0).tolist()
    assert brain.query(visits).to_numpy().tolist() == [[1, NAMES[pre]], [1, NAMES[post]]]
    listed = tomllib.loads(brain.workspace.config.read_text())
    assert [entry["save"] for entry in listed["influence"]] == ["first", "second one"]

    flipped = SIGNS.copy()
    flipped[pre, post] = -1
    brain.query(SET_SIGNS, rows=[[*NAMES[[pre, post]].tolist(), -1]], write=True)
    assert on_cells("first") == net([0, 1, 2], flipped) != on_cells("second one")
    assert brain.query(visits)["p.sign"].tolist() == [-1, -1]
    assert value(brain, "MATCH (p:Path) RETURN count(p)") == 4
    for name in ("first", "firstUnsigned"):
        with pytest.raises(RefusedError, match=name):
            brain.stimulate(source="T0", trials=1, save=name)
    figures = brain.report().figures
    assert {"paths-diagram", "influence-steps", "stimulate-raster"} <= set(figures)


def test_with_no_stored_signs_the_default_ones_are_inferred(worm):
    asked = [{"source": "ASH"}, {"source": "ASH", "min_weight": 3, "side": "left"}]
    inferred = [worm.influence(**each) for each in asked]
    assert "inferred in memory" in str(inferred[0])
    assert value(worm, "MATCH ()-[c:ConnectsTo]->() RETURN count(c.sign)") == 0
    assert "adult fly's, and this connectome's species is worm" in str(
        worm.stimulate(source="ASH", trials=1)
    )
    worm.polarity()
    for each, earlier in zip(asked, inferred, strict=True):
        stored = worm.influence(**each)
        assert "inferred" not in str(stored) and stored.table["inhibition"].any()
        pd.testing.assert_frame_equal(stored.table, earlier.table)


def test_gap_junctions_count_as_unsigned_input(connectome):
    rows = "a,b,chemical,6 a,b,electrical,2 a,c,chemical,5 c,d,electrical,15"
    connectome.load(table(connectome, "edges.csv", f"pre,post,type,synapses {rows}"))
    assert "all is unsigned" in str(connectome.influence(source="a"))
    connectome.query("MATCH ()-[c:ConnectsTo]->() SET c.sign = 1", write=True)
    for connections, expected in {
        "chemical": [[1, 1], [0, 0], [0, 0]],
        "gap": [[0, 0], [0, 0], [1, 0]],
        "both": [[0, 0.25], [0, 0], [1, 0]],
    }.items():
        found = connectome.influence(source="a", steps=1, connections=connections).table
        check(found, ["b", "c"], np.array(expected))


def test_the_commands_print_and_write_files(brain, cli, tmp_path):
    ends = ["--source", "T0", "--target", "T5"]
    assert f"{NAMES[17]} (T5, right)" in cli(brain, "paths", *ends, "--top", "200").out
    for command, words in {"paths": ends, "influence": ends, "stimulate": ends[:2]}.items():
        file = tmp_path / f"{command}.parquet"
        assert json.loads(cli(brain, command, *words, "--json", "--out", file).out)["sources"] == 3
        expected = getattr(brain, command)(**dict(zip(["source", "target"], words[1::2])))  # noqa: B905
        assert pd.read_parquet(file).columns.equals(expected.table.columns)
        assert len(pd.read_parquet(file)) == len(expected.table) > 0
        assert cli(brain, command, *words, "--out", file).code == RefusedError.exit_code
        assert cli(brain, command, *words, "--out", file.with_suffix(".svg")).code == 0
        assert ("T5" if "T5" in words else "T0") in file.with_suffix(".svg").read_text()
    assert cli(brain, "paths", *ends, "--out", tmp_path / "paths.csv").code == 0
    assert json.loads(pd.read_csv(tmp_path / "paths.csv")["cells"][0])[0] in NAMES[:3]
    with bouton.open(brain.workspace.root, read_only=True) as reader:
        assert len(reader.paths(source="T0", target="T5").table) == 20


def test_no_route_and_mistakes(connectome, tmp_path):
    connectome.load(table(connectome, "edges.csv", "pre,post,weight a,b,3 b,c,3"))
    for by in ("cell", "type"):
        none = connectome.paths(source="c", target="a", by=by, save="none")
        assert str(none) == "No path leads from c (1 cell) to a (1 cell)." and none.table.empty
        assert "no route" in str(connectome.influence(source="c", by=by, save="nothing"))
    assert "in at most 1 step." in str(connectome.paths(source="a", target="c", max_steps=1))
    assert not connectome.report().figures
    for name, options, kind, message in [
        ("paths", {"source": "a"}, InputError, "needs --source and --target"),
        ("paths", {"source": "a", "target": "z"}, InputError, "No cell has the type or name z"),
        ("paths", {"source": "a", "target": "c", "avoid": "c"}, InputError, "also in --avoid"),
        ("paths", {"source": "a", "target": "c", "names": "a"}, InputError, "within the selection"),
        ("paths", {"source": "a", "target": "c", "top": 10**7}, TooLargeError, "most is 10,000"),
        ("paths", {"source": "a", "target": "c", "connections": "gap"}, InputError, "none are"),
        ("influence", {"source": "a", "connections": "both"}, InputError, "none are loaded"),
        ("influence", {"source": ""}, InputError, "An empty word"),
        ("influence", {"source": []}, InputError, "needs --source"),
        ("influence", {"source": "a", "target_side": "left"}, InputError, "narrows --target"),
        ("influence", {"source": "a", "steps": 2, "steady_state": True}, InputError, "not both"),
        ("influence", {"source": "a", "steps": 10**9}, TooLargeError, "--steady-state"),
        ("influence", {"source": "a", "save": "type"}, InputError, "another name"),
        ("influence", {"source": "a", "out": tmp_path / "a.txt"}, InputError, "must end in"),
        ("stimulate", {"source": "a", "rate": 1e5}, InputError, "at most 10000 Hz"),
        ("stimulate", {"source": "a", "seconds": 1e9}, TooLargeError, "too many"),
        ("stimulate", {"source": "a", "threshold": -1}, InputError, "threshold"),
    ]:
        with pytest.raises(kind, match=message):
            getattr(connectome, name)(**options)
