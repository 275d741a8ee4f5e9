"""How results show themselves in a notebook and at the Python prompt."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


class Shown:
    """A base for results: the printed summary and, in a notebook, the first rows of `table`.

    Declare a dataclass on it with `repr=False`.
    """

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self: Any) -> str:
        return html(str(self), self.table)


def html(summary: str, table: pd.DataFrame) -> str:
    """A summary above the ends of a table. Names stay text, and `$` starts no formula."""
    rows = table.to_html(max_rows=10, show_dimensions=True, border=0)
    return f'<div class="tex2jax_ignore mathjax_ignore"><pre>{escape(summary)}</pre>{rows}</div>'
