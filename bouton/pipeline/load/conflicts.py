"""Whether sources belong to one connectome, and agree where they overlap."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import connected_components

from bouton.errors import RefusedError
from bouton.pipeline.load.manifest import Source
from bouton.pipeline.load.tidy import Tidy

SHARED = 0.25
"""The share of the smaller source's cells that two sources of one connectome have in common."""

WIRING = ("connections", "gap_junctions")

ELSEWHERE = "Load it into a workspace of its own, or use --replace to start over with it."


@dataclass(frozen=True)
class Overlap:
    """The pairs of cells that two sources both give."""

    first: Source
    second: Source
    kind: str
    shared: int
    unequal: int
    """How many of them have different weights."""
    heaviest: float
    example: str | None

    def __str__(self) -> str:
        pairs = f"{self.shared:,} {self.kind.replace('_', ' ')}"
        return f"{self.first.name} and {self.second.name} both give {pairs}"


def check(tidy: Tidy, fresh: list[Source]) -> None:
    """Raise if a `fresh` source would mix two connectomes or contradict another source."""
    if len(tidy.sources) > 1 and fresh:
        _one_origin({source.species: source for source in tidy.sources}, "the ")
        _one_origin({source.dataset: source for source in tidy.sources if not source.adds})
        overlaps = [overlap for kind in WIRING for overlap in _overlaps(tidy, kind, fresh)]
        _one_set_of_cells(tidy, fresh, overlaps)
        for overlap in overlaps:
            _same_weights(tidy, overlap)
        for kind in WIRING:
            _note_sums(tidy, kind)
        _same_signs(tidy, "rules", "transmitter, receptor")
        _same_signs(tidy, "signs", "pre, post")
        _distinct_recordings(tidy)


def _one_origin(origins: dict[str | None, Source], article: str = "") -> None:
    """The sources that tell their species, or their dataset, must all tell the same."""
    told = [(article + origin, source.name) for origin, source in origins.items() if origin]
    if len(told) > 1:
        (one, first), (other, second) = told[:2]
        raise RefusedError(
            f"{second} is of {other} and {first} of {one}, but one database holds one "
            f"connectome. {ELSEWHERE} Nothing was loaded."
        )


def _overlaps(tidy: Tidy, kind: str, fresh: list[Source]) -> list[Overlap]:
    """Those that nobody asked to sum. An earlier --add does not speak for a file loaded later."""
    found = []
    for (first, a), (second, b) in combinations(tidy.having(kind), 2):
        earlier, later = sorted((first, second), key=tidy.sources.index)
        if later.adds or (earlier.adds and (earlier in fresh or later not in fresh)):
            continue
        counts = tidy.one(
            "SELECT count(*), count_if(a.weight <> b.weight), max(a.weight), "
            "min(format('{} → {} is {} and {}', pre, post, a.weight, b.weight)) "
            f"FILTER (a.weight <> b.weight) FROM {a} a JOIN {b} b USING (pre, post)"
        )
        found.append(Overlap(first, second, kind, *counts))
    return [overlap for overlap in found if overlap.shared]


def _one_set_of_cells(tidy: Tidy, fresh: list[Source], overlaps: list[Overlap]) -> None:
    """Sources are linked by common cells, pairs or dataset, and must all be linked up."""
    naming: dict[str, tuple[str, ...]] = dict.fromkeys(
        ["neurons", "cells", "recordings"], ("name",)
    )
    naming |= dict.fromkeys(WIRING, ("pre", "post"))
    sources = [source for source in tidy.sources if source.tables.keys() & naming.keys()]
    if len(sources) < 2:
        return
    names = " UNION ".join(
        f"SELECT DISTINCT {place} AS source, {column} AS name FROM {tidy.scan(file)}"
        for place, source in enumerate(sources)
        for kind, file in source.tables.items()
        for column in naming.get(kind, [])
    )
    common = np.zeros((len(sources), len(sources)), int)
    pairs = (
        "SELECT a.source, b.source, count(*) FROM names a JOIN names b USING (name) GROUP BY ALL"
    )
    for one, other, count in tidy.db.sql(f"WITH names AS ({names}) {pairs}").fetchall():
        common[one, other] = count
    linked = common >= SHARED * np.minimum.outer(common.diagonal(), common.diagonal())
    for one, source in enumerate(sources):
        for other, partner in enumerate(sources):
            recorded = "recordings" in source.tables and "recordings" in partner.tables
            recorded &= source.species == partner.species
            same = source.dataset is not None and source.dataset == partner.dataset
            linked[one, other] |= recorded or same
    for overlap in overlaps:
        linked[sources.index(overlap.first), sources.index(overlap.second)] = True
    _, group = connected_components(linked, directed=False)
    for one, other in np.argwhere(common):
        theirs = f"(SELECT name FROM ({names}) WHERE source = {other})"
        if group[one] != group[other] and _surrounds(tidy, sources[one], theirs):
            group[group == group[one]] = group[other]
    adds = np.array([source.adds for source in sources])
    settled = [place for place, source in enumerate(sources) if source not in fresh]
    settled = settled or [int(adds.argmin())]
    for place, source in enumerate(sources):
        if group[place] not in (*group[settled], *group[adds]):
            raise RefusedError(
                f"{source.name} looks like another connectome: it has {common[place, settled[0]]:,}"
                f" of its {common[place, place]:,} cells in common with {sources[settled[0]].name}."
                f" {ELSEWHERE} If it is another part of the same one, use --add. "
                "Nothing was loaded."
            )


def _surrounds(tidy: Tidy, source: Source, cells: str) -> bool:
    """Whether most connections touch these cells, as in an extract whose partners are fragments."""
    if "connections" not in source.tables:
        return False
    [touching] = tidy.one(
        f"SELECT count_if(pre IN {cells} OR post IN {cells}) "
        f"FROM {tidy.scan(source.tables['connections'])}"
    )
    return bool(2 * touching > source.rows["connections"])


def _same_weights(tidy: Tidy, overlap: Overlap) -> None:
    """Pairs given twice with equal weights are the same synapses. With others, ask."""
    if added := [source.name for source in (overlap.first, overlap.second) if source.adds]:
        raise RefusedError(
            f"{overlap}, and {added[0]} was loaded with --add. If they hold different synapses, "
            "give --add again to sum them. If they hold the same, list both in bouton.toml "
            "without `add`, and refresh. Nothing was loaded."
        )
    if overlap.unequal:
        why = f"{overlap.unequal:,} with different weights ({overlap.example})"
    elif overlap.heaviest == 1 and overlap.shared < overlap.second.rows[overlap.kind]:
        why = "with no weights to show them the same"
    else:
        tidy.notes.append(f"{overlap}, with equal weights. These count once.")
        return
    raise RefusedError(
        f"{overlap}, {why}. If they hold different synapses of one connectome, --add sums them. "
        f"For another reconstruction or release: {ELSEWHERE} Nothing was loaded."
    )


def _note_sums(tidy: Tidy, kind: str) -> None:
    if len(tables := tidy.having(kind)) > 1 and any(source.adds for source, _ in tables):
        summed, equal = tidy.one(
            "SELECT count(*), count_if(equal) FROM (SELECT min(weight) = max(weight) AS equal "
            f"FROM {tidy.union(kind, 'pre, post, weight')} "
            "GROUP BY pre, post HAVING count(*) > 1 AND bool_or(_adds))"
        )
        if summed:
            tidy.notes.append(
                f"--add sums {summed:,} {kind.replace('_', ' ')} that several files give, "
                f"{equal:,} of them with equal weights."
            )


def _same_signs(tidy: Tidy, kind: str, keys: str) -> None:
    if len(tidy.having(kind)) > 1 and (
        clash := tidy.one(
            f"SELECT {keys}, min(_source), max(_source) FROM {tidy.union(kind)} GROUP BY {keys} "
            "HAVING min(sign) <> max(sign) ORDER BY ALL"
        )
    ):
        raise RefusedError(
            "{2} and {3} give opposite signs for {0} → {1}. Nothing was loaded.".format(*clash)
        )


def _distinct_recordings(tidy: Tidy) -> None:
    """One that is pooled twice would pass for its own confirmation."""
    for (one, _), (other, _) in combinations(tidy.having("recordings"), 2):
        if one.repeats(other):
            raise RefusedError(
                f"{one.name} and {other.name} hold the same recordings. List only one of them. "
                "Nothing was loaded."
            )
