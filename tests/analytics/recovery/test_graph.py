"""Simulate, load, recover and query, on the real Neo4j."""

import json
import shutil
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from bouton.analytics.recovery import Method, Protocol, error, recover, simulate
from bouton.cypher import library
from bouton.errors import InputError, RefusedError
from tests.support import explain, value, weights

QUERIES = ("never-recorded-together", "activity-without-anatomy", "anatomy-without-activity")


def pairs(table):
    return list(table.iloc[:, :2].itertuples(index=False, name=None))


def test_from_the_command_line_with_no_anatomy(connectome, cli, tmp_path):
    with pytest.raises(InputError):
        connectome.recover()
    file = tmp_path / "trial.npz"
    options = ("--neurons", 12, "--recordings", 20, "--steps", 300, "--seed", 900)
    assert json.loads(cli(connectome, "simulate", file, *options, "--json").out)["simulated"]
    assert cli(connectome, "simulate", file).code == 4
    assert "20 simulated recordings" in cli(connectome, "load", file).out
    assert (
        value(connectome, "RETURN COUNT { (:Recording {simulated: true})-[:Saw]->(:Neuron) }")
        == 140
    )

    summary = json.loads(cli(connectome, "recover", "--json").out)
    truth = simulate(12, Protocol(recordings=20, steps=300), seed=900)
    expected, written = recover(truth.recordings), weights(connectome, "Drives")
    assert summary == expected.summary()
    assert summary["simulated"]
    assert written == pytest.approx(
        dict(zip(pairs(expected.table), expected.table.weight, strict=True))
    )
    matrix = np.zeros((12, 12))
    for (pre, post), weight in written.items():
        matrix[int(post[1:]), int(pre[1:])] = weight
    assert error(matrix, truth.weights) < error(0, truth.weights) / 4
    miscounted = """RETURN COUNT {
        (a)-[d:Drives]->(b) WHERE d.recordings <> COUNT { (a)<-[:Saw]-()-[:Saw]->(b) } }"""
    assert value(connectome, miscounted) == 0

    cli(connectome, "recover")
    assert value(connectome, "RETURN COUNT { (:Run {analysis: 'recover'}) }") == 1
    assert cli(connectome, "recover", "--method", "paper", "--no-granger").code == 0
    assert len(weights(connectome, "Drives")) > len(written)
    assert value(connectome, "MATCH (r:Recovery) RETURN r.method") == "paper"

    part = connectome.recover(recordings=["trial-0*"], names=truth.names[:8], write=False)
    assert (part.recordings, part.names) == (9, truth.names[:8])
    assert "No recording is named" in cli(connectome, "recover", "--recordings", "other*").err


def test_unsupported_estimates_stay_out_of_the_graph(connectome, tmp_path):
    files = [tmp_path / f"noise{index}.csv" for index in range(3)]
    for seed, file in enumerate(files):
        noise = pd.DataFrame(np.random.default_rng(seed).random((200, 4)), columns=list("ABCD"))
        noise.assign(**{"AB"[seed % 2]: 0.0}).to_csv(file, index=False)
    connectome.load(files)
    assert connectome.query("never-recorded-together").empty
    assert connectome.recover().withheld
    assert weights(connectome, "Drives") == {}
    assert value(connectome, "MATCH (r:Recovery) RETURN r.verdict") == "unsupported"
    assert pairs(connectome.query("never-recorded-together")) == [("A", "B")]
    with pytest.raises(InputError, match="did not support a recovery"):
        connectome.query("anatomy-without-activity")


def test_recordings_that_name_the_same_neurons_are_one_animal(connectome, tmp_path):
    random, neurons = np.random.default_rng(0), list("ABCDEFGHIJKL")
    unnamed = {"worm1-a": "A", "worm1-b": "A", "worm2-a": "B", "worm2-b": "C", "worm3": "D"}
    for name, neuron in unnamed.items():
        traces = pd.DataFrame(random.random((60, 12)), columns=neurons).drop(columns=neuron)
        traces.to_csv(tmp_path / f"{name}.csv", index=False)
    connectome.load([tmp_path / f"{name}.csv" for name in unnamed])

    def animals(**options):
        return connectome.recover(write=False, **options).summary()["animals"]

    assert "count as 4 animals" in str(connectome.recover())
    assert value(connectome, "MATCH (r:Recovery) RETURN r.animals") == 4
    assert animals(names=list("JKL")) == 4, "the neurons that are left out count too"
    assert animals(animals=["worm1*", "worm2*"]) == 3
    assert animals(separate_animals=True) == 5
    for patterns, complaint in ((["worm4*"], "No recording"), (["worm1*", "*-a"], "worm1-a match")):
        with pytest.raises(InputError, match=complaint):
            animals(animals=patterns)


def test_files_of_one_name_in_different_folders(connectome):
    root = connectome.workspace.root
    truth = simulate(6, Protocol(recordings=4, steps=300), seed=901).recordings
    files = ["a/day1/traces", "b/day1/traces", "b/day2/traces", "b/other"]
    names = ["a/day1/traces", "b/day1/traces", "day2/traces", "other"]
    for file, recording in zip(files, truth, strict=True):
        (root / file).parent.mkdir(parents=True, exist_ok=True)
        frame = pd.DataFrame(recording.traces, columns=recording.neurons)
        frame.to_csv(root / f"{file}.csv", index=False)
    connectome.load(root / f"{files[0]}.csv")
    assert value(connectome, "MATCH (r:Recording) RETURN r.name") == "traces"
    connectome.load([root / f"{file}.csv" for file in files[1:]])

    result = connectome.recover(method="paper")
    np.testing.assert_allclose(
        result.weights, recover(truth, Method(method="paper")).weights, atol=1e-4
    )
    pooled = "MATCH (:Recovery)-[:Pooled]->(r)-[:Saw]->(n) RETURN r.name, collect(n.name)"
    assert {name: set(cells) for name, cells in connectome.records(pooled, {})[1]} == {
        name: set(recording.neurons) for name, recording in zip(names, truth, strict=True)
    }
    for pattern, count in (("traces", 3), ("*day1/*", 2)):
        assert connectome.recover(recordings=pattern, write=False).recordings == count

    shutil.copy(root / "b/other.csv", root / "a/other.csv")
    with pytest.raises(RefusedError, match="hold the same recordings"):
        connectome.load(root / "a/other.csv", add=True)
    frame[1:].to_csv(root / "b/other.tsv", sep="\t", index=False)
    with pytest.raises(RefusedError, match="both hold a recording named other"):
        connectome.load(root / "b/other.tsv")


def test_beside_the_worms_anatomy(worm, cli, tmp_path):
    file = tmp_path / "command.npz"
    types = ("AVA", "AVB", "AVD", "AVE", "PVC", "AIB", "RIM", "ASH")
    options = ("--recordings", 14, "--steps", 400, "--measured", 0.5, "--seed", 902)
    assert cli(worm, "simulate", file, "--wiring", "--types", *types, *options).code == 0
    with np.load(file) as stored:
        names, observed, truth = stored["names"].tolist(), stored["observed"], stored["W"]
    wiring = {(a, b): w for (a, b), w in weights(worm).items() if {a, b} <= {*names} and a != b}
    assert wiring.keys() == {(names[j], names[i]) for i, j in zip(*truth.nonzero(), strict=True)}

    worm.load(file)
    # Make the anatomy wrong in two ways: a strong connection is missing, and signs are flipped.
    post, pre = (names[i] for i in np.unravel_index(truth.argmax(), truth.shape))
    cut = "MATCH (:Neuron {name: $pre})-[c:ConnectsTo]->(:Neuron {name: $post}) DELETE c"
    worm.query(cut, pre=pre, post=post, write=True)
    del wiring[pre, post]
    worm.query("MATCH (:Neuron {name: 'AVDL'})-[c:ConnectsTo]->() SET c.sign = -1", write=True)
    result = worm.recover()
    assert result.agreement.precision > result.agreement.correlation_precision
    drives = weights(worm, "Drives")
    assert result.agreement.precision == pytest.approx(np.mean([pair in wiring for pair in drives]))

    together = {pair for seen in observed for pair in combinations([names[i] for i in seen], 2)}
    apart = sorted(set(combinations(names, 2)) - together)
    judged = [*together, *(pair[::-1] for pair in together)]
    auroc = roc_auc_score([p in wiring for p in judged], [drives.get(p, 0) for p in judged])
    assert result.agreement.auroc == pytest.approx(auroc)
    unexplained = drives.keys() - wiring.keys()
    silent = {
        pair
        for pair in wiring
        if tuple(sorted(pair)) in together and (pair not in drives or pair[0] == "AVDL")
    }
    for query, expected in zip(QUERIES, (apart, unexplained, silent), strict=True):
        assert sorted(pairs(worm.query(query, limit=1000))) == sorted(expected)
        name = min(expected)[1]
        found = [sorted(pair) for pair in pairs(worm.query(query, name=name))]
        assert sorted(found) == sorted(sorted(pair) for pair in expected if name in pair)
        assert set(scans(plan(worm, query, name))) <= {"Recording", "Recovery"}


def plan(connectome, query, name):
    named = library.find(query)
    return explain(connectome, named.cypher, named.bind({"name": name}))


def scans(step):
    """The label or type that each scan of a plan goes through."""
    if "Scan" in step["operatorType"]:
        yield step["args"]["Details"].rpartition(":")[2]
    for child in step.get("children", []):
        yield from scans(child)
