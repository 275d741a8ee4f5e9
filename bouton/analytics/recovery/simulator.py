"""The paper's simulator: x(t+1) = W φ(x(t)) + stimulation + the drive of pattern generators."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Annotated, Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from bouton.analytics.recovery.activations import ACTIVATIONS, Activation
from bouton.analytics.recovery.recordings import Recording
from bouton.errors import InputError, TooLargeError
from bouton.options import Checked, NotNegative, Range, Share
from bouton.progress import log

MOST_NEURONS = 3_000
MOST_VALUES = 500_000_000
RESERVOIR_UNITS, RESERVOIR_GAIN, RESERVOIR_DENSITY, RESERVOIR_STEP = 100, 1.3, 0.1, 0.1
RESERVOIR_FRAMES = 2_500
FEEDBACK_WIDTH, FEEDBACK_LAYERS = 8, 3


@dataclass(frozen=True, kw_only=True)
class Protocol(Checked):
    """How a circuit is driven and recorded. The defaults are the paper's."""

    recordings: Annotated[int, Range(ge=1)] = 50
    """The number of recordings."""
    steps: Annotated[int, Range(ge=30)] = 1000
    """Frames in each recording, after a burn-in of a third as many."""
    measured: Share = 0.66
    """The share of neurons that each recording sees."""
    stimulated: Share = 0.33
    """The share of neurons stimulated in each recording."""
    stimulation: NotNegative = 1.0
    """The standard deviation of the stimulation."""
    generators: Share = 0.33
    """The share of neurons that are central pattern generators."""
    activation: Activation = "tanh"
    """What a neuron passes on, as a function of its state."""
    noise: NotNegative = 0.0
    """The standard deviation of the observation noise."""
    process_noise: NotNegative = 0.0
    """The standard deviation of noise added to every neuron's state."""
    blur: Annotated[float, Range(ge=0, lt=1)] = 0.0
    """Calcium blur: the share of the signal that is left one frame later, such as 0.8."""


@dataclass(frozen=True, repr=False)
class Simulation:
    """Simulated recordings, and the truth behind them."""

    names: list[str]
    weights: np.ndarray
    """`weights[i, j]` is the weight from j to i."""
    generators: np.ndarray
    """Whether each neuron is a central pattern generator."""
    observed: np.ndarray
    """A row a recording: the neurons that it saw."""
    traces: np.ndarray
    """By recording, frame and seen neuron."""
    inputs: np.ndarray
    """Like `traces`: the stimulation and drive that went into each value."""
    protocol: Protocol

    @property
    def recordings(self) -> list[Recording]:
        """The traces, in the form that `recover` takes."""
        return [
            Recording(f"simulated-{index}", [self.names[i] for i in seen], traces, simulated=True)
            for index, (seen, traces) in enumerate(zip(self.observed, self.traces, strict=True))
        ]

    def arrays(self) -> dict[str, np.ndarray]:
        """The contents of an .npz file that `bouton load` takes and marks as simulated."""
        return {
            "Y": self.traces,
            "observed": self.observed,
            "names": np.array(self.names),
            "W": self.weights,
            "generators": self.generators,
            "simulated": np.array(True),
        }

    def summary(self) -> dict[str, Any]:
        """The sizes and the protocol, as plain values."""
        return {
            "simulated": True,
            "neurons": len(self.names),
            "edges": int(np.count_nonzero(self.weights)),
            "seen": self.observed.shape[1],
            **asdict(self.protocol),
        }

    def __repr__(self) -> str:
        return (
            "Simulated {recordings:,} recordings of {steps:,} frames, each of {seen:,} out of "
            "{neurons:,} neurons with {edges:,} edges."
        ).format(**self.summary())


def synaptic_weights(counts: sparse.csr_array, signs: np.ndarray | None = None) -> sparse.sparray:
    """A wiring to simulate, from synapse counts with a row for each presynaptic cell.

    `signs` has a value for each stored count, NaN where it is unknown.
    """
    if not counts.count_nonzero():
        raise InputError("There are no connections to simulate. Load some, or select more.")
    weights = counts / counts.max()
    if signs is not None:
        if (unknown := int(np.isnan(signs).sum())) == len(signs):
            raise InputError("No connection has a sign yet. Run `bouton polarity` first.")
        if unknown:
            log.info("%s connections have no sign, and are taken as excitatory.", f"{unknown:,}")
        weights.data *= np.nan_to_num(signs, nan=1)
    return weights.T


def simulate(
    wiring: "int | np.ndarray | sparse.sparray" = 30,
    protocol: Protocol | None = None,
    *,
    names: Sequence[str] | None = None,
    signed: bool = False,
    seed: int = 0,
) -> Simulation:
    """Simulate recordings of a random network of so many neurons, or of a given matrix.

    Parameters
    ----------
    wiring
        A number of neurons, or a matrix in which `[i, j]` is the weight from j to i. It loses its
        diagonal and is scaled down until its spectral radius is at most 1.
    protocol
        How the circuit is driven and recorded.
    names
        Of the matrix's neurons.
    signed
        Give a random network weights of both signs.
    seed
        The same seed gives the same simulation.

    Returns
    -------
    Simulation
        With its `recordings` and the true `weights`.

    References
    ----------
    Simeon, Recovering Sparse Neural Connectivity from Partial Measurements (arXiv:2603.18497).

    Examples
    --------
    >>> simulate(10, Protocol(recordings=3, steps=100)).traces.shape
    (3, 100, 6)
    """
    protocol = protocol or Protocol()
    size = int(wiring) if isinstance(wiring, int | np.integer) else wiring.shape[0]
    _check_size(size, protocol)
    if seed < 0:
        raise InputError(f"seed must be 0 or more, not {seed}.")
    names = [f"N{i:0{len(str(size - 1))}}" for i in range(size)] if names is None else list(names)
    network, dynamics, microscope = np.random.default_rng(seed).spawn(3)
    if isinstance(wiring, int | np.integer):
        wiring = _random_network(size, signed, network)
    weights = sparse.coo_array(wiring).toarray().astype(float)
    if weights.shape != (len(names), len(names)) or not np.isfinite(weights).all():
        raise InputError("The wiring must be a square matrix of numbers, with a row for each name.")
    np.fill_diagonal(weights, 0)
    weights /= max(1, np.abs(np.linalg.eigvals(weights)).max())

    generators = _draw(1, size, protocol.generators, network)[0]
    observed = _draw(protocol.recordings, size, protocol.measured, microscope)
    traces = np.empty((protocol.recordings, protocol.steps, observed.shape[1]), np.float32)
    inputs = np.empty_like(traces)
    rows = np.arange(protocol.recordings)[:, None]
    calcium = np.zeros(observed.shape)
    burn_in = protocol.steps // 3
    frames = range(-burn_in, protocol.steps)
    for frame, (state, drive) in zip(frames, _run(weights, generators, protocol, dynamics)):  # noqa: B905
        calcium = protocol.blur * calcium + (1 - protocol.blur) * state[rows, observed]
        if frame >= 0:
            traces[:, frame], inputs[:, frame] = calcium, drive[rows, observed]
    if protocol.noise:
        traces += protocol.noise * microscope.standard_normal(traces.shape, dtype=np.float32)
    is_generator = np.isin(np.arange(size), generators)
    return Simulation(names, weights, is_generator, observed, traces, inputs, protocol)


def _check_size(size: int, protocol: Protocol) -> None:
    if _count(size, protocol.measured) < 2:
        raise InputError(
            f"A share of {protocol.measured} of {size} neurons is fewer than two a recording."
        )
    values = size * protocol.recordings * max(protocol.steps, RESERVOIR_FRAMES)
    if size > MOST_NEURONS or values > MOST_VALUES:
        raise TooLargeError(
            f"{protocol.recordings:,} recordings of {size:,} neurons over {protocol.steps:,} steps "
            f"are past the simulator's limits of {MOST_NEURONS:,} neurons and {MOST_VALUES:,} "
            "values. Take fewer neurons or fewer recordings."
        )


def _count(size: int, share: float) -> int:
    return int(size * share + 1e-9)


def _draw(rows: int, size: int, share: float, random: np.random.Generator) -> np.ndarray:
    """In each row, a share of the neurons."""
    return np.sort(random.random((rows, size)).argsort(axis=1)[:, : _count(size, share)], axis=1)


def _random_network(size: int, signed: bool, random: np.random.Generator) -> np.ndarray:
    """Draw ever denser Erdős–Rényi graphs until one is strongly connected."""
    density = step = 0.001
    while True:
        edges = random.random((size, size)) < density
        if connected_components(sparse.csr_array(edges), connection="strong")[0] == 1:
            return edges * random.uniform(-1 if signed else 0, 1, (size, size))
        step *= 1.1
        density += step


def _run(
    weights: np.ndarray, generators: np.ndarray, protocol: Protocol, random: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield each step's states and inputs, with a row a recording."""
    count, size = protocol.recordings, len(weights)
    activation = ACTIVATIONS[protocol.activation]
    stimulated = _draw(count, size, protocol.stimulated, random)
    rows = np.arange(count)[:, None]
    frames = max(RESERVOIR_FRAMES, protocol.steps + protocol.steps // 3)
    feedback = _feedback(count, size, len(generators), random)
    state = random.uniform(-5, 5, (count, size))
    for rhythm in _reservoir(count, len(generators), frames, random):
        drive = np.zeros((count, size))
        drive[:, generators] = rhythm + feedback(state)
        drive[rows, stimulated] += protocol.stimulation * random.standard_normal(stimulated.shape)
        state = activation(state) @ weights.T + drive
        if protocol.process_noise:
            state += protocol.process_noise * random.standard_normal(state.shape)
        yield state, drive


def _reservoir(count: int, outputs: int, frames: int, random: np.random.Generator) -> np.ndarray:
    """Slow chaotic signals, z-scored, by frame, recording and output."""
    units = max(RESERVOIR_UNITS, outputs)
    spread = RESERVOIR_GAIN / np.sqrt(RESERVOIR_DENSITY * units)
    coupling = sparse.block_diag(
        [
            sparse.random_array(
                (units, units),
                density=RESERVOIR_DENSITY,
                rng=random,
                data_sampler=lambda size: random.normal(0, spread, size),
            )
            for _ in range(count)
        ],
        format="csr",
    )
    state = 0.1 * random.standard_normal(count * units)
    signal = np.empty((frames, count, outputs), np.float32)
    for frame in signal:
        state += RESERVOIR_STEP * (coupling @ np.tanh(state) - state)
        frame[:] = state.reshape(count, units)[:, :outputs]
    signal -= signal.mean(axis=0)
    signal /= signal.std(axis=0)
    return signal


def _feedback(
    count: int, size: int, outputs: int, random: np.random.Generator
) -> Callable[[np.ndarray], np.ndarray]:
    """A small random network of the state, a different one in each recording."""
    widths = [size, *[FEEDBACK_WIDTH] * FEEDBACK_LAYERS, outputs]
    *hidden, last = (
        random.normal(0, inward**-0.5, (count, inward, outward))
        for inward, outward in pairwise(widths)
    )

    def respond(state: np.ndarray) -> np.ndarray:
        signal = state[:, None]
        for layer in hidden:
            signal = np.abs(signal @ layer)
            signal /= np.sqrt(np.square(signal).mean(axis=2, keepdims=True)) + 1e-12
        return np.tanh(signal @ last)[:, 0]

    return respond
