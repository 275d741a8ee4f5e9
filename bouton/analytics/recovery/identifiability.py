"""Whether the recordings support an estimate, and what to record next."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from bouton.analytics.recovery.holdout import Estimate, convincing
from bouton.analytics.recovery.recordings import Pool

Verdict = Literal["supported", "weak", "unsupported"]

WEAK, UNSTABLE = 0.25, 0.8
"""Bounds on the weights' relative standard error. At 1 they are no nearer the truth than zero."""


@dataclass(frozen=True)
class Identifiability:
    verdict: Verdict
    reason: str
    held_out_gain: float
    """The share of held-out residual variance that the connections remove."""
    instability: float | None
    """The weights' standard error, from leaving recordings out, as a share of their norm."""
    pairs: int
    """Unordered pairs of neurons."""
    unseen_pairs: int
    least_eigenvalue: float
    """Of the pooled covariance."""
    negative_eigenvalues: int
    condition_number: float | None
    """None if the pooled covariance is singular."""
    record_next: list[str]
    """Neurons for one more recording of the usual size, the most needed first."""
    newly_seen_pairs: int
    """The pairs that this recording would be the first to see."""


def assess(pool: Pool, covariance: np.ndarray, estimate: Estimate) -> Identifiability:
    size = len(pool.names)
    eigenvalues = np.linalg.eigvalsh(covariance)
    least, most = np.abs(eigenvalues).min(), np.abs(eigenvalues).max()
    rounding = most * size * np.finfo(float).eps
    chosen = record_next(pool.together, int(np.median([len(block.seen) for block in pool.blocks])))
    return Identifiability(
        *_verdict(estimate),
        held_out_gain=estimate.gain,
        instability=estimate.instability,
        pairs=size * (size - 1) // 2,
        unseen_pairs=int((pool.together == 0).sum()) // 2,
        least_eigenvalue=float(eigenvalues[0]),
        negative_eigenvalues=int((eigenvalues < -rounding).sum()),
        condition_number=float(most / least) if least > rounding else None,
        record_next=[pool.names[index] for index in chosen],
        newly_seen_pairs=int((pool.together[np.ix_(chosen, chosen)] == 0).sum()) // 2,
    )


def _verdict(estimate: Estimate) -> tuple[Verdict, str]:
    if estimate.instability is None or not convincing(estimate.gains):
        return "unsupported", (
            "The data do not support an estimate: it predicts held-out activity no better than "
            "no connections at all."
        )
    spread = (
        f"leaving recordings out gives the weights a standard error of {estimate.instability:.0%}"
    )
    if estimate.instability >= UNSTABLE:
        return "unsupported", f"The data do not support an estimate: {spread}."
    if estimate.instability >= WEAK:
        return "weak", f"The data support only a rough estimate: {spread}."
    return "supported", f"The estimate predicts held-out activity, and {spread}."


def record_next(together: np.ndarray, count: int) -> list[int]:
    """Greedily, `count` neurons whose pairs were seen least, with unseen pairs first."""
    size = len(together)
    # One more recording lowers the variance of a mean over n by 1 / (n (n + 1)).
    need = np.where(together == 0, size, 1 / np.maximum(together * (together + 1), 1))
    np.fill_diagonal(need, 0)
    ties = need.sum(axis=1) / need.sum() * need[need > 0].min() / 2
    worth, chosen = ties, list[int]()
    for _ in range(count):
        chosen.append(int(worth.argmax()))
        worth = worth + need[chosen[-1]]
        worth[chosen[-1]] = -np.inf
    return chosen
