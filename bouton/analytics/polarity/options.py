"""The choices that a polarity run takes."""

from dataclasses import dataclass
from math import inf
from typing import Literal, get_args

from bouton.errors import InputError
from bouton.options import Checked

MethodName = Literal[
    "auto",
    "cm",
    "scm",
    "logistic",
    "gcm",
    "sl2",
    "sl2-outputs",
    "sl2-inputs",
    "sl3",
    "spa",
    "ensemble",
    "transmitter",
]
Null = Literal["degrees", "expression"]

_SIGNS = {"1": 1, "+1": 1, "+": 1, "-1": -1, "-": -1, "0": 0}


@dataclass(frozen=True, kw_only=True)
class Options(Checked):
    """How to infer signs, and how far to test the inference."""

    method: MethodName = "auto"
    """How to sign what measurements and rules leave open. auto picks the best for the data."""
    alpha: float | None = None
    """The penalty: by default 31.92 for scm, 9025 for gcm, and cross-validated for logistic."""
    search: bool = False
    """Take the alpha with the largest reach, as the paper does."""
    precision: float = 0.95
    """The precision that a score's threshold must reach, as a fraction."""
    threshold: float | None = None
    """Sign every score of at least this size, in place of a calibrated threshold."""
    transmitter_signs: tuple[str, ...] = ()
    """Changes to the species' transmitter rule, each as Glu=-1, dopamine=1 or ACh=0 for no sign."""
    min_confidence: float = 0.5
    """The least confidence of a predicted transmitter that gives a sign."""
    min_margin: float = 0.1
    """The least lead of a predicted transmitter over the next one that gives a sign."""
    validate: bool = False
    """Also compare the methods, cross-validate them, and vary alpha and the training share."""
    folds: int = 10
    """The number of folds in cross-validation."""
    shares: tuple[float, ...] = (0.05, 0.1, 0.25, 0.5, 0.75)
    """The fractions of the known signs that validation trains on."""
    null: Null | None = None
    """Give each score a z-score, against the same signed degrees or against shuffled expression."""
    draws: int | None = None
    """The random draws for z-scores (by default 100) and for each training share (up to 20)."""
    seed: int = 0
    """The seed of folds and draws."""

    def __post_init__(self) -> None:
        positive = "a number above 0"
        for name, valid, expected in (
            ("method", self.method in get_args(MethodName), _either(get_args(MethodName))),
            ("null", self.null in (None, *get_args(Null)), _either(get_args(Null))),
            ("alpha", self.alpha is None or 0 < self.alpha < inf, positive),
            ("threshold", self.threshold is None or 0 < self.threshold < inf, positive),
            ("precision", 0.5 < self.precision <= 1, "above 0.5 and at most 1, such as 0.95"),
            ("min_confidence", 0 <= self.min_confidence <= 1, "from 0 to 1"),
            ("min_margin", 0 <= self.min_margin <= 1, "from 0 to 1"),
            ("shares", all(0 < share <= 1 for share in self.shares), "above 0 and at most 1"),
            ("folds", self.folds >= 2, "at least 2"),
            ("draws", self.draws is None or self.draws >= 2, "at least 2"),
            ("seed", self.seed >= 0, "at least 0"),
        ):
            if not valid:
                raise InputError(f"{name} is {getattr(self, name)!r}, but must be {expected}.")
        if self.search and self.alpha is not None:
            raise InputError("search chooses alpha. Give one of the two.")
        super().__post_init__()
        self.overrides()

    def overrides(self) -> dict[str, int]:
        """`transmitter_signs`, as a sign for each name."""
        signs = {}
        for entry in self.transmitter_signs:
            name, _, sign = (part.strip() for part in entry.replace("−", "-").rpartition("="))
            if not name or sign not in _SIGNS:
                raise InputError(
                    f"transmitter_signs has {entry!r}. Write each as NAME=1, NAME=-1 or NAME=0."
                )
            signs[name] = _SIGNS[sign]
        return signs


def _either(choices: tuple[str, ...]) -> str:
    return f"{', '.join(choices[:-1])} or {choices[-1]}"
