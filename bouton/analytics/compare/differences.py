"""Whether a connection differs by more than connections of its weight do anyway."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc

BAND = 150
"""The fewest connections of like weight from which their scatter is estimated."""
TAILS = 0.25
"""The scatter is fitted so that at most this share of a band has a p-value below it."""
OUTLIERS = 0.01
"""Connections with a p-value below this may truly differ, and do not count in that share."""
MOST_OUTLIERS = 0.15
"""If more of a band than this lies so far out, that is its usual scatter."""
HEAVY = 50
"""Up to this many synapses, a heavier pair gets more of the false discoveries that are allowed."""
_MOST_FITTED = 2000
_DISPERSIONS = np.concatenate([[0], np.geomspace(1e-4, 20, 127)])


@dataclass(frozen=True)
class Differences:
    """The test of each connection, and the scatter against which it was made."""

    p: np.ndarray
    q: np.ndarray
    """The least false discovery rate at which the connection is said to differ."""
    dispersion: np.ndarray
    """A count of mean m has the variance m + dispersion × m²."""
    band: np.ndarray
    """The band of like weights in which each connection lies, from 0."""


def differences(
    first: np.ndarray, second: np.ndarray, thresholds: tuple[float, float] = (1, 1)
) -> Differences:
    """Test each pair of synapse counts against the scatter among pairs of like weight.

    Counts are taken to be negative binomial, around means whose ratio is the median ratio of the
    heaviest pairs. The dispersion is fitted to the bulk of each band of weights, so that true
    differences hardly raise it, and errs on the high side by a standard error. False discoveries
    are controlled as by Benjamini and Hochberg, with weights that favour the heavier pairs, since
    most pairs are too light to show anything.

    Parameters
    ----------
    first, second
        Each connection's count in the two connectomes. One of the two is above 0.
    thresholds
        The least count that each connectome would show. A 0 may stand for any count below it.

    Returns
    -------
    Differences

    Examples
    --------
    >>> first, second = np.random.default_rng(0).poisson(30, (2, 1000))
    >>> second[7] = 120
    >>> np.flatnonzero(differences(first, second).q < 0.05).tolist()
    [7]
    """
    first, second = np.asarray(first, float), np.asarray(second, float)
    total = first + second
    band, odds = _bands(total), _usual_odds(first, second)
    members = [np.flatnonzero(band == each) for each in range(band.max() + 1)]
    fitted = [_dispersion(first[rows], second[rows], odds) for rows in members]
    steady = np.maximum.accumulate(fitted[::-1])[::-1]  # the light scatter no less than the heavy
    middles = [np.median(total[rows]) for rows in members]
    dispersion = np.interp(np.log(total), np.log(middles), steady)
    # Pairs with the same two counts have the same p-value, and most counts are small.
    _, distinct, copies = np.unique(first + 1j * second, return_index=True, return_inverse=True)
    a, b, spread = first[distinct], second[distinct], dispersion[distinct]
    more = _tail(a, np.maximum(b, thresholds[1] - 1) + 1, odds, spread)
    fewer = _tail(b, np.maximum(a, thresholds[0] - 1) + 1, 1 / odds, spread)
    p = np.minimum(2 * np.minimum(more, fewer), 1)[copies]
    weight = np.minimum(total, HEAVY) ** 2
    q = np.minimum(benjamini_hochberg(p * weight.mean() / weight), 1)
    return Differences(p, np.maximum(p, q), dispersion, band)


def benjamini_hochberg(p: np.ndarray) -> np.ndarray:
    """The q-value of each p-value. SciPy's own takes longer to import than a comparison to run."""
    order = np.argsort(p)[::-1]
    q = np.empty(len(p))
    q[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return q


def _tail(a: np.ndarray, b: np.ndarray, odds: float, dispersion: np.ndarray | float) -> np.ndarray:
    """The chance of `a` or more against `b - 1` or fewer, if their means stand as `odds` to 1.

    With no dispersion this is the exact binomial tail. With some, each count is worth a smaller
    Poisson count of the same relative variance.
    """
    worth_a, worth_b = 1 / (1 + dispersion * a), 1 / (1 + dispersion * b)
    share = odds * worth_a / (odds * worth_a + worth_b)
    return np.where(a > 0, betainc(a * worth_a, b * worth_b, share), 1)


def _usual_odds(first: np.ndarray, second: np.ndarray) -> float:
    """The median ratio of the counts in the heaviest fifth of the pairs that both have."""
    both = (first > 0) & (second > 0)
    if not both.any():
        return 1.0
    a, b = first[both], second[both]
    heavy = a * b >= np.quantile(a * b, 0.8)
    return float(np.exp(np.median(np.log(a / b)[heavy])))


def _bands(total: np.ndarray) -> np.ndarray:
    """Number the totals by factors of √2, joined from the top until each band is large enough."""
    step = np.floor(2 * np.log2(total / total.min())).astype(int)
    band_of_step, band, held = np.zeros(step.max() + 1, int), 0, 0
    sizes = np.bincount(step)
    for each in range(step.max(), -1, -1):
        band_of_step[each], held = band, held + sizes[each]
        if held >= BAND and sizes[:each].sum() >= BAND:
            band, held = band + 1, 0
    return band - band_of_step[step]


def _dispersion(first: np.ndarray, second: np.ndarray, odds: float) -> float:
    """The least dispersion at which no more of a band lies in the tails than should."""
    every = -(-len(first) // _MOST_FITTED)
    a, b = first[::every] + 0.5, second[::every] + 0.5  # mid-p, since the counts are discrete
    allowed = (TAILS - OUTLIERS) / (1 - OUTLIERS) - np.sqrt(TAILS * (1 - TAILS) / len(a))
    low, high = 0, len(_DISPERSIONS) - 1
    while low < high:
        middle = (low + high) // 2
        tail = _tail(a, b, odds, _DISPERSIONS[middle])
        p = 2 * np.minimum(tail, 1 - tail)
        usual = p[p >= OUTLIERS]
        if len(usual) >= (1 - MOST_OUTLIERS) * len(p) and np.mean(usual < TAILS) <= allowed:
            high = middle
        else:
            low = middle + 1
    return float(_DISPERSIONS[low])
