"""What a neuron passes on, as a function of its state."""

from collections.abc import Callable
from typing import Literal

import numpy as np

Activation = Literal["tanh", "identity", "relu", "sigmoid"]

ACTIVATIONS: dict[Activation, Callable[[np.ndarray], np.ndarray]] = {
    "tanh": np.tanh,
    "identity": lambda state: state,
    "relu": lambda state: np.maximum(state, 0),
    "sigmoid": lambda state: (1 + np.tanh(state / 2)) / 2,
}
