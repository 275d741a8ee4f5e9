"""The constants of the spiking model."""

import math
from dataclasses import dataclass, fields

from bouton.errors import InputError

MOST_RECORDED = 1_000_000
"""A trial keeps the times of this many spikes, and only counts the rest."""


@dataclass(frozen=True, kw_only=True)
class Neuron:
    """A leaky integrate-and-fire neuron. The defaults are the adult fly's (Shiu et al. 2024)."""

    threshold: float = 7.0
    """The potential above rest at which a cell spikes, in mV."""
    membrane_time: float = 20.0
    """The membrane's time constant, in ms."""
    synapse_time: float = 5.0
    """The time constant with which synaptic input decays, in ms."""
    refractory: float = 2.2
    """How long after a spike a cell ignores its input, in ms."""
    delay: float = 1.8
    """The time from a spike to its effect, in ms."""
    synapse_weight: float = 0.275
    """What one synapse adds to its target's synaptic input, in mV."""
    stimulus_weight: float = 68.75
    """What one Poisson event adds to a stimulated cell's potential, in mV."""
    time_step: float = 0.1
    """The step of the simulation, in ms."""

    def __post_init__(self) -> None:
        for key in (field.name for field in fields(Neuron)):
            value, may_be_zero = getattr(self, key), key in ("refractory", "delay")
            if not (0 < value < math.inf or (may_be_zero and value == 0)):
                least = "at least 0" if may_be_zero else "above 0"
                raise InputError(f"{key} must be {least}, not {value:g}.")
        if math.isclose(self.membrane_time, self.synapse_time, rel_tol=1e-4):
            raise InputError("membrane_time and synapse_time must differ, if only by 0.1%.")
        if self.time_step > min(self.membrane_time, self.synapse_time):
            raise InputError("time_step must not be longer than membrane_time or synapse_time.")
        for key in ("refractory", "delay"):
            steps = getattr(self, key) / self.time_step
            if abs(steps - round(steps)) > 1e-6 or steps > 1000:
                raise InputError(
                    f"{key} is {getattr(self, key):g} ms, but must be a whole number of time steps "
                    f"of {self.time_step:g} ms, and at most 1,000 of them."
                )

    def steps(self, milliseconds: float) -> int:
        """The number of time steps in a duration."""
        return round(milliseconds / self.time_step)
