"""Measure how strongly cell types reach their partners, and where the strong ones begin.

For each type and side this finds every partner's strengths and class, and fits a bend and a
power law to their distribution. No type means every type. A run replaces the results of the
types that it covers, and leaves the others alone.

Example: bouton strengths LC10a LC11 --side right --lateral 'LC*'
"""

from __future__ import annotations

import json
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd

from bouton.analytics.strengths import Settings, Strengths, recognise_threshold, subgraph_strengths
from bouton.analytics.strengths.partners import are_counts
from bouton.analytics.strengths.result import Reliable
from bouton.cypher import statement
from bouton.graph.elements import Element, Links, Nodes
from bouton.jobs._shared.spelling import camel
from bouton.options import NotNegative
from bouton.selector import Selector

if TYPE_CHECKING:
    from bouton.graph.client import Graph
    from bouton.subgraph import Subgraph

INDEXES = [("CellGroup", "type"), ("CellGroup", "value")]
MIN_SUM = 5
LINK_COLUMNS = [
    "s_max",
    "s_sum",
    "s_sum_filtered",
    "s_sum_per_cell",
    "cells",
    "cell_fraction",
    "class",
    "breadth",
    "lateral",
]


EXAMPLE = """
>>> found = worm.strengths("AVA", pool_sides=True, write=False)
>>> found.partners[["partner", "s_sum"]].head(2)
  partner  s_sum
0    PVCL     41
1    PVCR     36
"""


@dataclass(frozen=True, kw_only=True)
class Parameters(Settings, Selector):  # In this order `types` is the first field.
    types: tuple[str, ...] = field(default=(), kw_only=False)
    """The types to analyse. By default, all."""
    min_sum: NotNegative | None = None
    """Link a group only to partners with this s_sum. By default 5, and 0 for named types."""

    @property
    def names_cells(self) -> bool:
        """Whether types or cells are named, so that there are few groups."""
        return bool(self.types or self.names)


def reads(parameters: Parameters) -> set[str]:
    of_cells = {f"Segment.{key}" for key in ("type", "side", "family", parameters.by)}
    return parameters.reads() | of_cells | {"Comparison"}


def writes(parameters: Parameters) -> set[str]:
    return {"CellGroup", "Cutoff", "HasCutoff", "Targets", "ReceivesFrom"}


def pull(graph: Graph, parameters: Parameters) -> tuple[Subgraph, list[Reliable]]:
    part = graph.subgraph(
        parameters,
        cell_properties=("type", "side", "family", parameters.by),
        # A threshold cuts connections by their whole weight, which a region's counts do not show.
        properties=("weight",) if parameters.region is not None else (),
        reach=parameters.direction,
    )
    compared = parameters.connections == "chemical" and parameters.region is None
    rows = graph.rows(statement("strengths/reliable")) if compared else []
    return part, [Reliable(*row) for row in rows]


def compute(inputs: tuple[Subgraph, list[Reliable]], parameters: Parameters) -> Strengths:
    part, reliable = inputs
    threshold = parameters.threshold
    if threshold is None and (parameters.min_weight or part.properties):
        found = recognise_threshold(np.nan_to_num(part.properties.get("weight", part.weight)))
        threshold = found if found > 1 else None
    # A least weight of 1 cuts no count, and so must not stand in for recognising a threshold.
    if parameters.min_weight > (1 if are_counts(part.weight) else 0):
        threshold = max(threshold or 0, parameters.min_weight)
    test, min_sum = parameters.test_power_laws, parameters.min_sum
    with_defaults = replace(
        parameters,
        threshold=threshold,
        test_power_laws=parameters.names_cells if test is None else test,
        min_sum=(0 if parameters.names_cells else MIN_SUM) if min_sum is None else min_sum,
    )
    return replace(subgraph_strengths(part, with_defaults), reliable=tuple(reliable))


def elements(result: Strengths) -> list[Element]:
    parameters = cast("Parameters", result.settings)
    keys = _keys(result.groups, parameters)
    pairs = result.pairs[result.pairs["s_sum"] >= parameters.min_sum]
    partners = result.partner_table(pairs)
    links = partners[LINK_COLUMNS].assign(
        start=pd.Categorical.from_codes(pairs["group"], keys), end=partners["partner"]
    )
    values = result.groups["group"]
    groups = result.groups.drop(columns="group").assign(
        key=keys,
        type=values if parameters.by == "type" else None,
        by=parameters.by,
        value=values,
        direction=parameters.direction,
        selection=_selection(parameters),
        strong=parameters.strong,
        lateral_pattern=parameters.lateral,
        threshold=result.sum_threshold,
        min_sum=parameters.min_sum,
    )
    cutoffs = result.cutoffs.drop(columns=["group", "side"])
    owners = pd.Series(keys.repeat(len(cutoffs) // len(keys)))
    names = owners.str.cat(cutoffs[["strength", "population"]].astype("str"), sep=" ")
    cutoffs = cutoffs.assign(key=names, direction=parameters.direction)
    link = "Targets" if parameters.direction == "outputs" else "ReceivesFrom"
    return [
        Nodes("CellGroup", groups.rename(columns=camel)),
        Nodes("Cutoff", cutoffs.rename(columns=camel)),
        Links("HasCutoff", "CellGroup", "Cutoff", pd.DataFrame({"start": owners, "end": names})),
        Links(link, "CellGroup", "Segment", links.rename(columns=camel)),
    ]


def slot(parameters: Parameters) -> str:
    """Runs stand side by side unless they make the same groups of the same cells."""
    cells = [sorted(set(parameters.types)), sorted(set(parameters.names)), parameters.where]
    groups = [parameters.direction, parameters.by, parameters.side, parameters.pool_sides]
    return _json([*groups, *cells])


def _keys(groups: pd.DataFrame, parameters: Parameters) -> pd.Index:
    """Each group's key. With `--by bin`, say, it names the types, since each has its own bins."""
    types = [] if parameters.by in ("type", "name") else sorted(set(parameters.types))
    sides = groups["side"].to_numpy(object, na_value=None)
    return pd.Index(
        [
            _json([parameters.direction, parameters.by, value, side, *types])
            for value, side in zip(groups["group"], sides, strict=True)
        ]
    )


def _selection(parameters: Parameters) -> str | None:
    """The conditions that narrow a group beyond what its value and side say, as JSON."""
    implied = ("side", "types") if parameters.by == "type" else ("side",)
    given = {
        each.name: value
        for each in fields(Selector)
        if each.name not in implied and (value := getattr(parameters, each.name)) != each.default
    }
    return _json(given) if given else None


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
