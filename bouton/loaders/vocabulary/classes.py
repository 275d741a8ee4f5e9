"""Which cells the label in a row of expression or of measured signs stands for."""

import re
from collections import defaultdict
from collections.abc import Sequence

import duckdb
import pandas as pd

from bouton.loaders.vocabulary import worm

PAIR_SIGNS = """
SELECT pre, post, if(min(sign) = max(sign), min(sign), NULL) AS sign
FROM (FROM sign_matches QUALIFY rank = min(rank) OVER (PARTITION BY pre, post))
GROUP BY pre, post
"""
"""Each connection's sign, from the most specific rows that match it, or null if they disagree."""

UNMATCHED = """
SELECT count(*) FROM {signs} s
ANTI JOIN sign_matches m ON s.pre = m.pre_label AND s.post = m.post_label
"""
"""How many rows of signs match no connection."""


def members(labels: Sequence[str], cells: pd.DataFrame) -> pd.DataFrame:
    """The pairs (`label`, `name`) in which a label stands for one of `cells` (`name`, `type`).

    Each cell takes only its most specific labels: its own name, else a part of its class (as
    CeNGEN's `VC_4_5` or `IL2_DV`), else its type, else its class among the worm's neurons, else
    classes joined (`VD_DD`). `AWC_ON` and `AWC_OFF` both stand for both AWC neurons, since
    their side differs between animals.
    """
    found = _matches(labels, cells)
    nearest = found["rank"] == found.groupby("name")["rank"].transform("min")
    return found.loc[nearest, ["label", "name"]].reset_index(drop=True)


def match_pairs(
    db: duckdb.DuckDBPyConnection, signs: str, wiring: str, cells: pd.DataFrame
) -> None:
    """Fill the table `sign_matches` with the connections that each row of `signs` stands for.

    `signs` and `wiring` are tables in `db`. `PAIR_SIGNS` and `UNMATCHED` read the outcome.
    """
    ends = db.sql(f"SELECT pre FROM {signs} UNION SELECT post FROM {signs}").fetchall()
    db.register("sign_labels", _matches([label for (label,) in ends], cells))
    # In one join, DuckDB might first list every pair of cells of two types, connected or not.
    db.execute(f"""
        CREATE OR REPLACE TEMP TABLE sign_matches AS
        WITH labelled AS MATERIALIZED (
            SELECT w.pre::VARCHAR AS pre, w.post::VARCHAR AS post, a.rank + b.rank AS rank,
                   a.label::VARCHAR AS pre_label, b.label::VARCHAR AS post_label
            FROM {wiring} w
            JOIN sign_labels a ON a.name::VARCHAR = w.pre::VARCHAR
            JOIN sign_labels b ON b.name::VARCHAR = w.post::VARCHAR
        )
        SELECT labelled.*, s.sign
        FROM labelled JOIN {signs} s ON s.pre = pre_label AND s.post = post_label
    """)


def _matches(labels: Sequence[str], cells: pd.DataFrame) -> pd.DataFrame:
    """Each `label` with each `name` that it could stand for. A lower `rank` is more specific."""
    given: dict[str, list[str]] = defaultdict(list)
    for label in dict.fromkeys(labels):
        given[worm.spelling(label)].append(label)
    rows = [
        (label, name, rank)
        for name, cell_type in zip(cells["name"].tolist(), cells["type"].tolist(), strict=True)
        for rank, options in enumerate(
            _labels(name, cell_type if isinstance(cell_type, str) else None)
        )
        for option in options
        for label in given.get(option, ())
    ]
    found = pd.DataFrame(sorted(rows), columns=["label", "name", "rank"])
    return found.astype({"label": "str", "name": "str", "rank": int}).drop_duplicates(
        ["label", "name"]
    )


def _labels(name: str, cell_type: str | None) -> list[list[str]]:
    """The labels that could stand for a cell, from the most specific to the least."""
    name = worm.spelling(name)
    own_type = [worm.spelling(cell_type)] if cell_type else []
    worm_class = worm.classes().get(name)
    if worm_class is None:
        return [[name], own_type]
    member = name.removeprefix(worm_class)
    parts = []
    if re.fullmatch("[DV][LR]?", member):
        parts = [f"{worm_class}_DV"]
    elif member in ("L", "R"):
        parts = [f"{worm_class}_LR", *(["AWC_ON", "AWC_OFF"] if worm_class == "AWC" else [])]
    elif name in ("VC4", "VC5"):
        parts = ["VC_4_5"]
    return [[name], parts, own_type, [worm_class], ["VD_DD"] if worm_class in ("VD", "DD") else []]
