"""The result of a comparison, and its printed summary."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from bouton.analytics.compare.options import Options
from bouton.analytics.compare.series import STABILITIES
from bouton.analytics.compare.tables import UNEVEN
from bouton.notebook import Shown
from bouton.text import listing, to_table

SHOWN = 5
"""How many connections, and how many cells or types, the summary names."""
FATES = ("hole", "filled", "broken")


@dataclass(frozen=True, repr=False)
class Comparison(Shown):
    """Connectomes side by side. `table` has a row a chemical connection, the most different first.

    A group is what is matched: a cell, a type, or a row of the user's table.
    """

    options: Options
    labels: list[str]
    """The connectomes. The first is the one that each of the others is compared with."""
    by: str
    """How cells were matched: `name`, `type` or `table`."""
    table: pd.DataFrame
    """`pre`, `post`, a weight under each label, `found`, `ratio`, `p`, `q`, `differs`, `share_…`.

    A weight is missing where that connectome lacks one of the two groups, and 0 where it has both
    and does not connect them.
    """
    gap_junctions: pd.DataFrame
    """The same for gap junctions, with a row an unordered pair."""
    changes: pd.DataFrame
    """How much each group differs, the most different first."""
    recurrence: pd.DataFrame
    """For each other connectome, the chance that a connection of each weight is in both."""
    agreement: pd.DataFrame
    """A row for each other connectome: counts, scale, correlations and the reliable weights."""
    coverage: pd.DataFrame
    """A row a connectome: how many of its cells and synapses were compared."""
    unmatched: pd.DataFrame
    """The groups that a connectome lacks, or whose inputs or outputs it has not fetched."""
    members: pd.DataFrame
    """The `group` of each matched cell of the first connectome."""
    topology: pd.DataFrame | None
    """Cliques and Betti numbers, for each connectome and order, among the groups that all have."""
    cavities: pd.DataFrame | None
    """The first connectome's cavities there, and whether each other has it as a hole."""
    notes: list[str]

    def tables(self) -> dict[str, pd.DataFrame]:
        names = ("gap_junctions", "changes", "recurrence", "agreement", "coverage", "unmatched")
        more = {name: getattr(self, name) for name in (*names, "members", "topology", "cavities")}
        return {"connections": self.table} | {k: v for k, v in more.items() if v is not None}

    def summary(self) -> dict[str, Any]:
        found = {
            "connectomes": self.labels,
            "by": self.by,
            "fdr": self.options.fdr,
            "connections": len(self.table),
            "gap_junctions": len(self.gap_junctions),
            "agreement": _records(self.agreement),
            "coverage": _records(self.coverage),
            "notes": self.notes,
        }
        if "stability" in self.table:
            found["stability"] = self._stabilities()
        if self.topology is not None:
            found |= {"topology": _records(self.topology), "cavities": self._fates()}
        return found

    def __str__(self) -> str:
        how = "a table of matches" if self.by == "table" else self.by
        gaps = f" and {len(self.gap_junctions):,} gap junctions" if len(self.gap_junctions) else ""
        title = (
            f"{self.labels[0]} against {', '.join(self.labels[1:])}, by {how}: "
            f"{len(self.table):,} connections{gaps}"
        )
        parts = [title, self._coverage(), self._agreement(), self._most_different()]
        if "stability" in self.table:
            counts = [f"{count:,} {name}" for name, count in self._stabilities().items()]
            left_out = self.table["stability"].isna().sum()
            parts.append(
                f"With age: {', '.join(counts)}. {left_out:,} are not judged, since their cells "
                "join the brain after hatching."
            )
        if self.topology is not None:
            parts.append(self._topology(self.topology))
        return "\n\n".join([*parts, *filter(None, ["\n".join(self.notes)])])

    def _stabilities(self) -> dict[str, int]:
        return {name: int((self.table["stability"] == name).sum()) for name in STABILITIES}

    def _fates(self) -> dict[str, dict[str, int]]:
        cavities = pd.DataFrame(self.cavities)
        return {
            label: {fate: int((cavities[label] == fate).sum()) for fate in FATES}
            for label in self.labels[1:]
        }

    def _coverage(self) -> str:
        groups = {"name": "names", "type": "types"}.get(self.by, "groups")
        rows, notes = [], []
        for row in self.coverage.itertuples():
            rows.append(
                [
                    row.connectome,
                    f"{row.cells_matched:,} of {row.cells:,}",
                    f"{row.groups_matched:,} of {row.groups:,}",
                    f"{row.weight_compared / row.weight:.1%} of {row.weight:,.0f}",
                    row.threshold,
                ]
            )
            if row.threshold > row.own_threshold:
                notes.append(
                    f"{row.connectome} is cut at the common threshold, which leaves out "
                    f"{row.weight_below_threshold / row.weight:.1%} of its weight."
                )
            if row.partial:
                notes.append(
                    f"{row.connectome} lacks the inputs or outputs of many cells, as a partial "
                    f"download, a part of an animal or a newborn does. It is compared on the "
                    f"outputs of {row.outputs_covered:,} and the inputs of "
                    f"{row.inputs_covered:,} {groups}."
                )
        if len(self.labels) == 2:
            missing = self.unmatched[self.unmatched["status"] == "missing"]
            for label, names in missing.groupby("connectome", sort=False)["name"]:
                notes.append(f"Not in {label}, and so left out: {listing(names.map(_short), 3)}.")
        header = ["", "cells matched", f"{groups} matched", "weight compared", "threshold"]
        return "\n".join([to_table(header, rows), *notes])

    def _agreement(self) -> str:
        own, rows, notes = self.labels[0], [], []
        for row in _records(self.agreement):
            rows.append(
                [
                    row["other"],
                    row["both"],
                    row["connections"] - row["both"],
                    row["other_connections"] - row["both"],
                    *(row[key] and round(row[key], 3) for key in ("scale", "correlation")),
                    *(row[key] and round(row[key], 1) for key in ("reliable_90", "reliable_99")),
                    row["differing"],
                ]
            )
            if row["signed"]:
                notes.append(
                    f"Signs agree with {row['other']} for {row['signs_agree']:,} of the "
                    f"{row['signed']:,} connections that have one in both."
                )
        header = ["other", "both", f"only {own}", "only other", "scale", "correlation"]
        header += ["90% recur from", "99% from", f"differ (FDR {self.options.fdr:g})"]
        return "\n".join([to_table(header, rows), *notes])

    def _most_different(self) -> str:
        changed = self.changes[self.changes["score"] > 0].drop_duplicates("name").head(SHOWN)
        names = ", ".join(map(_named, _records(changed)))
        lines = [f"Most changed: {names}." if names else "Nothing changed more than is usual."]
        differing = self.table[self.table.filter(regex="^differs($|_)").any(axis=1)].head(SHOWN)
        if len(differing):
            ends = {end: differing[end].map(_short) for end in ("pre", "post")}
            columns = ["pre", "pre_type", "post", "post_type", "crossing", *self.labels, "ratio"]
            shown = _records(differing.assign(**ends).filter([*columns, "q", "cell_counts_differ"]))
            lines.append(to_table(list(shown[0]), [list(row.values()) for row in shown]))
        return "\n".join(lines)

    def _topology(self, topology: pd.DataFrame) -> str:
        fates, rows = self._fates(), []
        for label, orders in topology.groupby("connectome", sort=False):
            counts = [" ".join(map(str, orders[key])) for key in ("cliques", "betti")]
            rows.append([label, *counts, *(fates.get(label, {}).get(fate) for fate in FATES)])
        title = (
            f"Topology from order 0, and what the {len(pd.DataFrame(self.cavities)):,} cavities of "
            f"{self.labels[0]} are in each other:"
        )
        return "\n".join([title, to_table(["", "cliques", "Betti numbers", *FATES], rows)])


def _named(change: dict[str, Any]) -> str:
    """A group's name, with an id's type and side, and its numbers of cells if they are uneven."""
    about = [change[key] for key in ("type", "side") if change.get(key)]
    counts = change["cells"], change["other_cells"]
    if max(counts) > UNEVEN * min(counts):
        about.append("{:,} and {:,} cells".format(*counts))
    return _short(change["name"]) + (f" ({', '.join(about)})" if about else "")


def _short(name: str) -> str:
    """Many types that were joined are shown by the first."""
    first, *more = name.split("+")
    return f"{first}+{len(more)} more" if len(more) > 2 else name


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")
