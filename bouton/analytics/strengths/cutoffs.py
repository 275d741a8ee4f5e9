"""Both fits for every group, strength and population."""

from dataclasses import fields
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd

from bouton.analytics.parallel import spread
from bouton.analytics.strengths.curves import Curves, labels
from bouton.analytics.strengths.fits.bend import Bend, fit_bend
from bouton.analytics.strengths.fits.histogram import NOT_COUNTS, Histogram
from bouton.analytics.strengths.fits.power_law import PowerLaw, fit_power_law
from bouton.analytics.strengths.settings import Settings

CURVES_A_TASK = 500
"""Curves to a piece of work."""
FITTED = ("s_max", "s_sum")
_PREFIXED = ("status", "start", "tail", "ks", "verdict", "p")
_TYPES = {"str": "str", "int": "Int64", "float": "float64"}

Curve = tuple[bytes, bytes, int]
"""Values, counts and the threshold, in a form that shows when two curves are the same."""


def fit_cutoffs(
    groups: pd.DataFrame, curves: dict[str, Curves], settings: Settings
) -> pd.DataFrame:
    """A row for each group, strength and population, in that order.

    Many are the same curve, as when a group has one cell or no laterals. Each is fitted once.
    """
    distinct: dict[Curve, int] = {}
    numbers = [
        distinct.setdefault(curve, len(distinct))
        for strength in FITTED
        for curve in _each_curve(curves[strength])
    ]
    work = list(distinct)
    pieces = [work[at : at + CURVES_A_TASK] for at in range(0, len(work), CURVES_A_TASK)]
    whole = curves["s_sum"].values.dtype.kind == "i"
    fits = spread(partial(_fit, settings=settings, whole=whole), pieces, "Fitting cutoffs")
    names = {
        "median": "float",
        "largest": "int" if whole else "float",
        **{field.name: str(field.type) for field in fields(Bend)},
        **{_column(field.name): str(field.type) for field in fields(PowerLaw)},
    }
    fitted = pd.DataFrame([row for piece in fits for row in piece], columns=list(names)).astype(
        {name: _TYPES[kind.removesuffix(" | None")] for name, kind in names.items()}
    )
    described = pd.concat(
        [_counts_and_chords(groups, strength, curves[strength], settings) for strength in FITTED],
        ignore_index=True,
    )
    table = pd.concat([described, fitted.take(numbers).reset_index(drop=True)], axis=1)
    order = np.arange(len(table)).reshape(2, -1, 4).transpose(1, 0, 2).ravel()
    return table.take(order).reset_index(drop=True)


def _column(name: str) -> str:
    return f"power_law_{name}" if name in _PREFIXED else name


def _each_curve(curves: Curves) -> list[Curve]:
    values, counts = curves.values.astype(float), np.ascontiguousarray(curves.counts.T, np.int64)
    return [
        (values[first:last].tobytes(), population[first:last].tobytes(), max(1, least))
        for (first, last), least in zip(
            pairwise(curves.bounds.tolist()), curves.complete_from.tolist(), strict=True
        )
        for population in counts
    ]


def _fit(curves: list[Curve], settings: Settings, whole: bool) -> list[tuple]:
    rows = []
    for values, counts, least in curves:
        histogram = Histogram.from_counts(np.frombuffer(values), np.frombuffer(counts, np.int64))
        bend, law = Bend(NOT_COUNTS), PowerLaw(NOT_COUNTS)
        if whole:
            seed, test = settings.seed, bool(settings.test_power_laws)
            bend = fit_bend(histogram, threshold=least, draws=settings.draws, seed=seed)
            law = fit_power_law(histogram, threshold=least, test=test, seed=seed)
        median = largest = None
        if partners := histogram.partners:
            middle = (partners + 1) // 2, partners // 2 + 1
            median, largest = sum(map(histogram.largest, middle)) / 2, histogram.values[-1]
        rows.append((median, largest, *vars(bend).values(), *vars(law).values()))
    return rows


def _counts_and_chords(
    groups: pd.DataFrame, strength: str, curves: Curves, settings: Settings
) -> pd.DataFrame:
    partners, strong = curves.at_or_above((0, settings.strong)).reshape(-1, 2).T
    bulk, tail = curves.slopes(settings.chord_points).T
    return labels(groups, strength, np.arange(len(partners))).assign(
        partners=partners,
        strong=strong,
        fitted_from=np.repeat(
            np.maximum(curves.complete_from, int(curves.values.dtype.kind == "i")), 4
        ),
        bulk_slope=bulk,
        tail_slope=tail,
        flattening=tail - bulk,
    )
