"""Synaptic signs from expression, rules, known signs or predicted transmitters.

`infer` runs the whole cascade on arrays. The single methods take a `Wiring` and the known signs.
After Harris, Wytock and Kovács 2022, Computational Inference of Synaptic Polarities in Neuronal
Networks.
"""

from bouton.analytics.polarity.calibration.curve import Curve, precision_curve
from bouton.analytics.polarity.cascade import infer
from bouton.analytics.polarity.evidence import Annotations, Evidence, Predictions
from bouton.analytics.polarity.expression import CLASSES, Expression, connectome_model
from bouton.analytics.polarity.known import BASES
from bouton.analytics.polarity.methods.learning import logistic_rules, ridge_rules
from bouton.analytics.polarity.methods.models import Model
from bouton.analytics.polarity.methods.network import gcm, sl2, sl3, spa
from bouton.analytics.polarity.methods.transmitter import (
    SPECIES_RULES,
    transmitter_rule,
)
from bouton.analytics.polarity.options import Options
from bouton.analytics.polarity.results.polarity import Polarity
from bouton.subgraph import Wiring

__all__ = [
    "BASES",
    "CLASSES",
    "SPECIES_RULES",
    "Annotations",
    "Curve",
    "Evidence",
    "Expression",
    "Model",
    "Options",
    "Polarity",
    "Predictions",
    "Wiring",
    "connectome_model",
    "gcm",
    "infer",
    "logistic_rules",
    "precision_curve",
    "ridge_rules",
    "sl2",
    "sl3",
    "spa",
    "transmitter_rule",
]
