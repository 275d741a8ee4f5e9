"""What a newcomer types that the tutorials do not show."""

import pytest

from bouton.errors import InputError
from bouton.pipeline.workspace import config
from tests.support import table


def test_near_misses_work_or_say_why(connectome, cli):
    wiring = table(connectome, "wiring.csv", "pre,post,weight a,b,3 a,scrap,1")
    cells = table(connectome, "cells.csv", "name,type,layer a,A,1 b,B,2")
    assert "1 of the 3 cells" in str(connectome.load(wiring, cells))

    asked = cli(connectome, "query", "outputs", "name=a", "-p", "limit=1", "--format", "csv")
    assert asked.out.splitlines()[1:] == ["b,B,3,0.75,,1.0"]
    assert "KEY=VALUE" in cli(connectome, "query", "outputs", "a").err
    assert "No option takes cm." in cli(connectome, "polarity", "cm").err

    assert "neuron" in cli(connectome, "query", "MATCH (n:neuron) RETURN count(n)").err
    assert cli(connectome, "query", "MATCH (n:Neuron) RETURN id(n)").err == ""

    part = connectome.subgraph(types=["A", "B"], cell_properties="layer")
    assert part.cells["layer"].tolist() == [1, 2]
    with pytest.raises(InputError, match="no analysis named polarty"):
        connectome.results("polarty")
    with pytest.raises(TypeError, match="multiple values for argument 'types'"):
        connectome.strengths("A", types=["B"])
    assert cli(connectome, "strengths", "A", "--no-write").out.splitlines()[2:] == [
        "group  side  cells  partners  by s_max  by s_sum only  fragments  laterals  top s_max  "
        "top s_sum",
        "-----  ----  -----  --------  --------  -------------  ---------  --------  ---------  "
        "---------",
        "A                1         2         0              0          1         0          3  "
        "        3",
        "",
        "No cutoff is fitted for these: too little data.",
    ]

    assert "of the 3 cells" not in str(
        connectome.load(table(connectome, "nt.csv", "cell,nt a,ACh"))
    )
    assert "no receptors with rules" in cli(connectome, "polarity").err


def test_the_config_keeps_one_blank_line_between_entries(tmp_path):
    file = tmp_path / "bouton.toml"
    file.write_text('[[sources]]\npath = "a"\n\n# Mine\n[[topology]]\n')
    for paths in ("ab", "abc", "ac"):
        config.write(file, "sources", [{"path": path} for path in paths])
    assert "# Mine" in file.read_text()
    assert "\n\n\n" not in file.read_text()
    assert config.read(file) == {"sources": [{"path": "a"}, {"path": "c"}], "topology": [{}]}
