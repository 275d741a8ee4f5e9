"""The order in which analyses run, from what each declares that it reads and writes."""

import re
from graphlib import CycleError, TopologicalSorter

from bouton.errors import InputError
from bouton.graph.element_types import EVERYTHING, overlap
from bouton.pipeline.run.analysis import Analysis


def in_order(analyses: list[Analysis]) -> list[Analysis]:
    """Each after those whose results it reads, and otherwise as given.

    One with a Cypher predicate may read anything, so it goes as late as it can.
    """
    sorter = TopologicalSorter(
        {
            reader: [
                writer
                for writer, other in enumerate(analyses)
                if writer != reader and overlap(analysis.reads - {EVERYTHING}, other.writes)
            ]
            for reader, analysis in enumerate(analyses)
        }
    )
    try:
        sorter.prepare()
    except CycleError as error:
        circle = " and ".join(str(analyses[place]) for place in error.args[1][1:])
        raise InputError(f"{circle} read each other's results. Remove one of them.") from None
    ready: list[int] = []
    ordered = []
    while ready := [*ready, *sorter.get_ready()]:
        first = min(ready, key=lambda place: (EVERYTHING in analyses[place].reads, place))
        ready.remove(first)
        sorter.done(first)
        ordered.append(analyses[first])
    return ordered


def builds_on(reader: Analysis, writer: Analysis) -> bool:
    """Whether one declares, or names in its predicate, anything that the other writes."""
    named = set(re.findall(r"\w+", getattr(reader.parameters, "where", None) or ""))
    written = {each.rpartition(".")[2] for each in writer.writes}
    return overlap(reader.reads - {EVERYTHING}, writer.writes) or not named.isdisjoint(written)
