"""Figures of a polarity run."""

from collections.abc import Mapping, Sequence

import altair as alt
import numpy as np
import pandas as pd

from bouton.analytics.polarity import BASES, Curve, Polarity
from bouton.analytics.polarity.results.balance import ratio
from bouton.report.drawing.style import (
    AMBER,
    BLUE,
    EXCITATORY,
    INHIBITORY,
    SHORT_NUMBER,
    SIGNS,
    titled,
)
from bouton.report.polarity.networks import network

__all__ = ["figures", "network"]

_QUICK = 20_000  # connections up to which validation is quick enough to run unasked
_POINTS = 400
_MAX_RECEPTORS = 80


def figures(result: Polarity, cells: pd.DataFrame | None = None) -> dict[str, alt.TopLevelMixin]:
    """Those of the figures that the run has something to show in. `cells` is as in `network`."""
    charts = _precision_figures(result)
    if (result.rules["learned"].notna() | result.rules["curated"].notna()).any():
        charts["rules"] = _rules(result)
    charts["balance"] = _balance(result)
    if result.signs.any():
        charts["neuron-balance"] = _neuron_balance(result)
    charts["network"] = network(result, cells=cells)
    return charts


def _precision_figures(result: Polarity) -> dict[str, alt.TopLevelMixin]:
    validation, fit = result.validation, result.fit
    reference = validation.reference
    if not reference:
        return {}
    quick = len(result.signs) <= _QUICK and reference.against != "measured"
    by_method, by_alpha, by_share = {}, {}, {}
    if result.options.validate or quick:
        by_method = {method: [curve] for method, curve in validation.by_method.items()}
        alphas = list(validation.by_alpha.items())[4:-4:4]
        by_alpha = {f"{float(f'{alpha:.2g}'):g}": [curve] for alpha, curve in alphas}
        by_share = {
            f"{100 * share:g}%": curves
            for (share, scaled), curves in validation.by_share.items()
            if not scaled
        }
    if fit and fit.calibration:
        by_method[result.method] = [fit.calibration.curve]
        by_share |= {"100%": [fit.calibration.curve]} if by_share else {}
    groups = {
        "precision-by-method": (by_method, "method", "method"),
        "precision-by-alpha": (by_alpha, f"α ({result.method})", "α"),
        "precision-by-share": (
            by_share,
            f"share trained on ({result.method})",
            "Share of the known signs (median of the draws)",
        ),
    }
    against = f"Measured against {reference.description}"
    return {
        slug: _precision(curves, legend, result.options.precision).properties(
            title=titled(f"Precision against rank, by {subject}", against)
        )
        for slug, (curves, subject, legend) in groups.items()
        if curves
    }


def _precision(groups: Mapping[str, Sequence[Curve]], legend: str, target: float) -> alt.LayerChart:
    points = pd.concat(_median(curves).assign(group=name) for name, curves in groups.items())
    first = next(iter(groups.values()))[0]
    lowest = np.floor(10 * np.min(points["precision"].to_numpy(), initial=first.chance) - 0.3) / 10
    scale = alt.Scale(domain=[max(lowest, 0), 1])
    precision = alt.Y("precision:Q", title="Precision", scale=scale, axis=alt.Axis(format="%"))
    lines = (
        alt.Chart(points)
        .mark_line(strokeWidth=2)
        .encode(
            x=alt.X("rank:Q", title="Rank by |score|").scale(domain=[0, first.pairs], nice=False),
            y=precision,
            color=alt.Color("group:N", title=legend, sort=list(groups))
            .scale(scheme="tableau10" if legend == "method" else "viridis")
            .legend(columns=4, titleOrient="top", titleLimit=450),
            tooltip=[
                alt.Tooltip("group:N", title=legend),
                "rank:Q",
                alt.Tooltip("precision:Q", format=".1%"),
            ],
        )
    )
    levels = {"precision": [target, first.chance], "label": [f"{100 * target:g}%", "chance"]}
    guides = alt.Chart(pd.DataFrame(levels)).encode(y=precision)
    labels = guides.mark_text(x="width", align="left", dx=4, color="#555").encode(text="label:N")
    dashes = guides.mark_rule(strokeDash=[5, 4], color="#555")
    return alt.LayerChart(layer=[dashes, labels, lines], width=410, height=260)


def _median(curves: Sequence[Curve]) -> pd.DataFrame:
    """The median precision at each rank that most curves get to. Ties share their last rank's."""
    ranks = np.unique(np.concatenate([curve.rank for curve in curves]))
    ranks = ranks[np.unique(np.linspace(0, len(ranks) - 1, min(len(ranks), _POINTS)).astype(int))]
    values = np.array(
        [np.append(curve.precision, np.nan)[np.searchsorted(curve.rank, ranks)] for curve in curves]
    )
    most = np.isnan(values).mean(axis=0) < 0.5
    median = np.nanmedian(values[:, most], axis=0) if most.any() else np.zeros(0)
    return pd.DataFrame({"rank": ranks[most], "precision": median.round(4)})


def _rules(result: Polarity) -> alt.Chart:
    rules = result.rules.astype({"curated": float})
    largest = rules["learned"].abs().max()
    strength = rules["learned"].abs().groupby(rules["receptor"]).max()
    shown = strength.sort_values(ascending=False).index[:_MAX_RECEPTORS]
    cells = rules[rules["receptor"].isin(shown)].melt(
        ["transmitter", "receptor", "connections"], ["curated", "learned"], "source"
    )
    cells = cells.dropna(subset="value")
    cells["shade"] = cells["value"] / np.where(cells["source"] == "learned", largest or 1, 1)
    cells["row"] = cells["transmitter"] + ", " + cells["source"]
    title = "Curated rules"
    notes = []
    if rules["learned"].notna().any():
        title = f"Curated and learned rules ({result.method})"
        notes.append(f"Learned weights are shaded relative to the largest, {largest:.3g}.")
    if len(shown) < len(strength):
        notes.append(
            f"{len(shown)} of {len(strength):,} receptors: those with the largest weights."
        )
    shades = alt.Scale(
        domain=[-1, 0, 1],
        range=[INHIBITORY, "#f7f7f7", EXCITATORY],
        interpolate="rgb",
    )
    return (
        alt.Chart(cells, title=titled(title, *notes))
        .mark_rect(stroke="white")
        .encode(
            x=alt.X("row:N", title="Transmitter"),
            y=alt.Y("receptor:N", title="Receptor"),
            color=alt.Color("shade:Q", title="Sign", scale=shades).legend(gradientLength=100),
            tooltip=[
                "transmitter:N",
                "receptor:N",
                "source:N",
                alt.Tooltip("value:Q", format=".3~g"),
                alt.Tooltip("connections:Q", title="known connections"),
            ],
        )
        .properties(width=alt.Step(min(60, 400 // cells["row"].nunique())), height=alt.Step(13))
    )


def _balance(result: Polarity) -> alt.HConcatChart:
    # A group for each basis and sign; the unsigned connections are in the first three.
    group = (result.basis + 1) * np.int64(3) + result.signs + 1
    bases, signs = ["none", *BASES], ["inhibitory", "unsigned", "excitatory"]
    table = pd.MultiIndex.from_product([bases, signs], names=["basis", "sign"]).to_frame(False)
    table["Connections"] = np.bincount(group, minlength=len(table))
    table["Synapses"] = np.bincount(group, result.known.wiring.weight, len(table))
    table = table[table["Connections"] > 0]
    bars = alt.Chart(table, width=180, height=alt.Step(26)).mark_bar()
    basis = alt.Y("basis:N", title="Basis", sort=[*BASES, "none"])
    panels: list[alt.Chart] = []
    for unit, totals in result.summary()["balance"].items():
        heading = f"E:I {ratio(totals['excitatory_share'])}" if result.signs.any() else "No signs"
        panels.append(
            bars.encode(
                x=alt.X(
                    f"{unit.title()}:Q",
                    axis=alt.Axis(labelExpr=SHORT_NUMBER, tickCount=3),
                ),
                y=basis.axis(None) if panels else basis,
                color=alt.Color("sign:N", title="Sign").scale(
                    domain=list(SIGNS), range=list(SIGNS.values())
                ),
                tooltip=["basis:N", "sign:N", alt.Tooltip(f"{unit.title()}:Q", format=",")],
            ).properties(title=alt.Title(f"{heading} by {unit[:-1]}", fontWeight="normal"))
        )
    unsigned = f"{np.count_nonzero(result.signs == 0):,} of {len(result.signs):,} connections"
    title = "Excitation and inhibition, by what the sign rests on"
    return alt.hconcat(*panels, title=titled(title, f"Unsigned: {unsigned}"))


def _neuron_balance(result: Polarity) -> alt.Chart:
    edges = np.arange(11) / 10  # 3 × 0.1 is more than a share of 3 in 10
    bins = pd.concat(
        pd.DataFrame(
            {
                "direction": direction,
                "share": [f"{100 * low:.0f}–{100 * low + 10:.0f}%" for low in edges[:-1]],
                "cells": np.histogram(shares.dropna(), edges)[0],
            }
        )
        for direction, shares in result.balance.groupby("direction")["excitatoryShareOfSynapses"]
    )
    return (
        alt.Chart(bins, title="The E:I balance of each neuron", width=450, height=200)
        .mark_bar()
        .encode(
            x=alt.X("share:N", title="Excitatory share of its signed synapses (%)", sort=None).axis(
                labelAngle=0, labelExpr="replace(datum.label, '%', '')"
            ),
            xOffset="direction:N",
            y=alt.Y("cells:Q", title="Neurons"),
            color=alt.Color("direction:N", title="Among its").scale(range=[BLUE, AMBER]),
            tooltip=["direction:N", "share:N", "cells:Q"],
        )
    )
