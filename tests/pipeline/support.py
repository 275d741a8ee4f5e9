"""A small made-up connectome in two releases, and what people add to it."""

import random

from tests.support import table, value

CELLS = [f"{kind}{number}" for kind in "ABC" for number in (1, 2, 3)]
GENES = {
    "nt_expression.csv": "neuron,nt A1,Glu A2,Glu A3,Glu B1,GABA B2,GABA C1,Glu",
    "receptor_expression.csv": "neuron,receptor A1,r2 A2,r1 B1,r1 B2,r1 B3,r2 C1,r1 C1,r2 C2,r3",
    "rules.csv": "nt,receptor,sign Glu,r1,1 GABA,r2,-1 Glu,r3,-1",
}

VALUES = """{
  text: 'a "quoted"\\n\\u00e9 \\\\ line', empty: '', whole: 9223372036854775807, one: 1.0,
  flag: false,
  nan: 0.0 / 0.0, infinite: -1.0 / 0.0, tiny: 5e-324, none: [], texts: ['a', ''], mixed: [1.5, 2.0],
  date: date('0001-02-28'), dates: [date('2020-02-29'), date('9999-12-31')],
  time: time('23:59:59.999999999-09:30'), clock: localtime('00:00:00.000000001'),
  local: localdatetime('1969-12-31T23:59:59.5'),
  offset: datetime('2021-03-04T05:06:07.000000008+05:45'),
  utc: datetime('2021-03-04T05:06Z'), zones: [datetime('2021-03-04T05:06[UTC]'), datetime('2021')],
  summer: datetime('2021-10-31T02:30+02:00[Europe/Berlin]'),
  winter: datetime('2021-10-31T02:30+01:00[Europe/Berlin]'),
  span: duration('P1Y2M-3DT4.000000005S'), back: duration('PT-0.5S'), spans: [duration('P1D')],
  flat: point({x: 1, y: 2}), deep: point({x: 1, y: 2, z: 3}), places: [point({x: 0.1, y: 0.2})],
  earth: point({longitude: 1, latitude: 2}), high: point({longitude: 1, latitude: 2, height: 3}),
  `odd ``key`: 1
}"""


def release(connectome, number):
    """Write release 0 or 1. Each has cells, connections and weights that the other lacks."""
    cells, draw = [*CELLS, f"D{number}"], random.Random(number)
    shuffled = random.Random(7).sample([(a, b) for a in CELLS for b in CELLS if a != b], 32)
    own = [*shuffled[26 + 3 * number :][:3], ("A2", cells[-1]), (cells[-1], "C1")]
    pairs = {pair: draw.randint(1, 9) for pair in shuffled[:26] + own}
    pairs |= {("A1", "B1"): 5 + number}
    rows = " ".join(f"{pre},{post},{weight}" for (pre, post), weight in pairs.items())
    table(connectome, "connections.csv", f"pre,post,synapses {rows}")
    rows = " ".join(f"{cell},{cell[0]},{('left', 'right')[number]}" for cell in cells)
    table(connectome, "neurons.csv", f"neuron,type,side {rows}")
    return pairs


def files(connectome):
    release(connectome, 0)
    genes = [table(connectome, name, text) for name, text in GENES.items()]
    return [*(connectome.workspace.root / n for n in ("neurons.csv", "connections.csv")), *genes]


def load(connectome):
    return connectome.load(*files(connectome))


def populate(connectome):
    """Release 0, with signs, result nodes and people's additions."""
    load(connectome)
    connectome.polarity(method="cm")
    connectome.cliques(order=2)
    annotate(connectome)
    assert value(connectome, "RETURN EXISTS { (:Clique) } AND EXISTS { ()-[{sign: -1}]->() }")


def annotate(connectome):
    """Add a value of every type, labels, nodes, parallel relationships and a loop."""
    connectome.query(
        f"""
        MATCH (a:Segment {{name: 'A1'}})-[c:ConnectsTo]->(b {{name: 'B1'}})
        SET a:Checked, a.note = 'mine', c.proofread = true
        CREATE (n:Note:`Odd ``label` {VALUES})-[:About {VALUES}]->(a), (n)-[:About]->(a),
               (n)-[:`Odd ``type`]->(n), ()
        SET n.bytes = $bytes
        """,
        write=True,
        bytes=b"\x00\xff",
    )
