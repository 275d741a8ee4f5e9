"""A whole comparison, from connectomes to its result."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bouton.analytics.compare import overview, tables
from bouton.analytics.compare.matching import Matching, match, match_sides
from bouton.analytics.compare.matching.alignment import Aligned, Connections, align
from bouton.analytics.compare.matching.coverage import Coverage, coverages
from bouton.analytics.compare.matching.names import joins_late, mirror_images
from bouton.analytics.compare.options import Options
from bouton.analytics.compare.reconstruction import Reconstruction
from bouton.analytics.compare.recurrence import recurrence
from bouton.analytics.compare.result import Comparison
from bouton.analytics.compare.series import stability
from bouton.errors import InputError, TooLargeError
from bouton.subgraph import Wiring

TOPOLOGY_CONNECTIONS = 20_000
"""Above this many compared connections, cliques and cavities must be asked for."""
UNCROSSED = "{} has hardly any connection between the two sides, so all such are left out."


def compare(
    connectomes: Sequence[Reconstruction],
    options: Options = Options(),  # noqa: B008 (it is frozen)
    matches: pd.DataFrame | None = None,
) -> Comparison:
    """Compare the first connectome with each of the others, among the cells that they share.

    Parameters
    ----------
    connectomes
        Two or more, with different labels.
    options
        How to match and test.
    matches
        Names or types that correspond, with a column for each connectome.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> whole, strong = worm.subgraph(), worm.subgraph(min_weight=5)
    >>> found = compare([Reconstruction("whole", whole), Reconstruction("strong", strong)])
    >>> found.table["found"].unique().tolist()
    ['both']
    """
    ages = options.ages
    if ages and (len(ages) != len(connectomes) or len(ages) < 3 or len(set(ages)) < 2):
        raise InputError(
            "ages needs a number for each of at least three connectomes, this one's first, and not "
            f"all the same. There are {len(connectomes)} connectomes and {len(ages)} ages."
        )
    matching = match(connectomes, options.by, matches)
    uncrossed = [each.label for each in connectomes if _lacks_crossing(each)]
    notes = [UNCROSSED.format(uncrossed[0])] if uncrossed else []
    chemical, gaps = [], []
    for each, group in zip(connectomes, matching.groups, strict=True):
        between = _between(each.chemical, group, each.signs)
        chemical.append(between.select(~_crosses(each)) if uncrossed else between)
        gaps.append(_junctions(each.gaps, group)[0])
    return _comparison(connectomes, matching, chemical, gaps, options, notes)


def compare_sides(
    connectome: Reconstruction,
    options: Options = Options(),  # noqa: B008 (it is frozen)
    matches: pd.DataFrame | None = None,
) -> Comparison:
    """Compare each connection on the left with its mirror image on the right.

    A connection belongs to the side of its presynaptic cell or, if that is on the midline, of its
    postsynaptic cell. Those that cross the midline are compared with each other, and have
    `crossing` set.

    Parameters
    ----------
    connectome
        Its cells have `type` and `side`, or names that end in L and R.
    options
        How to match and test.
    matches
        Left cells or types in the first column, and their right partners in the second.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> found = compare_sides(Reconstruction("worm", worm.subgraph()), Options(topology=False))
    >>> found.labels
    ['left', 'right']
    """
    if options.ages:
        raise InputError("The two sides of one animal have one age. Leave out ages.")
    matching, sides = match_sides(connectome, options.by, matches)
    group, part = np.maximum(*matching.groups), connectome.chemical
    chemical = _halves(_between(part, group, connectome.signs), sides[part.pre], sides[part.post])
    notes = [UNCROSSED.format("This connectome")] if _lacks_crossing(connectome) else []
    if notes:
        chemical = [half.select(~half.crossing) for half in chemical]
    junctions, ends = _junctions(connectome.gaps, group)
    own_mirror = (junctions.pre == junctions.post) & (sides[ends].sum(axis=0) == 1)
    gaps = _halves(junctions.select(~own_mirror), *sides[ends[:, ~own_mirror]])
    halves = [replace(connectome, label=label) for label in ("left", "right")]
    return _comparison(halves, matching, chemical, gaps, options, notes, sides)


def _between(wiring: Wiring, group: np.ndarray, signs: np.ndarray) -> Connections:
    crossing = np.zeros(len(wiring), bool)
    return Connections(group[wiring.pre], group[wiring.post], crossing, wiring.weight, signs)


def _junctions(gaps: Wiring | None, group: np.ndarray) -> tuple[Connections, np.ndarray]:
    """Each gap junction once, from the group that sorts first, and the cells at its two ends."""
    if gaps is None:
        gaps = Wiring(len(group), *np.empty((3, 0), int))
    first, second = group[gaps.pre], group[gaps.post]
    once = gaps.select((first < second) | ((first == second) & (gaps.pre <= gaps.post)))
    return _between(once, group, np.zeros(len(once), np.int8)), np.array([once.pre, once.post])


def _halves(whole: Connections, start: np.ndarray, end: np.ndarray) -> list[Connections]:
    """The left's connections and the right's, given the side of each one's two cells."""
    owner = np.where(start >= 0, start, end)
    marked = whole._replace(crossing=start + end == 1)
    return [marked.select(owner == side) for side in (0, 1)]


def _crosses(connectome: Reconstruction) -> np.ndarray:
    wiring = connectome.chemical
    return connectome.sides[wiring.pre] + connectome.sides[wiring.post] == 1


def _lacks_crossing(connectome: Reconstruction) -> bool:
    """Whether both sides are well wired, yet under a thousandth of the connections join them."""
    fewer = np.bincount(connectome.sides[connectome.chemical.pre] + 1, minlength=3)[1:].min()
    return bool(fewer >= 1000 and _crosses(connectome).mean() < 0.001)


def _comparison(
    connectomes: Sequence[Reconstruction],
    matching: Matching,
    chemical: Sequence[Connections],
    gaps: Sequence[Connections],
    options: Options,
    notes: list[str],
    sides: np.ndarray | None = None,
) -> Comparison:
    labels = [each.label for each in connectomes]
    if len(set(labels)) < len(labels) or set(labels) & set(tables.TAKEN):
        raise InputError(
            f"The labels {', '.join(labels)} must differ from each other, and from these words: "
            f"{', '.join(tables.TAKEN)}."
        )
    covered = coverages(connectomes, matching, growing=bool(options.ages))
    aligned = _in_two(align(chemical, covered, options.min_weight))
    _require_overlap(connectomes, matching, aligned)
    tests = tables.contrasts(aligned)
    table = tables.connection_table(aligned, tests, matching.names, labels, options.fdr)
    if (uneven := _uneven(matching, len(labels))).any():
        table["cell_counts_differ"] = uneven[aligned.pre] | uneven[aligned.post]
        notes.append(
            f"{uneven.sum():,} of the matched types have over twice as many cells in one "
            "connectome as in another, perhaps a matter of labels: see cell_counts_differ."
        )
    changes = tables.change_table(aligned, tests, matching, labels, options.fdr)
    table, changes = _with_types(table, changes, connectomes[0], matching)
    if options.ages:
        table["stability"] = _stability(connectomes[0], matching, aligned, options)
    curves = {labels[test.other]: recurrence(test.own, test.theirs) for test in tests}
    shared = np.sum([each.present for each in covered], axis=0) > 1
    whole = np.all([each.inputs & each.outputs for each in covered], axis=0)
    whole &= matching.cell_counts(0, connectomes[0].neurons) > 0
    cliques, cavities = _topology(aligned, whole, matching, labels, options, notes)
    own_groups = matching.groups[0] if sides is None else np.maximum(*matching.groups)
    members = pd.DataFrame({"name": connectomes[0].cells["name"], "group": own_groups})
    members = members[np.append(shared, False)[own_groups]].reset_index(drop=True)
    return Comparison(
        options=options,
        labels=labels,
        by=matching.by,
        table=_most_different_first(table, aligned),
        gap_junctions=_gap_table(gaps, covered, matching, labels, options, notes),
        changes=changes,
        recurrence=pd.concat(curves, names=["other", None]).reset_index(0).reset_index(drop=True),
        agreement=pd.DataFrame(
            [overview.agreement_row(test, aligned, labels, curves, options.fdr) for test in tests]
        ),
        coverage=overview.coverage_table(connectomes, matching, covered, shared, aligned, sides),
        unmatched=overview.unmatched_table(labels, matching, covered, shared),
        members=members.assign(group=matching.names.take(members["group"].to_numpy())),
        topology=cliques,
        cavities=cavities,
        notes=notes,
    )


def _in_two(aligned: Aligned) -> Aligned:
    """The pairs that two connectomes cover, and one of those connects."""
    weights = aligned.weights
    return aligned.select((np.isfinite(weights).sum(axis=1) > 1) & (weights > 0).any(axis=1))


def _with_types(
    table: pd.DataFrame, changes: pd.DataFrame, own: Reconstruction, matching: Matching
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A numeric id says nothing by itself, so it comes with the type and side that it has here."""
    cells = pd.DataFrame({key: own.text(key) for key in ("name", "type", "side")}).set_index("name")
    if matching.by == "type" or cells["type"].isna().all() or not matching.names[0].isdigit():
        return table, changes
    types = {f"{end}_type": cells["type"].reindex(table[end]).array for end in ("pre", "post")}
    known = {key: cells[key].reindex(changes["name"]).array for key in cells}
    return table.assign(**types), changes.assign(**known)


def _uneven(matching: Matching, connectomes: int) -> np.ndarray:
    """Whether each group has over twice as many cells in one connectome as in another."""
    counts = np.array([matching.cell_counts(place) for place in range(connectomes)])
    return counts.max(axis=0) > tables.UNEVEN * np.where(counts > 0, counts, np.inf).min(axis=0)


def _require_overlap(
    connectomes: Sequence[Reconstruction], matching: Matching, aligned: Aligned
) -> None:
    own, present = connectomes[0], aligned.weights > 0
    for place, other in enumerate(connectomes[1:], 1):
        if (present[:, 0] & present[:, place]).any():
            continue
        common = ((matching.cell_counts(0) > 0) & (matching.cell_counts(place) > 0)).sum()
        word = {"name": "names", "type": "types"}.get(matching.by, "rows of the table")
        column = "type" if matching.by == "type" else "name"
        mine, theirs = (
            ", ".join(each.text(column)[each.wired].dropna().unique()[:3]) for each in (own, other)
        )
        by_type = "Match --by type if both have neuron tables (edges.csv+neurons.csv). "
        raise InputError(
            f"{own.label} and {other.label} have nothing to compare: they share {common:,} {word}, "
            f"and no connection among those. The one has {mine}, …, and the other {theirs}, …. "
            f"{by_type * (matching.by == 'name')}If you know which cells correspond, give a table "
            "of them with --match."
        )


def _most_different_first(table: pd.DataFrame, aligned: Aligned) -> pd.DataFrame:
    p = table.filter(regex="^p($|_)").min(axis=1).to_numpy()
    order = np.lexsort((-np.nansum(aligned.weights, axis=1), p))
    return table.take(order).reset_index(drop=True)


def _stability(
    own: Reconstruction, matching: Matching, aligned: Aligned, options: Options
) -> pd.Series:
    """Missing for the worm's late cells. A cell that an animal lacks has no synapses there yet."""
    names = matching.names.tolist()
    late = joins_late(names) & (own.species == "worm")
    rows = np.flatnonzero(~late[aligned.pre] & ~late[aligned.post])
    judged, mirror = aligned.select(rows), mirror_images(names)
    counts = np.nan_to_num(judged.weights) / judged.units
    found = stability(judged.pre, judged.post, counts, options.ages, mirror, options.fdr)
    return pd.Series(found, rows, "string").reindex(range(len(aligned)))


def _gap_table(
    gaps: Sequence[Connections],
    covered: Sequence[Coverage],
    matching: Matching,
    labels: Sequence[str],
    options: Options,
    notes: list[str],
) -> pd.DataFrame:
    """A connectome with no gap junction at all does not cover them."""
    has_any = [len(each.weight) > 0 for each in gaps]
    if any(has_any) and not all(has_any):
        lacking = ", ".join(label for label, has in zip(labels, has_any, strict=True) if not has)
        notes.append(f"Gap junctions are not compared with {lacking}, where there are none.")
    present = [each.present & has for each, has in zip(covered, has_any, strict=True)]
    aligned = align(
        gaps, [Coverage(each, each, each, False) for each in present], options.min_weight
    )
    aligned = _in_two(aligned)
    tests = tables.contrasts(aligned)
    table = tables.connection_table(aligned, tests, matching.names, labels, options.fdr)
    return _most_different_first(table, aligned)


def _topology(
    aligned: Aligned,
    shared: np.ndarray,
    matching: Matching,
    labels: Sequence[str],
    options: Options,
    notes: list[str],
) -> tuple[pd.DataFrame | None, pd.DataFrame | None]:
    if options.topology is False:
        return None, None
    if options.topology is None and len(aligned) > TOPOLOGY_CONNECTIONS:
        notes.append("Cliques and cavities are not compared at this size. Ask with --topology.")
        return None, None
    from bouton.analytics.compare.holes import side_by_side  # with numba

    if not shared.any():
        notes.append("Cliques and cavities are not compared: no neuron is whole in all.")
        return None, None
    try:
        return side_by_side(aligned, shared, matching.names, labels, options.max_order)
    except TooLargeError as error:
        if options.topology:
            raise
        notes.append(f"Cliques and cavities are not compared. {error}")
        return None, None
