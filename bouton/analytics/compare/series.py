"""Stable, variable, strengthened and weakened connections in animals of different ages."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtr

from bouton.analytics.compare.differences import benjamini_hochberg

STABILITIES = ("stable", "variable", "strengthened", "weakened")
FOLD = 5
"""A trend counts if the oldest and the youngest animals differ by more than this factor."""


def stability(
    pre: np.ndarray,
    post: np.ndarray,
    counts: np.ndarray,
    ages: Sequence[float],
    mirror: np.ndarray,
    fdr: float = 0.05,
) -> np.ndarray:
    """Classify each connection of a developmental series.

    Connections that differ only by left and right are judged together. Each of them in each animal
    counts as one observation. These are not independent, so the p-values are optimistic.

    Parameters
    ----------
    pre, post
        The numbers of each connection's two cells.
    counts
        The synapses, with a row a connection and a column an animal.
    ages
        Each animal's age.
    mirror
        For each cell, the number of its mirror image, or its own.
    fdr
        The false discovery rate among the trends with age.

    Returns
    -------
    numpy.ndarray
        "stable", "variable", "strengthened" or "weakened" for each connection.

    References
    ----------
    Witvliet et al. 2021, Nature 596: 257.

    Examples
    --------
    >>> counts = np.array([[4, 5, 4, 5], [0, 1, 0, 0]])
    >>> stability(np.array([0, 1]), np.array([1, 0]), counts, [0, 1, 2, 3], np.arange(2)).tolist()
    ['stable', 'variable']
    """
    labels = np.full(len(pre), "variable", object)
    recurs = _recurs(pre, post, counts, mirror)
    if not recurs.any():
        return labels
    either_side = np.minimum(mirror, np.arange(len(mirror))).astype(np.int64)
    pair = either_side[pre] * len(mirror) + either_side[post]
    tested = np.isin(pair, pair[recurs])
    group = pd.factorize(pair[tested])[0]
    totals = counts.sum(axis=0)
    scaled = counts[tested] * totals.mean() / np.where(totals > 0, totals, 1)
    summed = pd.DataFrame(scaled).groupby(group).sum().to_numpy()

    by_age = np.argsort(ages, kind="stable")
    young, old = (_mean_of_two(summed, np.asarray(ages), end) for end in (by_age, by_age[::-1]))
    trend = benjamini_hochberg(_spearman_p(scaled, ages, group)) < fdr
    found = np.select(
        [
            trend & (old > FOLD * young),
            trend & (young > FOLD * old),
            (summed > 0).sum(axis=1) >= len(ages) - 1,
        ],
        ["strengthened", "weakened", "stable"],
        "variable",
    )
    labels[tested] = found[group]
    return np.where(recurs, labels, "variable")


def _recurs(
    pre: np.ndarray, post: np.ndarray, counts: np.ndarray, mirror: np.ndarray
) -> np.ndarray:
    """Two synapses in two animals, or in one animal two and one with its mirror image."""
    pairs = pd.MultiIndex.from_arrays([pre, post])
    twin = pairs.get_indexer(pd.MultiIndex.from_arrays([mirror[pre], mirror[post]]))
    mirrored = np.where(((twin >= 0) & (twin != np.arange(len(pre))))[:, None], counts[twin], 0)
    on_both_sides = (np.minimum(counts, mirrored) >= 1) & (np.maximum(counts, mirrored) >= 2)
    return ((counts >= 2).sum(axis=1) >= 2) | on_both_sides.any(axis=1)


def _mean_of_two(summed: np.ndarray, ages: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The mean of the first two animals of `order`, and of any others as old as the second."""
    return summed[:, np.isin(ages, ages[order[:2]])].mean(axis=1)


def _spearman_p(scaled: np.ndarray, ages: Sequence[float], group: np.ndarray) -> np.ndarray:
    """For each group, the two-sided p-value of the rank correlation of its counts with age."""
    owner = np.repeat(group, len(ages))
    observed = pd.DataFrame({"count": scaled.ravel(), "age": np.tile(ages, len(scaled))})
    size = np.bincount(owner)
    x, y = (observed.groupby(owner).rank().to_numpy() - (size[owner, None] + 1) / 2).T
    with np.errstate(divide="ignore", invalid="ignore"):
        r = np.bincount(owner, x * y) / np.sqrt(np.bincount(owner, x**2) * np.bincount(owner, y**2))
        t = np.abs(r) * np.sqrt((size - 2) / np.maximum(1 - r**2, 0))
    return np.nan_to_num(2 * stdtr(size - 2, -t), nan=1)
