"""A query that cannot answer says why."""

import pytest

from bouton.cypher import library
from bouton.errors import InputError

BEFORE_ANY_ANALYSIS = [
    ("type-inputs", {"type": "AVA", "side": "R"}, "Their sides are: left, right"),
    ("find-neurons", {"type": "AVL", "side": "left"}, "None of them has a side"),
    ("find-types", {"prefix": "av"}, "No type starts with av"),
    ("expressing", {"molecule": "glr1"}, "named glr1"),
    ("why-sign", {"pre": "AIYL", "post": "VA8"}, "no chemical connection onto VA8"),
    ("gap-junctions", {"name": "AVAL"}, "No gap junctions are loaded"),
    ("regions", {"name": "AVAL"}, "No connection has regions"),
    ("region-partners", {"name": "AVAL", "region": "AL"}, "has the region AL"),
    ("result-run", {"key": "x"}, "No result has the key x"),
    ("disinhibition", {"name": "AWCL"}, "Run `bouton polarity` first"),
    ("transmitter-conflicts", {}, "Run `bouton polarity` first"),
    ("strong-partners", {"type": "AVA"}, "Run `bouton strengths AVA` first"),
    ("betti-numbers", {}, "Run `bouton topology` first"),
    ("betti-by-threshold", {}, "--thresholds"),
    ("heaviest-cliques", {}, "Run `bouton cliques` first"),
    ("cavity", {}, "Run `bouton cavities` first"),
    ("complexes", {}, "Nothing is stored yet"),
    ("anatomy-without-activity", {}, "No recordings are loaded"),
    ("corrections", {"property": "tpye"}, "Nothing has the property tpye"),
    ("path-sign", {"names": ["AVAL"]}, "at least two names"),
    ("persistent-cavities", {}, "Run `bouton persistence` first"),
    ("neuron-cavities", {}, "needs the parameter name"),
]
AFTER_THE_ANALYSES = [
    ("cutoffs", {"type": "AVA", "side": "R"}, "no group on the side R"),
    ("cutoffs", {"type": "AVA", "direction": "out"}, "outputs or inputs, not out"),
    ("cutoffs", {"type": "AVA", "population": "cells"}, "no population named cells"),
    ("strong-partners", {"type": "AVA", "direction": "inputs"}, "--direction inputs"),
    ("cavity", {"complex": "other"}, "key or description other"),
    ("cavity", {"order": 9}, "nothing of order 9"),
    ("cavity-connections", {"rank": 9999}, "rank 9999"),
    ("cavity", {"key": "x"}, "No cavity has the key x"),
    ("neuron-cavities", {"name": "AVAR"}, "AVAR is not among the cells"),
    ("neuron-participation", {"name": "AVAR"}, "AVAR is not among the cells"),
]


def test_an_empty_answer_is_explained(worm, cli, tmp_path):
    def explained(cases):
        for query, parameters, message in cases:
            with pytest.raises(InputError, match=message):
                worm.query(query, **parameters)

    explained(BEFORE_ANY_ANALYSIS)
    assert "Run `bouton polarity` first" in cli(worm, "query", "ei-balance").err
    worm.strengths("AVA")
    worm.cavities(side="left", min_weight=5)
    explained(AFTER_THE_ANALYSES)
    assert worm.query("inputs", name="AVAL", min_weight=999).empty  # the answer is "none"
    with pytest.raises(InputError, match="none has the property tpye"):
        worm.export(tmp_path / "none.csv", where="n.side <> 'n.x' AND n.tpye = 'AVA'")


def test_no_query_answers_for_a_cell_that_was_not_named():
    parameters = [each for name in library.names() for each in library.find(name).parameters]
    about_cells = [each for each in parameters if each.name in ("name", "pre", "post", "type")]
    assert {each.default for each in about_cells} == {library.REQUIRED, None}
