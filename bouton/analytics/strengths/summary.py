"""A row of figures for each group, over all of its partners."""

import numpy as np
import pandas as pd

from bouton.analytics.strengths.partners import breadths, classes
from bouton.analytics.strengths.settings import Settings

CLASS_NAMES = ("by_max", "by_sum_only", "weak")


def summarise(groups: pd.DataFrame, pairs: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """Add to each group its counts of partners by class, and their median strengths and shares."""
    size = len(groups)
    group = pairs["group"].to_numpy()
    lateral, fragment = pairs["lateral"].to_numpy(), pairs["fragment"].to_numpy()
    kind = classes(pairs, settings.strong)
    fraction = pairs["cells"].to_numpy() / groups["cells"].to_numpy()[group]
    strong = kind < 2

    def count(rows: np.ndarray) -> np.ndarray:
        return np.bincount(group[rows], minlength=size)

    def tally(codes: np.ndarray) -> np.ndarray:
        return np.bincount(group * 3 + codes, minlength=3 * size).reshape(size, 3).T

    by_max, by_sum_only, weak = tally(kind)
    specific, _, wide = tally(breadths(fraction, settings))
    columns = {
        "partners": by_max + by_sum_only + weak,
        "strong_by_max": by_max,
        "strong_by_sum_only": by_sum_only,
        "weak": weak,
        "fragments": count(fragment),
        "strong_fragments": count(fragment & strong),
        "laterals": count(lateral),
        "strong_laterals": count(lateral & strong),
        "cell_specific": specific,
        "type_wide": wide,
        "several_strong": count(pairs["strong_cells"].to_numpy() > 1),
    }
    for strength in ("s_max", "s_sum"):
        median, largest = _quantiles(group, pairs[strength].to_numpy(), size, (0.5, 1))
        columns |= {f"median_{strength}": median, f"largest_{strength}": largest}
    heavy = pairs[kind == 0]
    share = (heavy["s_sum_filtered"] / heavy["s_sum"]).to_numpy()
    quartiles = _quantiles(heavy["group"].to_numpy(), share, size, (0.25, 0.5, 0.75))
    columns |= {
        f"strong_share_{name}": values
        for name, values in zip(("q1", "median", "q3"), quartiles, strict=True)
    }
    of_class, cells = group * 3 + kind, pairs["cells"].to_numpy()
    for suffix, rows in (("", slice(None)), ("_without_laterals", ~lateral)):
        medians = _quantiles(of_class[rows], cells[rows], 3 * size, (0.5,)).reshape(size, 3).T
        for name, median in zip(CLASS_NAMES, medians / groups["cells"].to_numpy(), strict=True):
            columns[f"cell_fraction_{name}{suffix}"] = median
    table = pd.concat([groups, pd.DataFrame(columns)], axis=1)
    if pairs["s_sum"].dtype.kind == "i":
        table = table.astype({"largest_s_max": "Int64", "largest_s_sum": "Int64"})
    return table


def _quantiles(
    group: np.ndarray, values: np.ndarray, size: int, shares: tuple[float, ...]
) -> np.ndarray:
    """Each group's quantiles, interpolated as NumPy does: a row a share, NaN for no values."""
    ranks, levels = pd.factorize(values, sort=True)
    keys = group.astype(np.int64) << 32 | ranks
    keys.sort()
    bounds = keys.searchsorted(np.arange(size + 1) << 32)
    counts = np.diff(bounds)
    filled = counts > 0
    at = bounds[:-1][filled] + np.outer(shares, counts[filled] - 1)
    low, high = (levels[keys[end(at).astype(int)] & 0xFFFFFFFF] for end in (np.floor, np.ceil))
    quantiles = np.full((len(shares), size), np.nan)
    quantiles[:, filled] = low + (high - low) * (at % 1)
    return quantiles
