"""What a report shows of one run."""

from dataclasses import dataclass

import altair as alt

from bouton.graph.runs import Run


@dataclass(frozen=True)
class Section:
    key: str
    """The analysis, with a number from its second run on."""
    run: Run
    about: str
    summary: str
    figures: dict[str, alt.TopLevelMixin]
