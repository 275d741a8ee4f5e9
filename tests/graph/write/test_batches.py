"""How new relationships are dealt into transactions."""

import numpy as np
import pyarrow as pa
import pytest

from bouton.graph.element_types import CONNECTS_TO, ElementType
from bouton.graph.write import batches
from bouton.graph.write.batches import Rows

LINK = ElementType("Link", "Start", "End")


@pytest.fixture(autouse=True)
def small_transactions(monkeypatch):
    monkeypatch.setattr(batches, "ROWS_A_TRANSACTION", 10)


@pytest.mark.parametrize("kind", [LINK, CONNECTS_TO])
@pytest.mark.parametrize(("rows", "starts"), [(0, 1), (7, 3), (500, 1), (500, 40)])
def test_each_is_made_once_and_never_beside_one_that_shares_a_node(kind, rows, starts):
    random = np.random.default_rng(rows + starts)
    start, end = random.integers(0, starts, rows), random.integers(0, 90, rows)
    end += 100 * (kind == LINK)
    rounds = batches._rounds(Rows.links(kind, start, start, end))
    assert sorted(place for each in rounds for part in each for place in part) == list(range(rows))
    for together in rounds:
        assert all(0 < len(part) <= 10 for part in together)
        nodes = [{*start[part], *end[part]} for part in together]
        assert len(set().union(*nodes)) == sum(map(len, nodes))
    assert any(len(each) == 2 for each in rounds) == (kind == LINK and starts == 40)


def test_those_made_side_by_side_get_their_own_values(connectome):
    graph = connectome.workspace.graph
    make = "UNWIND range(0, 19) AS n CREATE (a:Start {n: n}), (b:End {n: n}) RETURN id(a), id(b)"
    ids = np.array([tuple(row) for row in graph.write(make)])
    first, second = np.divmod(np.arange(400), 20)
    rows = Rows.links(LINK, first, ids[first, 0], ids[second, 1])
    batches.create(graph, rows, pa.table({"value": 20 * first + second}))
    made = "MATCH (a)-[x:Link]->(b) WHERE x.value = 20 * a.n + b.n RETURN collect(x.value)"
    assert sorted(graph.rows(made)[0][0]) == list(range(400))
