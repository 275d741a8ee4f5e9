"""Order and staleness follow from what each analysis declares."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import bouton
from bouton import jobs
from bouton.graph.client import Graph
from bouton.graph.element_types import overlap
from bouton.pipeline.run.analysis import Analysis
from tests.support import table, value

EDGES = "pre,post,weight a,b,3 b,c,5 c,d,2 d,a,4 a,c,1 b,d,6"
CELLS = "name,type,predictedNt a,A,gaba b,B,gaba c,C,acetylcholine d,D,acetylcholine"
GROUPS = "MATCH (g:CellGroup) WITH g ORDER BY g.type RETURN collect(g.type)"


@pytest.fixture
def lab(connectome):
    edges, cells = table(connectome, "edges.csv", EDGES), table(connectome, "cells.csv", CELLS)
    connectome.load(edges, cells, species="fly")
    return connectome


def test_a_predicate_follows_the_results_that_it_reads(lab):
    lab.topology(names=["a", "b"])
    lab.strengths(where="EXISTS { (n)-[:InComplex]->(:Complex) }")
    assert value(lab, GROUPS) == ["A", "B"]
    lab.topology()
    assert value(lab, GROUPS) == ["A", "B", "C", "D"]
    assert not lab.status().stale


def test_a_selection_that_undoes_itself_is_called_stale(lab):
    lab.topology(where="n.name < 'c' OR NOT EXISTS { (n)-[:InComplex]->() }")
    [state] = lab.status().analyses
    assert state["state"] == "stale"


def test_results_that_cannot_be_computed_stay_and_say_so_everywhere(lab, cli):
    lab.polarity()
    lab.strengths(sign=-1)
    signs = "MATCH ()-[c:ConnectsTo]->() RETURN sum(c.sign)"
    lab.query("MATCH (n:Segment {name: 'a'}) SET n.predictedNtConfidence = 'high'", write=True)
    assert (value(lab, signs), value(lab, "MATCH (g:CellGroup) RETURN count(g)")) == (-2, 4)
    first, second = lab.status().analyses
    assert first["state"] == second["state"] == "stale"
    assert "not a number" in first["reason"] and "polarity" in second["reason"]
    assert "results of polarity are stale" in cli(lab, "query", signs).err
    assert cli(lab, "query", "MATCH (n:Segment) RETURN count(n)").err == ""
    assert [run.status for run, _ in lab.results()] == ["stale", "stale"]
    assert first["reason"].partition(":")[2].strip()[:15] in lab.report().path.read_text("utf-8")

    runs = value(lab, "RETURN COUNT { (:Run) }")
    lab.query("MATCH (n:Segment) REMOVE n.predictedNtConfidence", write=True)
    assert not lab.status().stale and value(lab, "RETURN COUNT { (:Run) }") == runs


def test_a_query_says_when_its_results_may_have_been_overtaken(lab, cli):
    lab.topology()
    lab.workspace.graph.ask("MATCH ({name: 'a'})-[c:ConnectsTo]->() DELETE c", {}, write=True)
    assert "was edited after the results of topology" in cli(lab, "query", "betti-numbers").err


def test_a_note_that_none_reads_pulls_nothing(lab, monkeypatch):
    lab.polarity()
    lab.topology()
    monkeypatch.delattr("bouton.pipeline.writer.update_results")
    monkeypatch.delattr("bouton.pipeline.refresh._update")
    lab.query("MATCH (n:Neuron {name: 'a'}) SET n.note = 'type?', n:Seen RETURN n.type", write=True)
    assert not lab.refresh().changed


def test_each_job_declares_the_properties_that_it_pulls(worm, monkeypatch):
    worm.polarity(method="scm")
    stored = set(
        value(worm, "CALL db.propertyKeys() YIELD propertyKey RETURN collect(propertyKey)")
    )
    statements, read = [], Graph._read
    monkeypatch.setattr(Graph, "_read", lambda *a: statements.append(a[1]) or read(*a))
    for name in {"polarity", "strengths", "topology", "cliques", "cavities"} & set(jobs.names()):
        worm.workspace.graph.write("CREATE (:Note)")  # so that no kept arrays serve
        statements.clear()
        analysis = Analysis.parse(worm.workspace, name, {})
        assert analysis.inputs is not None
        used = set(re.findall(r"\bx\.`?(\w+)", " ".join(statements))) & stored
        assert "weight" in used
        for key in used:
            assert overlap([f"Segment.{key}", f"ConnectsTo.{key}"], analysis.reads), (name, key)


def test_only_a_change_to_code_that_it_uses_reruns_an_analysis(tmp_path):
    package = tmp_path / "bouton"
    shutil.copytree(Path(bouton.__file__).parent, package, ignore=shutil.ignore_patterns("*.nb?"))
    script = "from bouton.pipeline.run.checksums import of_analysis as c\n"
    script += "print(c('polarity'), c('topology'))"

    def checksums(file=None, addition=""):
        if file:
            with (package / file).open("a", encoding="utf-8") as output:
                output.write(addition)
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).split()

    before = checksums()
    assert checksums("analytics/parallel.py", '\n# A comment.\n"""A docstring."""\n') == before
    polarity, topology = checksums("loaders/vocabulary/transmitters.py", "\nMORE = 1\n")
    assert (polarity != before[0], topology) == (True, before[1])
