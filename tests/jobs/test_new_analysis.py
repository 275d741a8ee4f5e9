"""A new analysis touches only its own files: here they are added to a copy of the package."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

import bouton
from bouton.graph.elements import Nodes
from tests.support import table

FILES = {
    "analytics/walks/__init__.py": """
import numpy as np

def pagerank(matrix, damping):
    steps = matrix / matrix.sum(axis=1, keepdims=True)
    size = len(steps)
    return np.linalg.solve(np.eye(size) - damping * steps.T, np.full(size, (1 - damping) / size))
""",
    "jobs/pagerank.py": '''
"""Rank cells by where a random walk spends its time."""

from dataclasses import dataclass

import pandas as pd

from bouton.analytics.walks import pagerank
from bouton.graph.elements import Links, Nodes
from bouton.selector import Selector

@dataclass(frozen=True, kw_only=True)
class Parameters(Selector):
    damping: float = 0.85
    """The chance that the walk goes on."""

@dataclass(frozen=True)
class Ranks:
    table: pd.DataFrame

    def tables(self):
        return {"ranks": self.table}

    def summary(self):
        return {"top": self.table["name"][self.table["rank"].idxmax()]}

    def __str__(self):
        return f"The top cell is {self.summary()['top']}."

def reads(parameters):
    return parameters.reads()

def writes(parameters):
    return {"Ranking", "RankedIn"}

def pull(graph, parameters):
    return graph.subgraph(parameters)

def compute(part, parameters):
    ranks = pagerank(part.matrix.toarray(), parameters.damping)
    return Ranks(pd.DataFrame({"name": part.names, "rank": ranks}))

def elements(result):
    yield Nodes("Ranking", pd.DataFrame([{"key": "ranking", **result.summary()}]))
    cells = result.table.rename(columns={"name": "start"}).assign(end="ranking")
    yield Links("RankedIn", "Segment", "Ranking", cells)

def slot(parameters):
    return ""
''',
}

USE = """
import contextlib, io, json, pathlib

import bouton
from bouton import cli

def run(line):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        assert cli.run(line.split()) == 0, line
    return printed.getvalue()

def ranks():
    return dict(opened.records("MATCH (n)-[r:RankedIn]->() RETURN n.name, r.rank", {})[1])

opened, config = bouton.open("."), pathlib.Path("bouton.toml")
before = config.read_text()
seen = {"help": run("pagerank --help"), "json": run("pagerank --damping 0.5 --json")}
seen |= {"written": ranks(), "method": str(opened.pagerank(write=False)), "status": run("status")}
config.write_text(config.read_text().replace("damping = 0.5", "damping = 0.7"))
seen |= {"refresh": run("refresh"), "refreshed": ranks()}
run("export ranks.csv --result pagerank")
run("report")
config.write_text(before)
run("refresh")
print(json.dumps(seen | {"removed": ranks()}))
"""


def test_everything_follows_from_the_job(connectome, tmp_path, monkeypatch):
    package = tmp_path / "copy/bouton"
    shutil.copytree(Path(bouton.__file__).parent, package, ignore=shutil.ignore_patterns("*.nb?"))
    for name, text in FILES.items():
        (package / name).parent.mkdir(exist_ok=True)
        (package / name).write_text(text)
    wiring = table(connectome, "wiring.csv", "source,target,weight a,b,1 a,c,4 b,c,2 c,a,3 d,c,1")
    connectome.load(wiring)
    graph = nx.from_pandas_edgelist(pd.read_csv(wiring), edge_attr=True, create_using=nx.DiGraph)

    def expected(damping):
        return pytest.approx(nx.pagerank(graph, damping), abs=1e-5)

    monkeypatch.setenv("PYTHONPATH", str(package.parent))
    root = connectome.workspace.root
    seen = json.loads(subprocess.check_output([sys.executable, "-c", USE], cwd=root))
    assert all(text in seen["help"] for text in ("random walk", "The chance", "--min-weight"))
    assert (json.loads(seen["json"]), seen["method"]) == ({"top": "c"}, "The top cell is c.")
    assert seen["written"] == expected(0.5)
    assert "current  pagerank (damping=0.5)" in seen["status"]
    assert "run (its parameters changed)" in seen["refresh"]
    assert seen["refreshed"] == expected(0.7)
    assert dict(pd.read_csv(root / "ranks.csv").to_numpy()) == expected(0.7)
    assert "The top cell is c." in (root / "report.html").read_text(encoding="utf-8")
    assert seen["removed"] == {}


def test_cells_are_no_result_nodes():
    with pytest.raises(ValueError, match="belongs to the sources"):
        Nodes("Segment", pd.DataFrame({"key": ["a"]}))
