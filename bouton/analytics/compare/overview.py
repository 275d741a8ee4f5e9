"""Connectomes as wholes: how well they agree, how much was compared, and what was not."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from bouton.analytics.compare.matching import Matching
from bouton.analytics.compare.matching.alignment import Aligned
from bouton.analytics.compare.matching.coverage import Coverage
from bouton.analytics.compare.reconstruction import Reconstruction
from bouton.analytics.compare.recurrence import reliable_from
from bouton.analytics.compare.tables import Contrast


def agreement_row(
    test: Contrast,
    aligned: Aligned,
    labels: Sequence[str],
    curves: dict[str, pd.DataFrame],
    fdr: float,
) -> dict[str, Any]:
    """How well one other connectome agrees with the first."""
    own, theirs, label = test.own, test.theirs, labels[test.other]
    both = (own > 0) & (theirs > 0)
    signs = aligned.signs[test.rows[both]]
    product = signs[:, 0] * signs[:, test.other]
    return {
        "other": label,
        "connections": int((own > 0).sum()),
        "other_connections": int((theirs > 0).sum()),
        "both": int(both.sum()),
        "scale": test.scale,
        "correlation": _correlation(own, theirs),
        "log_correlation": _correlation(np.log(own[both]), np.log(theirs[both])),
        "reliable_90": reliable_from(curves[label], 0.9) or np.nan,
        "reliable_99": reliable_from(curves[label], 0.99) or np.nan,
        "differing": int((test.q <= fdr).sum()),
        "signed": int((product != 0).sum()),
        "signs_agree": int((product > 0).sum()),
    }


def _correlation(x: np.ndarray, y: np.ndarray) -> float:
    return float(np.corrcoef(x, y)[0, 1]) if np.ptp(x) and np.ptp(y) else np.nan


def coverage_table(
    connectomes: Sequence[Reconstruction],
    matching: Matching,
    covered: Sequence[Coverage],
    shared: np.ndarray,
    aligned: Aligned,
    sides: np.ndarray | None,
) -> pd.DataFrame:
    """A row a connectome, with how many of its cells and synapses were compared."""
    rows = []
    for place, (each, covers) in enumerate(zip(connectomes, covered, strict=True)):
        cells, weight = each.wired, each.chemical.weight
        if sides is not None:
            start, end = sides[each.chemical.pre], sides[each.chemical.post]
            cells, weight = sides == place, weight[np.where(start >= 0, start, end) == place]
        counts = matching.cell_counts(place, cells)
        rows.append(
            {
                "connectome": each.label,
                "cells": int(cells.sum()),
                "cells_matched": int(counts[shared].sum()),
                "groups": int((counts > 0).sum()),
                "groups_matched": int((counts[shared] > 0).sum()),
                "partial": covers.partial,
                "outputs_covered": int((covers.outputs & shared).sum()),
                "inputs_covered": int((covers.inputs & shared).sum()),
                "own_threshold": aligned.own_thresholds[place],
                "threshold": aligned.thresholds[place],
                "weight": float(weight.sum()),
                "weight_below_threshold": aligned.below_threshold[place],
                "weight_compared": float(np.nansum(aligned.weights[:, place])),
            }
        )
    return pd.DataFrame(rows)


def unmatched_table(
    labels: Sequence[str], matching: Matching, covered: Sequence[Coverage], shared: np.ndarray
) -> pd.DataFrame:
    """A row for each group that a connectome lacks, or covers only in part."""
    anywhere = np.any([each.present for each in covered], axis=0)
    parts = []
    for label, covers in zip(labels, covered, strict=True):
        status = np.select(
            [~covers.present, ~shared, ~covers.inputs & ~covers.outputs, ~covers.inputs],
            ["missing", "", "not fetched", "inputs not fetched"],
            np.where(covers.outputs, "", "outputs not fetched"),
        )
        part = pd.DataFrame({"name": matching.names, "connectome": label, "status": status})
        parts.append(part[anywhere & (status != "")])
    return pd.concat(parts, ignore_index=True)
