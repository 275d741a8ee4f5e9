"""How far each score is from what a random network, or random expression, would give."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from bouton.analytics.parallel import spread
from bouton.analytics.polarity.expression import Expression
from bouton.analytics.polarity.methods.models import Model
from bouton.subgraph import Wiring

Draw = Callable[[np.random.Generator], np.ndarray]
"""One random outcome: a score for each connection."""

_PIECES = 8


def z_scores(scores: np.ndarray, draw: Draw, draws: int, seed: int) -> np.ndarray:
    """`(score - mean) / sd` over the draws, or NaN where they never vary."""
    seeds = np.random.SeedSequence(seed).spawn(draws)
    pieces = [seeds[start::_PIECES] for start in range(min(draws, _PIECES))]
    total, squares = reduce(np.add, spread(partial(_moments, scores, draw), pieces, "Random draws"))
    variance = (squares - total**2 / draws) / (draws - 1)
    varies = variance > 1e-12 * squares / draws
    return -total / draws / np.sqrt(np.where(varies, variance, np.nan))


def _moments(scores: np.ndarray, draw: Draw, seeds: list[np.random.SeedSequence]) -> np.ndarray:
    sums = np.zeros((2, len(scores)))
    for seed in seeds:
        difference = draw(np.random.default_rng(seed)) - scores
        sums += difference, difference**2
    return sums


def with_same_degrees(
    model: Model, wiring: Wiring, signs: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """The scores after learning from a random network with the same signed degrees."""
    known = signs != 0
    moved = rewire(wiring.select(known), signs[known], random)
    real = wiring.pre * np.int64(wiring.size) + wiring.post
    pairs = np.union1d(real, moved)
    place = np.searchsorted(pairs, real)
    weight, random_signs = np.zeros(len(pairs)), np.zeros(len(pairs), np.int8)
    weight[place] = wiring.weight
    random_signs[np.searchsorted(pairs, moved)] = signs[known]
    return model(Wiring(wiring.size, *np.divmod(pairs, wiring.size), weight), random_signs)[place]


def rewire(known: Wiring, signs: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Swap targets between connections of one sign. Returns `pre * size + post` for each."""
    from bouton.analytics.rewiring import swapped

    arcs = np.column_stack([known.pre, known.post])
    pre, post = swapped(known.size, arcs, random, directed=True, kinds=signs, loops=True).T
    return pre * np.int64(known.size) + post


def with_shuffled_expression(
    model: Model, wiring: Wiring, signs: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """The scores after cells trade their transmitters and, separately, their receptors."""
    assert model.expression
    shuffled = shuffle(model.expression, random)
    if model.method == "cm":
        return shuffled.score(wiring, shuffled.rules)
    return replace(model, expression=shuffled)(wiring, signs)


def shuffle(expression: Expression, random: np.random.Generator) -> Expression:
    """Permute whole profiles among the cells that have one."""

    def permuted(levels: np.ndarray) -> np.ndarray:
        cells = np.flatnonzero(levels.any(axis=1))
        result = levels.copy()
        result[cells] = levels[random.permutation(cells)]
        return result

    return replace(
        expression, releases=permuted(expression.releases), expresses=permuted(expression.expresses)
    )
