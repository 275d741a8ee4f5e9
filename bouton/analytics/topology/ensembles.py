"""Surveys of many networks: the same one at several thresholds, and random ones like it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from bouton.analytics.parallel import spread
from bouton.analytics.rewiring import swapped
from bouton.analytics.topology.network import Network, directed
from bouton.analytics.topology.surveys import Survey, survey
from bouton.errors import InputError


@dataclass(frozen=True)
class Contrast:
    """One figure of a network beside the same figure of random networks."""

    measure: str
    """`cliques` or `betti`."""
    order: int
    observed: int
    random: list[int]

    @property
    def varies(self) -> bool:
        return any(number != self.observed for number in self.random)

    @property
    def mean(self) -> float:
        return sum(self.random) / len(self.random)

    @property
    def deviation(self) -> float | None:
        """The sample standard deviation, given two networks or more."""
        differences = np.array([number - self.random[0] for number in self.random], np.float64)
        return float(differences.std(ddof=1)) if len(self.random) > 1 else None

    @property
    def z(self) -> float | None:
        return (self.observed - self.mean) / self.deviation if self.deviation else None

    @property
    def p(self) -> float:
        """Two-sided: twice the smaller share at or beyond the observed figure, itself included."""
        above = sum(number >= self.observed for number in self.random)
        below = sum(number <= self.observed for number in self.random)
        return min(1.0, 2 * (min(above, below) + 1) / (len(self.random) + 1))


def sweep(
    network: Network, thresholds: Sequence[float], max_order: int | None = None
) -> list[Survey]:
    """Survey a network at each of several least weights.

    Parameters
    ----------
    network
        A network from `directed` or `undirected`.
    thresholds
        The least weights of arcs. Arcs are dropped before direction is.
    max_order
        As in `survey`.

    Returns
    -------
    list of Survey
        One for each threshold.

    Examples
    --------
    >>> from bouton.analytics.topology import undirected
    >>> square = undirected(4, [0, 1, 2, 3], [1, 2, 3, 0], [5, 5, 5, 1])
    >>> [each.betti for each in sweep(square, [1, 2])]
    [[1, 1], [1, 0]]
    """
    return spread(partial(_at_threshold, network, max_order), thresholds, "Thresholds")


def rewired(network: Network, random: np.random.Generator) -> Network:
    """Make a random network with the same degrees, or in- and out-degrees, by swapping edge ends.

    Parameters
    ----------
    network
        A network from `directed` or `undirected`.
    random
        The source of random numbers.

    Returns
    -------
    Network
        Its weights are all 1.

    Examples
    --------
    >>> from bouton.analytics.topology import undirected
    >>> square = undirected(4, [0, 1, 2, 3], [1, 2, 3, 0], [5, 5, 5, 1])
    >>> np.bincount(rewired(square, np.random.default_rng(0)).edges.ravel()).tolist()
    [2, 2, 2, 2]
    """
    edges = swapped(network.size, network.edges, random, directed=network.is_directed)
    arcs = directed(network.size, edges[:, 0], edges[:, 1])
    return arcs if network.is_directed else arcs.without_direction()


def random_surveys(
    network: Network, number: int, seed: int = 0, max_order: int | None = None
) -> list[Survey]:
    """Survey random networks with the same degrees, each `rewired` from `network`.

    Parameters
    ----------
    network
        A network from `directed` or `undirected`.
    number, seed
        How many random networks, and their seed.
    max_order
        As in `survey`.

    Returns
    -------
    list of Survey
        One for each random network.

    Examples
    --------
    >>> from bouton.analytics.topology import undirected
    >>> square = undirected(4, [0, 1, 2, 3], [1, 2, 3, 0], [5, 5, 5, 1])
    >>> [each.betti for each in random_surveys(square, 2)]
    [[1, 1], [1, 1]]
    """
    if number < 0 or seed < 0:
        raise InputError("The number of random networks and the seed must be 0 or more.")
    seeds = np.random.SeedSequence(seed).spawn(number)
    return spread(partial(_at_random, network, max_order), seeds, "Random networks")


def contrasts(observed: Survey, random: Sequence[Survey]) -> list[Contrast]:
    """Compare the figures of a network with those of random ones.

    Parameters
    ----------
    observed, random
        The surveys of the network and of the random ones.

    Returns
    -------
    list of Contrast
        One for each measure and order that is known for all the networks, and has a clique in any.

    Examples
    --------
    >>> from bouton.analytics.topology import undirected
    >>> square = undirected(4, [0, 1, 2, 3], [1, 2, 3, 0], [5, 5, 5, 1])
    >>> contrasts(survey(square), random_surveys(square, 2))[0].p
    1.0
    """
    surveys, found = [observed, *random], []
    for measure in ("cliques", "betti") if random else ():
        lists = [getattr(each, measure) for each in surveys]
        cut = [
            len(numbers)
            for each, numbers in zip(surveys, lists, strict=True)
            if not getattr(each, f"all_{measure}")
        ]
        for order in range(min(cut, default=max(map(len, lists)))):
            first, *rest = (numbers[order] if order < len(numbers) else 0 for numbers in lists)
            found.append(Contrast(measure, order, first, rest))
    return found


def _at_threshold(network: Network, max_order: int | None, threshold: float) -> Survey:
    return survey(network.at_least(threshold), max_order)


def _at_random(network: Network, max_order: int | None, seed: np.random.SeedSequence) -> Survey:
    return survey(rewired(network, np.random.default_rng(seed)), max_order)
