"""What a recovery returns."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from bouton.analytics.recovery.agreement import Agreement
from bouton.analytics.recovery.identifiability import Identifiability
from bouton.analytics.recovery.recordings import Use
from bouton.notebook import Shown

SHOWN = 12


@dataclass(frozen=True, repr=False)
class Recovery(Shown):
    """Recovered connectivity. In each matrix, `[i, j]` is from `names[j]` to `names[i]`."""

    names: list[str]
    weights: np.ndarray
    """NaN for a pair that was never seen together."""
    stability: np.ndarray
    """The share of the five fits, each without some recordings, that kept the weight's sign."""
    together: np.ndarray
    """The number of recordings that saw both."""
    correlation: np.ndarray
    anatomy: np.ndarray
    """NaN where the anatomy lacks either neuron."""
    generators: np.ndarray
    """Whether each neuron's variance marks it as a likely central pattern generator."""
    identifiability: Identifiability
    agreement: Agreement | None
    """Of the estimate made without the anatomy, even if `weights` had it as a prior."""
    method: str
    settings: dict[str, Any]
    """What was given or chosen."""
    uses: list[Use]
    rate: float | None
    simulated: bool
    notes: list[str]

    @property
    def recordings(self) -> int:
        return sum(bool(use.neurons) for use in self.uses)

    @property
    def withheld(self) -> bool:
        """Whether the default estimator's weights are kept out of `table`, and so of the graph."""
        return self.method == "auto" and self.identifiability.verdict == "unsupported"

    @property
    def edges(self) -> np.ndarray:
        return (np.nan_to_num(self.weights) != 0) & (not self.withheld)

    @property
    def table(self) -> pd.DataFrame:
        """A row a recovered edge, the strongest first."""
        post, pre = np.nonzero(self.edges)
        order = np.argsort(-np.abs(self.weights[post, pre]), kind="stable")
        post, pre, names = post[order], pre[order], pd.array(self.names, dtype="str")
        columns = {
            "weight": self.weights,
            "recordings": self.together,
            "stability": self.stability,
            "correlation": self.correlation,
            "anatomy": self.anatomy,
        }
        values = {name: matrix[post, pre] for name, matrix in columns.items()}
        return pd.DataFrame({"pre": names[pre], "post": names[post], **values})

    def tables(self) -> dict[str, pd.DataFrame]:
        names = pd.array(self.names, dtype="str")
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
            "neurons": pd.DataFrame(neurons),
            "unseen": pd.DataFrame({"first": names[first], "second": names[second]}),
        }

    def summary(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "simulated": self.simulated,
            "recordings": self.recordings,
            "neurons": len(self.names),
            "rate": self.rate,
            "edges": int(self.edges.sum()),
            "settings": self.settings,
            **asdict(self.identifiability),
            "agreement": asdict(self.agreement) if self.agreement else None,
            "generators": [self.names[index] for index in np.flatnonzero(self.generators)],
            "notes": self.notes,
        }

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        found = self.identifiability
        kind = "simulated " * self.simulated + (
            "recordings" if self.recordings > 1 else "recording"
        )
        yield (
            f"{self.edges.sum():,} edges among {len(self.names):,} neurons, "
            f"from {self.recordings:,} {kind}."
        )
        yield found.reason + " No edges are reported." * self.withheld
        settings = (
            f"{name.replace('_', ' ')} {f'{value:g}' if isinstance(value, float) else value}"
            for name, value in self.settings.items()
            if value is not None
        )
        yield f"\nMethod            {self.method}: {', '.join(settings)}"
        change = "less" if found.held_out_gain >= 0 else "more"
        yield (
            f"Held-out error    {abs(found.held_out_gain):.1%} {change} than with no connections"
        )
        yield (
            f"Never together    {found.unseen_pairs:,} of {found.pairs:,} pairs"
            + ", whose weights are unknown, not zero" * bool(found.unseen_pairs)
        )
        number = found.condition_number
        yield (
            f"Pooled covariance {f'condition number {number:,.0f}' if number else 'singular'}"
            + f", indefinite (least eigenvalue {found.least_eigenvalue:.2g})"
            * bool(found.negative_eigenvalues)
        )
        yield (
            f"Record next       {_listed(found.record_next)}"
            + f" (unseen pairs covered: {found.newly_seen_pairs:,})" * bool(found.newly_seen_pairs)
        )
        if match := self.agreement:
            yield f"\nAgainst the anatomy, on {match.pairs:,} ordered pairs:"
            yield f"{'':18}AUROC  Precision"
            for label, auroc, precision in (
                ("Recovered", match.auroc, match.precision),
                ("Plain correlation", match.correlation_auroc, match.correlation_precision),
                ("Chance", 0.5, match.chance),
            ):
                shown = "-" if precision is None else f"{precision:.2f}"
                yield f"{label:18}{auroc:5.2f}  {shown:>9}"
            if self.settings["prior"] != "none":
                yield "These figures are of the estimate without the prior."
        if self.notes:
            yield "\n" + "\n".join(self.notes[:SHOWN])
        if self.notes[SHOWN:]:
            yield f"{len(self.notes) - SHOWN:,} more notes are in --json."


def _listed(names: list[str]) -> str:
    return ", ".join(names[:SHOWN]) + f" and {len(names) - SHOWN:,} more" * (len(names) > SHOWN)
