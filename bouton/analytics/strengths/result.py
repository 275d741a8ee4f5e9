"""The result of the analysis, and its tables."""

import json
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bouton.analytics.strengths.curves import Curves, labels
from bouton.analytics.strengths.fits.histogram import SLOPE_POINTS
from bouton.analytics.strengths.partners import BREADTHS, CLASSES, breadths, classes
from bouton.analytics.strengths.printing import describe, notes
from bouton.analytics.strengths.settings import Settings
from bouton.notebook import Shown

SUMMARISED = 50
"""The most groups that `summary` lists."""


class Reliable(NamedTuple):
    """The weight from which 90% of connections recur in a comparison that matched cells `by`."""

    comparison: str
    by: str
    weight: float


@dataclass(frozen=True, repr=False, eq=False)
class Strengths(Shown):
    """Groups of cells, their partners, and the cutoffs of their strengths."""

    settings: Settings
    groups: pd.DataFrame
    """The summary: a row a group."""
    cutoffs: pd.DataFrame
    """The chords and both fits: a row for each group, strength and population."""
    threshold: float
    """The weight below which the data lack connections. If they lack none: 1 for counts, else 0."""
    sum_threshold: float
    """The same for partners and their s_sum."""
    ungrouped: int
    """The selected neurons that are in no group, for want of a type."""
    lateral_types: list[str] | None
    """The types that the pattern of lateral partners matched."""
    cells: pd.DataFrame
    """A row a cell: `name` and `type`."""
    pairs: pd.DataFrame
    """`partners` in short: `group` and `partner` are row numbers of `groups` and `cells`."""
    curves: dict[str, Curves]
    """The distributions of s_max, s_sum and s_sum_filtered."""
    reliable: tuple[Reliable, ...] = ()
    """The cutoff that each stored comparison gives."""

    @property
    def partners(self) -> pd.DataFrame:
        """A row for each group and partner, each group's largest s_sum first."""
        ranks, _ = pd.factorize(-self.pairs["s_sum"].to_numpy(), sort=True)
        order = (self.pairs["group"].to_numpy(np.int64) << 32 | ranks).argsort(kind="stable")
        return self.partner_table(self.pairs.take(order))

    @property
    def table(self) -> pd.DataFrame:
        """The main table, `partners`."""
        return self.partners

    def partner_table(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """Some rows of `pairs`, with the columns of `partners`."""
        group, partner = pairs["group"].to_numpy(), pairs["partner"].to_numpy()
        size = self.groups["cells"].to_numpy()[group]
        column = {name: values.to_numpy() for name, values in pairs.items()}
        fraction, kind = column["cells"] / size, classes(pairs, self.settings.strong)
        return pd.DataFrame(
            {
                "group": pd.Categorical(self.groups["group"]).take(group),
                "side": pd.Categorical(self.groups["side"]).take(group),
                "partner": pd.Categorical(self.cells["name"]).take(partner),
                "partner_type": pd.Categorical(self.cells["type"]).take(partner),
                **{name: column[name] for name in ("s_max", "s_sum", "s_sum_filtered")},
                "s_sum_per_cell": column["s_sum"] / size,
                "cells": column["cells"],
                "cell_fraction": fraction,
                "strong_cells": column["strong_cells"],
                "strong_share": np.where(
                    kind == 0, column["s_sum_filtered"] / column["s_sum"], np.nan
                ),
                "class": pd.Categorical.from_codes(kind, CLASSES),
                "breadth": pd.Categorical.from_codes(breadths(fraction, self.settings), BREADTHS),
                "lateral": column["lateral"],
                "fragment": column["fragment"],
            },
            copy=False,
        )

    @property
    def ccdf(self) -> pd.DataFrame:
        """The partners at or above each observed strength, and their share, for every curve."""
        return self.ccdf_of(np.arange(len(self.groups)))

    def ccdf_of(self, groups: np.ndarray) -> pd.DataFrame:
        """`ccdf` for these row numbers of `groups`."""
        tables = []
        for strength, curves in self.curves.items():
            group, tails = curves.group, curves.tails()
            row, population = np.nonzero(curves.counts * np.isin(group, groups)[:, None])
            order = (group[row] * 4 + population).argsort(kind="stable")
            row, population = row[order], population[order]
            tables.append(
                labels(self.groups, strength, group[row] * 4 + population).assign(
                    value=curves.values[row],
                    at_or_above=tails[row, population],
                    share=tails[row, population] / tails[curves.bounds[group[row]], population],
                )
            )
        return pd.concat(tables, ignore_index=True)

    @property
    def slopes(self) -> pd.DataFrame:
        """The local slopes: a row a curve, and a column for each span of strengths."""
        names = [f"slope_{low}_{high}" for low, high in pairwise(SLOPE_POINTS)]
        return pd.concat(
            [
                labels(self.groups, strength, np.arange(4 * len(self.groups))).join(
                    pd.DataFrame(curves.slopes(SLOPE_POINTS), columns=names)
                )
                for strength, curves in self.curves.items()
            ],
            ignore_index=True,
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table that can be exported, by name."""
        names = ("partners", "groups", "cutoffs", "ccdf", "slopes")
        return {name: getattr(self, name) for name in names}

    def with_most_strong_partners(self, count: int) -> np.ndarray:
        """The row numbers, in order, of the groups with the most strong partners."""
        strong = (self.groups["partners"] - self.groups["weak"]).to_numpy()
        return np.sort(np.argsort(-strong, kind="stable")[:count])

    def cutoffs_of(self, groups: np.ndarray) -> pd.DataFrame:
        """`cutoffs` for these row numbers of `groups`."""
        return self.cutoffs[np.isin(self.cutoffs.index // 8, groups)]

    def summary(self) -> dict[str, Any]:
        """The totals, and the figures of the groups with the most strong partners."""
        listed = self.with_most_strong_partners(SUMMARISED)
        return {
            "direction": self.settings.direction,
            "by": self.settings.by,
            "strong": self.settings.strong,
            "threshold": self.threshold,
            "sum_threshold": self.sum_threshold,
            "group_count": len(self.groups),
            **{
                name: int(self.groups[name].sum())
                for name in ("partners", "strong_by_max", "strong_by_sum_only", "weak")
            },
            "groups": _records(self.groups.take(listed)),
            "cutoffs": _records(self.cutoffs_of(listed)),
            "reliable": [each._asdict() for each in self.reliable],
            "notes": notes(self),
        }

    def __str__(self) -> str:
        return describe(self)


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return json.loads(table.to_json(orient="records", double_precision=15))
