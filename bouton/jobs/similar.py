"""Find the cells that are wired most like some: here, on the other side or in another connectome.

A cell is described by log(1 + synapses) with each type of partner, inputs and outputs apart, and
cells are compared by the cosine of that. Several sources are also clustered among themselves. Where
types were partly defined by connectivity, a match of type is agreement and not discovery.

Example: bouton similar --source AVAL --target-side right
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
import pandas as pd

from bouton.analytics.compare.matching import match
from bouton.analytics.compare.matching.alignment import thresholds
from bouton.analytics.compare.reconstruction import OTHER_TYPES, Reconstruction
from bouton.analytics.compare.similarity import dendrogram, nearest, profiles
from bouton.errors import InputError, TooLargeError
from bouton.graph.elements import Element, OnCells
from bouton.graph.read import naming
from bouton.jobs._shared import reconstructions
from bouton.jobs._shared.question import Question
from bouton.jobs._shared.question import slot as slot
from bouton.jobs._shared.signed_wiring import printed, records
from bouton.notebook import Shown
from bouton.options import Range
from bouton.selector import Selector

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from bouton.graph.client import Graph

OTHERS = {"among": "connectome"}
MOST_CLUSTERED = 1_000
MOST_ROWS = 20_000_000

PAPER = "Schlegel et al. 2024, Nature 634: 139."
EXAMPLE = """
>>> worm.similar(source="AVAL", top=1).table["name"].tolist()
['AVAR']
"""


@dataclass(frozen=True, kw_only=True)
class Parameters(Question):
    source: tuple[str, ...] = ()
    """The cells to find the like of: names, ids, types, worm classes or wildcards over types."""
    source_side: str | None = None
    """Only the sources on this side."""
    target: tuple[str, ...] = ()
    """Look only among these cells."""
    target_side: str | None = None
    """Look only among the cells on this side."""
    among: str | None = None
    """Look in another connectome: a workspace, a file or a dataset's name, as for `compare`."""
    top: Annotated[int, Range(ge=1)] = 10
    """How many cells to give for each source."""
    by: Literal["name", "type"] | None = None
    """Tell partners apart by type, or one by one. By default by type if most cells have one."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.source:
            raise InputError("similar needs --source.")
        if self.among and (self.target or replace(self.selector(), min_weight=0) != Selector()):
            raise InputError("With --among, only --target-side and --min-weight can narrow it.")

    def selector(self) -> Selector:
        return Selector(**{each.name: getattr(self, each.name) for each in fields(Selector)})


@dataclass(frozen=True)
class Inputs:
    connectomes: list[Reconstruction]
    """This one and, with `among`, the other. The last is where to look."""
    sources: np.ndarray
    targets: np.ndarray


@dataclass(frozen=True, repr=False)
class Similar(Shown):
    """For each source, the cells that are wired most like it."""

    parameters: Parameters
    by: str
    """Whether partners were told apart by `type` or by `name`."""
    table: pd.DataFrame
    """`name`, `type`, `side` and `similarity`, with `source`, `source_type` and `rank`."""
    sources: pd.DataFrame
    """The `name`, `type` and `side` of each source that has a partner to be described by."""
    unwired: int
    """How many sources have none."""
    matrix: np.ndarray | None
    """The similarities among 2 to 1,000 `sources`."""
    linkage: np.ndarray | None
    """Their clustering by average linkage on 1 − similarity, in SciPy's form."""
    leaves: np.ndarray | None
    """The rows of `sources` in the order of the dendrogram."""

    def tables(self) -> dict[str, pd.DataFrame]:
        if self.matrix is None or self.leaves is None:
            return {"similar": self.table}
        names = self.sources["name"].to_numpy(object)[self.leaves]
        pairs = {"source": names.repeat(len(names)), "name": np.tile(names, len(names))}
        values = self.matrix[np.ix_(self.leaves, self.leaves)].ravel()
        return {"similar": self.table, "matrix": pd.DataFrame(pairs).assign(similarity=values)}

    def summary(self) -> dict[str, Any]:
        best = self.table[self.table["rank"] == 1].dropna(subset="source_type")
        return {
            "sources": len(self.sources),
            "unwired": self.unwired,
            "by": self.by,
            "rows": len(self.table),
            "typed_sources": len(best),
            "nearest_of_same_type": int((best["type"] == best["source_type"]).sum()),
            "nearest": records(self.table),
        }

    def __str__(self) -> str:
        asked, figures = self.parameters, self.summary()
        where = f" in {asked.among}" if asked.among else ""
        where += f" on the {asked.target_side}" if asked.target_side else ""
        like = f"{naming.listed(asked.source)}{where}"
        if not len(self.table):
            return f"No cell shares a partner with {like}."
        one = len(self.sources) == 1
        table = self.table.drop(columns=["source", "source_type", "rank"] if one else [])
        lines = [
            f"The cells wired most like {like}, by their partners' {self.by}s:",
            printed(table),
        ]
        if figures["typed_sources"] > 1:
            lines.append(
                f"The nearest cell has the same type for {figures['nearest_of_same_type']:,} of "
                f"the {figures['typed_sources']:,} sources that have one."
            )
        if self.unwired:
            lines.append(f"{self.unwired:,} sources are left out, since they have no such partner.")
        return "\n\n".join(lines)


def reads(parameters: Parameters) -> set[str]:
    return parameters.reads() | naming.READS | {"Segment.side", f"Segment.{OTHER_TYPES}"}


def writes(parameters: Parameters) -> set[str]:
    return {f"Segment.{parameters.save}{ending}" for ending in ("", "Match", "MatchSimilarity")}


def pull(
    graph: Graph, parameters: Parameters, others: Mapping[str, reconstructions.Other]
) -> Inputs:
    named = naming.cells(graph, parameters.source, parameters.source_side)
    wanted = ("type", "side", OTHER_TYPES) if parameters.among else ("type", "side")
    part = graph.subgraph(parameters.selector(), cell_properties=wanted)
    connectomes = [Reconstruction(reconstructions.HERE, part, species=graph.meta()["species"])]
    if parameters.among:
        other = others[parameters.among]
        connectomes.append(
            reconstructions.reconstruction(other, reconstructions.label_of(parameters.among))
        )
    sources = np.flatnonzero(part.cells["name"].isin(named))
    there, side = connectomes[-1], parameters.target_side
    targets = np.ones(len(there.cells), bool)
    if parameters.target:
        targets &= there.cells["name"].isin(naming.cells(graph, parameters.target)).to_numpy()
    if side is not None:
        targets &= there.text("side").isin([side]).to_numpy(bool)
    if not len(sources):
        raise InputError(f"--source {naming.listed(parameters.source)} is outside the selection.")
    if not targets.any():
        sides = ", ".join(sorted(there.text("side").dropna().unique())[:10]) or "none"
        raise InputError(f"No cell is left to look among. The sides there are: {sides}.")
    return Inputs(connectomes, sources, np.flatnonzero(targets))


def compute(inputs: Inputs, parameters: Parameters) -> Similar:
    own, there = inputs.connectomes[0], inputs.connectomes[-1]
    typed = all(
        2 * each.text("type")[each.wired].count() > each.wired.sum() for each in (own, there)
    )
    by = parameters.by or ("type" if typed else "name")
    described = _described(inputs.connectomes, by, parameters.min_weight)
    sources = inputs.sources[np.diff(described[0].indptr)[inputs.sources] > 0]
    if not len(sources):
        raise InputError(
            f"{naming.listed(parameters.source)} has no partner whose {by} "
            f"{'both connectomes have' if parameters.among else 'is known'}."
        )
    targets = inputs.targets
    if len(sources) * min(parameters.top, len(targets)) > MOST_ROWS:
        raise TooLargeError(f"That would be over {MOST_ROWS:,} rows. Lower --top.")
    itself = None if parameters.among else pd.Index(targets).get_indexer(sources)
    rows = described[0][sources]
    found, cosines = nearest(rows, described[-1][targets], parameters.top, itself)
    source, rank = np.nonzero(cosines > 0)
    shown = _shown(own, sources)
    table = _shown(there, targets[found[source, rank]]).assign(
        similarity=np.minimum(cosines[source, rank], 1).astype(float).round(6),
        source=shown["name"].array[source],
        source_type=shown["type"].array[source],
        rank=rank + 1,
    )
    matrix = linkage = leaves = None
    if 1 < len(sources) <= MOST_CLUSTERED:
        matrix = np.minimum((rows @ rows.T).toarray(), 1).astype(float).round(6)
        linkage, leaves = dendrogram(matrix)
    unwired = len(inputs.sources) - len(sources)
    return Similar(parameters, by, table, shown, unwired, matrix, linkage, leaves)


def _described(connectomes: list[Reconstruction], by: str, min_weight: float) -> list[csr_array]:
    """The profiles of each connectome's cells. Two go by the partners and threshold they share."""
    if len(connectomes) == 1:
        group, names = pd.factorize(connectomes[0].text(by))
        return [profiles(connectomes[0].chemical, group, len(names))]
    matching = match(connectomes, by)
    shared = np.append((matching.cell_counts(0) > 0) & (matching.cell_counts(1) > 0), False)
    wirings = [each.chemical for each in connectomes]
    least = thresholds([wiring.weight for wiring in wirings], min_weight)[2]
    return [
        profiles(
            wiring.select(wiring.weight >= cut), np.where(shared[group], group, -1), len(shared)
        )
        for wiring, cut, group in zip(wirings, least, matching.groups, strict=True)
    ]


def _shown(connectome: Reconstruction, rows: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({key: connectome.text(key).array[rows] for key in ("name", "type", "side")})


def elements(result: Similar) -> list[Element]:
    """NAME on the cells found, if they are in this graph, and each source's nearest on it."""
    name, table = result.parameters.save, result.table
    best = table[table["rank"] == 1].set_index("source")
    saved = pd.DataFrame(
        {f"{name}Match": best["name"], f"{name}MatchSimilarity": best["similarity"]}
    )
    alike = (
        best["similarity"] if result.parameters.among else table.groupby("name")["similarity"].max()
    )
    saved = saved.join(alike.rename(name), how="outer")
    return [OnCells(saved.rename_axis("name").reset_index())] if len(table) else []
