"""Results come back from disk exactly as they were, and a file cannot make bouton run anything."""

import dataclasses
import json
import pickle
import sys
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

from bouton import InputError
from bouton.analytics.recovery import Method, Protocol, recover, simulate
from bouton.pipeline.run import stored


def assert_same(found, wanted):
    assert type(found) is type(wanted)
    if dataclasses.is_dataclass(wanted):
        for field in dataclasses.fields(wanted):
            assert_same(getattr(found, field.name), getattr(wanted, field.name))
    elif type(wanted).__module__.startswith("bouton") and not isinstance(wanted, tuple):
        for name in vars(wanted):
            assert_same(getattr(found, name), getattr(wanted, name))
    elif isinstance(wanted, dict):
        assert_same(list(found.items()), list(wanted.items()))
    elif isinstance(wanted, list | tuple):
        for pair in zip(found, wanted, strict=True):
            assert_same(*pair)
    elif isinstance(wanted, pd.DataFrame):
        pd.testing.assert_frame_equal(found, wanted, check_exact=True, check_index_type=True)
    elif isinstance(wanted, pd.Series):
        pd.testing.assert_series_equal(found, wanted, check_exact=True)
    elif sparse.issparse(wanted):
        assert_same(found.toarray(), wanted.toarray())
    elif isinstance(wanted, np.ndarray) and wanted.dtype != object:
        np.testing.assert_array_equal(found, wanted, strict=True)
        assert found.flags.writeable
    else:
        assert repr(found) == repr(wanted)


@pytest.fixture
def again(tmp_path):
    def through_a_file(value):
        stored.save(value, tmp_path / "result")
        with zipfile.ZipFile(tmp_path / "result") as archive:
            assert all(name.endswith((".json", ".parquet")) for name in archive.namelist())
        return stored.load(tmp_path / "result")

    return through_a_file


TABLE = pd.DataFrame(
    {
        "id": [720575940621039145, 1],
        "masked": pd.array([None, 2**62 + 1], "Int64"),
        "name": ["AVAL", None],
        "text": pd.array(["α", None], "string"),
        "objects": pd.Series(["nan", None], dtype=object),
        "wide": pd.Series([2**70, 1], dtype=object),
        "lists": [["a", "b"], []],
        "arrow": pd.arrays.ArrowExtensionArray(pa.array([["a"], []], pa.large_list(pa.string()))),
        "class": pd.Categorical([3, None], [5, 3, 9], ordered=True),
        "when": pd.to_datetime(["2024-01-01", None]),
        7: np.array([0.1, np.nan], np.float32),
    }
)


@pytest.mark.parametrize(
    "value",
    [
        [None, True, 2**70, 1.0, float("nan"), -float("inf"), "\udc80α", (1, [2]), {3}],
        {2.5: "a", ("b", 1): {"tuple": []}},
        [np.int8(3), np.float32(0.1), np.float64("nan"), np.True_, np.str_("a")],
        [np.arange(6).reshape(2, 3).T, np.zeros((0, 3), np.uint64), np.array([True]), np.array(4)],
        [np.array(["ab", "c"]), np.array([[2**70, None]], object), np.zeros(0, np.float16)],
        [sparse.csr_array(np.eye(3)), sparse.csc_array(np.array([[0, 2], [0, 0]]))],
        [TABLE, TABLE[:0], TABLE[[]], TABLE.set_index("name"), TABLE.set_index(["id", "text"])],
        [TABLE["class"], TABLE["objects"][1:], pd.DataFrame(np.eye(2), columns=["a", "a"])],
    ],
)
def test_values_come_back_with_their_types(value, again):
    assert_same(again(value), value)


def test_every_analysis_comes_back(worm, again):
    results = [
        worm.polarity(method="scm", write=False),
        worm.strengths("AVA", "RIA", draws=100, write=False),
        worm.topology(min_weight=10, thresholds=20, random=2, write=False),
        worm.cliques(min_weight=10, write=False),
        worm.cavities(min_weight=10, write=False),
        recover(simulate(8, Protocol(), seed=1).recordings, Method(method="paper")),
    ]
    for result in results:
        back = again(result)
        assert_same(back, result)
        assert_same(back.tables(), result.tables())
        assert str(back) == str(result)


def test_what_cannot_be_stored_is_refused_when_it_is_saved(tmp_path):
    with pytest.raises(InputError, match="cannot hold a builtins"):
        stored.save([print], tmp_path / "result")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("planted", "Result"),
        ("subprocess", "Popen"),
        ("bouton.__main__", "main"),
        ("bouton.export.exporting", "Export"),
        ("bouton.jobs.cliques", "compute"),
        ("bouton.jobs.cliques", "pd.DataFrame"),
        ("bouton.jobs.cliques", "Cliques"),  # with other fields than it has
    ],
)
def test_a_file_can_name_nothing_but_an_analysis_s_result(module, name, tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    with zipfile.ZipFile(tmp_path / "result", "w") as archive:
        described = {"version": stored.VERSION, "result": {"object": [module, name, {}]}}
        archive.writestr("result.json", json.dumps(described))
    with pytest.raises(InputError, match=r"cannot hold|had other fields"):
        stored.load(tmp_path / "result")
    assert not {"planted", "bouton.__main__"} & sys.modules.keys()


def test_a_pickle_or_a_damaged_file_is_refused(tmp_path):
    stored.save(np.full(1000, 7, np.uint8), file := tmp_path / "result")
    whole = file.read_bytes()
    for content in pickle.dumps([1]), whole[:-50], whole.replace(b"\7\0\0\0" * 9, b"\6\0\0\0" * 9):
        file.write_bytes(content)
        with pytest.raises(InputError, match="cannot be read as a result"):
            stored.load(file)
