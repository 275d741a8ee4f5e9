"""What cells release and express, and the connectome model (CM) that applies rules to it."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd

from bouton.analytics.polarity.products import dots, round_scores
from bouton.errors import InputError
from bouton.subgraph import Wiring

CLASSES = ("known", "complex", "unknown")
LEFT_OUT, KNOWN, COMPLEX, UNKNOWN = -1, 0, 1, 2


@dataclass(frozen=True)
class Expression:
    """Levels of transmitters and receptors, and the rules between them."""

    releases: np.ndarray
    """X: cells × transmitters."""
    expresses: np.ndarray
    """Y: cells × receptors."""
    rules: np.ndarray
    """O: transmitters × receptors, each 1, -1, or 0 for no rule."""
    transmitters: tuple[str, ...]
    receptors: tuple[str, ...]
    ligands: np.ndarray | None = None
    """Transmitters × receptors: true where one is known to act on the other.

    Learned rules keep to these. With None, as in the paper, any transmitter may act on any of them.
    """

    def __post_init__(self) -> None:
        cells, names = len(self.releases), (len(self.transmitters), len(self.receptors))
        shapes = self.releases.shape, self.expresses.shape, self.rules.shape
        if shapes != ((cells, names[0]), (cells, names[1]), names):
            raise InputError(
                "Expression needs cells × transmitters, cells × receptors and transmitters × "
                f"receptors, for {names[0]} transmitters and {names[1]} receptors; got {shapes}."
            )
        for levels in self.releases, self.expresses:
            if not (np.isfinite(levels) & (levels >= 0)).all():
                raise InputError("Levels of expression must be finite and not negative.")
        if not np.isin(self.rules, (-1, 0, 1)).all():
            raise InputError("A rule's sign must be 1 or -1, or 0 for no rule.")

    @property
    def senders(self) -> np.ndarray:
        """Whether each cell releases anything."""
        return self.releases.sum(axis=1) > 0

    def score(self, pairs: Wiring, rules: np.ndarray) -> np.ndarray:
        """`X rules Yᵀ` at the pairs."""
        return round_scores(dots(pairs, self.releases, self.expresses @ rules.T))

    def informative(self, measured: Wiring) -> "Expression":
        """Keep the receptors that have a rule, or that a measured sign can teach about."""
        taught = np.unique(measured.post[self.senders[measured.pre]])
        keep = self.rules.any(axis=0) & self.expresses.any(axis=0)
        keep |= self.expresses[taught].any(axis=0)
        return replace(
            self,
            expresses=self.expresses[:, keep],
            rules=self.rules[:, keep],
            receptors=tuple(compress(self.receptors, keep)),
            ligands=None if self.ligands is None else self.ligands[:, keep],
        )

    def releasing(self, assigned: pd.DataFrame, only: np.ndarray) -> "Expression":
        """Add each cell's `assigned` transmitters. The cells marked in `only` have no others."""
        new = [name for name in assigned if name not in self.transmitters and assigned[name].any()]
        transmitters, rows = (*self.transmitters, *new), ((0, len(new)), (0, 0))
        levels = np.pad(self.releases * ~only[:, None], rows[::-1])
        present = assigned.reindex(columns=transmitters, fill_value=False).to_numpy(float)
        return replace(
            self,
            releases=np.where(levels > 0, levels, present),
            rules=np.pad(self.rules, rows),
            transmitters=transmitters,
            ligands=None if self.ligands is None else np.pad(self.ligands, rows),
        )

    def covers(self, pairs: Wiring) -> np.ndarray:
        """Whether each pair has both a transmitter and a receptor."""
        return self.senders[pairs.pre] & (self.expresses.sum(axis=1) > 0)[pairs.post]


def connectome_model(wiring: Wiring, expression: Expression) -> tuple[np.ndarray, np.ndarray]:
    """Add up, for each connection, the rules that match its transmitters and receptors.

    This is the connectome model `X O Yᵀ` of Fenyves et al. 2020, as Harris et al. 2022 write it.

    Parameters
    ----------
    wiring
        The connections.
    expression
        What their cells release and express, and the rules.

    Returns
    -------
    scores : numpy.ndarray
        The sum of the matching rules' signs, each times its two levels.
    classes : numpy.ndarray
        A position in `CLASSES`, or -1 without a transmitter or a receptor.

    Examples
    --------
    >>> wiring = Wiring(2, np.array([0]), np.array([1]), np.ones(1))
    >>> releases, expresses = np.array([[1], [0]]), np.array([[0, 0], [1, 3]])
    >>> cells = Expression(releases, expresses, np.array([[1, -1]]), ("Glu",), ("glr-1", "glc-3"))
    >>> scores, classes = connectome_model(wiring, cells)
    >>> float(scores[0]), CLASSES[classes[0]]
    (-2.0, 'complex')
    """
    excite, inhibit = (
        dots(wiring, expression.releases, expression.expresses @ (expression.rules == sign).T)
        for sign in (1, -1)
    )
    matched = (excite > 0).view(np.int8) + (inhibit > 0)
    classes = np.array([UNKNOWN, KNOWN, COMPLEX], np.int8)[matched]
    classes[~expression.covers(wiring)] = LEFT_OUT
    scores = excite - inhibit
    scores[np.abs(scores) <= 1e-12 * excite] = 0  # levels that cancel but for rounding
    return scores, classes
