"""A table of measured responses, on which signs are scored. It is not loaded into the graph."""

from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

from bouton.errors import InputError
from bouton.files import expanded
from bouton.loaders.columns import values
from bouton.loaders.containers.files import File, explaining
from bouton.loaders.containers.table import Table
from bouton.loaders.vocabulary import classes
from bouton.text import listing

_PRE = ("pre", "presynaptic", "source", "from", "stimulated", "pre_root_id", "bodyId_pre")
_POST = ("post", "postsynaptic", "target", "to", "responding", "post_root_id", "bodyId_post")
_SIGN = ("sign", "polarity", "effect")
_RESPONSE = ("response", "dff", "amplitude", "value")


def read(file: str, cells: pd.DataFrame, connections: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """The sign of the response at each connection, and how many responses are at none.

    `cells` has `name` and `type`, and `connections` has `pre` and `post`. The file may name cells,
    types or classes. Several rows of one pair are averaged.
    """
    path = expanded(file)
    if not path.is_file():
        raise InputError(f"--against needs a file of responses, and {path} is none.")
    with explaining(path.name):
        table = _table(path)
        batch = table.whole()
    if column := table.find(*_SIGN):
        responses = values.signs(batch, column).astype(float)
    else:
        hint = f"Name the column of responses one of {listing(_SIGN + _RESPONSE)}."
        responses = values.numbers(batch, table.need(*_RESPONSE, hint=hint))
    ends = {
        end: values.text(batch, table.need(*names)).to_pylist()
        for end, names in (("pre", _PRE), ("post", _POST))
    }
    means = pd.DataFrame({**ends, "sign": responses}).dropna().groupby(["pre", "post"]).mean()
    signs = np.sign(means[means["sign"] != 0]).astype(int).reset_index()
    with duckdb.connect() as db:
        db.register("signs", signs)
        db.register("wiring", connections)
        classes.match_pairs(db, "signs", "wiring", cells)
        matched = db.sql(f"FROM ({classes.PAIR_SIGNS}) WHERE sign IS NOT NULL ORDER BY ALL").df()
        [(unmatched,)] = db.sql(classes.UNMATCHED.format(signs="signs")).fetchall()
    if matched.empty:
        raise InputError(f"None of the {len(signs):,} responses in {path.name} is at a connection.")
    return matched, unmatched


def _table(path: Path) -> Table:
    content = File.at(path, path.name).only_table()
    tables = [content] if isinstance(content, Table) else list(content.tables())
    return next((table for table in tables if table.find(*_PRE)), tables[0])
