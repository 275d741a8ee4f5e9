"""Similar cells, and the same connections on the other side or in another animal."""

import pandas as pd

from bouton.errors import InputError
from bouton.explorer.pages.tabs.subject import CONNECTION, PARTNER, Subject
from bouton.explorer.reading.calls import Answer, Call
from bouton.explorer.reading.reader import ask
from bouton.explorer.showing import addresses
from bouton.explorer.showing.addresses import given
from bouton.explorer.showing.panels import (
    Field,
    Figures,
    Note,
    Panel,
    Table,
)
from bouton.report import similar as similar_figures

SIDES = (
    " A connection counts on the side of its presynaptic cell: one that crosses the midline from "
    "the left ends on the right."
)
OF_COMPARISONS = {
    "found": "Which of them have the connection.",
    "q": "A small q says that it differs by more than the usual scatter.",
}


def similar(subject: Subject) -> list[Panel]:
    top = "1" if subject.is_type else "20"
    call = Call.analysis(
        "similar",
        source=subject.words,
        source_side=subject.chosen_side,
        target_side=given("among"),
        top=addresses.number(given("top", top)),
    )
    among = {"": "any", "left": "left", "right": "right", "center": "center"}
    return [
        subject.filters(
            Field("among", "Look on the side", "choice", choices=among),
            Field("top", "Matches for each cell" if subject.is_type else "Matches", "number", top),
        ),
        Table(
            "similar",
            "The cells that are wired most alike",
            call,
            lambda answer: answer.prose,
            meanings={"similarity": "The cosine of log(1 + synapses) with each kind of partner."},
            hidden=["source_type", *([] if subject.is_type else ["source", "rank"])],
            headings=PARTNER | {"source": "Like"},
            half=not subject.is_type,
        ),
        Figures("figure", call, lambda answer: similar_figures.figures(answer.result), half=True),
    ]


def comparison(subject: Subject) -> list[Panel]:
    try:
        stored = ask(Call.query("comparisons")).table.set_index("comparison")
    except InputError:
        advice = "`bouton compare --sides` compares left and right, `bouton compare OTHER` animals."
        return [Note(f"No comparison is stored. {advice}", "warning")]
    chosen = given("comparison", stored.index[0])
    narrowing = {"comparison": chosen, "differs": given("differs")}
    key = "type" if subject.is_type else "name"

    def with_a_column_each(answer: Answer) -> pd.DataFrame:
        label = "synapses from the {}" if chosen == "sides" else "synapses ({})"
        labels = [label.format(each) for each in stored.loc[chosen, "connectomes"]]
        weights = pd.DataFrame(answer.table["weights"].tolist(), columns=labels)
        rest = answer.table.drop(columns=["pre", "post", "weights"])
        return pd.concat([answer.table[["pre", "post"]], weights, rest], axis=1)

    differs = {"": "all", "true": "those that differ", "false": "those that do not"}
    return [
        subject.filters(
            Field("comparison", "With", "choice", choices={name: name for name in stored.index}),
            Field("differs", "Connections", "choice", choices=differs),
            sided=False,
        ),
        Table(
            "compared",
            "Connections in each connectome",
            Call.query("compared-connections", **{key: subject.name}, **narrowing).whole(),
            lambda _: (
                f"Cells are matched by {stored.loc[chosen, 'by']}." + SIDES * (chosen == "sides")
            ),
            meanings=OF_COMPARISONS,
            rows=with_a_column_each,
            hidden=["comparison"],
            headings=CONNECTION | {"crossing": "Crosses the midline", "found": "Found in"},
        ),
    ]
