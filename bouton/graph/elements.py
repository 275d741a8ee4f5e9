"""What an analysis wants the graph to hold. bouton writes the difference from what is there.

In every table a missing value means that the property is absent. A column holds text, numbers,
booleans or lists of one of those. Long columns of names are best given as categoricals.
"""

from dataclasses import dataclass

import pandas as pd

from bouton.graph.element_types import NAMED


@dataclass(frozen=True)
class Nodes:
    """Result nodes, each linked to its run by :FromRun.

    The text column `key` identifies a node among all of its label, from one run to the next, so
    that people's notes stay with the right one. The other columns are properties.
    """

    label: str
    table: pd.DataFrame

    def __post_init__(self) -> None:
        if self.label in (*NAMED, "Neuron"):  # a later run would delete them
            raise ValueError(f":{self.label} belongs to the sources. Use OnCells, or Links.")


@dataclass(frozen=True)
class Links:
    """Relationships, at most one for each pair of `start` and `end`.

    Those two columns hold the `key` of a result node, or the `name` of a :Segment, :Transmitter,
    :Receptor or :Recording. The other columns are properties. If neither end is a result node,
    the table replaces every relationship of the type.
    """

    type: str
    start: str
    end: str
    table: pd.DataFrame


@dataclass(frozen=True)
class OnConnections:
    """Properties of existing :ConnectsTo, found by the names in the columns `start` and `end`.

    The other columns are properties, which are removed from every connection that has no row.
    """

    table: pd.DataFrame


@dataclass(frozen=True)
class OnCells:
    """Properties of existing cells, found by the column `name`.

    The other columns are properties, which are removed from every cell that has no row.
    """

    table: pd.DataFrame


Element = Nodes | Links | OnConnections | OnCells
