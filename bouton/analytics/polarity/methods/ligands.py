"""Which transmitters a learned rule may join to which receptors."""

import numpy as np

from bouton.analytics.polarity.expression import Expression
from bouton.subgraph import Wiring

_STANDARD_ERRORS = 4  # about one false finding in 15,000 pairs


def learnable(expression: Expression, measured: Wiring, unexplained: np.ndarray) -> np.ndarray:
    """Transmitters × receptors: true where a rule may be learned.

    A receptor responds to its known ligands, or to any transmitter if none is known. Another
    transmitter is allowed if, among its measured connections, the receptor's presence is clearly
    correlated with `unexplained`: each measured sign less the sign that the rules give.
    """
    ligands = (expression.rules != 0) | expression.ligands
    allowed = ligands | ~ligands.any(axis=0)
    for transmitter, levels in enumerate(expression.releases.T):
        sent = levels[measured.pre] > 0
        if (count := np.count_nonzero(sent)) < _STANDARD_ERRORS**2:
            continue
        present = expression.expresses[measured.post[sent]] > 0
        residual = unexplained[sent] - unexplained[sent].mean()
        spread = residual.std() * present.std(axis=0) * np.sqrt(count)
        allowed[transmitter] |= np.abs(residual @ present) > _STANDARD_ERRORS * spread + 1e-9
    return allowed
