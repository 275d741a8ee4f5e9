"""Figures of partner strengths, with menus that choose the groups."""

from collections.abc import Sequence

import altair as alt

from bouton.analytics.strengths import Strengths
from bouton.report.strengths import curves, cutoffs, partners
from bouton.report.strengths.menus import Menus


def figures(result: Strengths, types: Sequence[str] = ()) -> dict[str, alt.TopLevelMixin]:
    """Draw the distributions of partner strengths, with their fits.

    Parameters
    ----------
    result
        What `strengths` returned.
    types
        The types, or other values of `by`, whose groups are drawn until a menu chooses others. `*`
        stands for any text. By default, the groups with the most strong partners.

    Returns
    -------
    dict of Altair charts
        `ccdf`, `partners` and `slopes`; `overlay` for several groups; `cutoffs` if any was fitted;
        and `knots` for many groups.

    Examples
    --------
    >>> import pandas as pd
    >>> from bouton.analytics.strengths import partner_strengths
    >>> cells = pd.DataFrame({"type": ["A", "A", "B"]})
    >>> list(figures(partner_strengths(cells, [0, 1], [2, 2], [6, 5]), types=["A"]))
    ['ccdf', 'overlay', 'partners', 'slopes']
    """
    if result.pairs.empty:
        return {}
    menus = Menus.of(result, types)
    points = curves.points(result, menus)
    charts = {"ccdf": curves.ccdf(result, menus, points)}
    if len(menus.offered) > 1:
        charts["overlay"] = curves.overlay(result, menus, points)
    charts |= {"partners": partners.scatter(result, menus), "slopes": curves.slopes(result, menus)}
    if result.cutoffs_of(menus.offered)[cutoffs.MARKED].notna().any(axis=None):
        charts["cutoffs"] = cutoffs.by_population(result, menus)
    if len(result.groups) > cutoffs.FEW_GROUPS and result.cutoffs["knot"].notna().any():
        charts["knots"] = cutoffs.knots(result, menus)
    return charts
