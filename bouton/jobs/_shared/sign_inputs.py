"""What signs are inferred from. Questions name it without importing the inference."""

from bouton.loaders.vocabulary import transmitters

PREDICTIONS = ("predictedNt", *transmitters.PROBABILITY_PROPERTIES)
CELL_PROPERTIES = (
    "type",
    *PREDICTIONS,
    "predictedNtConfidence",
    "predictedNtMargin",
    *transmitters.KNOWN_PROPERTIES,
    *transmitters.CONSENSUS_PROPERTIES,
)
READS = {
    "ConnectsTo.manualSign",
    "ConnectsTo.measuredSign",
    "Correction",
    "Releases",
    "DoesNotRelease",
    "Expresses",
    "Rule",
    "Transmitter",
    "Receptor",
    *(f"Segment.{key}" for key in CELL_PROPERTIES),
}
"""All that `polarity` reads beyond the wiring."""
