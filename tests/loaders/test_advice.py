"""Every option that a refusal suggests gives the right graph when it is followed.

The files in `shapes/` are made up, each in the shape of a published one.
"""

import io
import re
import shlex
import zipfile
from pathlib import Path

import numpy as np
import pytest
import scipy.io

from bouton.errors import InputError

SHAPES = Path(__file__).with_name("shapes")
OPTION = r"""--[a-z-]+ (?:"[^"]*"|'[^']*'|[\w=:/+-]+(?:[,.][\w=]+)*)"""


def graph(loaded):
    """Connections as a>b, gap junctions as a=b, measured signs as a+b or a-b, and neurons."""
    found = []
    for kind, mark in (("connections", ">"), ("gap_junctions", "=")):
        found += [f"{r['pre']}{mark}{r['post']}:{r['weight']:g}" for r in loaded.get(kind, [])]
    found += [f"{r['pre']}{'+-'[r['sign'] < 0]}{r['post']}" for r in loaded.get("signs", [])]
    return {*found, *(row["name"] for row in loaded.get("neurons", []))}


def keywords(typed):
    words = shlex.split(typed)
    names = (word[2:].replace("-", "_") for word in words[::2])
    return {"kind" if n == "as" else n: value for n, value in zip(names, words[1::2], strict=True)}


def zipped(**files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(f"{name}.csv", text)
    return content.getvalue()


def matlab(**variables):
    scipy.io.savemat(content := io.BytesIO(), variables)
    return content.getvalue()


def saved(**arrays):
    np.savez(content := io.BytesIO(), **arrays)
    return content.getvalue()


EDGES = "pre,post,weight"
AB = np.array(["a", "b"], object)
SYMMETRIC = ",a,b,c\na,0,5,0\nb,5,0,4\nc,0,4,0\n"
WORM_GAPS = "AVAL=AVAR:5 AVAR=AVBL:4"
COOK = f"AVAL>AVAR:3 AVAR>AVBL:2 AVBL>AVAL:1 AVBR>AVDL:2 {WORM_GAPS}"
CHAIN = [(f"n{i}", f"n{i + 1}", (-1) ** i) for i in range(22)]
CHAINED = " ".join(f"{a}>{b}:2" for a, b, _ in CHAIN)
SIGNED = " ".join(f"{a}{'+-'[sign < 0]}{b}" for a, b, sign in CHAIN)
SIGNED_MATRIX = ",".join(["", *(f"n{j}" for j in range(23))]) + "".join(
    f"\nn{i}," + ",".join(str(2 * (-1) ** i * (j == i + 1)) for j in range(23)) for i in range(23)
)

# A file's name, its content, and the graph for each piece of advice in the refusal.
CASES = {
    "kinds.csv": (
        f"{EDGES},typ\na,b,3,0\nb,c,2,2\n",
        {
            "--only typ=0": "a>b:3",
            "--only typ=2": "b>c:2",
            "--sum-over typ": "a>b:3 b>c:2",
            "--electrical typ=2": "a>b:3 b=c:2",
        },
    ),
    "animals.csv": (
        f"{EDGES},Animal ID\na,b,3,first one\na,b,2,second\n",
        {
            '--only "Animal ID=first one"': "a>b:3",
            '--only "Animal ID=second"': "a>b:2",
            '--sum-over "Animal ID"': "a>b:5",
        },
    ),
    "unforeseen_column.csv": (
        f"{EDGES},lab\na,b,3,x\na,b,2,y\n",
        {
            "--only lab=x": "a>b:3",
            "--only lab=y": "a>b:2",
            "--sum-over lab": "a>b:5",
            "--electrical lab=y": "a>b:3 a=b:2",
        },
    ),
    "third_kind.csv": (
        f"{EDGES},type\na,b,3,chemical\nb,c,2,electrical\nc,m,1,NMJ\n",
        {
            "--only type=chemical,type=electrical": "a>b:3 b=c:2",
            "--electrical type=electrical": "a>b:3 b=c:2 c>m:1",
        },
    ),
    "second_kind.csv": (
        f"{EDGES},type\na,b,3,chemical\nb,c,2,coupled\n",
        {"--only type=chemical": "a>b:3", "--electrical type=coupled": "a>b:3 b=c:2"},
    ),
    "gephi.csv": (
        "Source,Target,Type,Weight\nb,a,Undirected,2\n",
        {"--as gap_junctions": "a=b:2", "--as connections": "b>a:2"},
    ),
    "joined.csv": (
        f",{EDGES}\n0,a,b,3\n1,b,c,2\n0,a,b,3\n",
        {"--repeats once": "a>b:3 b>c:2", "--repeats sum": "a>b:6 b>c:2"},
    ),
    "two_weights.csv": (
        "pre,post,n\na,b,3\na,b,2\n",
        {"--weight n": "a>b:5", "--as synapses": "a>b:2"},
    ),
    "negative.csv": (
        f"{EDGES}\na,b,-3\nb,a,2\n",
        {"--signs measured": "a>b:3 b>a:2 a-b b+a", "--signs predicted": "a>b:3 b>a:2"},
    ),
    "by_transmitter.csv": (
        f"{EDGES},nt_type,sign\n"
        + "".join(f"{a},{b},2,{'GABA' if s < 0 else 'ACH'},{s}\n" for a, b, s in CHAIN),
        {"--signs measured": f"{CHAINED} {SIGNED}", "--signs predicted": CHAINED},
    ),
    "many_signs.csv": (
        SIGNED_MATRIX,
        {"--signs measured": f"{CHAINED} {SIGNED}", "--signs predicted": CHAINED},
    ),
    "ids_and_names.csv": (
        ",name,side\n992646,first,L\n1622901,second,R\n",
        {"--id column1": "992646 1622901", "--id name": "first second"},
    ),
    "region_totals.csv": (
        f"{EDGES},roi\na,b,3,AL\na,b,2,MB\na,b,6,Total\n",
        {"--only roi=Total": "a>b:6"},
    ),
    "both_ways.csv": (
        EDGES + "".join(f"\nh,n{i},{i}\nn{i},h,{i}" for i in range(1, 6)),
        {
            "--as gap_junctions": " ".join(f"h=n{i}:{i}" for i in range(1, 6)),
            "--as connections": " ".join(f"h>n{i}:{i} n{i}>h:{i}" for i in range(1, 6)),
        },
    ),
    "layers.edges": (
        "1 2 3 7\n1 3 4 7\n2 2 3 7\n2 4 2 7\n3 5 6 7\n3 6 5 7\n",
        {
            "--pre column1 --post column2 --weight column3": (
                "1>2:3 1>3:4 2>2:3 2>4:2 3>5:6 3>6:5"
            ),
            "--pre column2 --post column3 --weight column4 --only column1=1": "2>3:7 3>4:7",
        },
    ),
    "edges.mat": (
        matlab(edges=np.array([[1, 2, 3], [2, 3, 4], [3, 1, 1], [1, 3, 2.0]])),
        {"--pre column1 --post column2 --weight column3": "1>2:3 2>3:4 3>1:1 1>3:2"},
    ),
    "sparse.npz": (
        saved(W_indptr=[0, 1, 1], W_indices=[1], W_data=[3], names=["a", "b"]),
        {"--pre rows": "a>b:3", "--pre columns": "b>a:3"},
    ),
    "signs_alone.csv": ("pre,post,sign\na,b,-\nb,a,complex\n", {"--signs measured": "a-b"}),
    "counts.csv": (
        "id,type,pre,post\n1,T4,20,30\n",
        {"--as synapses": "20>30:1", "--as neurons": "1"},
    ),
    "no_header.csv": (
        "a,b,5\nb,c,1\nb,a,2\na,c,1\n",
        {"--pre column1 --post column2 --weight column3": "a>b:5 b>c:1 b>a:2 a>c:1"},
    ),
    "worm_list.csv": (
        "AVAL,command\nRIML,motor\n",
        {
            "--id column1": "AVAL RIML",
            "--pre column1 --post column2": "AVAL>command:1 RIML>motor:1",
        },
    ),
    "three_by_three.csv": (
        "0,1,4\n1,0,5\n0,2,3\n",
        {
            "--as matrix": "0>1:1 0>2:4 1>0:1 1>2:5 2>1:2 2>2:3",
            "--pre column1 --post column2 --weight column3": "0>1:4 1>0:5 0>2:3",
        },
    ),
    "either_way.csv": (
        "cell_1,cell_2,weight\nb,a,2\n",
        {
            "--pre cell_1 --post cell_2 --as gap_junctions": "a=b:2",
            "--pre cell_1 --post cell_2 --as connections": "b>a:2",
        },
    ),
    "symmetric.csv": (
        SYMMETRIC,
        {"--as gap_junctions": "a=b:5 b=c:4", "--as connections": "a>b:5 b>a:5 b>c:4 c>b:4"},
    ),
    "pharynx.csv": (
        f"{EDGES}\npm1,pm2,1\npm2,pm3,1\npm3,pm4,1\npm4,pm5,1\n",
        {
            "--as gap_junctions": "pm1=pm2:1 pm2=pm3:1 pm3=pm4:1 pm4=pm5:1",
            "--as connections": "pm1>pm2:1 pm2>pm3:1 pm3>pm4:1 pm4>pm5:1",
        },
    ),
    "monoamines.csv": (f"{EDGES}\na,b,1\n", {"--as connections": "a>b:1"}),
    "rectangle.csv": (",x,y\nab,0,3\n", {"--as matrix": "ab>y:3", "--id column1": "ab"}),
    "pivot.csv": (
        "post,a,b\na,0,1\nb,2,0\n",
        {"--pre columns": "b>a:1 a>b:2", "--pre rows": "a>b:1 b>a:2"},
    ),
    "muscles.csv": (
        ",VB1,AVAL,MVL07\nVB1,0,2,0\nAVAL,0,0,0\nMVL07,7,0,0\n",
        {"--pre columns": "AVAL>VB1:2 VB1>MVL07:7", "--pre rows": "VB1>AVAL:2 MVL07>VB1:7"},
    ),
    "durbin.txt": (
        "a\tb\tSend\tJSH\t3\nb\ta\tReceive\tJSH\t3\nb\ta\tReceive_joint\tN2U\t2\n",
        {
            "--only column4=JSH": "a>b:3",
            "--only column4=N2U": "a>b:2",
            "--sum-over column4": "a>b:5",
        },
    ),
    "worms.zip": (
        zipped(old=f"{EDGES}\na,b,1\n", young=f"{EDGES}\na,b,2\n"),
        {"--sheet old.csv": "a>b:1"},
    ),
    "two.mat": (
        matlab(A=[[0, 1], [0, 0]], B=[[0, 0], [2, 0]], names=AB),
        {"--sheet A": "a>b:1"},
    ),
    "two_lists.mat": (
        matlab(A=[[0, 1], [0, 0]], cells=AB, types=np.array(["T", "U"], object)),
        {"--id cells": "a>b:1"},
    ),
    "cook_herm_short_sheet_names.xlsx": (
        None,
        {"--sheet hermaphrodite": COOK, "--sheet male": COOK},
    ),
    "elec_adj.csv": (
        None,
        {
            "--as gap_junctions": WORM_GAPS,
            "--as connections": "AVAL>AVAR:5 AVAR>AVAL:5 AVAR>AVBL:4 AVBL>AVAR:4",
        },
    ),
    "tables_side_by_side.xlsx": (
        None,
        {"--columns A:C": "M1>I2L:2 I2L>MI:1", "--columns D:F": "I1R>MI:1 I1R>M1:1"},
    ),
    "drawing_type.graphml": (
        None,
        {
            "--as gap_junctions": "AVAL=AVAR:1 AVAR=AVBL:2",
            "--as connections": "AVAL>AVAR:1 AVAR>AVAL:1 AVAR>AVBL:2 AVBL>AVAR:2",
            "--pre source": "AVAL>AVAR:1 AVAR>AVBL:2",
        },
    ),
    "undirected_flag_directed_edges.graphml": (
        None,
        {
            "--as gap_junctions": "AVAL=AVAR:2 AVAR=AVBL:1",
            "--as connections": "AVAL>AVAR:2 AVAR>AVAL:2 AVAR>AVBL:1 AVBL>AVAR:1",
            "--pre source": "AVAL>AVAR:2 AVAR>AVBL:1",
        },
    ),
    "backwards.gml": (
        'graph [\n node [ id 0 label "a" ] node [ id 1 label "b" ] edge [ source 1 target 0 ] ]',
        {"--as gap_junctions": "a=b:1", "--as connections": "a>b:1 b>a:1", "--pre source": "b>a:1"},
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_each_suggestion_gives_the_right_graph(load, name):
    content, expected = CASES[name]
    source = content or SHAPES / name
    with pytest.raises(InputError) as refusal:
        load(source, name)
    suggested = re.findall(rf"{OPTION}(?: {OPTION})*", str(refusal.value))
    assert sorted(suggested) == sorted(expected), refusal.value
    for typed in suggested:
        assert graph(load(source, name, **keywords(typed))) == set(expected[typed].split()), typed


def test_a_second_question_keeps_the_first_answer(load):
    text = f"{EDGES},sex,stage\na,b,1,f,L1\na,b,2,f,L4\na,b,4,m,L1\n"
    with pytest.raises(InputError, match="Give --only sex=f,stage=L1 or"):
        load(text, only="sex=f")
    loaded = load(text, only="sex=f,stage=L1")
    assert graph(loaded) == {"a>b:1"}
    assert "Left out 1 row whose sex is m." in loaded.notes


def test_all_questions_come_in_one_message(load):
    text = "a,b,1\na,b,1\nb,c,-5\nc,a,2\n"
    with pytest.raises(InputError) as refusal:
        load(text)
    questions = [line.rpartition("this too: ")[2] for line in str(refusal.value).splitlines()]
    typed = " ".join(re.search(rf"{OPTION}(?: {OPTION})*", line)[0] for line in questions)
    assert typed == "--pre column1 --post column2 --weight column3 --signs measured --repeats once"
    assert graph(load(text, **keywords(typed))) == {"a>b:1", "b>c:5", "c>a:2", "a+b", "b-c", "c+a"}


def test_a_networkx_edge_list_takes_numbered_columns(load):
    text = "a b {'weight': 3}\n"
    assert graph(load(text, pre="column2", post="column1")) == {"b>a:3"}
    with pytest.raises(InputError, match="has no column x"):
        load(text, pre="x")


def test_a_heading_is_no_cell(load):
    assert set(load(WRITTEN["index_name.csv"][0]).cells("cells")) == {"11", "12"}


def test_a_column_of_gap_junctions_is_named(load):
    text = f"{EDGES},gap_weight\na,b,3,1\nb,c,4,0\nb,a,0,1\n"
    assert "--weight gap_weight would read them" in load(text).notes
    assert graph(load(text, weight="gap_weight")) == {"a=b:1"}


@pytest.mark.parametrize("first", ["a,b,1\0002", "a\0a,b,1", "a,b,1x", "7,8,x"])
def test_a_damaged_first_row_is_no_header(load, first):
    with pytest.raises(InputError, match="row 1"):
        load(f"{first}\nb,c,4\nc,a,5\n", pre="column1", post="column2", weight="column3")


def test_a_small_bare_matrix_that_is_symmetric(load):
    text = "0,1,0\n1,0,2\n0,2,0\n"
    with pytest.raises(InputError, match="--as gap_junctions"):
        load(text, kind="matrix")
    assert graph(load(text, kind="gap_junctions")) == {"0=1:1", "1=2:2"}


def test_a_sheet_is_asked_for_and_the_others_are_named(load, workbook):
    book = workbook(
        **{"day 1": [["pre", "post"], ["a", "b"]], "day 2": [["pre", "post"], ["b", "a"]]}
    )
    with pytest.raises(InputError, match='--sheet "day 1"'):
        load(book)
    loaded = load(book, sheet="day 1")
    assert graph(loaded) == {"a>b:1"}
    assert "and not 'day 2'" in loaded.notes


def test_numbered_columns_do_not_make_a_header_data(load):
    named = load("u,v,w\na,b,2\n", pre="column1", post="column2", weight="column3")
    assert graph(named) == {"a>b:2"}
    with pytest.raises(InputError, match="If that row is data and no header, give --pre column1"):
        load("a,b\nc,d\n")
    assert graph(load("a,b\nc,d\n", pre="column1", post="column2")) == {"a>b:1", "c>d:1"}


@pytest.mark.parametrize(
    "text", ["a,b,2\nc,d,1\n", "a,b\nb,c\n", "n1,n2\nn3,n4\n", "RIML,ALML\nx,y\n"]
)
def test_a_first_row_is_never_lost_as_a_header(load, text):
    pre, post = text.split("\n")[0].split(",")[:2]
    with pytest.raises(InputError, match="seems to have no header"):
        load(text, pre=pre, post=post)


def test_a_damaged_first_row_is_not_passed_over(load):
    with pytest.raises(InputError):
        load("a\tb\tSend\t1\nb\tc\tSned\t2\nc\ta\tSend\t3\na\tc\tReceive\t3\n")
    with pytest.raises(InputError, match="row 1, column column2: the name is missing"):
        load("a,\nb,c\nc,a\na,b\n", pre="column1", post="column2")


AT_ONCE = {
    "type_letters.csv": "n1>n2:3 n2>n3:4 n1=n2:2 n1=n3:1",
    "predicted_sign.csv": "AVAL>AVAR:3 AVAR>AVBL:2 AVBL>AVAL:1 AVAL>AVBL:4",
    "bare_matrix.csv": "0>1:4 0>2:2 0>3:1 1>0:3 1>2:6 2>0:1 2>1:2 2>3:5 3>1:1 3>2:1",
    "hash_comments.txt": "0>1:1 1>2:1 2>0:1",
    "matrix_with_totals.xlsx": "a1>a2:0.5 a1>m1:0.25 a2>a1:1 a2>a3:2 a3>m1:1.5",
    "signed_matrix.csv": "a>b:4 b>a:2 b>c:3 c>b:1 a-b b+a b+c c-b",
    "send_receive_words.txt": "AVAL>AVBL:4 AVAL=AVAR:2",
    "nemanode.json": "AVAL>AVBL:3 AVAL=AVAR:1",
    "matrix.mat": "AVAL>AVAR:3 AVAR>AVBL:2 AVBL>AVAL:1",
    "graph.gexf": "a>b:3",
    "neuron_table_with_nt.csv": "101 102 103",
    "id_list.csv": "720575940600000011 720575940600000123 720575940600000357",
    "ids_in_unnamed_column.csv": "720575940600000011 720575940600000123 720575940600000357",
}


@pytest.mark.parametrize("name", AT_ONCE)
def test_these_need_no_option(load, name):
    assert graph(load(SHAPES / name)) == set(AT_ONCE[name].split())


WRITTEN = {
    "header_only_matrix.csv": (
        "a,b,c,d\n0,1,0,0\n0,0,2,0\n0,0,0,3\n4,0,0,0\n",
        "a>b:1 b>c:2 c>d:3 d>a:4",
    ),
    "aligned.txt": (
        "  0  10  0  0\n  0   0  2  0\n  0   0  0  3\n  4   0  0  0\n",
        "0>1:10 1>2:2 2>3:3 3>0:4",
    ),
    "dashes.csv": (",a,b\na,-,1\nb,2,-\n", "a>b:1 b>a:2"),
    "minus_one.csv": (",a,b\na,-1,1\nb,2,-1\n", "a>b:1 b>a:2"),
    "numbered.csv": (",,a,b,c\n,,1,2,3\na,1,0,7,0\nb,2,0,0,5\nc,3,0,0,0\n", "a>b:7 b>c:5"),
    "indexed.csv": (",cell,a,b\n0,a,0,7\n1,b,5,0\n", "a>b:7 b>a:5"),
    "groups.csv": (",,a,b,c\nsensory,a,0,7,0\n,b,0,0,5\nmotor,c,0,0,0\n", "a>b:7 b>c:5"),
    "margins.csv": (
        ",a,b,c,out\na,0,1,2,3\nb,4,0,1,5\nc,2,2,0,4\nin,6,3,3,12\n",
        "a>b:1 a>c:2 b>a:4 b>c:1 c>a:2 c>b:2",
    ),
    "catmaid_matrix.csv": ('"", "a, left", "b"\n"a, left", 0, 2\n"b", 0, 0', None),
    "catmaid_upstream.csv": (
        '"Upstream neuron","Sum","#Synapses with a","#Synapses with b","reviewed","node count"\n'
        '"ALL (2 neurons)",9,7,2,"",""\n"x","6","4","2","100","512"\n"b","3","3","0","0","90"',
        "x>a:4 x>b:2 b>a:3",
    ),
    "catmaid_coupled.csv": (
        '"Gap junction with neuron","#Synapses with b"\n"ALL (1 neurons)",2\n"a","2"',
        "a=b:2",
    ),
    "pymaid.csv": (
        "neuron_name,skeleton_id,relation,11,12,total\nx,12,downstream,3,0,3\ny,11,upstream,0,3,3\n"
        "z,13,gapjunction,1,0,1\nz,13,attachment,5,0,5\n",
        "11>12:3 11=13:1",
    ),
    "neuprintr.csv": ("bodyid,partner,prepost,weight\n1,2,1,5\n2,1,0,5\n1,3,0,2\n", "1>2:5 3>1:2"),
    "only_received.csv": (
        "Neuron 1,Neuron 2,Type,Nbr\nAVAL,AVAR,S,5\nAVAR,AVAL,R,5\nAVAL,PVCL,Rp,2\n",
        "AVAL>AVAR:5 PVCL>AVAL:2",
    ),
    "polyads.json": (
        '[{"pre": "a", "post": ["b", "c"]}, {"pre": "a", "post": ["b"]}]',
        "a>b:2 a>c:1",
    ),
    "polyads.csv": (
        'pre,post,weight\nAVAL,"AVAR,PVCL",3\nAVAL,AVAR,1\n',
        "AVAL>AVAR:4 AVAL>PVCL:3",
    ),
    "lineage.csv": ("pre,post,weight\nDB1/3,AVAL,1\nDB1,AVAR,2\n", "DB1>AVAL:1 DB1>AVAR:2"),
    "junction_ids.csv": (
        "synapse_id,pre,post,type\n1,a,b,gap\n1,b,a,gap\n2,b,a,gap\n2,a,b,gap\n",
        "a=b:2",
    ),
    "comment_within.txt": (
        "# made up\npre post\na b\n# b c\n# and more words\nc a\n",
        "a>b:1 c>a:1",
    ),
    "spaced_header.tsv": ("pre post weight\na\tb\t2\nb\tc\t1\nc\ta\t4\n", "a>b:2 b>c:1 c>a:4"),
    "node_link.json": (
        '{"directed": true, "nodes": [{"id": 1, "name": "a"}, {"id": 2, "name": "b"}], '
        '"links": [{"source": 2, "target": 1, "weight": 3}]}',
        "b>a:3",
    ),
    "cytoscape.json": (
        '{"elements": {"nodes": [{"data": {"id": "a"}}, {"data": {"id": "b"}}], '
        '"edges": [{"data": {"id": "e", "source": "a", "target": "b", "weight": 2}}]}}',
        "a>b:2",
    ),
    "market.mtx": ("%%MatrixMarket matrix coordinate integer general\n3 3 1\n1 3 4\n", "1>3:4"),
    "struct.mat": (matlab(worm={"chem": [[0, 1], [0, 0]], "cells": AB}), "a>b:1"),
    "ids_on_a_line.txt": ("100001,100002,100003,100004", "100001 100002 100003 100004"),
    "networkx.edgelist": ("a b {'weight': 3}\nb c {'weight': 4}\n", "a>b:3 b>c:4"),
    "index_name.csv": ("bodyId_post,11,12\nbodyId_pre,,\n11,0,2\n12,1,0\n", "11>12:2 12>11:1"),
    "headings.csv": (
        ",,Pre,,\n,,a,b,c\nPost,a,0,7,0\n,b,0,0,5\n,c,0,0,0\n,m,2,0,0\n",
        "b>a:7 c>b:5 a>m:2",
    ),
    "to_muscles.csv": ("Neuron,Muscle,Number of Connections\nAS1,MDL05,3\n", "AS1>MDL05:3"),
    "centroids.csv": (
        "postsyn_segid,presyn_segid,centroid_x,centroid_y,centroid_z\n1,2,5,6,7\n1,2,8,9,9\n",
        "2>1:2",
    ),
    "regions.csv": (",AL_R,AL_L\nAL_R,0,2\nAL_L,1,0\n", "AL_R>AL_L:2 AL_L>AL_R:1"),
    "series.csv": (",0\n0,100001\n1,100002\n", "100001 100002"),
}


@pytest.mark.parametrize("name", WRITTEN)
def test_nor_do_these(load, name):
    content, expected = WRITTEN[name]
    assert graph(load(content, name)) == (set(expected.split()) if expected else {"a, left>b:2"})
