"""What a recovery returns."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from bouton.analytics.recovery.agreement import Agreement
from bouton.analytics.recovery.coupling.estimator import Coupling
from bouton.analytics.recovery.description import describe
from bouton.analytics.recovery.identifiability import Identifiability
from bouton.analytics.recovery.recordings import Use
from bouton.frames import as_text
from bouton.notebook import Shown


@dataclass(frozen=True, repr=False)
class Recovery(Shown):
    """Connectivity from activity: undirected `coupling`, and directed edges in `table`.

    In each directed matrix, `[i, j]` is from `names[j]` to `names[i]`.
    """

    names: list[str]
    undirected: Coupling
    """The coupling, as matrices."""
    weights: np.ndarray
    """The directed weights, even if withheld. NaN for a pair that was never seen together."""
    stability: np.ndarray
    """The share of the five fits, each without some recordings, that kept the weight's sign."""
    together: np.ndarray
    """The number of recordings that saw both."""
    correlation: np.ndarray
    anatomy: np.ndarray
    """NaN where the anatomy lacks either neuron."""
    undirected_anatomy: np.ndarray
    """For each pair, its connections in both directions and its gap junctions."""
    generators: np.ndarray
    """Whether each neuron's variance marks it as a likely central pattern generator. None does if
    the directed weights are withheld, since the model then does not describe the traces."""
    identifiability: Identifiability
    agreement: Agreement | None
    """Of the directed weights found without the anatomy, even if `weights` had it as a prior."""
    coupling_agreement: Agreement | None
    """Of the coupling, with connections of any kind and direction."""
    method: str
    settings: dict[str, Any]
    """What was given or chosen for the directed weights."""
    uses: list[Use]
    rate: float | None
    simulated: bool
    notes: list[str]

    @property
    def recordings(self) -> int:
        """The number of recordings that could be used."""
        return sum(bool(use.neurons) for use in self.uses)

    @property
    def withheld(self) -> bool:
        """Whether the directed weights are kept out of `table`, and so out of the graph.

        The paper's estimate is there to be compared with, so only the controls withhold it.
        """
        if self.method == "paper":
            return not self.identifiability.controls.passed
        return self.identifiability.verdict == "unsupported"

    @property
    def edges(self) -> np.ndarray:
        """Which directed weights are reported."""
        return (np.nan_to_num(self.weights) != 0) & (not self.withheld)

    @property
    def table(self) -> pd.DataFrame:
        """A row a directed edge, the strongest first."""
        post, pre = np.nonzero(self.edges)
        order = np.argsort(-np.abs(self.weights[post, pre]), kind="stable")
        post, pre, names = post[order], pre[order], as_text(self.names).array
        columns = {
            "weight": self.weights,
            "recordings": self.together,
            "stability": self.stability,
            "correlation": self.correlation,
            "anatomy": self.anatomy,
        }
        values = {name: matrix[post, pre] for name, matrix in columns.items()}
        return pd.DataFrame({"pre": names[pre], "post": names[post], **values})

    @property
    def coupling(self) -> pd.DataFrame:
        """A row for each pair seen together, the strongest first. It has no direction: `pre` is
        just the earlier name.
        """
        found = self.undirected
        first, second = np.nonzero(np.triu(~np.isnan(found.strength)))
        order = np.argsort(-found.strength[first, second], kind="stable")
        first, second, names = first[order], second[order], as_text(self.names).array
        columns = {
            "strength": found.strength,
            "standard_error": found.standard_error,
            "q_value": found.q_value,
            "reliable": found.reliable,
            "recordings": self.together,
            "mirrored": found.mirrored,
            "correlation": self.correlation,
            "anatomy": self.undirected_anatomy,
        }
        values = {name: matrix[first, second] for name, matrix in columns.items()}
        return pd.DataFrame({"pre": names[first], "post": names[second], **values})

    def tables(self) -> dict[str, pd.DataFrame]:
        """`drives`, `coupling`, a row for each of the `neurons`, and the `unseen` pairs."""
        names = as_text(self.names).array
        first, second = np.nonzero(np.triu(self.together == 0))
        neurons = {
            "name": names,
            "recordings": np.diag(self.together),
            "unseen_partners": (self.together == 0).sum(axis=1),
            "generator": self.generators,
            "record_next": np.isin(self.names, self.identifiability.record_next),
        }
        return {
            "drives": self.table,
            "coupling": self.coupling,
            "neurons": pd.DataFrame(neurons),
            "unseen": pd.DataFrame({"first": names[first], "second": names[second]}),
        }

    def summary(self) -> dict[str, Any]:
        """The figures as plain values. Those outside `coupling` are of the directed weights."""
        coupling, match = self.undirected, self.coupling_agreement
        return {
            "method": self.method,
            "simulated": self.simulated,
            "recordings": self.recordings,
            "animals": coupling.animals,
            "neurons": len(self.names),
            "rate": self.rate,
            "coupling": {
                "pairs": int((~np.isnan(coupling.strength)).sum()) // 2,
                "reliable": int(coupling.reliable.sum()) // 2,
                "mirrored": int(coupling.mirrored.sum()) // 2,
                "held_out_variance": coupling.held_out_variance,
                "settings": asdict(coupling.settings),
                "agreement": asdict(match) if match else None,
            },
            "withheld": self.withheld,
            "edges": int(self.edges.sum()),
            "settings": self.settings,
            **asdict(self.identifiability),
            "agreement": asdict(self.agreement) if self.agreement else None,
            "generators": [self.names[index] for index in np.flatnonzero(self.generators)],
            "notes": self.notes,
        }

    def __str__(self) -> str:
        return describe(self)
