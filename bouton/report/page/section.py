"""What a report shows of one run."""

from dataclasses import dataclass, fields
from typing import Any

import altair as alt

from bouton import jobs
from bouton.graph.runs import Run


@dataclass(frozen=True)
class Section:
    key: str
    """The analysis, with a number from its second run on."""
    run: Run
    about: str
    summary: str
    figures: dict[str, alt.TopLevelMixin]

    @property
    def options(self) -> str:
        return options_of(self.run)


def options_of(run: Run) -> str:
    """A run's options that are not defaults, in words, such as `AVA, AVB · side left`."""
    words = []
    for field in fields(jobs.find(run.analysis).Parameters):
        value, name = run.parameters.get(field.name), field.name.replace("_", " ")
        if in_words(value) in (in_words(None), in_words(field.default)):
            continue
        if isinstance(value, bool):
            words.append(name if value else f"no {name}")
        else:
            words.append(f"{name} {in_words(value)}" if field.kw_only else in_words(value))
    return " · ".join(words)


def in_words(value: Any) -> str:
    """A parameter's value, without the brackets and quotes of JSON."""
    match value:
        case None | []:
            return "none"
        case bool():
            return "yes" if value else "no"
        case list() | tuple():
            return ", ".join(map(in_words, value))
        case dict():
            return ", ".join(f"{key}: {in_words(each)}" for key, each in value.items()) or "none"
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
