"""Questions: analyses that leave the workspace alone unless they are saved under a name."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from bouton.errors import InputError
from bouton.graph.elements import Element, OnCells
from bouton.selector import Selector

RESERVED = {"name", "bodyId", "type", "instance", "side", "kind"}
RESERVED |= {"pre", "post", "upstream", "downstream", "predictedNt"}
"""Properties of cells that bouton reads, whether or not a source has given them yet."""


@dataclass(frozen=True, kw_only=True)
class Question(Selector):
    """A job whose `Parameters` derive from this is a question, and gets `--out` too."""

    save: str | None = None
    """Keep the answer under this name: in the graph, bouton.toml and the report, and current."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.save in RESERVED:
            raise InputError(
                f"Cells have a property {self.save} of their own. Choose another name."
            )
        if self.save is not None and not (self.save.strip() and self.save.isprintable()):
            raise InputError(f"save needs a name, such as looming, not {self.save!r}.")


def slot(parameters: Question) -> str:
    """A saved question replaces the earlier one of its name."""
    if parameters.save is None:
        raise InputError('A question in bouton.toml needs a name: add save = "NAME" to it.')
    return parameters.save


def on_cells(
    table: pd.DataFrame, parameters: Question, endings: Mapping[str, str]
) -> list[Element]:
    """Save columns as properties of cells, each under the saved name and the column's ending."""
    saved = {f"{parameters.save}{end}": table[key] for key, end in endings.items() if key in table}
    return [OnCells(pd.DataFrame({"name": table["name"]} | saved))] if len(table) else []
