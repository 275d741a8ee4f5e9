"""The analysis of docs/own-analysis.md, installed as a package of its own."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bouton import cli, jobs
from bouton.graph.elements import Nodes
from tests.support import table

PAGE = Path(__file__).parents[2] / "docs/own-analysis.md"

USE = """
import contextlib, io, json, pathlib, sys

import bouton
from bouton import cli

def run(line):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        assert cli.run(line.split()) == 0, line
    return printed.getvalue()

def ranks():
    return dict(opened.records("MATCH (n WHERE n.pagerank > 0) RETURN n.name, n.pagerank", {})[1])

opened, config = bouton.open("."), pathlib.Path("bouton.toml")
before = config.read_text()
seen = {"commands": run("--help"), "imported by --help": "lab_pagerank" in sys.modules}
seen |= {"help": run("pagerank --help"), "json": run("pagerank --damping 0.5 --json")}
seen |= {"written": ranks(), "method": str(opened.pagerank(write=False)), "status": run("status")}
seen |= {"docstring": opened.pagerank.__doc__, "stored": str(opened.results("pagerank")[0][1])}
config.write_text(config.read_text().replace("damping = 0.5", "damping = 0.7"))
seen |= {"refresh": run("refresh"), "refreshed": ranks()}
run("export ranks.csv --result pagerank")
run("report")
config.write_text(before)
run("refresh")
print(json.dumps(seen | {"removed": ranks()}))
"""


def test_everything_follows_from_the_installed_job(connectome, tmp_path, monkeypatch):
    package, site = tmp_path / "package", tmp_path / "site"
    package.mkdir()
    page = PAGE.read_text(encoding="utf-8")
    for name, text in re.findall(r"as `(\S+)`:\n\n```\w+\n(.*?)```", page, re.DOTALL):
        (package / name).write_text(text, encoding="utf-8")
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--target", site]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *offline, package], check=True)
    wiring = table(connectome, "wiring.csv", "source,target,weight a,b,1 a,c,4 b,c,2 c,a,3 d,c,1")
    connectome.load(wiring)

    def expected(damping):
        steps = np.array([[0, 0.2, 0.8, 0], [0, 0, 1, 0], [1, 0, 0, 0], [0, 0, 1, 0]])
        ranks = np.linalg.solve(np.eye(4) - damping * steps.T, np.full(4, (1 - damping) / 4))
        return pytest.approx(dict(zip("abcd", ranks, strict=True)), abs=1e-8)

    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    root = connectome.workspace.root
    seen = json.loads(subprocess.check_output([sys.executable, "-c", USE], cwd=root))
    assert re.search("pagerank +Rank cells", seen["commands"])
    assert not seen["imported by --help"]
    assert "damping\n    The chance that the walk goes on." in seen["docstring"]
    assert seen["stored"] == "The top cell is c."
    assert all(text in seen["help"] for text in ("random walk", "The chance", "--min-weight"))
    assert (json.loads(seen["json"]), seen["method"]) == ({"top": "c"}, "The top cell is c.")
    assert seen["written"] == expected(0.5)
    assert "current  pagerank (damping=0.5)" in seen["status"]
    assert "run (its parameters changed)" in seen["refresh"]
    assert seen["refreshed"] == expected(0.7)
    assert dict(pd.read_csv(root / "ranks.csv").to_numpy()) == expected(0.7)
    assert "The top cell is c." in (root / "report.html").read_text(encoding="utf-8")
    assert seen["removed"] == {}


@pytest.fixture
def offer(tmp_path, monkeypatch):
    """Have installed packages offer a module, with this source, under each of some names."""

    def install(source, *names):
        (tmp_path / "lab_job.py").write_text(source)
        (record := tmp_path / "lab-1.dist-info").mkdir()
        (record / "METADATA").write_text("Name: lab\nVersion: 1\n")
        lines = ["[bouton.analyses]", *(f"{name} = lab_job" for name in names)]
        (record / "entry_points.txt").write_text("\n".join(lines))
        monkeypatch.syspath_prepend(tmp_path)
        jobs.installed.cache_clear()

    yield install
    jobs.installed.cache_clear()
    sys.modules.pop("lab_job", None)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import absent_library", "cannot be imported: ModuleNotFoundError"),
        ("def (", "cannot be imported: SyntaxError"),
        ("Parameters = reads = writes = pull = compute = None", "lacks elements, slot"),
    ],
)
def test_a_broken_analysis_says_why_and_harms_no_other(source, message, offer, capsys):
    offer(source, "mine")
    assert cli.run(["--help"]) == cli.run(["topology", "--help"]) == 0
    assert cli.run(["mine"]) == 2
    assert message in capsys.readouterr().err


def test_an_analysis_takes_no_name_of_bouton_s(offer, capsys):
    offer("", "polarity", "sources", "load", "Page-Rank")
    assert cli.run(["--help"]) == 0
    assert capsys.readouterr().err.count("The analysis in lab_job") == 4
    assert jobs.find("polarity").__name__ == "bouton.jobs.polarity"


def test_cells_are_no_result_nodes():
    with pytest.raises(ValueError, match="belongs to the sources"):
        Nodes("Segment", pd.DataFrame({"key": ["a"]}))
