"""Connectivity from recordings that each saw a part of one circuit."""

from bouton.analytics.recovery.agreement import Agreement, error
from bouton.analytics.recovery.analysis import recover
from bouton.analytics.recovery.drives.paper import oracle
from bouton.analytics.recovery.identifiability import Identifiability
from bouton.analytics.recovery.method import Method
from bouton.analytics.recovery.recordings import Recording
from bouton.analytics.recovery.result import Recovery
from bouton.analytics.recovery.simulator import Protocol, Simulation, simulate, synaptic_weights

__all__ = [
    "Agreement",
    "Identifiability",
    "Method",
    "Protocol",
    "Recording",
    "Recovery",
    "Simulation",
    "error",
    "oracle",
    "recover",
    "simulate",
    "synaptic_weights",
]
