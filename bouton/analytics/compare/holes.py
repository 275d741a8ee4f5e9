"""Cliques, Betti numbers and cavities of several connectomes on the cells that all of them have."""

from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from bouton.analytics import topology
from bouton.analytics.compare.matching.alignment import Aligned
from bouton.analytics.topology.cavities import Cavity, cavity_map


def side_by_side(
    aligned: Aligned, shared: np.ndarray, names: pd.Index, labels: Sequence[str], max_order: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The cliques and Betti numbers of each connectome, and the first one's cavities in the others.

    `shared` marks the groups of neurons whose inputs and outputs every connectome covers.
    """
    pairs = aligned.select(shared[aligned.pre] & shared[aligned.post] & ~aligned.crossing)
    node, size = np.cumsum(shared) - 1, int(shared.sum())
    networks = [
        topology.undirected(size, node[pairs.pre], node[pairs.post], np.nan_to_num(weight))
        for weight in pairs.weights.T
    ]
    rows = []
    for label, network in zip(labels, networks, strict=True):
        survey = topology.survey(network, max_order)
        cliques, betti = (
            [*each, *[0] * (max_order + 1 - len(each))] for each in (survey.cliques, survey.betti)
        )
        rows += [(label, order, cliques[order], betti[order]) for order in range(max_order + 1)]

    cells = names[shared].to_numpy(object)
    bases = cavity_map(networks[0], max_order, names=cells.tolist()).cavities
    own = [cavity for basis in bases for cavity in basis]
    cavities = pd.DataFrame(
        {
            "order": np.array([cavity.order for cavity in own], np.int64),
            "length": np.array([cavity.length for cavity in own], np.int64),
            "cells": pd.Series([cells[cavity.nodes].tolist() for cavity in own], dtype=object),
        }
    )
    for label, network in zip(labels[1:], networks[1:], strict=True):
        cavities[label] = pd.Series(fates(own, network), dtype="str")
    return pd.DataFrame(rows, columns=["connectome", "order", "cliques", "betti"]), cavities


def fates(cavities: Sequence[Cavity], network: topology.Network) -> list[str]:
    """Say what each cavity is in another network on the same nodes.

    It is "broken" if one of its edges is absent there, "filled" if it is the boundary of cliques
    of the next order, and otherwise a "hole". Homology is over GF(2).
    """
    edges = set(map(tuple, network.edges.tolist()))
    faces = [[tuple(sorted(face)) for face in cavity.faces.tolist()] for cavity in cavities]
    found = ["broken"] * len(cavities)
    intact = [
        place
        for place, own in enumerate(faces)
        if all(edges.issuperset(combinations(face, 2)) for face in own)
    ]
    orders = {cavities[place].order for place in intact}
    flags = topology.flag_complex(network, max(orders, default=0) + 1)
    for order in orders:
        row = {tuple(clique): place for place, clique in enumerate(flags.cliques[order].tolist())}
        boundaries: dict[int, int] = {}
        for boundary in flags.faces[order + 1].tolist():
            if rest := _reduced(boundary, boundaries):
                boundaries[rest.bit_length()] = rest
        for place in intact:
            if cavities[place].order == order:
                rest = _reduced(map(row.__getitem__, faces[place]), boundaries)
                found[place] = "hole" if rest else "filled"
    return found


def _reduced(cliques: Iterable[int], boundaries: dict[int, int]) -> int:
    """A set of cliques as bits, less what the `boundaries`, by their highest bit, can cancel."""
    chain = sum(1 << clique for clique in cliques)
    while boundary := boundaries.get(chain.bit_length()):
        chain ^= boundary
    return chain
