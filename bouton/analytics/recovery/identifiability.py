"""Whether the recordings support an estimate, and what to record next."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from bouton.analytics.recovery.drives.controls import Controls
from bouton.analytics.recovery.holdout import UNSTABLE, Estimate, convincing
from bouton.analytics.recovery.recordings import Pool

Verdict = Literal["supported", "weak", "unsupported"]

MOST_SUGGESTED = 6
"""The length of the list of neurons to record next."""


@dataclass(frozen=True)
class Identifiability:
    """How far the recordings support directed weights, and which pairs they cover."""

    verdict: Verdict
    reason: str
    held_out_gain: float
    """The share of held-out residual variance that the connections remove."""
    instability: float | None
    """The weights' standard error, from leaving recordings out, as a share of their norm."""
    controls: Controls
    pairs: int
    """Unordered pairs of neurons."""
    unseen_pairs: int
    least_eigenvalue: float
    """Of the pooled covariance."""
    negative_eigenvalues: int
    condition_number: float | None
    """None if the pooled covariance is singular."""
    record_next: list[str]
    """A few neurons to make sure of in the next recording, the most useful first."""
    newly_seen_pairs: int
    """The pairs first seen by a recording of those, with the neurons that at least half saw."""


def assess(
    pool: Pool, covariance: np.ndarray, estimate: Estimate, controls: Controls
) -> Identifiability:
    """Judge an estimate by held-out recordings, by its scatter and by the controls."""
    size = len(pool.names)
    eigenvalues = np.linalg.eigvalsh(covariance)
    least, most = np.abs(eigenvalues).min(), np.abs(eigenvalues).max()
    rounding = most * size * np.finfo(float).eps
    chosen = record_next(pool.together, len(pool.blocks))
    expected = np.union1d(
        chosen, np.flatnonzero(2 * np.diag(pool.together) >= len(pool.blocks))
    ).astype(int)
    return Identifiability(
        *_verdict(estimate, controls),
        held_out_gain=estimate.gain,
        instability=estimate.instability,
        controls=controls,
        pairs=size * (size - 1) // 2,
        unseen_pairs=int((pool.together == 0).sum()) // 2,
        least_eigenvalue=float(eigenvalues[0]),
        negative_eigenvalues=int((eigenvalues < -rounding).sum()),
        condition_number=float(most / least) if least > rounding else None,
        record_next=[pool.names[index] for index in chosen],
        newly_seen_pairs=int((pool.together[np.ix_(expected, expected)] == 0).sum()) // 2,
    )


def _verdict(estimate: Estimate, controls: Controls) -> tuple[Verdict, str]:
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
    if not controls.passed:
        control = "shifted against each other" if controls.beats_reversed else "reversed in time"
        return "unsupported", (
            "The data do not support an estimate: it is not clearly better than one from traces "
            f"{control}."
        )
    if estimate.rough:
        return "weak", f"The data support only a rough estimate: {spread}."
    return (
        "supported",
        f"The estimate predicts held-out activity, beats its controls, and {spread}.",
    )


def record_next(together: np.ndarray, recordings: int) -> list[int]:
    """The neurons whose presence in one more recording would most lower the pairs' variance.

    Every other neuron is expected there as often as it was seen so far, so one that every
    recording saw is never named. Each choice takes the ones before it as present.
    """
    # A pair seen n times has a variance near 1 / (n + 1), and `need` is its fall at n + 1.
    need = 1 / ((together + 1) * (together + 2))
    np.fill_diagonal(need, 0)
    presence, chosen = np.diag(together) / recordings, list[int]()
    while len(chosen) < MOST_SUGGESTED and (presence < 1).any():
        chosen.append(int(((1 - presence) * (need @ presence)).argmax()))
        presence[chosen[-1]] = 1
    return chosen
