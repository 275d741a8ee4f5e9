"""Wiring in memory: `Wiring` numbers its cells, and a `Subgraph` is one that also names them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bouton import notebook
from bouton.errors import InputError

if TYPE_CHECKING:
    import networkx as nx
    from scipy.sparse import csr_array

SIGN_PROPERTIES = ("manualSign", "measuredSign", "sign")
"""The properties that give a connection a sign. An earlier one outranks a later one."""


@dataclass(frozen=True)
class Wiring:
    """Connections among cells that are numbered from 0, as arrays with a value a connection.

    Parameters
    ----------
    size
        The number of cells.
    pre, post
        Each connection's two cells. Connections are distinct, and sorted by `pre`, then `post`.
    weight
        Each connection's weight, usually its number of synapses.

    Examples
    --------
    >>> wiring = Wiring(3, np.array([0, 0, 1]), np.array([1, 2, 2]), np.array([5, 1, 3]))
    >>> wiring.matrix.toarray().tolist()
    [[0, 5, 1], [0, 0, 3], [0, 0, 0]]
    >>> len(wiring.select(wiring.weight > 1))
    2
    """

    size: int
    pre: np.ndarray
    post: np.ndarray
    weight: np.ndarray

    def __post_init__(self) -> None:
        if not len(self.pre) == len(self.post) == len(self.weight):
            raise InputError("pre, post and weight must each have one value a connection.")
        if not len(self):
            return
        pre, post = self.pre, self.post
        if not ((pre[1:] > pre[:-1]) | ((pre[1:] == pre[:-1]) & (post[1:] > post[:-1]))).all():
            raise InputError("Connections must be distinct, and sorted by pre and then by post.")
        if min(pre[0], post.min()) < 0 or max(pre[-1], post.max()) >= self.size:
            raise InputError(f"pre and post must be cell numbers from 0 to {self.size - 1}.")

    def __len__(self) -> int:
        """The number of connections."""
        return len(self.pre)

    @cached_property
    def starts(self) -> np.ndarray:
        """The outputs of cell `i` are the connections from `starts[i]` up to `starts[i + 1]`."""
        cells = np.arange(self.size + 1, dtype=self.pre.dtype)
        return np.searchsorted(self.pre, cells).astype(np.result_type(self.post, np.int32))

    @cached_property
    def matrix(self) -> csr_array:
        """The weights, with a row for each presynaptic cell and a column for each postsynaptic."""
        return self.matrix_of(self.weight).copy()

    def matrix_of(self, values: np.ndarray) -> csr_array:
        """Lay out a value for each connection as `matrix` does. It shares their memory."""
        from scipy.sparse import csr_array

        return csr_array((values, self.post, self.starts), (self.size, self.size))

    def select(self, keep: np.ndarray) -> Wiring:
        """The connections that a mask or ascending numbers pick, among the same cells."""
        return Wiring(self.size, self.pre[keep], self.post[keep], self.weight[keep])


@dataclass(frozen=True, init=False, repr=False)
class Subgraph(Wiring):
    """A part of a connectome: its wiring, with the names and properties of its cells.

    Parameters
    ----------
    cells
        A row a cell, in the order of their names: `name`, `neuron` (whether it is a :Neuron) and
        the properties asked for.
    pre, post, weight
        As in `Wiring`. A cell's number is its row of `cells`.
    properties
        The numeric properties of connections that were asked for, NaN where absent.

    Examples
    --------
    >>> part = worm.subgraph(names=["AVAL", "AVAR", "PVCL"], min_weight=5)
    >>> part.names
    ['AVAL', 'AVAR', 'PVCL']
    >>> bool(part.matrix_of(part.input_shares).sum(axis=0).max() < 1)
    True
    """

    size: int = field(init=False)
    cells: pd.DataFrame
    properties: dict[str, np.ndarray]

    def __init__(
        self,
        cells: pd.DataFrame,
        pre: np.ndarray,
        post: np.ndarray,
        weight: np.ndarray,
        properties: dict[str, np.ndarray] | None = None,
    ) -> None:
        super().__init__(len(cells), pre, post, weight)
        vars(self).update(cells=cells, properties=properties or {})

    @classmethod
    def from_matrix(cls, matrix: Any, names: Sequence[str]) -> Subgraph:
        """Make a subgraph of a square matrix, dense or sparse, in which 0 is no connection.

        Parameters
        ----------
        matrix
            The weights, with a row for each presynaptic cell.
        names
            The cell of each row and column. They keep this order.

        Examples
        --------
        >>> Subgraph.from_matrix([[0, 5], [0, 0]], ["a", "b"]).to_frame()
          pre post  weight
        0   a    b       5
        """
        from scipy.sparse import csr_array

        rows = csr_array(matrix, copy=True)
        if rows.shape != (len(names), len(names)) or len(set(names)) < len(names):
            raise InputError("The matrix must be square, with a different name for each row.")
        rows.sum_duplicates()
        rows.eliminate_zeros()
        entries, cells = rows.tocoo(), pd.DataFrame({"name": list(names), "neuron": True})
        return cls(cells, entries.row, entries.col, entries.data)

    @cached_property
    def names(self) -> list[str]:
        """The cells' names, in the order of the rows and columns of every matrix."""
        return self.cells["name"].tolist()

    @cached_property
    def signs(self) -> np.ndarray:
        """Each connection's sign, 1, -1 or 0 for none: a person's, else measured, else inferred."""
        signs = np.zeros(len(self), np.int8)
        for values in map(self._with("sign").properties.get, reversed(SIGN_PROPERTIES)):
            if values is not None:
                signs[values > 0], signs[values < 0], signs[values == 0] = 1, -1, 0
        return signs

    @cached_property
    def signed_matrix(self) -> csr_array:
        """`matrix`, with each weight times its connection's sign. One with no sign is left out."""
        if len(self) and not self.signs.any():
            del vars(self)["signs"]  # so that they are read again
            raise InputError("None of these connections has a sign. Run `polarity` first.")
        matrix = self.matrix_of(self.weight * self.signs).copy()
        matrix.eliminate_zeros()
        return matrix

    @cached_property
    def input_shares(self) -> np.ndarray:
        """Each connection's weight, as a share of all the chemical input of its postsynaptic cell.

        That input is counted in the whole connectome, whatever was selected. Where the source's
        own total for the cell (`post` or `upstream`) is larger than what is loaded, it is used.
        `matrix_of(input_shares)` lays the shares out as a matrix.
        """
        total = self._with("input_total").cells["input_total"].to_numpy(float)[self.post]
        return np.divide(self.weight, total, out=np.zeros(len(self)), where=total != 0)

    def reading_later(self, read: Callable[[Subgraph, str], Subgraph]) -> Subgraph:
        """Name the function that reads `sign` or `input_total` when one is first needed.

        Either takes about as long to read as the subgraph did, and most uses need neither.
        """
        vars(self)["_read"] = read
        return self

    def _with(self, name: str) -> Subgraph:
        """The same cells and connections, with `sign` or `input_total`."""
        if read := vars(self).get("_read"):
            return read(self, name)
        if name in self.properties or name in self.cells:
            return self
        raise InputError(f"This subgraph was made without {name}, and has no database to ask.")

    def __getstate__(self) -> dict[str, Any]:
        """A copy, such as one sent to another process, leaves the database behind."""
        return {key: value for key, value in vars(self).items() if key != "_read"}

    def to_frame(self) -> pd.DataFrame:
        """A row a connection: `pre`, `post`, `weight` and the properties asked for."""
        names = pd.CategoricalDtype(pd.Index(self.cells["name"]))
        return pd.DataFrame(
            {
                "pre": pd.Categorical.from_codes(self.pre, dtype=names),
                "post": pd.Categorical.from_codes(self.post, dtype=names),
                "weight": self.weight,
                **self.properties,
            }
        )

    def to_networkx(self) -> nx.DiGraph:
        """A directed graph on the cells' names, with the properties of cells and connections."""
        import networkx as nx

        graph = nx.DiGraph()
        graph.add_nodes_from((row.pop("name"), row) for row in _present(self.cells))
        graph.add_edges_from(
            (row.pop("pre"), row.pop("post"), row) for row in _present(self.to_frame())
        )
        return graph

    def __repr__(self) -> str:
        return f"<Subgraph of {self.size:,} cells and {len(self):,} connections>"

    def _repr_html_(self) -> str:
        return notebook.html(repr(self)[1:-1], self.to_frame())


def _present(table: pd.DataFrame) -> list[dict]:
    return [
        {key: value for key, value in row.items() if pd.isna(value) is not True}
        for row in table.to_dict("records")
    ]
