"""Finding cells and types from a part of their name."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bouton import worm_names
from bouton.frames import as_text
from bouton.graph.client import Graph
from bouton.graph.read import naming
from bouton.progress import log
from bouton.text import listing

CELLS = """
MATCH (n:Segment) WHERE n.name IS NOT NULL
RETURN collect(toStringOrNull(n.name)), collect(coalesce(toStringOrNull(n.type), '')),
       collect(coalesce(toStringOrNull(n.side), ''))
"""
MATCHES = ("exact", "exact but for case", "start", "part")
"""How well a name can match, best first."""


def search(graph: Graph, text: str) -> pd.DataFrame:
    """See `Connectome.search`."""
    reads = naming.READS | {"Segment.side"}
    known = graph.kept.arrays("names to search", reads, lambda: {"names": _names(graph)})["names"]
    names = pa.array(known["name"], pa.large_string())
    grades = _grades(names, text.strip())
    if grades.min(initial=len(MATCHES)) == len(MATCHES):  # perhaps a pasted list of names
        words = pa.array(re.findall(r"[^\s,]+", text), pa.large_string())
        grades[np.asarray(pc.is_in(names, words))] = 0
        unknown = words.filter(pc.invert(pc.is_in(words, names))).to_pylist()
        if 0 < len(unknown) < len(words):
            log.warning("No cell or type has the name %s.", listing(unknown))
    rows = np.flatnonzero(grades < len(MATCHES))
    rows = rows[np.argsort(grades[rows], kind="stable")]
    return known.take(rows).assign(match=np.array(MATCHES)[grades[rows]]).reset_index(drop=True)


def _grades(names: pa.Array, text: str) -> np.ndarray:
    """For each name its place in `MATCHES`, or their number if it does not match."""
    grades = np.full(len(names), len(MATCHES))
    if not text:
        return grades
    lower, word = pc.utf8_lower(names), pc.utf8_lower(text).as_py()
    if "*" in text or "?" in text:
        for grade, among, wildcard in ((1, lower, word), (0, names, text)):
            pattern = rf"(?s)\A{naming.pattern(wildcard)}\z"
            grades[np.asarray(pc.match_substring_regex(among, pattern))] = grade
        return grades
    tests = (
        pc.match_substring(lower, word),
        pc.starts_with(lower, word),
        pc.equal(lower, word),
        pc.is_in(names, pa.array([text, worm_names.spelling(text)], pa.large_string())),
    )
    for grade, matches in zip((3, 2, 1, 0), tests, strict=True):
        grades[np.asarray(matches)] = grade
    return grades


def _names(graph: Graph) -> pd.DataFrame:
    """Every type and then every cell, each in the order of their names."""
    cells = pd.DataFrame(dict(zip(("name", "type", "side"), graph.rows(CELLS)[0], strict=True)))
    cells = cells.mask(cells == "").sort_values("name").assign(kind="cell", cells=1)
    sizes = cells.groupby("type").size()
    types = pd.DataFrame({"kind": "type", "name": sizes.index, "cells": sizes.to_numpy()})
    both = pd.concat([types.assign(type=types["name"]), cells], ignore_index=True)
    texts = {key: as_text(both[key]) for key in ("kind", "name", "type", "side")}
    return pd.DataFrame(texts | {"cells": both["cells"]})
