"""What a page is made of. A panel asks for its answer only when it is shown or downloaded."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from bouton.explorer.reading.calls import Answer, Call

Row = Mapping[str, Any]


@dataclass(frozen=True)
class Field:
    """One input of a form. Its value is the one in the address."""

    name: str
    label: str
    kind: Literal["text", "number", "cell", "cells", "choice", "switch", "flag", "code"] = "text"
    """`cell` and `cells` come with suggestions. A `switch` shows all its choices at once."""
    hint: str = ""
    """What the empty field shows, such as its default."""
    choices: Mapping[str, str] = field(default_factory=dict)
    """The label of each value. The first is the default."""
    about: str = ""
    required: bool = False


@dataclass(frozen=True)
class Form:
    fields: Sequence[Field]
    button: str = ""
    """With none, the form is a bar of filters, which apply as they are changed."""
    more: Sequence[Field] = ()
    """Fields that are folded away."""
    keep: Sequence[str] = ()
    """The other values of the address that stay."""


@dataclass(frozen=True)
class Table:
    key: str
    """Its name in addresses and files."""
    title: str
    call: Call
    about: str | Callable[[Answer], str] = ""
    rows: Callable[[Answer], pd.DataFrame] = lambda answer: answer.table
    hidden: Sequence[str] = ()
    """Columns that only the download has."""
    headings: Mapping[str, str] | None = None
    """With these, other columns' names are spelled as words, and empty columns are left out."""
    meanings: Mapping[str, str] = field(default_factory=dict)
    """What some columns mean, for the key below the table."""
    links: Mapping[str, Callable[[Row], str | None]] = field(default_factory=dict)
    """For some columns, where a row's value leads."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """For some of those, the word that stands in place of the value."""
    balance: bool = False
    """Whether a bar above it shows the sums of its excitatory, inhibitory and unsigned synapses."""
    half: bool = False
    """Whether it stands beside another panel."""
    length: int = 25
    """The rows on a page."""


@dataclass(frozen=True)
class Figures:
    key: str
    call: Call
    draw: Callable[[Answer], Mapping[str, Any]]
    """Gives Altair charts by name."""
    about: str = ""
    link: Callable[[str], str] | None = None
    """Where a cell's or type's label leads, if not to its page."""
    half: bool = False


@dataclass(frozen=True)
class Note:
    text: str
    """What stands between backticks is shown as code."""
    kind: Literal["plain", "lead", "warning"] = "plain"


@dataclass(frozen=True)
class Link:
    label: str
    address: str
    current: bool = False
    about: str = ""


@dataclass(frozen=True)
class Links:
    title: str
    links: Sequence[Link]
    kind: Literal["chips", "cards"] = "chips"


Panel = Form | Table | Figures | Note | Links


@dataclass(frozen=True)
class Page:
    title: str
    panels: Sequence[Panel]
    kind: str = ""
    """A word above the title, such as "Cell"."""
    about: str = ""
    facts: Mapping[str, Any] = field(default_factory=dict)
    """Values, or `Link`s, under the title."""
    tabs: Sequence[Link] = ()
    actions: Sequence[Link] = ()
