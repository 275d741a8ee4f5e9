"""A run's summary, in words."""

from collections.abc import Iterator
from typing import Any

from bouton.analytics.polarity.results.balance import ratio
from bouton.text import to_table

MEANINGS = {
    "manual": "set by a person",
    "measured": "measured",
    "rule": "all matching rules agree",
    "majority": "most matching rules agree",
    "weighted vote": "the matching rules disagree, and each counts by its levels of expression",
    "model": "learned rules pass the threshold",
    "transmitter": "the presynaptic cell's transmitter",
    "network": "the network score passes the threshold",
}
_NT_BASES = {
    "manual": "set by a person",
    "known": "known",
    "class": "established for their class",
    "consensus": "from the source's consensus",
    "type": "from their type's pooled predictions",
    "prediction": "from their own prediction",
}
_TITLES = {
    "methods": "Reach of each method",
    "cross-validation": "Cross-validation on the known signs",
    "alphas": "Reach against α",
    "shares": "Reach after training on a share of the known signs (median and quartiles)",
}


def describe(summary: dict[str, Any]) -> str:
    return "\n".join(
        [
            *_signs(summary),
            *_confidence(summary),
            *_transmitters(summary),
            *_against(summary),
            *_validation(summary),
        ]
    )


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
            yield f"  {count:>{width},}  {basis}: {MEANINGS[basis]}".removesuffix(": measured")
    if summary["unsigned"]:
        synapses = summary["balance"]["synapses"]
        total = synapses["excitatory"] + synapses["inhibitory"] + synapses["unsigned"]
        share = f", with {synapses['unsigned'] / total:.1%} of the synapses," if total else ""
        noun, verb = ("connection", "has") if summary["unsigned"] == 1 else ("connections", "have")
        yield f"{summary['unsigned']:,} {noun}{share} {verb} no sign."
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
    elif calibration and not summary["basis"]["model"] + summary["basis"]["network"]:
        yield "No precision is claimed: the method signed no further connection."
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
        if calibration["against"] != "measured":
            yield "  That is agreement with the rules, not with physiology."
        elif not calibration["fair_sample"]:
            yield (
                "  The measured connections score higher than the rest, so the threshold is at "
                "least their median,\n  and no precision is claimed for the signs that it gives."
            )
    if summary["searched"]:
        yield "α was chosen on the connections that score it, which flatters the reach."


def _transmitters(summary: dict[str, Any]) -> Iterator[str]:
    if rule := summary.get("transmitter_rule"):
        signs = [f"{name} {sign:+}" if sign else f"{name} none" for name, sign in rule.items()]
        yield f"Rule: {', '.join(signs)}. It is a convention, and no precision is claimed."
        sources = [
            f"{count:,} {_NT_BASES[basis]}"
            for basis, count in summary["transmitter_basis"].items()
            if count
        ]
        if sources:
            yield f"Cells' transmitters: {'; '.join(sources)}."
        cells = [f"{count:,} {outcome}" for outcome, count in summary["cells"].items() if count]
        yield f"Cells: {'; '.join(cells)}."
    for row in summary["agreement"]:
        yield f"The {row['of']} agree with {row['agree']:,} of {row['pairs']:,} {row['against']}."


def _against(summary: dict[str, Any]) -> Iterator[str]:
    if rows := summary.get("against"):
        yield "\nThe signs against the measured responses (baseline: always the commoner sign)"
        shares = [
            [round(v, 3) if isinstance(v, float) else v for v in row.values()] for row in rows
        ]
        yield to_table(list(rows[0]), shares)
        if count := summary["unconnected_responses"]:
            yield f"{count:,} more responses match no connection."
        if any(row["basis"] == "measured" for row in rows):
            yield "If the loaded measured signs come from these responses, this is no fair test."


def _validation(summary: dict[str, Any]) -> Iterator[str]:
    tables = summary.get("validation", {})
    for name, rows in tables.items():
        if rows:
            yield f"\n{_TITLES[name]}"
            yield to_table(list(rows[0]), [list(row.values()) for row in rows])
    if tables and not any(tables.values()):
        yield "There are no known signs to validate against."
