"""A workspace that goes back and forth between two releases, and what must hold on the way."""

from itertools import count

from tests.pipeline.child import THOROUGH
from tests.pipeline.support import populate, release
from tests.support import contents, value, weights

ADDED = """
MATCH (:Checked {note: 'mine'})-[c:ConnectsTo {proofread: true}]->()
RETURN COUNT { (:Note)-[:About]->(:Checked) }
"""
STATUSES = "MATCH (run:Run) RETURN collect(DISTINCT run.status)"


def points(step):
    """1, 2, 3… for the caller to stop, or in a quick run each `step`th of them."""
    return count(1) if THOROUGH else count(2, step)


class Releases:
    def __init__(self, connectome):
        self.connectome, self.number, self.right = connectome, 0, {}
        populate(connectome)
        self.right[0] = contents(connectome)
        self.next()
        connectome.refresh()
        assert weights(connectome) == self.pairs
        self.right[1] = contents(connectome)

    def next(self):
        """Put the other release in the source files."""
        self.number = 1 - self.number
        self.pairs = release(self.connectome, self.number)

    def check_honest(self):
        """Additions are there, and a graph that is neither release has a run that says so."""
        graph = self.connectome.workspace.graph
        assert graph.rows(ADDED)[0][0] == 2
        if contents(self.connectome) not in self.right.values():
            assert {"running", "stale"} & set(graph.rows(STATUSES)[0][0])

    def check_mended(self):
        """A mere query completes what was begun, and a refresh whatever was not."""
        self.check_honest()
        self.connectome.query("RETURN 1")
        assert contents(self.connectome) in self.right.values()
        self.connectome.refresh()
        self.check_current()

    def check_current(self):
        assert contents(self.connectome) == self.right[self.number]
        assert not {"running", "stale"} & set(value(self.connectome, STATUSES))
