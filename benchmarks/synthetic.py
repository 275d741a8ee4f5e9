"""Synthetic connections among the real FlyWire neurons."""

import numpy as np
import pandas as pd

from benchmarks.measure import DATA


def connectome(
    connections: int, seed: int = 0, spread: float = 1.0
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray, np.ndarray]:
    """The neuron table, and distinct (pre, post) rows of it, sorted, with their weights.

    Degrees are lognormal with `spread` as their sigma, and weights follow a power law.
    """
    random = np.random.default_rng(seed)
    neurons = pd.read_parquet(DATA / "fly/flywire783_neurons.parquet")
    size = len(neurons)
    activity = random.lognormal(0, spread, size)

    def ends() -> np.ndarray:
        share = activity * random.lognormal(0, 0.4, size)
        counts = random.multinomial(int(connections * 1.1), share / share.sum())
        return random.permutation(np.repeat(np.arange(size), counts))

    pairs = np.sort(ends() * size + ends())
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    pairs = pairs[random.permutation(len(pairs)) < connections]
    weight = np.minimum(random.zipf(1.9, len(pairs)), 2500)
    return neurons, (pairs // size).astype(np.int32), (pairs % size).astype(np.int32), weight
