"""The chance that a connection of a given weight is found in the other connectome."""

import numpy as np
import pandas as pd

SAME_SCALE = 1.5
"""Both directions are pooled while the connectomes' totals differ by less than this factor."""
FEWEST = 10
"""A weight is called reliable only if this many connections have it or a greater one."""


def recurrence(first: np.ndarray, second: np.ndarray) -> pd.DataFrame:
    """Fit the chance of being found in the other as a rising curve, over both directions.

    Parameters
    ----------
    first, second
        Each connection's weight in the two connectomes, 0 where it is absent. If their totals
        differ 1.5-fold or more, a weight means something else in each, and the curve is that of
        the first's connections alone.

    Returns
    -------
    pandas.DataFrame
        A row a `weight`: the `connections` that have it, how many of them are `found` in the other,
        and `recurrence`, the isotonic regression of that share.

    References
    ----------
    Schlegel et al. 2024, Nature 634: 139.

    Examples
    --------
    >>> curve = recurrence(np.array([1, 1, 0, 9]), np.array([0, 1, 1, 9]))
    >>> curve["recurrence"].tolist()
    [0.5, 1.0]
    """
    weight, other = first, second
    if 1 / SAME_SCALE < second.sum() / first.sum() < SAME_SCALE:
        weight, other = np.concatenate([first, second]), np.concatenate([second, first])
    weights, row = np.unique(weight[weight > 0], return_inverse=True)
    connections, found = np.bincount(row), np.bincount(row, other[weight > 0] > 0).astype(int)
    fitted = _rising(found.tolist(), connections.tolist())
    columns = {"weight": weights, "connections": connections, "found": found, "recurrence": fitted}
    return pd.DataFrame(columns)


def reliable_from(curve: pd.DataFrame, level: float) -> float | None:
    """The least weight at which recurrence reaches `level`, if enough connections show that."""
    reached = curve[curve["recurrence"] >= level]
    return float(reached["weight"].iloc[0]) if reached["connections"].sum() >= FEWEST else None


def _rising(found: list[int], tried: list[int]) -> np.ndarray:
    """Pool neighbouring weights while their shares fall. In integers, so that 9 of 10 is 0.9."""
    pools: list[tuple[int, int, int]] = []
    for hits, trials in zip(found, tried, strict=True):
        width = 1
        while pools and pools[-1][0] * trials >= hits * pools[-1][1]:
            before = pools.pop()
            hits, trials, width = hits + before[0], trials + before[1], width + before[2]
        pools.append((hits, trials, width))
    hits_of, trials_of, widths = np.array(pools).T
    return np.repeat(hits_of / trials_of, widths)
