"""The menus that choose a figure's groups and population, and what else the figures share."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from bouton.analytics.strengths import Strengths
from bouton.analytics.strengths.curves import POPULATIONS
from bouton.errors import InputError
from bouton.frames import as_text
from bouton.graph.read import naming
from bouton.report.drawing.style import AMBER, BLUE, SHORT_NUMBER, titled

MOST_OFFERED, MOST_DRAWN, USUALLY_DRAWN = 300, 8, 4
"""The groups in a menu; and those in a figure, if types are named and if not."""
PALETTE = [BLUE, AMBER, "#6a4c93", "#66a182", "#222222", "#d1495b", "#6ec6e6", "#8c564b"]


@dataclass(frozen=True)
class Menus:
    labels: np.ndarray
    """For each group of the result, its name and side."""
    offered: np.ndarray
    """The row numbers of the groups that a figure carries, in order."""
    drawn: list[str]
    """The labels of the groups that are chosen at first."""
    first_population: str
    direction: str

    @classmethod
    def of(cls, result: Strengths, types: Sequence[str]) -> Menus:
        groups = result.groups
        strong = (groups["partners"] - groups["weak"]).to_numpy()
        ranked = np.lexsort([-groups["partners"].to_numpy(), -strong])
        drawn = ranked[:USUALLY_DRAWN]
        if types:
            named = [groups_named(result, word) for word in types]
            if missing := [word for word, rows in zip(types, named, strict=True) if not len(rows)]:
                raise InputError(f"The result of strengths has no {naming.listed(missing)}.")
            drawn = pd.unique(np.concatenate(named))
            if len(drawn) > MOST_DRAWN:
                raise InputError(
                    f"{naming.listed(types)} make {len(drawn):,} groups, counting each side, and a "
                    f"figure holds {MOST_DRAWN}. Name fewer, or run strengths with --pool-sides."
                )
        sides = [f" ({side})" if pd.notna(side) else "" for side in groups["side"]]
        labels = as_text(groups["group"]).to_numpy(object) + np.array(sides, object)
        return cls(
            labels,
            np.sort(pd.unique(np.concatenate([drawn, ranked]))[:MOST_OFFERED]),
            labels[drawn].tolist(),
            "all" if result.pairs["fragment"].all() else "neurons",
            result.settings.direction,
        )

    def groups(self, count: int | None = None) -> list[alt.Parameter]:
        """Menus of groups, by default enough for those drawn. All but the first may be empty."""
        count = count or min(len(self.offered), max(len(self.drawn), USUALLY_DRAWN))
        options = self.labels[self.offered].tolist()
        first, *others = [*self.drawn, *[""] * count][:count]
        return [
            _menu("group_1", "Group", options, first),
            *(_menu(f"group_{n}", "and", ["", *options], each) for n, each in enumerate(others, 2)),
        ]

    def population(self) -> alt.Parameter:
        return _menu("population", "Partners", POPULATIONS, self.first_population)

    def titled(self, text: str, menu: alt.Parameter | None, *notes: str) -> alt.Title:
        """A title that ends in what `menu` has chosen."""
        text = f"{self.direction.capitalize()}: {text}"
        return titled(alt.ExprRef(f"'{text}, ' + {menu.name}") if menu else text, *notes)

    def hint(self, *more: str) -> dict[str, Any]:
        """A chart's `usermeta`. The page shows it under the figure; a saved figure lacks it."""
        part = (
            f"The menus have {len(self.offered)} of {len(self.labels):,} groups: those with the "
            "most strong partners, and any given to bouton report --types."
        )
        return {"hint": " ".join([*more, *[part] * (len(self.offered) < len(self.labels))])}


def groups_named(result: Strengths, word: str) -> np.ndarray:
    """The row numbers of the groups, one a side, that have this name or match this wildcard."""
    names = as_text(result.groups["group"]).tolist()
    pattern = re.compile(re.escape(word) if word in names else naming.pattern(word), re.DOTALL)
    return np.flatnonzero([bool(pattern.fullmatch(name)) for name in names])


def chosen(groups: Sequence[alt.Parameter], population: alt.Parameter | None = None) -> str:
    """The filter that keeps the rows which the menus have chosen."""
    kept = f"indexof([{', '.join(menu.name for menu in groups)}], datum.group) >= 0"
    return f"{kept} && datum.population == {population.name}" if population else kept


def strength_axis(channel: Any, column: str, title: Any, values: pd.Series) -> Any:
    """A logarithmic axis with ticks at 1, 3, 10, 30… It starts at 1 unless `values` are smaller."""
    lowest = int(np.floor(np.log10(min(values.min(), 1))))
    powers = range(lowest, int(np.log10(max(values.max(), 1))) + 2)
    axis = alt.Axis(
        values=[float(f"{step}e{power}") for power in powers for step in (1, 3)],
        labelExpr=SHORT_NUMBER,
        labelOverlap="parity",
        labelFlush=False,
        labelSeparation=4,
        grid=False,
    )
    scale = alt.Scale(type="log", domainMin=10.0**lowest, nice=False, padding=6)
    return channel(f"{column}:Q", scale=scale, title=title, axis=axis)


def _menu(name: str, label: str, options: Sequence[str], first: str) -> alt.Parameter:
    # Altair copies a list, item by item, at each step of building a chart. It shares a tuple.
    menu = alt.binding_select(options=tuple(options), name=f"{label} ")
    return alt.param(name=f"chosen_{name}", value=first, bind=menu)
