"""Each analysis is a method that help(), an editor and mypy can see."""

import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import bouton
from bouton import cli, jobs
from bouton.jobs._shared import signature
from scripts import write_methods


def test_the_methods_were_written_from_the_jobs_as_they_are():
    written = write_methods.FILE.read_text(encoding="utf-8")
    assert written == write_methods.source(), "run python -m scripts.write_methods"


@pytest.mark.parametrize("name", jobs.built_in())
def test_a_method_takes_and_explains_the_options_of_its_command(name):
    method = getattr(bouton.Connectome, name)
    keywords = {
        key
        for key, parameter in inspect.signature(method).parameters.items()
        if key != "self" and parameter.kind != parameter.VAR_POSITIONAL
    }
    arguments = cli.build()[name].assemble_argument_collection()
    options = {each.field_info.name for each in arguments} - {"parameters", "json"}
    assert keywords == options
    for key in keywords:
        assert re.search(rf"^{key}\n    \S", inspect.getdoc(method), re.MULTILINE), key


@pytest.mark.parametrize("name", jobs.built_in())
def test_the_type_of_a_result_is_exported(name):
    kind = signature.result_type(jobs.find(name))
    assert kind.__name__ in bouton.__all__
    assert getattr(bouton, kind.__name__) is kind


def test_positional_arguments_come_one_by_one_or_as_a_list(monkeypatch, tmp_path):
    monkeypatch.setattr(bouton.Connectome, "analyse", lambda _, name, **given: given["types"])
    opened = bouton.open(tmp_path)
    both = ["LC9", "LC11"]
    assert opened.strengths(*both) == opened.strengths(both) == opened.strengths(types=both) == both


def test_mypy_sees_mistakes_and_nothing_else(tmp_path):
    (script := tmp_path / "use.py").write_text(
        "import bouton\n"
        "worm: bouton.Connectome = bouton.open('worm')\n"
        "signs: bouton.Polarity = worm.polarity(method='scm', types=['AVA'], names=7)\n"
        "worm.strengths('AVA', 'AVB', strong=5).partners\n"
        "worm.polarty()\n"
        "worm.polarity(metod='scm')\n"
        "worm.polarity(method='smc')\n"
        "worm.topology().bety\n"
        "bouton.Polarty\n"
    )
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", script]
    said = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert re.findall(r"use.py:(\d+): error", said.stdout) == list("56789"), said.stdout


def test_importing_bouton_brings_no_heavy_library():
    code = "import sys, bouton.methods; print({'numpy', 'pydantic', 'neo4j'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
