"""The offline importer gives the same graph as the running server, and carries all else over."""

import pandas as pd

from bouton.graph import rebuild
from tests.support import contents, value

ADDITIONS = """
MATCH (a:Neuron {name: '0'}), (b:Neuron {name: '1'})
SET a:Starred, a.seen = date('2024-05-06'), a.type = 'Mine', b.at = point({x: 1, y: 2})
CREATE (note:Note:`Odd label` {tags: ['x', 'y'], took: duration('PT3S')})-[:About {n: 1}]->(a),
       (note)-[:About {n: 2}]->(a), (a)-[:ConnectsTo {weight: 99}]->(a), ({bare: true})
"""


def test_a_swapped_store_equals_one_written_online(managed, monkeypatch):
    size = 400
    texts = ['say "hi", ok', "two\nlines", "back\\slash\\", "naïve `µ`", None]
    cells = pd.DataFrame(
        {
            "name": range(size),
            "type": [texts[i % 5] for i in range(size)],
            "additional_type(s)": [texts[i % 3] for i in range(size)],
            "a:b {c} `d` \\u0060": [i / 3 for i in range(size)],
            "flag": [i % 2 == 0 for i in range(size)],
            "big": 7205759406417734721,
        }
    )
    edges = pd.DataFrame(
        [(i, (i + step) % (size + 5), step) for i in range(size) for step in range(1, 9)],
        columns=["pre", "post", "weight"],
    )

    def build():
        managed.load(cells)
        managed.query(ADDITIONS, write=True)
        managed.query("CREATE INDEX mine IF NOT EXISTS FOR (n:Note) ON n.tags", write=True)
        managed.load(edges, force=True)  # the additions use `weight` before any source does
        return contents(managed)

    conf = managed.workspace.server.home / "conf"
    conf.mkdir(parents=True)
    (conf / "local.conf").write_text("db.tx_log.rotation.size=128k")  # stopping then prunes logs
    online = build()
    store = value(managed, "CALL db.info() YIELD creationDate")
    managed.workspace.graph.write("MATCH (x) DETACH DELETE x")
    managed.workspace.config.unlink()
    uri = managed.info()["uri"]
    monkeypatch.setattr(rebuild, "WORTHWHILE", 1000)

    assert build() == online
    assert value(managed, "CALL db.info() YIELD creationDate") != store
    assert managed.info()["uri"] == uri
    indexes = value(managed, "SHOW INDEXES YIELD * WHERE state = 'ONLINE' RETURN collect(name)")
    assert "mine" in indexes
    assert value(managed, "MATCH (r:Run) RETURN collect(r.status)") == ["finished"] * 2
    assert not managed.refresh().changed
    assert not managed.workspace.staging.exists()


def test_a_write_during_the_swap_is_not_lost(managed, monkeypatch):
    copy = rebuild._copy

    def copy_and_be_overtaken(old, new, shapes):
        copy(old, new, shapes)
        old.ask("CREATE (:Note)", {}, write=True)

    monkeypatch.setattr(rebuild, "_copy", copy_and_be_overtaken)
    monkeypatch.setattr(rebuild, "WORTHWHILE", 50)
    managed.load(pd.DataFrame({"pre": range(60), "post": range(1, 61), "weight": 2}))
    assert value(managed, "RETURN [COUNT { (:Note) }, COUNT { ()-[:ConnectsTo]->() }]") == [1, 60]
