"""How far an estimate agrees with the anatomy, or with the true weights of a simulation."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bouton.subgraph import Subgraph


def wiring_among(anatomy: Subgraph | None, names: list[str]) -> np.ndarray:
    """The weight from `names[j]` to `names[i]` at `[i, j]`. NaN if the anatomy lacks either."""
    weights = np.full((len(names), len(names)), np.nan)
    if anatomy is not None:
        rows = pd.Index(anatomy.names).get_indexer(pd.Index(names))
        known = np.flatnonzero(rows >= 0)
        weights[np.ix_(known, known)] = anatomy.matrix[rows[known]][:, rows[known]].toarray().T
    return weights


def undirected_wiring(wiring: np.ndarray, gap_junctions: np.ndarray) -> np.ndarray:
    """For each pair, its weights in both directions plus its gap junctions."""
    gaps = np.nan_to_num(gap_junctions)
    return np.abs(wiring) + np.abs(wiring.T) + np.maximum(gaps, gaps.T)


@dataclass(frozen=True)
class Agreement:
    """How well scores find connections, on the pairs seen together that the anatomy covers."""

    pairs: int
    chance: float
    """The share of them that is connected: the precision of guessing."""
    auroc: float
    reported: int
    """How many of them are reported, and so written to the graph."""
    precision: float | None
    """The share of the reported pairs that is connected. None if none is reported."""
    recall: float | None
    correlation_auroc: float
    correlation_precision: float | None
    """Among as many of the most correlated pairs as are reported."""


def agreement(
    scores: np.ndarray,
    reported: np.ndarray,
    correlation: np.ndarray,
    wiring: np.ndarray,
    *,
    directed: bool = True,
) -> Agreement | None:
    """Compare scores with the wiring. None unless some pairs are connected and some are not."""
    judged = ~(np.isnan(scores + correlation + wiring) | np.eye(len(scores), dtype=bool))
    if not directed:
        judged = np.triu(judged)
    wired, found, correlated = wiring[judged] != 0, reported[judged], np.abs(correlation[judged])
    if wired.all() or not wired.any():
        return None
    return Agreement(
        pairs=len(wired),
        chance=float(wired.mean()),
        auroc=auroc(scores[judged], wired),
        reported=int(found.sum()),
        precision=float(wired[found].mean()) if found.any() else None,
        recall=float(found[wired].mean()) if found.any() else None,
        correlation_auroc=auroc(correlated, wired),
        correlation_precision=precision_at(int(found.sum()), correlated, wired),
    )


def auroc(scores: np.ndarray, truth: np.ndarray) -> float:
    """The chance that a true pair outscores a false one, with ties counted as half."""
    false = np.sort(scores[~truth])
    below = sum(np.searchsorted(false, scores[truth], side).mean() for side in ("left", "right"))
    return float(below / 2 / len(false))


def precision_at(count: int, scores: np.ndarray, truth: np.ndarray) -> float | None:
    """The share of true pairs among the `count` highest. Pairs tied at the cut share its places."""
    if not count:
        return None
    cut = np.sort(scores)[-count]
    above = scores > cut
    return float((truth[above].sum() + (count - above.sum()) * truth[scores == cut].mean()) / count)


def error(weights: np.ndarray, truth: np.ndarray) -> float:
    """The error of estimated weights, as Simeon (arXiv:2603.18497) measures it.

    Parameters
    ----------
    weights, truth
        Two N × N matrices. An unknown weight, NaN, is scored as 0.

    Returns
    -------
    float
        ‖weights − truth‖ / N, in the Frobenius norm.

    Examples
    --------
    >>> error(np.zeros((2, 2)), np.array([[0, 3], [4, 0]]))
    2.5
    """
    return float(np.linalg.norm(np.nan_to_num(weights) - truth) / len(truth))
