"""A run's summary, in words."""

from collections.abc import Iterator
from typing import Any

from bouton.analytics.polarity.balance import ratio
from bouton.text import to_table

_BASES = {
    "manual": "set by a person",
    "measured": "measured",
    "rule": "all matching rules agree",
    "majority": "most matching rules agree",
    "model": "learned rules pass the threshold",
    "transmitter": "the presynaptic cell's transmitter",
    "network": "the network score passes the threshold",
}
_TITLES = {
    "methods": "Reach of each method",
    "cross-validation": "Cross-validation on the known signs",
    "alphas": "Reach against α",
    "shares": "Reach after training on a share of the known signs (median and quartiles)",
}


def describe(summary: dict[str, Any]) -> str:
    return "\n".join([*_signs(summary), *_confidence(summary), *_validation(summary)])


def _signs(summary: dict[str, Any]) -> Iterator[str]:
    alpha = f" (α = {summary['alpha']:.6g})" if summary["alpha"] else ""
    yield f"Method: {summary['method']}{alpha}, {summary['reason']}."
    yield (
        f"Signed {summary['signed']:,} of {summary['connections']:,} connections: "
        f"{summary['excitatory']:,} excitatory and {summary['inhibitory']:,} inhibitory."
    )
    width = len(f"{summary['signed']:,}")
    for basis, count in summary["basis"].items():
        if count:
            yield f"  {count:>{width},}  {basis}: {_BASES[basis]}".removesuffix(": measured")
    if summary["signed"]:
        ratios = [ratio(totals["excitatory_share"]) for totals in summary["balance"].values()]
        yield f"E:I is {ratios[0]} by connection and {ratios[1]} by synapse."
    if "measured_outside_selection" in summary:
        counts = {basis: summary[f"{basis}_outside_selection"] for basis in ("manual", "measured")}
        outside = " and ".join(f"{count:,} {basis}" for basis, count in counts.items() if count)
        kept = f" The {outside} signs there are kept, but not used." if outside else ""
        yield f"These figures are for the selection. No sign is inferred outside it.{kept}"


def _confidence(summary: dict[str, Any]) -> Iterator[str]:
    threshold, calibration = summary["threshold"], summary["calibration"]
    if problem := summary["uncalibrated"]:
        yield f"No precision is claimed: {problem}."
        if threshold:
            yield f"Scores are signed from the given threshold, {threshold:.6g}."
        else:
            yield "The scores are kept, but give no signs unless you set a threshold."
    elif calibration and calibration["precision"] is None:
        yield f"No precision is claimed: no calibration score reaches the threshold {threshold:g}."
    elif calibration:
        yield (
            f"Threshold {threshold:.6g}: {calibration['precision']:.1%} precision against "
            f"{calibration['description']}."
        )
        held_out = calibration["held_out_precision"]
        yield (
            f"  Reach {summary['reach']:,} at {100 * calibration['target']:g}%; "
            f"chance is {calibration['chance']:.0%}"
            + ("." if held_out is None else f"; {held_out:.1%} on held-out postsynaptic neurons.")
        )
        if calibration["against"] == "majority":
            yield "  That is agreement with the rules, not with physiology."
        elif not calibration["fair_sample"]:
            yield (
                "  The measured connections score higher than the rest, so the threshold is at "
                "least their median,\n  and no precision is claimed for the signs that it gives."
            )
    if summary["searched"]:
        yield "α was chosen on the connections that score it, which flatters the reach."
    if rule := summary.get("transmitter_rule"):
        signs = [f"{name} {sign:+}" if sign else f"{name} none" for name, sign in rule.items()]
        yield f"Rule: {', '.join(signs)}. It is a convention, and no precision is claimed."
        cells = [f"{count:,} {outcome}" for outcome, count in summary["cells"].items() if count]
        yield f"Cells: {'; '.join(cells)}."
    for row in summary["agreement"]:
        yield f"The {row['of']} agree with {row['agree']:,} of {row['pairs']:,} {row['against']}."


def _validation(summary: dict[str, Any]) -> Iterator[str]:
    tables = summary.get("validation", {})
    for name, rows in tables.items():
        if rows:
            yield f"\n{_TITLES[name]}"
            yield to_table(list(rows[0]), [list(row.values()) for row in rows])
    if tables and not any(tables.values()):
        yield "There are no known signs to validate against."
