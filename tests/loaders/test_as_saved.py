"""A file as people save it gives what a clean one gives."""

import bz2
import gzip
import io
import tarfile
import zipfile

import pandas as pd
import pytest

CLEAN = "pre,post,weight,note\nAVAL,VB1,3,x\nAVAR,AVAL,12,y\nVB1,AVAR,1,z\n"
EXPECTED = [
    {"pre": "AVAL", "post": "VB1", "weight": 3, "note": "x"},
    {"pre": "AVAR", "post": "AVAL", "weight": 12, "note": "y"},
    {"pre": "VB1", "post": "AVAR", "weight": 1, "note": "z"},
]
LINES = CLEAN.splitlines()
FRAME = pd.DataFrame(EXPECTED)


def zipped(**members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(f"folder/{name}.csv", text)
    return content.getvalue()


def tarred(text):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:gz") as archive:
        member = tarfile.TarInfo("../edges.csv")
        member.size = len(text)
        archive.addfile(member, io.BytesIO(text.encode()))
    return content.getvalue()


SAVED = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs in a .csv": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " "),
    "upper case": CLEAN.replace(LINES[0], LINES[0].upper()),
    "a name in lower case": CLEAN.replace("AVAR,AVAL", "avar,Aval"),
    "a title": "My connectome, 2024\n\n" + CLEAN,
    "comments": "# Exported: today\n# By: me\n" + CLEAN,
    "a title that Excel filled out": "Name,,,\n,,,\n" + CLEAN,
    "a row of groups": "Cells,,Details,\n" + CLEAN,
    "Excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "blank rows": CLEAN.replace("x\n", "x\n\n  \n,,,\n") + "\n\n",
    "padded names": CLEAN.replace(",", "  , ").replace("AVAR", "\u00a0AVAR"),
    "names padded with zeros": CLEAN.replace("AVAL,VB1", "AVAL,VB01"),
    "quotes": "\n".join('"' + line.replace(",", '","') + '"' for line in LINES),
    "quotes after spaces": "\n".join('"' + line.replace(",", '", "') + '"' for line in LINES),
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "mixed line ends": CLEAN.replace("x\n", "x\r").replace("y\n", "y\r\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "decimals": CLEAN.replace("3,", "3.0,").replace("12,", "1.2e1,"),
    "pandas' index": FRAME.to_csv(),
    "R's row names": "\n".join([LINES[0], *(f"{i},{line}" for i, line in enumerate(LINES[1:]))]),
    "another order": FRAME.iloc[::-1, ::-1].to_csv(index=False),
    "other words": CLEAN.replace("pre,post,weight", "Source,Target,Synapse Count"),
    "gzip": gzip.compress(CLEAN.encode()),
    "gzip in two parts": gzip.compress(CLEAN[:30].encode()) + gzip.compress(CLEAN[30:].encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "zip": zipped(edges=CLEAN, README="Read me."),
    "tar": tarred(CLEAN),
    "Parquet": FRAME.to_parquet(),
    "Parquet with an index": FRAME.iloc[[2, 0, 1]].to_parquet(),
}


@pytest.mark.parametrize("way", SAVED)
def test_edge_list(load, way):
    assert repr(load(SAVED[way])["connections"]) == repr(EXPECTED)


def test_workbook_with_a_title_a_margin_and_notes(load, workbook):
    table = [[None, *line.split(",")] for line in LINES]
    table[1][3] = 3
    path = workbook(Notes=[["About this file"]], Edges=[["Title"], [], *table[:2], [], *table[2:]])
    assert load(path)["connections"] == EXPECTED


def test_one_of_several_files_or_sheets(load, workbook):
    other = "pre,post,weight\na,b,1\n"
    assert load(zipped(one=other, two=CLEAN), sheet="two.csv")["connections"] == EXPECTED
    sheets = {"one": other, "two": CLEAN}
    path = workbook(**{n: [row.split(",") for row in text.split()] for n, text in sheets.items()})
    assert load(path, sheet="TWO")["connections"] == EXPECTED


def test_cooks_layout_under_a_title(load, workbook):
    names = [None, None, "ADAL", "VB01", "hyp", "RID", "RIH"]
    weights = [[None, 2, 1, None, None], [3, *[None] * 4], *[[None] * 5] * 3]
    body = [[None, name, *row, name] for name, row in zip(names[2:], weights, strict=True)]
    rows = [["Title"], [None, None, "SENSORY"], names, *body, names]
    path = workbook(**{"hermaphrodite chemical": rows, "male chemical": rows})
    expected = {("ADAL", "VB1"): 2, ("ADAL", "hyp"): 1, ("VB1", "ADAL"): 3}
    assert load(path, sheet="male chemical").pairs() == expected


def test_no_header(load):
    loaded = load("1 2 5\n2 3 1\n", pre="column1", post="column2", weight="column3")
    assert loaded.pairs() == {("1", "2"): 5, ("2", "3"): 1}


def test_decimal_commas_among_semicolons(load):
    [first, _] = load("pre;post;weight;p\na;b;0,5;0,25\nb;a;1,125;3\n")["connections"]
    assert first == {"pre": "a", "post": "b", "weight": 0.5, "p": 0.25}


def test_accents_composed_or_not_are_one_name(load):
    assert load("pre,post\ncaf\u00e9,b\ncafe\u0301,b\n").pairs() == {("caf\u00e9", "b"): 2}


def test_ids_written_as_decimals(load):
    loaded = load("pre,post,weight\n29.0,1e+05,1\n29,100000,2\n")
    assert loaded.pairs() == {("29", "100000"): 3}


def test_only_a_worms_names_are_respelled(load):
    assert load("pre,post\nda01,DA01\n", species="fly").pairs() == {("da01", "DA01"): 1}
    loaded = load("pre,post\nm1,M1\n")
    assert (loaded.pairs(), loaded.reading.species) == ({("m1", "M1"): 1}, None)
    assert "differ only in case" in loaded.notes


@pytest.mark.parametrize(
    "text",
    [
        ",a,b,c\na,0,2,0\nb,1,0,0\nc,0,0,0\n",
        "pre\\post;c;b;a\na;;2;\nb;;;1\nc;;;\n",
        "A title\n\nneuron, a, b, c\n a,0.0,2.0,0\n\n b,1.0,0,0\n c,0,0,0\n",
        '"a" "b" "c"\n"a" 0 2 0\n"b" 1 0 0\n"c" 0 0 0\n',
    ],
)
def test_matrix(load, text):
    loaded = load(text)
    assert loaded.pairs() == {("a", "b"): 2, ("b", "a"): 1}
    assert list(loaded.cells("cells")) == ["a", "b", "c"]


def test_neuron_table_expression_and_rules(load):
    assert load("Table 1\nNEURON;TYPE;SIDE\n\n aval ;AVA;L\n")["neurons"] == [
        {"name": "AVAL", "neuron": True, "type": "AVA", "side": "left"}
    ]
    assert load('Neuron,NT\nVB01,ACH\nVB1,acetylcholine\nRIML,"glutamate, TYR"\nRID,\n').pairs(
        "transmitters"
    ) == {("VB1", "ACh"): 1, ("RIML", "Glu"): 1, ("RIML", "tyramine"): 1}
    assert load("Transmitter;Receptor;Sign\nGLUT;GLR-1;+\ngaba;unc-49;Inhibitory\n").pairs(
        "rules"
    ) == {("Glu", "glr-1"): 1, ("GABA", "unc-49"): -1}
