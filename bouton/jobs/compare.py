"""Compare this connectome with others, or its left side with its right.

Each other is a workspace, a file or a dataset's name. Join the files of one with a plus, and name a
sheet after a hash: edges.xlsx#male+neurons.csv. Others are kept as tables, and never mix with this
graph's connections. Only the cells that two connectomes share are compared, at one threshold.
Comparisons with different others stand side by side.

Example: bouton compare witvliet-1 witvliet-5 --ages 50 0 23
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd

from bouton.analytics import compare
from bouton.analytics.compare import Comparison, Options, Reconstruction
from bouton.analytics.compare.reconstruction import CELL_PROPERTIES
from bouton.analytics.compare.tables import TAKEN
from bouton.errors import InputError
from bouton.graph.elements import Element, Links, Nodes
from bouton.jobs._shared import reconstructions
from bouton.jobs._shared.spelling import camel, digest

if TYPE_CHECKING:
    from bouton.graph.client import Graph

OTHERS = {"others": "connectome", "match": "table"}
INDEXES = [("MatchedGroup", "name")]
LINKS = {
    ("chemical", False): "Compared",
    ("chemical", True): "ComparedAcross",
    ("gap", False): "ComparedGap",
    ("gap", True): "ComparedGapAcross",
}
"""The relationship type for each kind of connection, and for whether it crosses the midline."""

PAPER = "Witvliet et al. 2021, Nature 596: 257. Schlegel et al. 2024, Nature 634: 139."
EXAMPLE = """
>>> found = worm.compare(sides=True, topology=False, write=False)
>>> sorted(found.table["found"].unique())
['both', 'left', 'right']
"""


@dataclass(frozen=True, kw_only=True)
class _Positional:
    others: tuple[str, ...] = field(default=(), kw_only=False)
    """The connectomes to compare with: workspaces, files or names of datasets."""


@dataclass(frozen=True, kw_only=True)
class Parameters(Options, _Positional):  # In this order `others` is the first field.
    sides: bool = False
    """Compare this connectome's left side with its right."""
    match: str | None = None
    """A file of the names or types that correspond, with a column for each connectome in order."""
    labels: tuple[str, ...] = ()
    """What to call each connectome, this one first. By default `here` and the files' names."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.sides == bool(self.others):
            raise InputError("compare needs either other connectomes or --sides, and not both.")
        if len(set(self.others)) < len(self.others):
            raise InputError("compare was given the same other connectome twice.")
        if self.labels and (self.sides or len(self.labels) != len(self.others) + 1):
            raise InputError("labels needs one for this connectome, then one for each other.")


def reads(parameters: Parameters) -> set[str]:
    of_cells = {f"Segment.{key}" for key in ("name", *CELL_PROPERTIES)}
    return {
        "GapJunction",
        *of_cells,
        *(f"ConnectsTo.{key}" for key in ("weight", *reconstructions.SIGNS)),
    }


def writes(parameters: Parameters) -> set[str]:
    nodes = {"Comparison", "MatchedGroup", "ComparedCavity"}
    return {*nodes, "HasGroup", "InGroup", "HasComparedCavity", *LINKS.values()}


def pull(
    graph: Graph, parameters: Parameters, others: Mapping[str, reconstructions.Other]
) -> tuple[list[Reconstruction], pd.DataFrame | None]:
    given, labels = [others[word] for word in parameters.others], _labels(parameters)
    connectomes = [
        reconstructions.own(graph, labels[0]),
        *map(reconstructions.reconstruction, given, labels[1:]),
    ]
    match = parameters.match
    return connectomes, pd.read_parquet(others[match].tables["table"]) if match else None


def _labels(parameters: Parameters) -> list[str]:
    """By default the files' names. Those that repeat, or are the name of a column, get numbers."""
    labels = [reconstructions.HERE, *map(reconstructions.label_of, parameters.others)]
    return list(parameters.labels) or [
        f"{label}_{place}" if label in TAKEN or (place and labels.count(label) > 1) else label
        for place, label in enumerate(labels)
    ]


def _name(parameters: Parameters) -> str:
    """By which queries know a comparison."""
    return "sides" if parameters.sides else ", ".join(_labels(parameters)[1:])


def beside(parameters: Parameters, stored: list[Parameters]) -> Parameters:
    """Number the labels if a stored comparison has them, as one with another edges.csv would."""
    taken = {_name(each) for each in stored if slot(each) != slot(parameters)}
    if _name(parameters) not in taken:
        return parameters
    if parameters.labels:
        raise InputError(
            f"A comparison with other files is stored as {_name(parameters)}. Give other labels, "
            "or take that one out of bouton.toml and refresh."
        )
    own, *labels = _labels(parameters)
    numbered = (
        replace(parameters, labels=(own, *(f"{label}_{number}" for label in labels)))
        for number in count(2)
    )
    return next(each for each in numbered if _name(each) not in taken)


def compute(
    inputs: tuple[list[Reconstruction], pd.DataFrame | None], parameters: Parameters
) -> Comparison:
    connectomes, matches = inputs
    if parameters.sides:
        return compare.compare_sides(connectomes[0], parameters, matches)
    return compare.compare(connectomes, parameters, matches)


def slot(parameters: Parameters) -> str:
    return "sides" if parameters.sides else json.dumps(sorted(parameters.others))


def elements(result: Comparison) -> Iterator[Element]:
    parameters = cast("Parameters", result.options)
    key, labels, agreement = (
        f"compare-{digest(slot(parameters), 6)}",
        result.labels,
        result.agreement,
    )
    comparison = {
        "key": key,
        "name": _name(parameters),
        "connectomes": labels,
        "by": result.by,
        "fdr": parameters.fdr,
        "threshold": float(result.coverage["threshold"].iloc[0]),
        "scales": agreement["scale"].tolist(),
    }
    # Among several others, a weight is reliable once it is so in each.
    for name, column in (("reliableFrom", "reliable_90"), ("reliableFrom99", "reliable_99")):
        if agreement[column].notna().all():
            comparison[name] = float(agreement[column].max())
    yield Nodes("Comparison", pd.DataFrame([comparison]))

    tables = {"chemical": result.table, "gap": result.gap_junctions}
    ends = [table[end] for table in tables.values() if len(table) for end in ("pre", "post")]
    names = pd.Index(pd.concat([result.members["group"], *ends]).unique())
    keys = pd.Index([f"{key} {name}" for name in names])

    def keyed(groups: pd.Series) -> pd.Categorical:
        return pd.Categorical.from_codes(names.get_indexer(groups), keys)

    most = result.changes.drop_duplicates("name").set_index("name").reindex(names)
    counts = {
        camel(key): most[key].astype("Int64") for key in ("differing", "cells", "other_cells")
    }
    groups = most[["other", "change", "expected", "score"]].assign(**counts, name=names, key=keys)
    yield Nodes("MatchedGroup", groups.reset_index(drop=True))
    yield Links("HasGroup", "Comparison", "MatchedGroup", pd.DataFrame({"start": key, "end": keys}))
    members = {"start": result.members["name"], "end": keyed(result.members["group"])}
    yield Links("InGroup", "Segment", "MatchedGroup", pd.DataFrame(members))
    for (kind, crossing), link in LINKS.items():
        table = tables[kind]
        table = table[table.get("crossing", np.zeros(len(table), bool)) == crossing]
        if len(table):
            links = _on_links(table, labels).assign(
                start=keyed(table["pre"]), end=keyed(table["post"])
            )
            yield Links(link, "MatchedGroup", "MatchedGroup", links.reset_index(drop=True))
    if result.cavities is not None and len(result.cavities):
        yield from _cavities(key, result.cavities, labels[1:])


def _on_links(table: pd.DataFrame, labels: list[str]) -> pd.DataFrame:
    """The properties of compared connections. With several others, lists take the place of some."""
    own, other = labels[:2]
    renamed = {own: "weight", f"share_{own}": "share", f"sign_{own}": "sign"}
    if len(labels) == 2:
        renamed |= {
            other: "otherWeight",
            f"share_{other}": "otherShare",
            f"sign_{other}": "otherSign",
        }
    plain = ("found", "ratio", "q", "differs", "signs_agree", "stability", "cell_counts_differ")
    renamed |= {column: camel(column) for column in plain}
    links = table.filter(list(renamed)).rename(columns=renamed)
    weights, names = table[labels].to_numpy(float), np.array(labels, object)
    links["weight"] = weights[:, 0]
    if len(labels) == 2:
        lacking = pd.Categorical.from_codes(np.select(list((weights == 0).T), [0, 1], -1), labels)
        ratio = links["ratio"].replace(np.inf, np.nan) if "ratio" in links else np.nan
        return links.assign(otherWeight=weights[:, 1], lacking=lacking, ratio=ratio)
    return links.assign(
        lacking=pd.Series(
            [", ".join(names[row == 0]) or None for row in weights], table.index, "string"
        ),
        connectomes=[names[~np.isnan(row)].tolist() for row in weights],
        weights=[row[~np.isnan(row)].tolist() for row in weights],
        q=table.filter(regex="^q_").min(axis=1),
        differs=table.filter(regex="^differs_").any(axis=1),
    )


def _cavities(key: str, cavities: pd.DataFrame, others: list[str]) -> Iterator[Element]:
    cells = cavities["cells"].map(json.dumps)
    places = zip(cavities["order"], cells, cells.groupby(cells).cumcount(), strict=True)
    keys = [f"{key}-{order}-{digest(text, 8)}-{repeat}" for order, text, repeat in places]
    nodes = cavities[["order", "length", "cells"]].assign(
        key=keys, fates=cavities[others].to_numpy(object).tolist()
    )
    yield Nodes("ComparedCavity", nodes)
    links = pd.DataFrame({"start": key, "end": keys})
    yield Links("HasComparedCavity", "Comparison", "ComparedCavity", links)
