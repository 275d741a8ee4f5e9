"""Whatever a person writes in bouton.toml is kept, or refused with a reason."""

import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bouton.pipeline.workspace import config
from tests.support import table

PIECES = ["\n", "\n\n\n", "[[sources]]", "[[a]]", "# note", "x", " ", "'a", '"a']


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), st.sampled_from(['"""', "'''"]))
def test_writing_leaves_multi_line_strings_alone(tmp_path_factory, inside, quotes):
    file = tmp_path_factory.getbasetemp() / "bouton.toml"
    string = f"{quotes}n.x IN\n[[1]]{inside}{quotes}"
    file.write_text(before := f"# it's {quotes}\n[[cliques]]\nwhere = {string}\n")
    config.write(file, "sources", [{"path": "a.csv"}, {"path": "b.csv"}])
    assert string in file.read_text() and '"a.csv"\n\n[[sources]]' in file.read_text()
    assert config.read(file)["cliques"] == tomllib.loads(before)["cliques"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[sources]]\npath = "edges.csv"\nsheet = 2024-01-01', "quotes"),
        ('[[sources]]\npath = "edges.csv"\nsheet = [07:30:00]', "quotes"),
        ('[[sources]]\npath = "~nobody_x/edges.csv"', "does not exist"),
        ('[[sources]]\npath = "a\\u0000b"', "u0000"),
        ('[[sources]]\npath = "http://[edges.csv"', "could not be downloaded"),
        ("[[sources]]\npath = 5", "path"),
        ('[[sources]]\npath = "edges.csv"\n[[cliques]]\nmin_weight = nan', "nan"),
        ('[[sources]]\npath = "edges.csv"\n[[cliques]]\norder = 1' + "0" * 5000, "digits"),
        ("sources = " + "[" * 5000, "bouton.toml"),
    ],
    ids=lambda each: each[-20:],
)
def test_no_value_gives_a_traceback(connectome, cli, text, message):
    table(connectome, "edges.csv", "pre,post,weight a,b,1")
    connectome.workspace.config.write_text(text)
    done = cli(connectome, "refresh")
    assert (done.code, message in done.err) == (2, True), done.err
    assert "Traceback" not in cli(connectome, "status").err
