"""The table of `compare --match`, as people save it."""

import pytest

from bouton.errors import InputError
from bouton.loaders import matches


def read(tmp_path, text):
    (tmp_path / "matches.csv").write_text(text)
    return matches.read(tmp_path / "matches.csv").to_pydict()


@pytest.mark.parametrize(
    "text",
    [
        "mine,theirs\nVA1,29\nAVAL,\nAVAR,\nRIH,7\n",
        "mine,theirs\nVA01,29.0\nAVAL,NA\nAVAR,#N/A\nRIH,7.0\n",
        "Matched by eye;\n\nmine;theirs\nVA1;29\nAVAL;-\nAVAR;-\nRIH;7\n",
        ",mine,theirs\n0,VA1,29\n1,AVAL,\n2,AVAR,\n3,RIH,7\n",
    ],
    ids=["clean", "missing and padded", "title", "index"],
)
def test_a_table_gives_the_same_names(tmp_path, text):
    expected = {"mine": ["VA1", "AVAL", "AVAR", "RIH"], "theirs": ["29", None, None, "7"]}
    assert read(tmp_path, text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("AVAL,AVAL\nAVAR,AVAR\n", "needs a header"),
        ("a,b\nx,7.20576E+17\n", "row 2"),
        ("a,b\nx,720575940596125000\ny,720575940613059000\n", "row 2"),
    ],
)
def test_what_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
