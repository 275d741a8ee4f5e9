"""One page of a table, filtered and sorted as the address says; and all of it as CSV."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
from markupsafe import Markup, escape

from bouton import text
from bouton.explorer.reading.calls import plain_rows
from bouton.explorer.reading.reader import Known, ask, look_up
from bouton.explorer.showing import addresses, values
from bouton.explorer.showing.addresses import given
from bouton.explorer.showing.panels import Row, Table

BY_SIGN = ["excitatory", "inhibitory", "unsigned"]
"""Where a table has these and `sign`, one column shows them all."""


@dataclass(frozen=True)
class Column:
    name: str
    heading: str
    about: str
    numeric: bool
    order: str | None
    """Whether the rows go by it, "ascending" or "descending"."""
    address: str
    """That of the table sorted by it, or sorted the other way."""


@dataclass(frozen=True)
class Sheet:
    """The rows that are in sight."""

    columns: list[Column]
    rows: list[list[Markup]]
    first: int
    matching: int
    total: int
    previous: str | None
    next: str | None
    about: str
    balance: dict[str, float]
    uncut: str | None
    """If a query's default `limit` left rows out, the address that has them all."""


def sheet(table: Table) -> Sheet:
    sort, page, words, all_rows = (
        f"{table.key}.{key}" for key in ("sort", "page", "filter", "all")
    )
    answer = ask(table.call)
    if answer.cut and (given(sort) or given(words) or given(all_rows)):
        answer = ask(table.call.whole())
    whole = table.rows(answer).reset_index(drop=True)
    shown = _shown_columns(table, whole)
    by = given(sort) or _present_order(whole, shown)
    matching = _sorted(_filtered(whole, shown, given(words)), by)
    pages = max(1, -(-len(matching) // table.length))
    number = min(max(int(given(page)), 1), pages) if re.fullmatch(r"\d{1,9}", given(page)) else 1
    first = (number - 1) * table.length
    rows = plain_rows(matching.iloc[first : first + table.length])
    known = look_up(chain(*(values.names_in(key, row[key]) for row in rows for key in shown)))

    def column(name: str) -> Column:
        numeric = whole[name].dtype.kind in "iuf" and name != "sign"
        order = {f"+{name}": "ascending", f"-{name}": "descending"}.get(by)
        down = order == "ascending" if order else whole[name].dtype.kind in "iuf"
        address = addresses.here(**{sort: f"{'-' if down else '+'}{name}", page: None})
        return Column(
            name, _heading(table, name), table.meanings.get(name, ""), numeric, order, address
        )

    return Sheet(
        [column(name) for name in shown],
        [[_value(table, name, row, known, shown) for name in shown] for row in rows],
        first + 1,
        len(matching),
        len(whole),
        addresses.here(**{page: number - 1}) if number > 1 else None,
        addresses.here(**{page: number + 1}) if number < pages else None,
        table.about(answer) if callable(table.about) else table.about,
        whole[BY_SIGN].sum().to_dict() if table.balance else {},
        addresses.here(**{all_rows: 1}) if answer.cut else None,
    )


def csv(table: Table) -> str:
    """Every row and column, as `bouton query --format csv` writes them."""
    whole = table.rows(ask(table.call.whole()))
    return text.to_csv(list(whole), [list(row.values()) for row in plain_rows(whole)]) + "\n"


def _heading(table: Table, name: str) -> str:
    if table.headings is None or re.fullmatch(r"[a-z]([A-Z]\w+)?|.*\W.*", name):  # q, sMax
        return name
    spelled = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).capitalize()
    return table.headings.get(name, spelled)


def _joins_signs(table: Table, columns: Iterable[str]) -> bool:
    """A table with no `headings` is a user's own query, which keeps its columns."""
    return table.headings is not None and {"sign", *BY_SIGN} <= set(columns)


def _shown_columns(table: Table, whole: pd.DataFrame) -> list[str]:
    hidden = {*table.hidden, *(BY_SIGN if _joins_signs(table, whole) else ())}
    if table.headings is not None and len(whole):
        hidden |= {name for name in whole if name != "sign" and whole[name].isna().all()}
    return [name for name in whole if name not in hidden]


def _present_order(whole: pd.DataFrame, shown: list[str]) -> str:
    """As for `_sorted`, if the rows come with the largest number first."""
    numbers = [name for name in shown if whole[name].dtype.kind in "iuf" and name != "sign"]
    falling = [name for name in numbers if whole[name].is_monotonic_decreasing]
    return next((f"-{name}" for name in falling if whole[name].nunique() > 2), "")


def _filtered(whole: pd.DataFrame, shown: list[str], words: str) -> pd.DataFrame:
    """The rows whose text holds each word, in any case. A sign counts as its word."""
    if not words.strip():
        return whole
    texts = [_text(whole[name]) for name in shown if whole[name].dtype.kind != "f"]
    if "sign" in shown and whole["sign"].dtype.kind in "iuf":
        names = {key: word for key, (word, _) in values.SIGNS.items()}
        texts.append(_text(whole["sign"].fillna(0).map(names)))
    kept = np.ones(len(whole), bool)
    for word in words.lower().split():
        found = [each.str.contains(word, regex=False).to_numpy(bool) for each in texts]
        kept &= np.any(found, axis=0)
    return whole[kept]


def _text(column: pd.Series) -> pd.Series:
    text = column.map(str) if column.dtype == object else column.astype("str")
    return text.where(column.notna(), "").astype("str").str.lower()


def _sorted(rows: pd.DataFrame, by: str) -> pd.DataFrame:
    """`by` is + or - and a column. Empty values come last either way."""
    if by[1:] not in rows:
        return rows
    column = rows[by[1:]]
    numbers = column.dtype.kind in "iufb" or pd.api.types.infer_dtype(column) in (
        "integer",
        "mixed-integer-float",
    )
    keys = column if numbers else _text(column).where(column.notna())
    return rows.loc[keys.sort_values(ascending=by[0] != "-", kind="stable").index]


def _value(table: Table, name: str, row: Row, known: Known, shown: list[str]) -> Markup:
    if name == "sign" and _joins_signs(table, row):
        shown_value = values.signs(*(row[key] for key in BY_SIGN))
    elif name in table.links and isinstance(row[name], str):
        shown_value = escape(table.labels.get(name, row[name]))
    elif row[name] is None and name == shown[0] == "type":
        return Markup("<small>no type</small>")
    elif name == "cells" and (table.call.kind, table.call.text) == ("analysis", "paths"):
        return _path(row, known)
    else:
        described = name in ("name", "partner") and {"type", "side"} <= set(shown)
        shown_value = values.html(name, row[name], known, described=described)
    address = table.links[name](row) if name in table.links else _why(name, row, known)
    if address is None:
        return shown_value
    return Markup('<a href="{}">{}</a>').format(address, shown_value)


def _why(name: str, row: Row, known: Known) -> str | None:
    """The sign of a connection leads to the reason for it."""
    ends = [row.get("pre"), row.get("post")]
    named = all(isinstance(end, str) and (end in known.cells or end in known.types) for end in ends)
    return addresses.of_connection(*map(str, ends)) if name == "sign" and named else None


def _path(row: Row, known: Known) -> Markup:
    """A path's cells, and between each two the sign and weight of their connection."""
    cells = row["cells"]
    parts = [values.html("cells", cells[0], known)]
    for pre, post, weight, sign in zip(
        cells, cells[1:], row["weights"], row["signs"], strict=False
    ):
        step = values.sign(int(sign or 0), values.number(weight))
        if address := _why("sign", {"pre": pre, "post": post}, known):
            step = Markup('<a href="{}">{}</a>').format(address, step)
        parts += [
            Markup('<span class="step">{} →</span>').format(step),
            values.html("cells", post, known),
        ]
    return Markup('<span class="list">{}</span>').format(Markup(" ").join(parts))
