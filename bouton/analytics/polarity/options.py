"""The choices that a polarity run takes."""

from dataclasses import dataclass
from typing import Annotated, Literal

from bouton.errors import InputError
from bouton.options import Checked, Count, Positive, Range, Share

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
    alpha: Positive | None = None
    """The penalty: by default 31.92 for scm, 9025 for gcm, and cross-validated for logistic."""
    search: bool = False
    """Take the alpha with the largest reach, as the paper does."""
    precision: Annotated[float, Range(gt=0.5, le=1)] = 0.95
    """The precision that a score's threshold must reach, as a fraction."""
    threshold: Positive | None = None
    """Sign every score of at least this size, in place of a calibrated threshold."""
    transmitter_signs: tuple[str, ...] = ()
    """Changes to the species' transmitter rule, each as Glu=-1, dopamine=1 or ACh=0 for no sign."""
    min_confidence: Share = 0.5
    """The least confidence of a type's or a cell's predicted transmitter that gives a sign."""
    min_margin: Share = 0.1
    """The least lead of a predicted transmitter over the next one that gives a sign."""
    validate: bool = False
    """Also compare the methods, cross-validate them, and vary alpha and the training share."""
    folds: Annotated[int, Range(ge=2)] = 10
    """The number of folds in cross-validation."""
    shares: tuple[Annotated[float, Range(gt=0, le=1)], ...] = (0.05, 0.1, 0.25, 0.5, 0.75)
    """The fractions of the known signs that validation trains on."""
    null: Null | None = None
    """Give each score a z-score, against the same signed degrees or against shuffled expression."""
    draws: Annotated[int, Range(ge=2)] | None = None
    """The random draws for z-scores (by default 100) and for each training share (up to 20)."""
    seed: Count = 0
    """The seed of folds and draws."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.search and self.alpha is not None:
            raise InputError("search chooses alpha. Give one of the two.")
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
