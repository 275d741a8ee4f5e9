"""The default estimator. Every choice in it is made from the traces, never from true weights."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from bouton.analytics.parallel import spread
from bouton.analytics.recovery.activations import Activation
from bouton.analytics.recovery.drives import spectrum
from bouton.analytics.recovery.drives.controls import Controls, run_controls
from bouton.analytics.recovery.drives.descent import fit_path, residuals
from bouton.analytics.recovery.drives.design import Design, Observation, design
from bouton.analytics.recovery.drives.moments import POLES, Moments, moments
from bouton.analytics.recovery.holdout import FOLDS, Estimate, convincing, fold_of, parts
from bouton.analytics.recovery.method import Method, Prior
from bouton.analytics.recovery.recordings import Block, Pool
from bouton.errors import TooLargeError
from bouton.memory import free_memory

CANDIDATES: tuple[Activation, ...] = ("tanh", "identity", "relu")
"""A sigmoid is left out: under noise it wins by inflating the weights."""
PENALTIES = (32, 16, 11, 8, 5.6, 4, 2.8, 2)
PROBING_PENALTIES = (np.inf, 11, 5.6, 2.8)
MARGIN = 0.05
"""In heavy noise a bend is hard to tell from a line: a rival must gain this share more."""
HEAVY_NOISE = 0.3
"""In a state. With less noise, φ's bend must show in the traces to be believed."""
DISCOUNTS = (1, 0.5, 0.25, 0.125)
"""What a soft prior may multiply the penalty by, on an anatomical connection."""
PROBED_TARGETS = 48
"""Settings and controls are judged on the inputs of this many neurons, the most recorded."""
TARGETS_A_PIECE = 100


@dataclass(frozen=True)
class Rules:
    """Which weights may be nonzero, and how much each is penalised."""

    penalty_factor: np.ndarray
    """A multiple of the penalty for each weight; infinite where it must be zero."""
    penalties: tuple[float, ...]
    """From high to low."""
    signed: bool


@dataclass(frozen=True)
class Trial:
    """Held-out losses of one design and one set of rules, at their best penalty."""

    losses: np.ndarray
    """By block."""
    gain: float
    """Over the highest penalty."""
    rules: Rules
    """With penalties down to the best."""

    @property
    def loss(self) -> float:
        return float(self.losses.sum())


class Estimator:
    """Choose the observation model on a sample of targets, then fit all of them."""

    def __init__(self, pool: Pool, method: Method) -> None:
        self.size = len(pool.names)
        self.blocks = parts(pool.blocks)
        _check_memory(self.blocks, self.size)
        self.rules = _rules(pool, PENALTIES, method.signed)
        self.probed = pool.most_recorded(PROBED_TARGETS)
        power = spectrum.spectra(pool.blocks)
        self.blur = spectrum.blur(power) if method.blur is None else method.blur
        self.ceiling = spectrum.noise_ceiling(power)
        self._moments: tuple[Activation, list[Moments]] | None = None
        self._probes: dict[Observation, Trial] = {}
        activations = (method.activation,) if method.activation else CANDIDATES
        self.observation = self._choose(activations, method.noise)
        self.design, self.trial = self._refine()

    def estimate(self, prior: Prior = "none", wired: np.ndarray | None = None) -> Estimate:
        """Fit every target. With a prior, `wired` marks the weights that the anatomy allows."""
        trial, discount = self.trial, None
        if prior == "mask" and wired is not None:
            trial = _trial(self._sample(), self._rules_with_prior(wired, 1, np.inf))
        if prior == "soft" and wired is not None:
            trials = {
                d: _trial(self._sample(), self._rules_with_prior(wired, d, 1)) for d in DISCOUNTS
            }
            discount, trial = min(trials.items(), key=lambda item: item[1].loss)
        weights, folds, losses = _fit_all(self.design, trial.rules, held_out=True)
        baseline = _fit_all(self.design, _unconnected(trial.rules), held_out=True)[2]
        settings = {
            "activation": self.observation.activation,
            "blur": self.observation.blur,
            "noise": self.observation.noise,
            "penalty": trial.rules.penalties[-1],
            "discount": discount,
        }
        between = 1 - np.eye(self.size)
        values = self.design.steps.sum(axis=0)
        return Estimate(weights * between, folds * between, baseline - losses, values, settings)

    def _choose(self, activations: tuple[Activation, ...], noise: float | None) -> Observation:
        """Stay with the first activation unless another predicts convincingly better."""

        def tuned(activation: Activation) -> Observation:
            observation = Observation(activation, self.blur, noise or 0.0)
            return self._best_form(
                self._with_best_noise(observation) if noise is None else observation
            )

        first = tuned(activations[0])
        others = [self._best_form(replace(first, activation=each)) for each in activations]
        best = min(others, key=self._loss)
        ahead = self._loss(first) - self._loss(best) > MARGIN * self._probe(first).gain
        return tuned(best.activation) if ahead and self._beats(best, first) else first

    def _best_form(self, observation: Observation) -> Observation:
        """In heavy noise, try predicting φ(state) from the noisy state itself."""
        if observation.activation == "identity" or np.linalg.norm(observation.undone) < HEAVY_NOISE:
            return observation
        return min((replace(observation, linear=each) for each in (False, True)), key=self._loss)

    def _loss(self, observation: Observation) -> float:
        return self._probe(observation).loss

    def _beats(self, challenger: Observation, holder: Observation) -> bool:
        return convincing(self._probe(holder).losses - self._probe(challenger).losses)

    def _with_best_noise(self, clean: Observation) -> Observation:
        """Noise shows in how an input's effect changes with its variance, between recordings."""

        def noisy(share: float) -> Observation:
            return replace(clean, noise=float(f"{(share * self.ceiling) ** 0.5:.3g}"))

        if not self._beats(noisy(0.1), clean):
            return clean
        from scipy.optimize import minimize_scalar

        search = {"bounds": (0, 1), "options": {"xatol": 0.03, "maxiter": 7}}
        best = noisy(minimize_scalar(lambda share: self._loss(noisy(share)), **search).x)
        return best if self._beats(best, clean) else clean

    def _refine(self) -> tuple[Design, Trial]:
        """Fit once, then use those weights to predict the hidden neurons better, if that helps."""
        everyone = np.arange(self.size)
        first = _trial(self._design(self.observation, self.probed), self.rules)
        weights = _fit_all(self._design(self.observation, everyone), first.rules, held_out=False)[0]
        through: np.ndarray | None = weights.astype(np.float32)
        second = _trial(self._design(self.observation, self.probed, through), self.rules)
        if second.loss >= first.loss:
            second, through = first, None
        return self._design(self.observation, everyone, through), second

    def _probe(self, observation: Observation) -> Trial:
        """How well an observation model predicts the sample of targets. Each is tried once."""
        if observation not in self._probes:
            rules = replace(self.rules, penalties=PROBING_PENALTIES)
            self._probes[observation] = _trial(self._design(observation, self.probed), rules)
        return self._probes[observation]

    def _design(
        self, observation: Observation, targets: np.ndarray, weights: np.ndarray | None = None
    ) -> Design:
        """The regression for these targets. Only the latest activation's moments are kept."""
        activation = observation.regressor
        if self._moments is None or self._moments[0] != activation:
            self._moments = None
            self._moments = (
                activation,
                [moments(each, activation, self.blur) for each in self.blocks],
            )
        return design(self._moments[1], self.size, observation, targets, weights)

    def _sample(self) -> Design:
        return self.design.part(self.probed)

    def _rules_with_prior(self, wired: np.ndarray, inside: float, outside: float) -> Rules:
        """Multiply the penalty by `inside` on anatomical connections, and `outside` elsewhere."""
        factor = np.where(wired, inside, outside)
        np.fill_diagonal(factor, 1)
        return replace(self.rules, penalty_factor=self.rules.penalty_factor * factor)


def controls(pool: Pool, observation: Observation, *, signed: bool, rough: bool) -> Controls:
    """Fit the most recorded neurons' inputs to the traces, and in the same way to each control."""
    size, targets = len(pool.names), pool.most_recorded(PROBED_TARGETS)
    blocks, rules = parts(pool.blocks), _rules(pool, PROBING_PENALTIES[1:], signed)
    _check_memory(blocks, size)

    def held_out_gains(traces: list[Block]) -> tuple[np.ndarray, np.ndarray]:
        filtered = [moments(each, observation.regressor, observation.blur) for each in traces]
        regression = design(filtered, size, observation, targets)
        connected = _trial(regression, rules)
        baseline = _trial(regression, _unconnected(connected.rules))
        return baseline.losses - connected.losses, regression.steps.sum(axis=0)

    return run_controls(blocks, held_out_gains, rough=rough)


def _rules(pool: Pool, penalties: tuple[float, ...], signed: bool) -> Rules:
    """Allow a weight for every pair that was seen together."""
    return Rules(np.where(pool.together > 0, 1, np.inf), penalties, signed)


def _unconnected(rules: Rules) -> Rules:
    """Allow each neuron only a weight on itself, at the last of the penalties."""
    return Rules(
        np.where(np.eye(len(rules.penalty_factor)), 1, np.inf), rules.penalties[-1:], False
    )


def _check_memory(blocks: list[Block], size: int) -> None:
    """Each block and filter has three matrices over all neurons, and three over its own."""
    needed = 4 * 3 * len(POLES) * sum(size**2 + len(block.seen) ** 2 for block in blocks)
    if needed > (free := free_memory()):
        raise TooLargeError(
            f"{len(blocks):,} recordings of {size:,} neurons need about {needed / 1e9:,.1f} GB, "
            f"and {free / 1e9:,.1f} GB is free. Choose fewer with `recordings`, `types` or `names`."
        )


def _trial(design: Design, rules: Rules) -> Trial:
    """Cross-validate each penalty, and keep the best."""
    losses = _fit(rules, True, design)[2]
    best = int(losses.sum(axis=1).argmin())
    gain = float((losses[0] - losses[best]).sum())
    return Trial(losses[best], gain, replace(rules, penalties=rules.penalties[: best + 1]))


def _fit_all(
    design: Design, rules: Rules, *, held_out: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """At the last penalty: the weights, those fitted without each fold, and the held-out losses."""
    starts = range(0, len(design.targets), TARGETS_A_PIECE)
    pieces = [design.part(slice(start, start + TARGETS_A_PIECE)) for start in starts]
    fitted = spread(partial(_fit, rules, held_out), pieces, "Fitting each neuron's inputs")
    weights, folds, losses = zip(*fitted, strict=True)
    return np.vstack(weights), np.hstack(folds), np.sum(losses, axis=0)[-1]


def _fit(rules: Rules, held_out: bool, design: Design) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """As `_fit_all` for some targets, with the losses at every penalty."""
    gram = design.gram
    count, size = gram.shape[1:3]
    diagonal = np.einsum("fkii->fki", gram).copy()
    weights = np.zeros((len(design.targets), size))
    folds = np.zeros((FOLDS, *weights.shape), np.float32)
    losses = np.zeros((len(rules.penalties), count))
    for row, target in enumerate(design.targets):
        steps, rows = design.steps[row], (design.cross[row], design.own[row], design.variance[row])
        curvature = diagonal - np.square(design.own[row])
        penalties = np.outer(rules.penalties, rules.penalty_factor[target])
        # A neuron's weight on itself is its leak, which cannot be negative.
        signed = rules.signed & (np.arange(size) != target)
        weights[row] = fit_path(gram, curvature, *rows, steps, penalties, signed)[-1]
        for fold in range(FOLDS if held_out else 0):
            tested = steps * (fold_of(count) == fold)
            path = fit_path(gram, curvature, *rows, steps - tested, penalties, signed)
            folds[fold, row] = path[-1]
            for level, fitted in enumerate(path):
                losses[level] += tested * np.log(residuals(gram, *rows, tested, fitted)[0])
    return weights, folds, losses
