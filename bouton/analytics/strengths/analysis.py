"""The whole analysis, from arrays to its result."""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bouton.analytics.strengths.curves import Curves
from bouton.analytics.strengths.cutoffs import fit_cutoffs
from bouton.analytics.strengths.groups import are_lateral, family_types, flag, make_groups, text
from bouton.analytics.strengths.histogram import recognise_threshold
from bouton.analytics.strengths.partners import aggregate, are_counts, merge
from bouton.analytics.strengths.result import Strengths
from bouton.analytics.strengths.settings import Settings
from bouton.analytics.strengths.summary import summarise


def partner_strengths(
    cells: pd.DataFrame,
    pre: ArrayLike,
    post: ArrayLike,
    weight: ArrayLike,
    settings: Settings | None = None,
) -> Strengths:
    """Measure, class and fit the partners of every group of cells.

    `cells` has a row a cell, with the column that makes the groups (`type`, by default). It may
    have `name` (else the index names the cells), `side`, `family`, `neuron` (false for a
    fragment) and `selected` (false for a cell that is only a partner). `pre` and `post` are row
    numbers of `cells`. The weights of a repeated pair are added first.

    >>> cells = pd.DataFrame({"name": ["a1", "a2", "b"], "type": ["A", "A", None]})
    >>> result = partner_strengths(cells, [0, 1], [2, 2], [6, 5])
    >>> result.partners.loc[0, ["partner", "class"]].tolist()
    ['b', 's_sum only']
    """
    settings = settings or Settings()
    groups = make_groups(cells, settings)
    member, partner, weight = merge(pre, post, weight, len(cells))
    if settings.direction == "inputs":
        member, partner = partner, member
    pairs = aggregate(groups.of_cell[member], partner, weight, settings.strong)
    group, partner = pairs["group"].to_numpy(), pairs["partner"].to_numpy()
    pairs["lateral"] = are_lateral(cells, groups, group, partner, settings)
    pairs["fragment"] = ~flag(cells, "neuron")[partner]

    # Counts start at 1 and have whole thresholds. Other weights start at 0, and show none.
    uncut = int(are_counts(weight))
    threshold = sum_threshold = settings.threshold or 0
    if uncut:
        threshold = sum_threshold = math.ceil(threshold) or recognise_threshold(weight)
        if not settings.threshold:
            sum_threshold = max(threshold, recognise_threshold(pairs["s_sum"]))
    # Where partners were cut by their sum, those of a smaller s_max are incomplete too.
    complete = np.full(len(groups.table), sum_threshold if sum_threshold > uncut else 0)
    # Below twice a threshold on connections no sum has two terms, which makes a kink there.
    summed = (groups.table["cells"].to_numpy() > 1) & (threshold > uncut)
    starts = {
        "s_max": complete,
        "s_sum": np.maximum(complete, 2 * threshold * summed),
        "s_sum_filtered": np.maximum(complete, settings.strong),
    }
    curves = {strength: Curves.of(pairs, strength, start) for strength, start in starts.items()}

    names = cells.get("name", cells.index)
    return Strengths(
        settings=settings,
        cells=pd.DataFrame({"name": names.astype("str").array, "type": text(cells, "type").array}),
        pairs=pairs,
        curves=curves,
        groups=summarise(groups.table, pairs, settings),
        cutoffs=fit_cutoffs(groups.table, curves, settings),
        threshold=threshold,
        sum_threshold=sum_threshold,
        ungrouped=int((flag(cells, "selected") & flag(cells, "neuron"))[groups.of_cell < 0].sum()),
        family=family_types(cells, settings),
    )
