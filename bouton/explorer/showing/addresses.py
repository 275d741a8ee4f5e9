"""The explorer's addresses. Names go after the `?`, where any text can stand."""

import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import urlencode

from flask import request


def address(path: str, /, **values: Any) -> str:
    """A value that is None or empty is left out, and a list gives its key once for each item."""
    given = {key: value for key, value in values.items() if value is not None and value != ""}
    query = urlencode(given, doseq=True, safe="*,")
    return f"{path}?{query}" if query else path


def here(**changes: Any) -> str:
    """The present view's address, with some values changed."""
    return address(request.path, **request.args.to_dict(flat=False) | {"token": None} | changes)


def of_cell(name: str) -> str:
    return address("/cell", name=name)


def of_type(name: str) -> str:
    return address("/type", name=name)


def of_connection(pre: str, post: str, **sides: str | None) -> str:
    return address("/connection", pre=pre, post=post, **sides)


def given(key: str, default: str = "") -> str:
    """A value in the present address."""
    return request.args.get(key) or default


def number(text: str) -> int | float | str:
    """What is no number stays text, for the analysis to refuse."""
    if not re.fullmatch(r"-?\d{1,15}(\.\d+)?", text):
        return text
    return float(text) if "." in text else int(text)


def words(text: str) -> list[str]:
    """Split at spaces and commas, except between double quotes.

    Examples
    --------
    >>> words('''KCa'b'-m, "CB1,CB2" LC10*''')
    ["KCa'b'-m", 'CB1,CB2', 'LC10*']
    """
    found = re.findall(r'"((?:[^"]|"")+)"|([^\s,]+)', text)
    return [plain or quoted.replace('""', '"') for quoted, plain in found]


def spelled(names: Iterable[str]) -> str:
    """The text from which `words` gives these names."""
    return " ".join(
        '"' + name.replace('"', '""') + '"' if re.search(r'[\s,"]', name) else name
        for name in names
    )
