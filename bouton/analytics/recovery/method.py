"""The options of a recovery."""

from dataclasses import dataclass
from typing import Annotated, Literal

from bouton.analytics.recovery.activations import Activation
from bouton.errors import InputError
from bouton.options import Checked, NotNegative, Positive, Range, Share

Prior = Literal["none", "soft", "mask"]

_OWN_OPTIONS = {
    "auto": ("prior", "activation", "blur", "noise"),
    "paper": ("ridge", "zero_diagonal", "granger", "generator_weight"),
}


@dataclass(frozen=True, kw_only=True)
class Method(Checked):
    """How to estimate. Coupling depends only on `rate` and `mirror`."""

    method: Literal["auto", "paper"] = "auto"
    """The estimator of directed weights: bouton's, or the paper's as published."""
    signed: bool = False
    """Allow negative directed weights."""
    mirror: bool = True
    """Let a pair's coupling draw on its left-right mirror image, if that predicts better."""
    rate: Positive | None = None
    """Frames a second to work at: faster recordings are thinned to it."""
    standardize: bool = False
    """Z-score each trace, for recordings whose units differ."""
    prior: Prior = "none"
    """Use the anatomy: soft favours its connections, and mask allows no others (auto)."""
    activation: Activation | None = None
    """What a neuron passes on. By default it is chosen on held-out recordings (auto)."""
    blur: Annotated[float, Range(ge=0, lt=1)] | None = None
    """The share of the calcium signal left one frame later. By default it is estimated (auto)."""
    noise: NotNegative | None = None
    """The standard deviation of the observation noise. By default it is estimated (auto)."""
    ridge: NotNegative = 0
    """Added to the diagonal of the pooled covariance (paper)."""
    zero_diagonal: bool = True
    """Allow no neuron a weight on itself (paper)."""
    granger: bool = True
    """Zero a weight whose lagged covariance is below the simultaneous one (paper)."""
    generator_weight: Share = 1
    """Multiplies the weights from likely central pattern generators (paper)."""

    def __post_init__(self) -> None:
        super().__post_init__()
        other = "paper" if self.method == "auto" else "auto"
        for name in _OWN_OPTIONS[other]:
            if getattr(self, name) != getattr(Method, name):
                raise InputError(f"{name} is an option of the method {other}, not {self.method}.")
