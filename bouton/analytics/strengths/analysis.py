"""The whole analysis, from arrays to its result."""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bouton.analytics.strengths.curves import Curves
from bouton.analytics.strengths.cutoffs import fit_cutoffs
from bouton.analytics.strengths.fits.histogram import recognise_threshold
from bouton.analytics.strengths.groups import (
    are_lateral,
    boolean_column,
    lateral_types,
    make_groups,
    text_column,
)
from bouton.analytics.strengths.partners import aggregate, are_counts, as_weights, summed_wiring
from bouton.analytics.strengths.result import Strengths
from bouton.analytics.strengths.settings import Settings
from bouton.analytics.strengths.summary import summarise
from bouton.frames import as_text
from bouton.subgraph import Subgraph


def partner_strengths(
    cells: pd.DataFrame,
    pre: ArrayLike,
    post: ArrayLike,
    weight: ArrayLike,
    settings: Settings | None = None,
) -> Strengths:
    """Measure how strongly each group of cells reaches each partner, and fit the cutoffs.

    A partner's `s_max` is its heaviest connection with any cell of the group, and its `s_sum` the
    total over the group's cells. docs/strengths.md defines the classes and the fits.

    Parameters
    ----------
    cells
        A row a cell, with the column that makes the groups (`type`, by default). It may have
        `name` (else the index names the cells), `side`, `family`, `neuron` (false for a fragment)
        and `selected` (false for a cell that is only a partner).
    pre, post
        Each connection's two cells, as row numbers of `cells`, in any order.
    weight
        Each connection's synapses. The weights of a repeated pair are added first.
    settings
        How to group the cells, class their partners and fit the cutoffs.

    Returns
    -------
    Strengths
        With the tables `partners`, `groups`, `cutoffs`, `ccdf` and `slopes`.

    Examples
    --------
    >>> cells = pd.DataFrame({"name": ["a1", "a2", "b"], "type": ["A", "A", None]})
    >>> result = partner_strengths(cells, [0, 1], [2, 2], [6, 5])
    >>> result.partners.loc[0, ["partner", "class"]].tolist()
    ['b', 's_sum only']
    """
    wiring = summed_wiring(pre, post, weight, len(cells))
    part = Subgraph(cells, wiring.pre, wiring.post, wiring.weight)
    return subgraph_strengths(part, settings or Settings())


def subgraph_strengths(part: Subgraph, settings: Settings) -> Strengths:
    """Do `partner_strengths` on a subgraph, whose `cells` have the columns that it describes."""
    cells = part.cells
    groups = make_groups(cells, settings)
    wiring = part if part.weight.all() else part.select(part.weight != 0)
    member, partner, weight = wiring.pre, wiring.post, as_weights(wiring.weight)
    if settings.direction == "inputs":
        member, partner = partner, member
    pairs = aggregate(groups.of_cell[member], partner, weight, settings.strong)
    group, partner = pairs["group"].to_numpy(), pairs["partner"].to_numpy()
    pairs["lateral"] = are_lateral(cells, groups, group, partner, settings)
    pairs["fragment"] = ~boolean_column(cells, "neuron")[partner]

    # Synapse counts start at 1, and show where they were thresholded. Other weights start at 0.
    unthresholded = int(are_counts(weight))
    threshold = sum_threshold = settings.threshold or 0
    if unthresholded:
        threshold = sum_threshold = math.ceil(threshold) or recognise_threshold(weight)
        if not settings.threshold:
            sum_threshold = max(threshold, recognise_threshold(pairs["s_sum"]))
    # Where partners were cut by their sum, those of a smaller s_max are incomplete too.
    complete = np.full(len(groups.table), sum_threshold if sum_threshold > unthresholded else 0)
    # Below twice a threshold on connections no sum has two terms, which makes a kink there.
    summed = (groups.table["cells"].to_numpy() > 1) & (threshold > unthresholded)
    starts = {
        "s_max": complete,
        "s_sum": np.maximum(complete, 2 * threshold * summed),
        "s_sum_filtered": np.maximum(complete, settings.strong),
    }
    curves = {strength: Curves.of(pairs, strength, start) for strength, start in starts.items()}

    names = cells.get("name", cells.index)
    return Strengths(
        settings=settings,
        cells=pd.DataFrame(
            {"name": as_text(names).array, "type": text_column(cells, "type").array}
        ),
        pairs=pairs,
        curves=curves,
        groups=summarise(groups.table, pairs, settings),
        cutoffs=fit_cutoffs(groups.table, curves, settings),
        threshold=threshold,
        sum_threshold=sum_threshold,
        ungrouped=int(
            (boolean_column(cells, "selected") & boolean_column(cells, "neuron"))[
                groups.of_cell < 0
            ].sum()
        ),
        lateral_types=lateral_types(cells, settings),
    )
