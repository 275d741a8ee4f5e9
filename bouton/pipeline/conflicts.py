"""Whether sources belong to one connectome, and agree where they overlap."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from bouton.errors import RefusedError
from bouton.pipeline.manifest import Source
from bouton.pipeline.tidy import Tidy

SHARED = 0.25
"""The share of the smaller source's cells that two sources of one connectome have in common."""

ELSEWHERE = "Load it into a workspace of its own, or use --replace to start over with it."


def check(tidy: Tidy, fresh: list[Source]) -> None:
    """Raise if a `fresh` source would mix two connectomes or contradict another source."""
    if len(tidy.sources) > 1 and fresh:
        _one_species(tidy)
        _one_set_of_cells(tidy, fresh)
        for kind in ("connections", "gap_junctions"):
            _same_weights(tidy, kind)
        _same_signs(tidy, "rules", "transmitter, receptor")
        _same_signs(tidy, "signs", "pre, post")
        _distinct_recordings(tidy)


def _one_species(tidy: Tidy) -> None:
    species = {source.species: source.name for source in tidy.sources if source.species}
    if len(species) > 1:
        (one, first), (other, second) = list(species.items())[:2]
        raise RefusedError(
            f"{second} is of the {other} and {first} of the {one}, but one database holds one "
            f"connectome. {ELSEWHERE} Nothing was loaded."
        )


def _one_set_of_cells(tidy: Tidy, fresh: list[Source]) -> None:
    """Sources are linked by common cells or a common dataset, and must all be linked up."""
    naming: dict[str, tuple[str, ...]] = dict.fromkeys(
        ["neurons", "cells", "recordings"], ("name",)
    )
    naming |= dict.fromkeys(["connections", "gap_junctions"], ("pre", "post"))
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
            same = source.dataset is not None and source.dataset == partner.dataset
            linked[one, other] |= recorded or same or source.adds
    _, group = connected_components(linked, directed=False)
    settled = [place for place, source in enumerate(sources) if source not in fresh] or [0]
    for place, source in enumerate(sources):
        if group[place] not in group[settled]:
            raise RefusedError(
                f"{source.name} looks like another connectome: it has {common[place, settled[0]]:,}"
                f" of its {common[place, place]:,} cells in common with {sources[settled[0]].name}."
                f" {ELSEWHERE} If it is another part of the same one, use --add. "
                "Nothing was loaded."
            )


def _same_weights(tidy: Tidy, kind: str) -> None:
    """Pairs given twice with equal weights are the same synapses. With others, ask."""
    tables = [(source, table) for source, table in tidy.having(kind) if not source.adds]
    for place, (first, a) in enumerate(tables):
        for second, b in tables[place + 1 :]:
            shared, unequal, heaviest, example = tidy.one(
                "SELECT count(*), count_if(a.weight <> b.weight), max(a.weight), "
                "min(format('{} → {} is {} and {}', pre, post, a.weight, b.weight)) "
                f"FILTER (a.weight <> b.weight) FROM {a} a JOIN {b} b USING (pre, post)"
            )
            what = f"{first.name} and {second.name} both give {shared:,} {kind.replace('_', ' ')}"
            unweighted = heaviest == 1 and shared < second.rows[kind]
            if unequal or unweighted:
                why = f"{unequal:,} with different weights ({example})"
                raise RefusedError(
                    f"{what}, {why if unequal else 'with no weights to show them the same'}"
                    ". If they hold different synapses of one connectome, --add sums them. For "
                    f"another reconstruction or release: {ELSEWHERE} Nothing was loaded."
                )
            if shared:
                tidy.notes.append(f"{what}, with equal weights. These count once.")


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
    if len(tidy.having("recordings")) > 1 and (
        clash := tidy.one(
            f"SELECT recording, min(_source), max(_source) "
            f"FROM {tidy.union('recordings', 'recording')} GROUP BY recording "
            "HAVING min(_source) <> max(_source)"
        )
    ):
        raise RefusedError(
            "{1} and {2} both hold a recording named {0}. Rename one file.".format(*clash)
        )
