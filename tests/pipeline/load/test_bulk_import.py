"""The offline importer gives the same graph as the running server, and carries all else over."""

import pandas as pd

from bouton.graph.bulk.overlay import Overlay
from bouton.pipeline.load import bulk, plan
from tests.pipeline.child import killed
from tests.support import contents, table, value, weights

ADDITIONS = """
MATCH (a:Neuron {name: '0'}), (b:Neuron {name: '1'}), (c {name: '2'}), (d {name: '3'}),
      (e {name: '4'}), (f {name: '5'})-[edited]->({name: '6'}), ({name: '6'})-[kept]->({name: '7'})
SET a:Starred, a.seen = date('2024-05-06'), a.type = 'Mine', b.at = point({x: 1, y: 2}),
    c.flag = 1, e.post = -1, edited.weight = 50, edited.note = 'x', kept.weight = 60
REMOVE b.big, d:Neuron
CREATE (note:Note:`Odd label` {tags: ['x', 'y'], took: duration('PT3S')})-[:About {n: 1}]->(a),
       (note)-[:About {n: 2}]->(a), (a)-[:ConnectsTo {weight: 99}]->(a), ({bare: true}),
       (note)-[:About]->(f), (f)-[:ConnectsTo {weight: 98, mine: true}]->(e)
WITH note MATCH (lost {name: 'lost'}), (a {name: '8'}), (b {name: '9'})
CREATE (note)-[:About]->(lost), (a)-[:ConnectsTo {weight: 97, mine: true}]->(b)
WITH note MATCH ({name: '10'})-[same]->(), ({name: '11'})-[changed]->()
DELETE same, changed
WITH note MATCH (gone:Segment) WHERE gone.name IN ['idle', '30', '31']
DETACH DELETE gone
"""
SIZE = 400
TEXTS = ['say "hi", ok', "two\nlines", "back\\slash\\", "naïve `µ`", None]
CELLS = pd.DataFrame(
    {
        "name": range(SIZE),
        "type": [TEXTS[i % 5] for i in range(SIZE)],
        "additional_type(s)": [TEXTS[i % 3] for i in range(SIZE)],
        "a:b {c} `d` \\u0060": [i / 3 for i in range(SIZE)],
        "flag": [i % 2 == 0 for i in range(SIZE)],
        "big": 7205759406417734721,
    }
)
EDGES = pd.DataFrame(
    [(i, (i + step) % (SIZE + 5), step) for i in range(SIZE) for step in range(1, 9)],
    columns=["pre", "post", "weight"],
).assign(**{"size (nm)": lambda rows: rows.pre.where(rows.pre != 10) / 2})


def empty(connectome):
    connectome.workspace.graph.write("MATCH (x) DETACH DELETE x")
    connectome.workspace.config.unlink()


def test_a_swapped_store_equals_one_written_online(managed, monkeypatch):
    """People's edits meet sources that keep, change, add and remove the same things."""

    def build():
        edges = table(
            managed, "edges.csv", "pre,post,weight 5,6,9 6,7,1 7,20,3 7,lost,1 10,11,1 11,12,9"
        )
        idle = table(managed, "idle.csv", "name,type,pre,post idle,X,0,0 31,Y,5,5")
        managed.load(idle, kind="neurons")
        managed.load(CELLS, edges, prefer=True)
        managed.query(ADDITIONS, write=True)
        managed.query("CREATE INDEX mine IF NOT EXISTS FOR (n:Note) ON n.tags", write=True)
        EDGES.to_csv(edges, index=False)
        managed.refresh(force=True)
        return contents(managed)

    conf = managed.workspace.server.home / "conf"
    conf.mkdir(parents=True)
    (conf / "local.conf").write_text("db.tx_log.rotation.size=128k")  # stopping then prunes logs
    online = build()
    assert value(managed, "RETURN COUNT { (:Note)-[:About]->() }") == 3
    pairs = weights(managed)
    assert not {("10", "11"), ("11", "12")} & pairs.keys() and pairs["30", "31"] == 1
    assert value(managed, "RETURN COUNT { ({name: 'idle'}) }") == 0
    store = value(managed, "CALL db.info() YIELD creationDate")
    empty(managed)
    uri = managed.info()["uri"]
    monkeypatch.setattr(plan, "IMPORT_FROM", 1000)

    assert build() == online
    assert value(managed, "CALL db.info() YIELD creationDate") != store
    assert managed.info()["uri"] == uri
    indexes = value(managed, "SHOW INDEXES YIELD * WHERE state = 'ONLINE' RETURN collect(name)")
    assert "mine" in indexes
    assert value(managed, "MATCH (r:Run) RETURN collect(r.status)") == ["finished"] * 3
    assert not managed.refresh().changed
    assert not managed.workspace.staging.exists()


def test_a_first_import_equals_a_load_online_and_loses_no_later_write(managed, monkeypatch):
    def load():
        summary = managed.load(CELLS, EDGES)
        run = value(managed, "MATCH (run:Run) RETURN properties(run)")
        assert run.pop("started") < run.pop("finished") <= run.pop("updated") and run.pop("id")
        schema = "SHOW INDEXES YIELD * RETURN labelsOrTypes, properties, state"
        return summary, run, contents(managed), sorted(map(repr, managed.records(schema, {})[1]))

    with monkeypatch.context() as patch:
        patch.setattr(bulk, "FIRST_IMPORT_FROM", 1000)
        patch.delattr("bouton.pipeline.load.loading.update")
        patch.delattr("bouton.pipeline.corrections.find")  # nobody has edited it yet
        imported = load()
    assert not managed.refresh().changed
    assert not managed.workspace.staging.exists()
    empty(managed)
    assert load() == imported

    copy = Overlay.copy

    def copy_and_be_overtaken(*arguments):
        copied = copy(*arguments)
        managed.workspace.graph.ask("CREATE (:Note)", {}, write=True)
        return copied

    empty(managed)
    monkeypatch.setattr(Overlay, "copy", copy_and_be_overtaken)
    monkeypatch.setattr(plan, "IMPORT_FROM", 50)
    managed.load(pd.DataFrame({"pre": range(60), "post": range(1, 61), "weight": 2}))
    assert value(managed, "RETURN [COUNT { (:Note) }, COUNT { ()-[:ConnectsTo]->() }]") == [1, 60]


def test_a_first_import_that_is_killed_is_completed_by_a_query(managed):
    at, always = "bouton.server.process.Server.swap", {f"{bulk.__name__}.FIRST_IMPORT_FROM": 1}
    edges = table(managed, "edges.csv", "pre,post,weight,size(nm) a,b,1,7 b,c,2,8")
    managed.workspace.config.write_text(f'[[sources]]\npath = "{edges.name}"\n')
    assert killed(managed, "refresh", at=at, calls=1, settings=always)
    assert value(managed, "MATCH ()-[c:ConnectsTo]->() RETURN sum(c.`size(nm)`)") == 15
    statuses = value(managed, "MATCH (r:Run) WITH r ORDER BY r.started RETURN collect(r.status)")
    assert statuses == ["interrupted", "finished"]
    assert not managed.refresh().changed
