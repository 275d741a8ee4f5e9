"""How far an estimate agrees with the anatomy, or with the true weights of a simulation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse


@dataclass(frozen=True)
class Anatomy:
    """Who connects to whom. It says nothing of a neuron that is not among `names`."""

    names: Sequence[str]
    weights: np.ndarray | sparse.sparray
    """`weights[i, j]` is the weight from j to i."""

    def among(self, names: list[str]) -> np.ndarray:
        """The weights in the order of `names`, NaN for a neuron that the anatomy lacks."""
        place = {name: index for index, name in enumerate(self.names)}
        rows = np.array([place.get(name, -1) for name in names])
        known = np.flatnonzero(rows >= 0)
        weights = np.full((len(names), len(names)), np.nan)
        part = sparse.csr_array(self.weights)[rows[known]][:, rows[known]]
        weights[np.ix_(known, known)] = part.toarray()
        return weights


@dataclass(frozen=True)
class Agreement:
    """Over the ordered pairs that were seen together and that the anatomy covers."""

    pairs: int
    chance: float
    """The share of them that is connected: the precision of guessing."""
    auroc: float
    precision: float | None
    recall: float
    correlation_auroc: float
    correlation_precision: float | None
    """Among as many of the most correlated pairs as the estimate has edges."""


def agreement(weights: np.ndarray, correlation: np.ndarray, wiring: np.ndarray) -> Agreement | None:
    """None unless some pairs are connected and some are not."""
    judged = ~(np.isnan(weights + correlation + wiring) | np.eye(len(weights), dtype=bool))
    wired, found, alike = wiring[judged] != 0, weights[judged] != 0, np.abs(correlation[judged])
    if wired.all() or not wired.any():
        return None
    return Agreement(
        pairs=len(wired),
        chance=float(wired.mean()),
        auroc=auroc(np.abs(weights[judged]), wired),
        precision=float(wired[found].mean()) if found.any() else None,
        recall=float(found[wired].mean()),
        correlation_auroc=auroc(alike, wired),
        correlation_precision=_precision_at(int(found.sum()), alike, wired),
    )


def auroc(scores: np.ndarray, truth: np.ndarray) -> float:
    """The chance that a true pair outscores a false one, with ties counted as half."""
    false = np.sort(scores[~truth])
    below = sum(np.searchsorted(false, scores[truth], side).mean() for side in ("left", "right"))
    return float(below / 2 / len(false))


def _precision_at(count: int, scores: np.ndarray, truth: np.ndarray) -> float | None:
    """Pairs tied at the cut share the places left, as the two directions of a correlation are."""
    if not count:
        return None
    cut = np.sort(scores)[-count]
    above = scores > cut
    return float((truth[above].sum() + (count - above.sum()) * truth[scores == cut].mean()) / count)


def error(weights: np.ndarray, truth: np.ndarray) -> float:
    """The paper's measure, ‖estimate − truth‖ / N. An unknown weight is scored as 0."""
    return float(np.linalg.norm(np.nan_to_num(weights) - truth) / len(truth))
