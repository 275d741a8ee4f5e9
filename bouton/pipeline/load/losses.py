"""What a plan would lose. A load that loses any of it stops, unless it is forced."""

from collections import Counter
from collections.abc import Iterator

from bouton.cypher import statement
from bouton.graph import runs
from bouton.graph.corrections import ANNOTATIONS, MANUAL_SIGN, Correction
from bouton.graph.element_types import ElementType, combined
from bouton.graph.write import annotations, changes
from bouton.pipeline.load.manifest import Source
from bouton.pipeline.load.plan import Plan

SHARE = 0.2
"""The share of the cells, the connections or a source's rows that may go without --force."""

COUNTED = {"Segment": "cells", "ConnectsTo": "connections", "GapJunction": "gap junctions"}


def of(plan: Plan, corrections: list[Correction]) -> list[str]:
    """A sentence for each kind of loss. Whoever starts over means to lose the sources' data."""
    of_data = [] if plan.replace else [*_shrunken_sources(plan), *_large_removals(plan)]
    of_people = [*of_peoples_work(plan, corrections), *_keys_in_use(plan, corrections)]
    return [*of_data, *of_people, *_undecided(plan)]


def _shrunken_sources(plan: Plan) -> Iterator[str]:
    """A cut-off neuron table removes no cell, but most of what is known of them.

    A source is compared with its earlier self or, under a new name, with those that it replaces.
    """
    before, after = ({s.name: s for s in each.sources} for each in (plan.old, plan.new))
    for name, source in after.items():
        if name in before and before[name].checksum != source.checksum:
            yield from _shrinkage(name, _rows([before[name]]), _rows([source]))
    gone = _rows([source for name, source in before.items() if name not in after])
    come = [source for name, source in after.items() if name not in before]
    replaced = Counter({kind: gone[kind] for kind in _rows(come)})
    yield from _shrinkage(" with ".join(source.name for source in come), replaced, _rows(come))


def _shrinkage(name: str, before: Counter[str], now: Counter[str]) -> Iterator[str]:
    for kind, count in before.items():
        if now[kind] < count * (1 - SHARE):
            yield (
                f"{name} shrank from {count:,} to {now[kind]:,} {kind.replace('_', ' ')}, "
                "as a cut-off download would."
            )


def _rows(sources: list[Source]) -> Counter[str]:
    return sum((Counter(source.rows) for source in sources), Counter())


def _large_removals(plan: Plan) -> Iterator[str]:
    held = plan.workspace.graph.rows(statement("meta/counts"))[0]
    for each in plan.compared:
        what, going = COUNTED.get(each.change.element_type.name), len(each.to_delete)
        if what and going > SHARE * held[what]:
            yield f"This would remove {going:,} of the {held[what]:,} {what}."
    if plan.old.sources and not plan.new.sources:
        yield "bouton.toml lists no sources."


def of_peoples_work(plan: Plan, corrections: list[Correction]) -> Iterator[str]:
    graph = plan.workspace.graph
    owned = combined(plan.old.owns, *(run.owns for run in runs.live(graph)))
    sources = list(map(ElementType.parse, plan.old.owns))
    lost = changes.personal_losses(graph, plan.compared, owned, sources)
    by_hand = {(each.element, each.names) for each in corrections if each.is_by_hand()}
    for each in plan.compared:
        element_type, keys = each.change.element_type, lost.get(each.change.element_type, [])
        if any(element == element_type.name for element, _ in by_hand):
            going = map(each.change.key_at, each.place[each.is_removed])
            keys = [*keys, *(key for key in going if (element_type.name, key) in by_hand)]
        if keys := sorted(set(keys)):
            yield (
                f"This would remove {len(keys):,} :{element_type.name} that someone corrected or "
                f"added to, such as {', '.join(map(' → '.join, keys[:3]))}."
            )


def _keys_in_use(plan: Plan, corrections: list[Correction]) -> Iterator[str]:
    """What is on record as a correction already means what the source's values do."""
    recorded = {
        (each.element, each.property) for each in corrections if each.property in ANNOTATIONS
    }
    recorded.add(("ConnectsTo", MANUAL_SIGN))
    wanted = {
        text: [key for key in keys if (ElementType.parse(text).name, key) not in recorded]
        for text, keys in plan.new.owns.items()
    }
    for key in annotations.keys_in_use(plan.workspace.graph, wanted, plan.old.owns):
        yield (
            f"Someone has set {key}, which a source now gives too. If the two mean different "
            "things, rename yours. Otherwise your values will stand as corrections."
        )


def _undecided(plan: Plan) -> Iterator[str]:
    lost = [each for each in plan.compared if each.change.last is None and each.differs()]
    if names := [
        f":{each.change.element_type.name}"
        for each in lost
        if each.change.element_type.name != "Source"
    ]:
        yield (
            f"This would change {' and '.join(names)}, and the tables from which they were loaded "
            "are not in this workspace. Without them, bouton cannot tell what people corrected "
            "since it last looked. Copy .bouton/tables from where they were loaded, or refresh "
            "once with the sources as they were."
        )
