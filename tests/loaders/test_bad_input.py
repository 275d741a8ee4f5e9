"""Bad input gets the file, row, column and cause."""

import gzip
import io
import re
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from bouton.errors import InputError, TooLargeError
from bouton.loaders import Options, limits, read
from bouton.loaders.columns import ids

EDGES = "pre,post,weight\na,b,1\n"
IDS = [720575940602398473 + 7919 * n for n in range(12)]


def long_ids(written):
    return "pre,post\n" + "".join(f"{IDS[0]},{written(n)}\n" for n in IDS)


BAD = {
    EDGES + "b,c,-2\n": "row 3, column weight: the weight -2 is negative",
    EDGES + "b,c,many\n": "row 3, column weight: 'many' is not a number",
    EDGES + "b,c,\n": "row 3, column weight: the weight is missing",
    EDGES + "b,c,NaN\n": "row 3, column weight: 'NaN' is not a number",
    EDGES + "b,c,inf\n": "row 3, column weight: 'inf' is not a number",
    EDGES + "b,c,0x10\n": "row 3, column weight: '0x10' is not a number",
    EDGES + 'b,c,"1,234"\n': "row 3, column weight: '1,234' is not a number",
    EDGES + f"b,c,{IDS[0]}\n": "too large for a weight",
    "Title\n\n" + EDGES + "\n  \n,,\nb,c,-2\n": "row 8, column weight",
    EDGES + ",c,2\n": "row 3, column pre: the name is missing",
    EDGES + "Total,,1\n": "row 3, column pre: 'Total' starts a row of totals",
    EDGES + "b,#REF!,1\n": "row 3, column post: #REF! is a spreadsheet's error",
    EDGES + "b,c\n" + "c,d,1\n": "row 3: 2 fields where the table has 3",
    "pre,post\na,b\npre,post\n": "row 3, column pre: the header is repeated",
    "pre,post\n1,2\n3,NA\n": "row 3, column post: the id is missing",
    'pre,post,note\na,b,"x\nb,c,y\n': "row 2: a quote is never closed",
    "pre;post;weight\na;b;12\nb;c;1.234\n": "row 3, column weight: 1.234 may be a decimal",
    "pre,post\n1,7.20576E+17\n": "row 2, column post: 7.20576E+17 has lost digits",
    "pre,post\n1,1.23457E+11\n": "row 2, column post: 1.23457E+11 has lost digits",
    "pre,post\n1,720575940602398464.0\n": "row 2, column post: 720575940602398464.0 has lost",
    'pre,post\n1,"1,447,205,602"\n': "row 2, column post: 1,447,205,602 has thousands separators",
    long_ids(lambda n: n // 1000 * 1000): "row 2, column post: 720575940602398000 has lost digits",
    long_ids(lambda n: int(float(n))): "row 2, column post: 720575940602398464 has lost digits",
    long_ids(lambda n: round(n, -2)): "row 2, column post: 720575940602398500 has lost digits",
    long_ids(str) + "1,unknown\n": "row 14, column post: 'unknown' is not an id",
    "pre,post,type\na,b,chemical\nb,a,both\n": "row 3, column type: 'both' is neither chemical",
    "pre,post,weight,sign\na,b,1,2\n": "row 2, column sign: '2' is not a sign",
    "pre,post,sign\na,b,1\na,b,-1\n": "row 3, column sign: a to b has another sign in row 2",
    "pre,post,weight,roiInfo\na,b,1,LH\n": "row 2, column roiInfo: 'LH' is not a region's counts",
    "pre,post,weight,weight\na,b,1,2\n": "has 2 columns named weight",
    "pre,post,synapses,count\na,b,1,2\n": "which column is the weight: synapses, count",
    "pre,post,dff\na,b,0.5\n": "which column is the weight: dff",
    "id,type,pre,post\n1,T4,20,30\n": "could list synapses, or neurons",
    "neuron,type\nx,A\ny,B\nx,C\n": "row 4, column type: x has C here and A in row 2",
    "bodyId,pre\n1,inf\n": "row 2, column pre: inf is no count",
    "neuron,receptor,level\nx,glr-1,-1\n": "row 2, column level: the level -1 is negative",
    "neuron,receptor\nx,1-Oct\n": "row 2, column receptor: 1-Oct is a name that a spreadsheet",
    "nt,receptor,sign\nGlu,r,1\nGLUT,r,-1\n": "row 3, column sign: Glu and r has -1 here and 1 in",
    ",a,b\na,0,1\nc,1,0\n": "labels do not match. No column is named c (row 3). No row is named b",
    ",a,b\nx,0,1\ny,1,0\n": "labels do not match",
    ",a,b,c\na,0,1,1\nb,1,0,1\n": "No row is named c (column 4)",
    ",a,b\na,0,1\nb,1,0\na,1,1\n": "a labels both row 2 and row 4",
    ",a,b\na,0,x\nb,1,0\n": "row 2, column b: 'x' is not a number",
    "1,2,5\n2,3,1\n": "seems to have no header",
    "0,1,0\n1,0,0\n0,2,0\n": "--as matrix if it is a matrix without names",
    "u,v,w\na,b,1\n": "does not show what it holds: u, v, w. Name the columns",
    "id,u,v,w\n1,5,6,1\n": "does not show what it holds: id, u, v, w",
    "pre,post,weight\n": "has a header and no rows",
    "Our neurons\nname,type": "has a header and no rows",
    "pre,post,weight\na,b,0\n": "nothing to load. Left out 1 row with a weight of 0",
    "": "is empty",
    "<!DOCTYPE html><html>Sign in</html>": "is a web page",
    (EDGES + "caf\u00e9,b,1\n").encode("latin-1"): "is not UTF-8 text",
    EDGES.encode("utf-16"): "is not UTF-8 text",
}


@pytest.mark.parametrize("content", BAD, ids=BAD.values())
def test_the_error_says_where_and_why(load, content):
    with pytest.raises(InputError, match=r"table\.csv.*" + re.escape(BAD[content])):
        load(content)


def test_names_alone_are_no_matrix(load):
    with pytest.raises(InputError, match="no matrix: it has only the column name"):
        load("name\na\n", kind="matrix")


def test_rows_are_counted_across_batches_and_blank_lines(load):
    block = f"{IDS[0]},{IDS[1]},1\n" * 125_000 + " \n"
    with pytest.raises(InputError, match="row 250004, column weight"):
        load("pre,post,weight\n" + block * 2 + "1,2,x\n \n")
    with pytest.raises(InputError, match=r"row 250004,? is not UTF-8"):
        load(("pre,post,weight\n" + block * 2 + "\u00e9,2,1\n").encode("latin-1"))


def saved(write):
    write(content := io.BytesIO())
    return content.getvalue()


def as_zip(file):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("edges.csv", FRAME.to_csv())


FRAME = pd.DataFrame(np.random.default_rng(0).integers(1, 9999, (5000, 2)), columns=["pre", "post"])
SMALL = nx.DiGraph(FRAME[:99].to_numpy().tolist())
WRITERS = {
    "csv.gz": lambda file: file.write(gzip.compress(FRAME.to_csv().encode())),
    "parquet": FRAME.to_parquet,
    "feather": FRAME.to_feather,
    "xlsx": FRAME[:99].to_excel,
    "zip": as_zip,
    "npz": lambda file: np.savez(file, matrix=np.eye(20)),
    "npy": lambda file: np.save(file, np.eye(20)),
    "graphml": lambda file: nx.write_graphml(SMALL, file),
    "gml": lambda file: nx.write_gml(SMALL, file),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_truncated_file(load, suffix):
    whole = saved(WRITERS[suffix])
    assert load(whole, f"cut.{suffix}")["connections"]
    for length in (len(whole) // 2, len(whole) - 4):
        with pytest.raises(InputError, match=rf"cut\.{suffix} is truncated"):
            load(whole[:length], f"cut.{suffix}")


def test_long_ids_held_as_floats(load, workbook):
    frame = pd.DataFrame({"pre": [1, 2], "post": [3.0, float(IDS[0])]})
    with pytest.raises(InputError, match=r"DataFrame, row 2, column post: .* has lost digits"):
        load(frame)
    with pytest.raises(InputError, match=r"row 1, column post: .* has lost digits"):
        load(pd.DataFrame({"pre": [1], "post": np.float32([1977579449])}))
    with pytest.raises(InputError, match=r"book.xlsx, row 2, column post: .* has lost digits"):
        load(workbook(edges=[["pre", "post"], [1, IDS[0]]]))


def test_real_ids_never_pass_for_rounded_ones(data):
    fly = pd.read_parquet(data / "fly/flywire783_neurons.parquet")["root_id"]
    mouse = pd.read_parquet(data / "mammal/microns_minnie_edges.parquet")[["pre", "post"]]
    for real in (np.unique(fly), np.unique(mouse)):
        # The likeliest to deceive are the neighbours of an id that happens to be round.
        for start in np.flatnonzero((real % 128 == 0) | (real % 100 == 0)):
            assert all(ids.rounded(real[start : start + n]) is None for n in (2, 3, 5, 8, 20))
        assert ids.rounded(real) is None
        assert ids.rounded(real[::97][:20].astype(float).astype(np.int64)) == 0


def test_another_column_whose_ids_lost_digits_is_left_out(load):
    loaded = load("root_id,supervoxel_id\n1,8.01529548246E+16\n")
    assert loaded["neurons"] == [{"name": "1", "neuron": True}]
    assert "supervoxel_id, whose ids have lost digits" in loaded.notes


def test_choices_are_asked_for(load, workbook):
    table = [["pre", "post"], ["a", "b"]]
    with pytest.raises(InputError, match=r"'young', 'old'\. Name one with --sheet"):
        load(workbook(young=table, old=table))
    with pytest.raises(InputError, match="has no sheet 'new'"):
        load(workbook(young=table), sheet="new")
    with pytest.raises(InputError, match="--as gap_junctions or --as connections"):
        load(EDGES, "herm_gap_2019.csv")
    with pytest.raises(InputError, match="is undirected"):
        load(nx.Graph([("a", "b")]))
    with pytest.raises(InputError, match=r"has no column size\. Its columns are pre, post, weight"):
        load(EDGES, weight="size")
    with pytest.raises(InputError, match="--as cats is not a kind"):
        load(EDGES, kind="cats")
    with pytest.raises(InputError, match="how to read rules"):
        load(EDGES, kind="rules")


def test_a_failure_leaves_the_folder_as_it_was(tmp_path):
    into = tmp_path / "tidy"
    file = read(pd.DataFrame({"pre": ["a"], "post": ["b"]}), Options(), into).tables["connections"]
    before = file.read_bytes()
    with pytest.raises(InputError):
        read(pd.DataFrame({"pre": "c", "post": "d", "weight": 1, "sign": [1, -1]}), Options(), into)
    assert (list(into.iterdir()), file.read_bytes()) == ([file], before)


def test_limits(load, tmp_path, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.LIMITS["bytes"] + 1)  # sparse: it takes no room
    with pytest.raises(TooLargeError, match=r"huge\.csv is past bouton's limit"):
        load(tmp_path / "huge.csv")
    with pytest.raises(TooLargeError, match="bytes in one line"):
        load(gzip.compress(b"a" * 2**23))
    with pytest.raises(TooLargeError, match="50,000 columns"):
        load("a," * 50_001 + "\n")
    with pytest.raises(InputError, match="row 2, column post: a name has at most 500"):
        load("pre,post\na," + "b" * 501 + "\n")
    monkeypatch.setitem(limits.LIMITS, "rows", 4999)
    for content in (FRAME.to_parquet(), FRAME.to_csv()):
        with pytest.raises(TooLargeError, match="4,999 rows"):
            load(content)
