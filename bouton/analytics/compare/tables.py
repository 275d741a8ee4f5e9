"""Aligned connections as tables: a row a connection, and a row a cell or type."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bouton.analytics.compare.differences import differences
from bouton.analytics.compare.matching import Matching
from bouton.analytics.compare.matching.alignment import Aligned

TAKEN = (
    *("pre", "post", "crossing", "found", "ratio", "p", "q", "differs", "signs_agree"),
    *("stability", "both", "all", "order", "length", "cells", "name", "cell_counts_differ"),
    *("sides", "pre_type", "post_type"),
)
"""Words that cannot label a connectome, since a column or a value of `found` has them."""
UNEVEN = 2
"""A type with over this many times the cells in one connectome may just be labelled otherwise."""


@dataclass(frozen=True)
class Contrast:
    """Another connectome against the first, on the `rows` that both cover and either connects."""

    other: int
    rows: np.ndarray
    own: np.ndarray
    theirs: np.ndarray
    scale: float
    p: np.ndarray
    q: np.ndarray
    band: np.ndarray


def contrasts(aligned: Aligned) -> list[Contrast]:
    """Test each further connectome against the first. One with nothing to test is passed over."""
    found = []
    for other in range(1, aligned.weights.shape[1]):
        if np.isnan(scale := aligned.scale(other)):
            continue
        rows, pair = np.flatnonzero(aligned.with_first(other)), [0, other]
        weights, units = aligned.weights[rows][:, pair], aligned.units[pair]
        least = np.ceil(aligned.thresholds[pair] / units)
        counts = (weights / units).T
        test = differences(counts[0], counts[1], (least[0], least[1]))
        own, theirs = weights.T
        found.append(Contrast(other, rows, own, theirs, scale, test.p, test.q, test.band))
    return found


def column(name: str, label: str, labels: Sequence[str]) -> str:
    """The name of a column about one other connectome. Among several it ends in the label."""
    return name if len(labels) == 2 else f"{name}_{label}"


def connection_table(
    aligned: Aligned, tests: Sequence[Contrast], names: pd.Index, labels: Sequence[str], fdr: float
) -> pd.DataFrame:
    """A row for each pair of `aligned`, in its order."""
    weights = aligned.weights
    table = {
        "pre": names.take(aligned.pre),
        "post": names.take(aligned.post),
        **({"crossing": aligned.crossing} if aligned.crossing.any() else {}),
        **{label: _whole(weight) for label, weight in zip(labels, weights.T, strict=True)},
        "found": _found(weights > 0, labels),
    }
    for test in tests:
        with np.errstate(divide="ignore"):
            ratio = test.theirs / test.scale / test.own
        for name, values in (("ratio", ratio), ("p", test.p), ("q", test.q)):
            spread = np.full(len(aligned), np.nan)
            spread[test.rows] = values
            table[column(name, labels[test.other], labels)] = spread
        table[column("differs", labels[test.other], labels)] = spread <= fdr
    for label, weight in zip(labels, weights.T, strict=True):
        inputs = np.bincount(aligned.post, np.nan_to_num(weight))[aligned.post]
        table[f"share_{label}"] = weight / np.where(inputs > 0, inputs, 1)
    signs = np.where(weights > 0, aligned.signs, 0)
    for label, sign in zip(labels, signs.T, strict=True):
        if sign.any():
            table[f"sign_{label}"] = pd.arrays.IntegerArray(sign.astype(np.int64), sign == 0)
    if (signed := (signs != 0).sum(axis=1)).max(initial=0) > 1:
        table["signs_agree"] = pd.arrays.BooleanArray(abs(signs.sum(axis=1)) == signed, signed < 2)
    return pd.DataFrame(table)


def change_table(
    aligned: Aligned,
    tests: Sequence[Contrast],
    matching: Matching,
    labels: Sequence[str],
    fdr: float,
) -> pd.DataFrame:
    """A row for each group and other connectome, the most different first.

    `change` is the share of a group's synapses, in and out, that differ after scaling. Weak
    connections always differ much, so `expected` is what connections of the same weights show
    on average, and `score` is the excess over that in standard deviations.
    """
    tables = []
    for test in tests:
        pre, post = aligned.pre[test.rows], aligned.post[test.rows]
        theirs = test.theirs / test.scale
        total, gap = test.own + theirs, np.abs(test.own - theirs)
        relative = pd.Series(gap / total).groupby(test.band)
        mean, variance = (relative.transform(each).to_numpy() for each in ("mean", "var"))
        values = {
            "connections": np.ones(len(pre)),
            "differing": test.q <= fdr,
            "total": total,
            "gap": gap,
            "usual": mean * total,
            "variance": np.nan_to_num(variance) * total**2,
        }
        size = len(matching.names)
        sums = pd.DataFrame(
            {
                name: np.bincount(pre, each, size) + np.bincount(post, each * (pre != post), size)
                for name, each in values.items()
            }
        )
        table = pd.DataFrame(
            {
                "name": matching.names,
                "other": labels[test.other],
                "cells": matching.cell_counts(0),
                "other_cells": matching.cell_counts(test.other),
                "connections": sums["connections"].astype(int),
                "differing": sums["differing"].astype(int),
                "change": sums["gap"] / sums["total"],
                "expected": sums["usual"] / sums["total"],
                "score": ((sums["gap"] - sums["usual"]) / np.sqrt(sums["variance"])).where(
                    sums["variance"] > 1e-12, 0
                ),
            }
        )
        tables.append(table[table["connections"] > 0])
    return pd.concat(tables).sort_values(
        ["score", "name"], ascending=[False, True], ignore_index=True
    )


def _found(present: np.ndarray, labels: Sequence[str]) -> pd.Index:
    """`both` or `all`, or else the connectomes that have each connection."""
    packed = np.ascontiguousarray(np.packbits(present, axis=1))
    rows = packed.view(f"S{packed.shape[1]}").ravel()
    _, first, pattern = np.unique(rows, return_index=True, return_inverse=True)
    everywhere = "both" if len(labels) == 2 else "all"
    words = [
        everywhere if has.all() else ", ".join(np.array(labels)[has]) for has in present[first]
    ]
    return pd.Index(words).take(pattern)


def _whole(weight: np.ndarray) -> np.ndarray:
    """Counts as integers, unless some are missing."""
    return weight.astype(np.int64) if (weight == np.floor(weight)).all() else weight
