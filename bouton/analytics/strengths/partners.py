"""From connections to one row for each group and partner."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bouton.analytics.strengths.fits.histogram import as_strengths
from bouton.analytics.strengths.settings import Settings
from bouton.errors import InputError
from bouton.subgraph import Wiring

CLASSES = ("s_max", "s_sum only", "weak")
BREADTHS = ("cell-specific", "intermediate", "type-wide")
BLOCK = 100_000
"""Connections that are sorted at a time, so that they stay in the processor's cache."""


def summed_wiring(pre: ArrayLike, post: ArrayLike, weight: ArrayLike, size: int) -> Wiring:
    """One connection for each pair of cells, with the summed weight of the pair's rows."""
    pre, post = _rows(pre, "pre", size), _rows(post, "post", size)
    weight = as_weights(weight)
    if not len(pre) == len(post) == len(weight):
        raise InputError(
            f"pre, post and weight differ in length: {len(pre)}, {len(post)} and {len(weight)}."
        )
    pairs = pre * np.int64(size) + post
    if (pairs[1:] > pairs[:-1]).all():
        return Wiring(size, pre, post, weight)
    order = pairs.argsort()
    firsts = run_starts(pairs[order])
    summed = np.add.reduceat(weight[order], firsts, dtype=weight.dtype)
    return Wiring(size, pre[order[firsts]], post[order[firsts]], summed)


def as_weights(weight: ArrayLike) -> np.ndarray:
    """Synapse counts as integers wide enough for their total, and other weights as floats."""
    weight = as_strengths(weight, "weights")
    if not are_counts(weight):
        return weight.astype(float, copy=False)
    return weight.astype(np.int32 if weight.sum(dtype=float) < 2**31 else np.int64, copy=False)


def are_counts(weight: np.ndarray) -> bool:
    """Whether every weight is a whole number."""
    return weight.dtype.kind != "f" or bool((weight == np.floor(weight)).all())


def _rows(rows: ArrayLike, what: str, size: int) -> np.ndarray:
    vector = np.asarray(rows)
    if vector.ndim != 1 or (
        len(vector) and not (vector.dtype.kind in "iu" and 0 <= vector.min() <= vector.max() < size)
    ):
        raise InputError(f"{what} must hold row numbers of the cells, from 0 to {size - 1}.")
    return vector.astype(np.int32, copy=False)


def run_starts(keys: np.ndarray) -> np.ndarray:
    """Where each run of equal keys starts."""
    starts = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=starts[1:])
    return np.flatnonzero(starts)


def aggregate(
    group: np.ndarray, partner: np.ndarray, weight: np.ndarray, strong: float
) -> pd.DataFrame:
    """The strengths of each (group, partner), in that order. A group of −1 is left out."""
    narrow = group.astype(np.int16) if group.max(initial=0) < 2**15 else group  # A radix sort.
    order = narrow.argsort(kind="stable")[np.count_nonzero(group < 0) :]
    group = group[order]
    ends = np.unique([0, *group.searchsorted(group[::BLOCK]), len(group)])
    blocks = [
        _aggregate_block(groups, partner[rows], weight[rows], strong)
        for groups, rows in zip(
            np.split(group, ends[1:-1]), np.split(order, ends[1:-1]), strict=True
        )
    ]
    return pd.DataFrame(
        {name: np.concatenate([block.pop(name) for block in blocks]) for name in list(blocks[0])},
        copy=False,
    )


def _aggregate_block(
    group: np.ndarray, partner: np.ndarray, weight: np.ndarray, strong: float
) -> dict[str, np.ndarray]:
    pairs = group.astype(np.int64) << 32 | partner
    order = pairs.argsort()
    pairs, weight = pairs[order], weight[order]
    firsts = run_starts(pairs)
    heavy = weight >= strong
    return {
        "group": (pairs[firsts] >> 32).astype(np.int32),
        "partner": pairs[firsts].astype(np.int32),
        "s_max": np.maximum.reduceat(weight, firsts),
        "s_sum": np.add.reduceat(weight, firsts, dtype=weight.dtype),
        "s_sum_filtered": np.add.reduceat(weight * heavy, firsts, dtype=weight.dtype),
        "cells": np.diff(firsts, append=len(pairs)).astype(np.int32),
        "strong_cells": np.add.reduceat(heavy, firsts, dtype=np.int32),
    }


def classes(pairs: pd.DataFrame, strong: float) -> np.ndarray:
    """Each partner's index in CLASSES."""
    return (pairs["s_max"].to_numpy() < strong).astype(np.int8) + (
        pairs["s_sum"].to_numpy() < strong
    )


def breadths(cell_fraction: np.ndarray, settings: Settings) -> np.ndarray:
    """Each partner's index in BREADTHS."""
    return (cell_fraction >= settings.specific).astype(np.int8) + (cell_fraction > settings.wide)
