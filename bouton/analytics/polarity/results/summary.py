"""A run's figures, as plain values for JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from bouton.analytics.polarity.known import BASES
from bouton.analytics.polarity.methods.transmitter import NT_BASES, OUTCOMES
from bouton.analytics.polarity.results.balance import balance

if TYPE_CHECKING:
    from bouton.analytics.polarity.results.polarity import Polarity


def summarise(result: Polarity) -> dict[str, Any]:
    """What was signed and on what basis, and how well the threshold did."""
    known, fit = result.known, result.fit
    counts = np.bincount(result.basis + 1, minlength=len(BASES) + 1).tolist()
    totals = balance(known.wiring, result.signs)
    calibration = fit.calibration if fit else None
    summary = {
        "method": result.method,
        "reason": result.reason,
        "alpha": (fit.model.alpha or None) if fit else None,
        "searched": result.options.search,
        "connections": len(known.wiring),
        "signed": sum(counts[1:]),
        "excitatory": totals["connections"]["excitatory"],
        "inhibitory": totals["connections"]["inhibitory"],
        "unsigned": counts[0],
        "basis": dict(zip(BASES, counts[1:], strict=True)),
        "balance": totals,
        "reach": calibration.curve.reach(result.options.precision) if calibration else None,
        "threshold": fit.threshold if fit else None,
        "calibration": _calibration(result),
        "uncalibrated": fit.problem if fit else None,
        "agreement": _agreement(result),
    }
    if result.against is not None:
        rows = result.against.astype(object).where(result.against.notna(), None)
        summary["against"] = rows.to_dict("records")
        summary["unconnected_responses"] = result.unconnected_responses
    if result.method == "transmitter":
        by_basis = np.bincount(result.cell_signs.basis + 1, minlength=len(NT_BASES) + 1).tolist()
        summary["transmitter_basis"] = dict(zip(NT_BASES, by_basis[1:], strict=True))
        cells = np.bincount(result.cell_signs.outcome, minlength=len(OUTCOMES)).tolist()
        summary["transmitter_rule"] = dict(result.cell_signs.rule)
        summary["cells"] = dict(zip(OUTCOMES, cells, strict=True))
    if result.outside is not None:
        for basis in "manual", "measured":
            kept = result.outside["signBasis"] == basis
            summary[f"{basis}_outside_selection"] = int(kept.sum())
    if result.options.validate:
        tables = result.validation.tables().items()
        summary["validation"] = {name: table.to_dict("records") for name, table in tables}
    return summary


def _calibration(result: Polarity) -> dict[str, Any] | None:
    if not (result.fit and (calibration := result.fit.calibration)):
        return None
    curve, (right, signed) = calibration.curve, calibration.held_out
    used = (result.basis >= BASES.index("model")).any()
    threshold = result.fit.threshold if used and not result.fit.problem else None
    correct, rank = curve.above(threshold or np.inf)
    calibrated = threshold and result.options.threshold is None
    return {
        "against": calibration.reference.against,
        "description": calibration.reference.description,
        "pairs": curve.pairs,
        "fair_sample": not calibration.biased
        if calibration.reference.against == "measured"
        else None,
        "chance": curve.chance,
        "target": result.options.precision,
        "reach_at_100": curve.reach(1),
        "precision": correct / rank if rank else None,
        "held_out_precision": right / signed if signed and calibrated else None,
        "held_out_pairs": signed if calibrated else None,
    }


def _agreement(result: Polarity) -> list[dict[str, Any]]:
    """How the methods that learn nothing fare on the signs that outrank them."""
    known = result.known
    comparisons = [("rules", "measured signs", known.by_rules, known.measured)]
    if result.method == "transmitter":
        guess = result.cell_signs.sign[known.wiring.pre]
        comparisons.append(("transmitters", "measured signs", guess, known.measured))
        comparisons.append(("transmitters", "rules' signs", guess, known.by_rules))
    return [
        {"of": of, "against": against, "pairs": pairs, "agree": int((ours * theirs > 0).sum())}
        for of, against, ours, theirs in comparisons
        if (pairs := int(np.count_nonzero(ours * theirs)))
    ]
