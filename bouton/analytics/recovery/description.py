"""The printed summary of a recovery."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from bouton.analytics.recovery.coupling.estimator import FALSE_DISCOVERY_RATE
from bouton.analytics.recovery.coupling.mirror import ASYMMETRIC
from bouton.text import plural

if TYPE_CHECKING:
    from bouton.analytics.recovery.agreement import Agreement
    from bouton.analytics.recovery.result import Recovery

MOST_NOTES = 12
STRONGEST_PAIRS = 5


def describe(result: Recovery) -> str:
    """Coupling, then directed edges, then what was not covered."""
    kind = "simulated " * result.simulated + "recording" + "s" * (result.recordings > 1)
    heading = [f"{len(result.names):,} neurons, from {result.recordings:,} {kind}."]
    if (animals := result.undirected.animals) < result.recordings:
        heading.append(
            f"They count as {plural(animals, 'animal')}. Those that name the same "
            "neurons are one, unless --animals or --separate-animals is given."
        )
    notes = result.notes[:MOST_NOTES]
    if more := result.notes[MOST_NOTES:]:
        notes.append(f"{len(more):,} more notes are in --json.")
    paragraphs = (
        heading,
        _coupling(result),
        _drives(result),
        _coverage(result),
        notes,
    )
    return "\n\n".join(filter(None, map("\n".join, paragraphs)))


def _row(label: str, text: str) -> str:
    return f"  {label:19}{text}"


def _worded(setting: object) -> str:
    if isinstance(setting, bool):
        return "yes" if setting else "no"
    return f"{setting:g}" if isinstance(setting, float) else str(setting)


def _coupling(result: Recovery) -> Iterator[str]:
    found, table = result.undirected, result.coupling
    reliable = table[table["reliable"]]
    over = "recordings" if result.recordings > 1 else "fifths of the one recording"
    over = f"{found.animals:,} animals" if found.animals > 1 else over
    yield (
        f"Coupling (undirected): {len(reliable):,} of {len(table):,} pairs are reliable over "
        f"{over}, at a false discovery rate of {FALSE_DISCOVERY_RATE:.0%}."
    )
    if len(reliable):
        strongest = reliable.head(STRONGEST_PAIRS)
        yield _row("Strongest", ", ".join(strongest["pre"] + "–" + strongest["post"]))
    share = max(found.held_out_variance, 0)
    yield _row("Held out", f"the other neurons predict {share:.0%} of a neuron's variance")
    if found.mirrored.any():
        apart = ", ".join(sorted(ASYMMETRIC.intersection(result.names)))
        pooled = f"pooled, at a weight of {found.settings.mirror_weight:g}"
        yield _row("Mirror images", pooled + f"; not for {apart}" * bool(apart))
    if match := result.coupling_agreement:
        yield from _agreement(match, "Coupling", "pairs, connected in any way")


def _drives(result: Recovery) -> Iterator[str]:
    found, controls = result.identifiability, result.identifiability.controls
    edges = "no edges are reported" if result.withheld else f"{result.edges.sum():,} edges"
    yield f"Drives (directed): {edges}. {found.reason}"
    settings = (
        f"{name.replace('_', ' ')} {_worded(value)}"
        for name, value in result.settings.items()
        if value is not None
    )
    yield _row("Method", f"{result.method}: {', '.join(settings)}")
    change = "less" if found.held_out_gain >= 0 else "more"
    yield _row(
        "Held-out error", f"{abs(found.held_out_gain):.1%} {change} than with no connections"
    )
    yield _row(
        "Controls",
        f"{'passed' if controls.passed else 'failed'}: held-out gain {controls.recorded:.1%} as "
        f"recorded, {controls.reversed:.1%} reversed in time, {controls.shifted:.1%} shifted",
    )
    number = found.condition_number
    indefinite = f", indefinite (least eigenvalue {found.least_eigenvalue:.2g})"
    yield _row(
        "Pooled covariance",
        (f"condition number {number:,.0f}" if number else "singular")
        + indefinite * bool(found.negative_eigenvalues),
    )
    if result.agreement and not result.withheld:
        yield from _agreement(result.agreement, "Drives", "ordered pairs")
        if result.settings["prior"] != "none":
            yield "  These figures are of the estimate without the prior."


def _coverage(result: Recovery) -> Iterator[str]:
    found = result.identifiability
    unknown = ", whose weights are unknown, not zero" * bool(found.unseen_pairs)
    yield f"Never together: {found.unseen_pairs:,} of {found.pairs:,} pairs{unknown}."
    if found.record_next:
        covered = f" (unseen pairs covered: {found.newly_seen_pairs:,})"
        yield (
            f"Record next, the most useful first: {', '.join(found.record_next)}"
            f"{covered * bool(found.newly_seen_pairs)}."
        )


def _agreement(match: Agreement, name: str, pairs: str) -> Iterator[str]:
    yield f"  Against the anatomy, on {match.pairs:,} {pairs}:"
    yield _row("", "AUROC" + f"  Precision of {match.reported:,}" * bool(match.reported))
    for label, auroc, precision in (
        (name, match.auroc, match.precision),
        ("Plain correlation", match.correlation_auroc, match.correlation_precision),
        ("Chance", 0.5, match.chance),
    ):
        yield _row(label, f"{auroc:5.2f}" + (f"  {precision:.2f}" if match.reported else ""))
