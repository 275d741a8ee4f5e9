"""The result in words and two short tables."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd

if TYPE_CHECKING:
    from bouton.analytics.strengths.result import Strengths

PRINTED = 12
"""The most groups that are printed."""
_COLUMNS = {
    "group": "group",
    "side": "side",
    "cells": "cells",
    "partners": "partners",
    "strong_by_max": "by s_max",
    "strong_by_sum_only": "by s_sum only",
    "fragments": "fragments",
    "laterals": "laterals",
    "largest_s_max": "top s_max",
    "largest_s_sum": "top s_sum",
}


def describe(result: Strengths) -> str:
    settings, size = result.settings, len(result.groups)
    shown = result.leading(PRINTED)
    groups = result.groups.take(shown)[list(_COLUMNS)].rename(columns=_COLUMNS)
    cutoffs = result.cutoffs_of(shown).query("population == 'neurons'")
    rows = list(cutoffs.itertuples())
    fits = cutoffs[["group", "side", "strength"]].assign(
        bend=[_bend(row) for row in rows],
        knot=[_knot(row) for row in rows],
        **{"power law": [_power_law(row) for row in rows]},
    )
    lines = [
        f"{settings.direction.capitalize()} of {size:,} group{'s' * (size != 1)} by {settings.by}. "
        f"A partner is strong from {settings.strong:g} synapses.",
        *notes(result),
    ]
    if size > PRINTED:
        bends = result.cutoffs.query("population == 'neurons' and strength == 's_max'")["bend"]
        flat, steep = bends.str.startswith("flattening").sum(), (bends == "steepening").sum()
        lines += [
            f"Of {bends.count():,} s_max curves with enough partners, {flat:,} flatten and "
            f"{steep:,} only steepen, each tested at 5%.",
            "",
            f"The {PRINTED} groups with the most strong partners:",
        ]
    title = "Cutoffs, among partners that are neurons. Only flattening suggests a strong group."
    return "\n".join([*lines, "", _table(groups), "", title, _table(fits)])


def notes(result: Strengths) -> list[str]:
    """What a reader must know of the data before trusting the figures."""
    found = []
    if result.threshold > 1:
        found.append(
            f"The connections are thresholded at {result.threshold} synapses: weaker ones are "
            f"missing from every count and sum. Curves are fitted from {result.threshold}, and "
            f"those of s_sum over several cells from {2 * result.threshold}."
        )
    if result.sum_threshold > result.threshold:
        found.append(
            f"The partners are thresholded at an s_sum of {result.sum_threshold}: weaker ones are "
            "missing from every count. Nothing below that is fitted."
        )
    if result.pairs["s_sum"].dtype.kind == "f":
        found.append("The weights are not whole numbers, so no cutoff is fitted.")
    if result.ungrouped:
        found.append(f"Neurons with no {result.settings.by}, in no group: {result.ungrouped:,}.")
    if result.family == []:
        found.append(f"No partner is lateral: {result.settings.lateral} matches none of the types.")
    elif result.family:
        more = f" and {len(result.family) - 12:,} more" * (len(result.family) > 12)
        found.append(f"Lateral types: {', '.join(result.family[:12])}{more}.")
    return found


def _bend(row: Any) -> str:
    if pd.isna(row.bend):
        return row.status
    words = row.bend.replace(" then", f" at {row.flattens_at}, then")
    return f"{words} (p {row.bend_p:.2g})"


def _knot(row: Any) -> str:
    if pd.isna(row.knot):
        return "-"
    if row.knot_bound == "only candidate":
        return f"{row.knot} (only candidate)"
    sign = {"at least": "≥", "at most": "≤"}.get(row.knot_bound, "")
    low = f"≤{row.knot_low}" if row.knot_low == row.first_knot else row.knot_low
    high = f"≥{row.knot_high}" if row.knot_high == row.last_knot else row.knot_high
    return f"{sign}{row.knot}" + (f" ({low} to {high})" if row.knot_low < row.knot_high else "")


def _power_law(row: Any) -> str:
    if pd.isna(row.exponent):
        return row.power_law_status
    return f"α {row.exponent:.2f} from {row.power_law_start}, {row.power_law_verdict}"


def _table(table: pd.DataFrame) -> str:
    return table.astype(object).fillna("-").to_string(index=False)
