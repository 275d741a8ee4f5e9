"""The options of a recovery."""

import math
from dataclasses import dataclass
from typing import Literal

from bouton.analytics.recovery.activations import ACTIVATIONS, Activation
from bouton.errors import InputError

Prior = Literal["none", "soft", "mask"]

_OWN_OPTIONS = {
    "auto": ("prior", "activation", "blur", "noise"),
    "paper": ("ridge", "zero_diagonal", "granger", "generator_weight"),
}


@dataclass(frozen=True, kw_only=True)
class Method:
    """How to estimate."""

    method: Literal["auto", "paper"] = "auto"
    """The estimator: bouton's, or the paper's as published."""
    signed: bool = False
    """Allow negative weights."""
    rate: float | None = None
    """Frames a second to work at: faster recordings are thinned to it."""
    standardize: bool = False
    """Z-score each trace, for recordings whose units differ."""
    prior: Prior = "none"
    """Use the anatomy: soft favours its connections, and mask allows no others (auto)."""
    activation: Activation | None = None
    """What a neuron passes on. By default it is chosen on held-out recordings (auto)."""
    blur: float | None = None
    """The share of the calcium signal left one frame later. By default it is estimated (auto)."""
    noise: float | None = None
    """The standard deviation of the observation noise. By default it is estimated (auto)."""
    ridge: float = 0
    """Added to the diagonal of the pooled covariance (paper)."""
    zero_diagonal: bool = True
    """Allow no neuron a weight on itself (paper)."""
    granger: bool = True
    """Zero a weight whose lagged covariance is below the simultaneous one (paper)."""
    generator_weight: float = 1
    """Multiplies the weights from likely central pattern generators (paper)."""

    def __post_init__(self) -> None:
        ranges = {
            "method": (self.method in _OWN_OPTIONS, "auto or paper"),
            "prior": (self.prior in ("none", "soft", "mask"), "none, soft or mask"),
            "activation": (self.activation in (None, *ACTIVATIONS), ", ".join(ACTIVATIONS)),
            "rate": (self.rate is None or 0 < self.rate < math.inf, "above 0"),
            "blur": (0 <= (self.blur or 0) < 1, "at least 0 and below 1"),
            "noise": (0 <= (self.noise or 0) < math.inf, "0 or more"),
            "ridge": (0 <= self.ridge < math.inf, "0 or more"),
            "generator_weight": (0 <= self.generator_weight <= 1, "from 0 to 1"),
        }
        for name, (holds, expected) in ranges.items():
            if not holds:
                raise InputError(f"{name} must be {expected}, not {getattr(self, name)}.")
        other = "paper" if self.method == "auto" else "auto"
        for name in _OWN_OPTIONS[other]:
            if getattr(self, name) != getattr(Method, name):
                raise InputError(f"{name} is an option of the method {other}, not {self.method}.")
