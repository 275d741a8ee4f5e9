"""Whatever people do to a workspace, in any order, its graph holds what a plain model says."""

import shutil
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import bouton
from tests.pipeline.child import THOROUGH, killed, thorough
from tests.support import table, value, weights

RELEASES = {"a": 1, "b": -1, "c": 1, "d": -1, "e": 1}
"""Each cell, with the sign of its transmitter."""
PAIRS = [(pre, post) for pre in RELEASES for post in RELEASES if pre != post]
CONNECTION = "MATCH (:Segment {name: $pre})-[c:ConnectsTo]->(:Segment {name: $post}) "

cells, places, ways = st.sampled_from(sorted(RELEASES)), st.integers(0, 99), st.booleans()


@dataclass
class Model:
    """A weight is found by its pair of cells, and a type by its cell."""

    loaded: dict = field(default_factory=dict)
    held: dict = field(default_factory=dict)
    signs: dict = field(default_factory=dict)
    analysed: bool = False

    def corrected(self):
        return {key for key, given in self.loaded.items() if self.held.get(key) != given}

    def loses(self, source):
        going = self.held.keys() - source.keys()
        before, now, held = (len(each) - len(RELEASES) for each in (self.loaded, source, self.held))
        theirs = going & (self.corrected() | self.signs.keys())
        return bool(theirs) or len(going) > held / 5 or now < before * 0.8

    def load(self, source):
        theirs = self.corrected()
        self.held = {
            key: self.held[key] if key in theirs else given
            for key, given in source.items()
            if key in self.held or key not in theirs
        }
        self.signs = {pair: sign for pair, sign in self.signs.items() if pair in self.held}
        self.loaded = dict(source)

    def pairs(self):
        return [key for key in self.held if key in PAIRS]


class Lab(RuleBasedStateMachine):
    def __init__(self, folders):
        super().__init__()
        self.folders, self.model, self.saved = folders, Model(), None
        self.source = dict.fromkeys(PAIRS[:15], 3) | dict.fromkeys(RELEASES, "T")
        self.lab = bouton.open(next(folders))
        if self.lab.workspace.external_server:
            self.lab.workspace.graph.ask("MATCH (x) DETACH DELETE x", {}, write=True)
        self.lab.load(*self.write_files(), species="fly")
        self.model.load(self.source)

    def teardown(self):
        self.lab.stop()

    def write_files(self):
        nt = {1: "acetylcholine", -1: "gaba"}
        edges = " ".join(f"{a},{b},{self.source[a, b]}" for a, b in PAIRS if (a, b) in self.source)
        types = " ".join(f"{n},{self.source[n]}{n},{nt[sign]}" for n, sign in RELEASES.items())
        return (
            table(self.lab, "edges.csv", f"pre,post,weight {edges}"),
            table(self.lab, "cells.csv", f"name,type,predictedNt {types}"),
        )

    def edit(self, cypher, in_browser, **parameters):
        if in_browser:
            self.lab.workspace.graph.ask(cypher, parameters, write=True)
        else:
            self.lab.query(cypher, write=True, **parameters)

    def pair(self, place):
        return self.model.pairs()[place % len(self.model.pairs())]

    @rule(
        changes=st.dictionaries(
            st.sampled_from(PAIRS[4:]), st.sampled_from([None, None, 3, 7, 4.5]), max_size=6
        ),
        cell=cells,
        kind=st.sampled_from("TUV"),
    )
    def change_the_sources(self, changes, cell, kind):
        changed = self.source | changes | {cell: kind}
        self.source = {key: given for key, given in changed.items() if given is not None}
        self.write_files()

    @rule(force=ways, by_loading=ways)
    def refresh(self, force, by_loading):
        def attempt():
            if by_loading:
                self.lab.load(*self.write_files(), force=force)
            else:
                self.lab.refresh(force=force)

        backups = set(self.lab.workspace.state.glob("backups/*.bouton"))
        loses = self.model.loses(self.source)
        if loses and not force:
            with pytest.raises(bouton.RefusedError, match="--force"):
                attempt()
            return
        attempt()
        assert len(set(self.lab.workspace.state.glob("backups/*.bouton")) - backups) == loses
        self.model.load(self.source)
        self.check_results()

    @rule(calls=st.integers(1, 14))
    def kill_a_refresh(self, calls):
        killed(self.lab, "refresh", "--force", calls=calls)
        self.lab.refresh(force=True)
        self.model.load(self.source)
        self.check_results()

    @rule(place=places, weight=st.sampled_from([7, 50, 0.5]), in_browser=ways)
    def correct_a_weight(self, place, weight, in_browser):
        pre, post = self.pair(place)
        self.edit(CONNECTION + "SET c.weight = $w", in_browser, pre=pre, post=post, w=weight)
        self.model.held[pre, post] = weight

    @rule(cell=cells, kind=st.sampled_from("UW"), in_browser=ways)
    def correct_a_type(self, cell, kind, in_browser):
        self.edit("MATCH (n:Segment {name: $n}) SET n.type = $t + $n", in_browser, n=cell, t=kind)
        self.model.held[cell] = kind

    @rule(place=places, in_browser=ways)
    def correct_a_sign(self, place, in_browser):
        pre, post = self.pair(place)
        self.edit(CONNECTION + "SET c.sign = $s", in_browser, pre=pre, post=post, s=-RELEASES[pre])
        self.model.signs[pre, post] = -RELEASES[pre]

    @precondition(lambda self: len(self.model.pairs()) > 6)
    @rule(place=places, in_browser=ways)
    def delete_a_connection(self, place, in_browser):
        pre, post = self.pair(place)
        self.edit(CONNECTION + "DELETE c", in_browser, pre=pre, post=post)
        del self.model.held[pre, post]
        self.model.signs.pop((pre, post), None)

    @precondition(lambda self: self.model.signs or self.model.corrected() & set(self.model.pairs()))
    @rule()
    def take_corrections_back(self):
        self.lab.query("corrections")
        for pre, post in self.model.corrected() & set(self.model.pairs()):
            self.edit(CONNECTION + "REMOVE c.weight", False, pre=pre, post=post)
            self.model.held[pre, post] = self.model.loaded[pre, post]
        while self.model.signs:
            (pre, post), _ = self.model.signs.popitem()
            self.edit(CONNECTION + "REMOVE c.sign", False, pre=pre, post=post)
        self.check_results()

    @rule()
    def analyse(self):
        self.lab.polarity(method="transmitter")
        self.lab.topology(sign=1, directed=True, max_order=1)
        self.model.analysed = True
        self.check_results()

    @rule(
        what=st.sampled_from(
            [".bouton/tables", ".bouton/results", ".bouton/readings", "bouton.toml"]
        )
    )
    def delete(self, what):
        path = self.lab.workspace.root / what
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)

    @rule()
    def move_the_workspace(self):
        self.lab.close()
        self.lab = bouton.open(self.lab.workspace.root.rename(next(self.folders)))

    @rule()
    def back_up(self):
        self.saved = (
            self.lab.backup(next(self.folders).with_suffix(".bouton")),
            deepcopy(self.model),
        )

    @precondition(lambda self: self.saved)
    @rule()
    def restore(self):
        self.lab.restore(self.saved[0], force=True)
        self.model = deepcopy(self.saved[1])

    @invariant()
    def the_graph_is_as_the_model(self):
        graph = self.lab.workspace.graph
        types = {
            name: kind[0] for name, kind in graph.rows("MATCH (n:Segment) RETURN n.name, n.type")
        }
        assert weights(self.lab) | types == self.model.held
        assert self.model.signs.items() <= self.stored("c.sign").items()

    def stored(self, expression):
        cypher = f"MATCH (a)-[c:ConnectsTo]->(b) RETURN a.name, b.name, {expression}"
        return {(pre, post): found for pre, post, found in self.lab.workspace.graph.rows(cypher)}

    def check_results(self):
        """For when bouton has just looked at the graph."""
        model = self.model
        listed = self.lab.records("corrections", {})[1]
        found = {(k["name"] or (k["pre"], k["post"]), k["property"] == "sign") for k in listed}
        assert found == {(k, False) for k in model.corrected()} | {(k, True) for k in model.signs}
        if model.analysed:
            signs = {pair: RELEASES[pair[0]] for pair in model.pairs()} | model.signs
            assert self.stored("c.sign") == signs
            manual = {
                pair for pair, basis in self.stored("c.signBasis").items() if basis == "manual"
            }
            assert manual == model.signs.keys()
            arcs = value(self.lab, "MATCH (c:Complex) RETURN c.cliques[1]")
            assert arcs == sum(sign == 1 for sign in signs.values())


def explore(tmp_path, labs, steps):
    folders = (tmp_path / f"lab [{number}]" for number in count())
    run_state_machine_as_test(
        lambda: Lab(folders),
        settings=settings(
            max_examples=labs,
            stateful_step_count=steps,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )


def test_on_a_server_of_ones_own(connectome, tmp_path):
    explore(tmp_path, *((10, 30) if THOROUGH else (4, 15)))


@thorough
def test_on_the_managed_server(tmp_path):
    explore(tmp_path, 3, 15)
