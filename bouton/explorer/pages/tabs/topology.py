"""The cliques and cavities that hold a cell, or a cell of a type."""

from bouton.explorer.pages import cavities
from bouton.explorer.pages.tabs.subject import Subject
from bouton.explorer.reading.calls import Call
from bouton.explorer.showing.panels import (
    Form,
    Panel,
    Table,
)


def topology(subject: Subject) -> list[Panel]:
    names = subject.words
    cliques = Table(
        "cliques",
        "The heaviest cliques",
        Call.query("find-cliques", names=names),
        cavities.options_of,
        meanings=cavities.BY_SIGN | {"order": "A clique of order k has k + 1 cells."},
        hidden=["key", "complex"],
        headings=cavities.HEADINGS,
        length=10,
    )
    counts = Table(
        "counts",
        f"How many hold {subject.name}",
        Call.query("neuron-participation", name=subject.name),
        "Each list starts at order 0. A clique of order k has k + 1 cells.",
        hidden=["key"],
        headings={"analysis": "Run", "description": "Options"},
    )
    form = Form(cavities.filters(), keep=["name"])
    return [form, cavities.table(names, 10), cliques, *([] if subject.is_type else [counts])]
