"""The examples in docstrings run, and print what they show. `worm` is the demo's connectome."""

import doctest
import importlib
import re
from pathlib import Path

import pytest

import bouton

ROOT = Path(bouton.__file__).parents[1]
MODULES = [
    ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for file in sorted(ROOT.glob("bouton/**/*.py"))
    if re.search(r"^ +>>> ", file.read_text(encoding="utf-8"), re.MULTILINE)
]


@pytest.mark.parametrize("name", MODULES)
def test_examples(name, request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    report = []
    for docstring in doctest.DocTestFinder().find(importlib.import_module(name)):
        if any(re.search(r"\bworm\.", example.source) for example in docstring.examples):
            docstring.globs["worm"] = request.getfixturevalue("worm")
        runner.run(docstring, out=report.append)
    assert not runner.failures, "".join(report)
