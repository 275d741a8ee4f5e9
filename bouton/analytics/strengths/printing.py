"""The result in words and two short tables."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd

from bouton.text import listing, plural, to_table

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
_FITS = ["group", "side", "strength", "bend", "knot", "power law"]


def describe(result: Strengths) -> str:
    """The summary that the command prints."""
    settings, size = result.settings, len(result.groups)
    shown = result.with_most_strong_partners(PRINTED)
    lines = [
        f"{settings.direction.capitalize()} of {plural(size, 'group')} by {settings.by}. "
        f"A partner is strong from {settings.strong:g} synapses.",
        *notes(result),
    ]
    if size > PRINTED:
        bends = result.cutoffs.query("population == 'neurons' and strength == 's_max'")["bend"]
        flat, steep = bends.str.startswith("flattening").sum(), (bends == "steepening").sum()
        if bends.count():
            lines.append(
                f"Of {bends.count():,} s_max curves with enough partners, {flat:,} flatten and "
                f"{steep:,} only steepen, each tested at 5%."
            )
        lines += ["", f"The {PRINTED} groups with the most strong partners:"]
    groups = result.groups.take(shown)[list(_COLUMNS)].to_numpy(object, na_value=None)
    lines += ["", to_table(list(_COLUMNS.values()), groups.tolist())]

    cutoffs = result.cutoffs_of(shown).query("population == 'neurons'")
    if cutoffs["bend"].notna().any() or cutoffs["exponent"].notna().any():
        names = cutoffs[_FITS[:3]].to_numpy(object, na_value=None).tolist()
        fits = [
            [*name, _bend(row), _knot(row), _power_law(row)]
            for name, row in zip(names, cutoffs.itertuples(), strict=True)
        ]
        title = "Cutoffs, among partners that are neurons. Only flattening suggests a strong group."
        lines += ["", title, to_table(_FITS, fits)]
    else:
        lines += ["", f"No cutoff is fitted for these: {', '.join(cutoffs['status'].unique())}."]
    for comparison, by, weight in result.reliable:
        between = "two cells" if by == "name" else "two types"
        other = "on the other side" if comparison == "sides" else f"in {comparison}"
        lines.append(
            f"Reliable from {weight:.3g}: 90% of the connections of that weight between {between} "
            f"recur {other}."
        )
    return "\n".join(lines)


def notes(result: Strengths) -> list[str]:
    """What a reader must know of the data before trusting the figures."""
    found = []
    counts, threshold = result.pairs["s_sum"].dtype.kind != "f", result.threshold
    if threshold > int(counts):
        found.append(
            f"The connections are thresholded at {threshold:g}: weaker ones are missing from "
            f"every count and sum. Curves are complete from {threshold:g}, and those of s_sum "
            f"over several cells from {2 * threshold:g}."
        )
    if result.sum_threshold > result.threshold:
        found.append(
            f"The partners are thresholded at an s_sum of {result.sum_threshold}: weaker ones are "
            "missing from every count. Nothing below that is fitted."
        )
    if not counts:
        found.append("The weights are not whole numbers, so no cutoff is fitted.")
    if result.ungrouped:
        found.append(f"Neurons with no {result.settings.by}, in no group: {result.ungrouped:,}.")
    if result.lateral_types == []:
        found.append(f"No partner is lateral: {result.settings.lateral} matches none of the types.")
    elif result.lateral_types:
        found.append(f"Lateral types: {listing(result.lateral_types)}.")
    return found


def _bend(row: Any) -> str:
    if pd.isna(row.bend):
        return row.status
    words = row.bend.replace(" then", f" at {row.flattens_at}, then")
    return f"{words} (p {row.bend_p:.2g})"


def _knot(row: Any) -> str:
    if pd.isna(row.knot):
        return ""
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
