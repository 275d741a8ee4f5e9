"""Scores for known signs that the method was not shown."""

from collections.abc import Callable
from functools import partial

import numpy as np

from bouton.analytics.parallel import spread
from bouton.subgraph import Wiring

Scorer = Callable[[Wiring, np.ndarray], np.ndarray]
"""From the known signs to a score for each connection."""


def assign_folds(groups: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """A random fold for each item. Items of one group share a fold."""
    distinct, group = np.unique(groups, return_inverse=True)
    return (np.random.default_rng(seed).permutation(len(distinct)) % folds)[group]


def out_of_fold(
    scorer: Scorer, wiring: Wiring, signs: np.ndarray, pairs: np.ndarray, fold: np.ndarray
) -> np.ndarray:
    """Score the connections numbered in `pairs`, each with the signs of its whole fold hidden."""
    members = [fold == number for number in np.unique(fold)]
    hidden = [pairs[member] for member in members]
    results = spread(partial(_without, scorer, wiring, signs), hidden, "Folds")
    scores = np.zeros(len(pairs))
    for member, result in zip(members, results, strict=True):
        scores[member] = result
    return scores


def _without(scorer: Scorer, wiring: Wiring, signs: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    shown = signs.copy()
    shown[hidden] = 0
    return scorer(wiring, shown)[hidden]
