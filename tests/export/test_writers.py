"""Any text and any number survives each format, as other programs read it."""

import csv
import re

import networkx as nx
import numpy as np
import pyarrow as pa
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

from bouton.export import writers

TEXTS = st.text("ab'\"=+-@<>&;, \\\n\r\té", min_size=1)
ROWS = st.dictionaries(
    st.tuples(TEXTS, TEXTS),
    st.tuples(st.floats(1e-9, 1e9), st.sampled_from([1, -1]), st.none() | TEXTS),
    min_size=1,
)


@given(ROWS)
def test_each_format_keeps_every_value(tmp_path_factory, rows):
    folder = tmp_path_factory.mktemp("written")
    keys = ("pre", "post", "weight", "sign", "note")
    records = [dict(zip(keys, ends + values, strict=True)) for ends, values in rows.items()]
    names = sorted({name for ends in rows for name in ends})
    cells, links = pa.table({"name": names}), pa.Table.from_pylist(records)

    writers.graphml(cells, links, folder / "x.graphml")
    edges = nx.read_graphml(folder / "x.graphml").edges(data=True)
    assert {(a, b): (d["weight"], d["sign"], d.get("note")) for a, b, d in edges} == rows

    writers.npz(cells, links, folder / "x.npz", unsigned=0)
    assert np.load(folder / "x.npz")["names"].tolist() == names
    matrix = scipy.sparse.load_npz(folder / "x.npz").todok()
    assert {(names[i], names[j]): value for (i, j), value in matrix.items()} == {
        ends: weight * sign for ends, (weight, sign, _) in rows.items()
    }

    writers.csv(links, folder / "x.csv")
    with (folder / "x.csv").open(newline="", encoding="utf-8") as file:
        for row, record in zip(csv.DictReader(file), records, strict=True):
            assert float(row["weight"]) == record["weight"]
            for key in ("pre", "post", "note"):
                assert not row[key].startswith(tuple("=+-@\t\r"))
                assert re.sub(r"^'(?='*[-=+@\t\r])", "", row[key]) == (record[key] or "")
