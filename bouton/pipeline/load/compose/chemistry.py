"""Transmitters, receptors and rules, and the cells that release and express them."""

import pandas as pd
import pyarrow as pa

from bouton.errors import InputError
from bouton.graph.element_types import SEGMENT, ElementType
from bouton.loaders.vocabulary import receptors
from bouton.loaders.vocabulary.classes import members
from bouton.loaders.vocabulary.transmitters import NEGATIVE
from bouton.pipeline.load.manifest import Source
from bouton.pipeline.load.tidy import Tidy

EXPRESSION = {"transmitter": "Releases", "receptor": "Expresses"}
_TESTED = f"regexp_replace(transmitter, '{NEGATIVE}$', '')"


def tables(
    tidy: Tidy, files: dict[ElementType, str], fresh: list[Source]
) -> dict[ElementType, str]:
    result, rules = {}, tidy.union("rules")
    if rules:
        result[ElementType("Rule", "Transmitter", "Receptor")] = tidy.save(
            _best(rules, "transmitter, receptor", "sign"), 2
        )
    for what, link in EXPRESSION.items():
        rows, label = tidy.union(f"{what}s"), what.title()
        if what == "receptor" and (rows or rules):
            result[ElementType(label)] = file = _receptors(tidy, rules, fresh)
            rows = rows and f"(FROM {rows} WHERE receptor IN (SELECT name FROM {tidy.scan(file)}))"
        elif names := [f"SELECT DISTINCT {_TESTED} AS name FROM {t}" for t in (rows, rules) if t]:
            result[ElementType(label)] = tidy.save(" UNION ".join(names), 1)
        if rows and len(tidy.having(f"{what}s")) > 1:
            rows = _on_one_scale(tidy, what, rows)
        if rows and SEGMENT in files:
            _match_labels(tidy, f"{what}s", files[SEGMENT], fresh)
            matched = f"(SELECT * EXCLUDE (cell) FROM {rows} JOIN members USING (cell, _source))"
            if what == "transmitter":
                result |= _absent(tidy, matched)
                matched = f"(FROM {matched} WHERE transmitter = {_TESTED})"
            result[ElementType(link, "Segment", label)] = tidy.save(
                _best(matched, f"_cell, {what}", "level DESC"), 2
            )
        elif rows:
            tidy.notes.append(f"No cells are loaded yet. The {what}s are kept until some are.")
    return result


def _receptors(tidy: Tidy, rules: str | None, fresh: list[Source]) -> str:
    """The genes that are receptors, with their ligands. Of a transcriptome's, few are."""

    def genes(table: str, condition: str = "true") -> set[str]:
        rows = tidy.db.sql(f"SELECT DISTINCT receptor FROM {table} WHERE {condition}").fetchall()
        return {gene for (gene,) in rows}

    named, transcriptomes = genes(rules) if rules else set(), []
    for source, table in tidy.having("receptors"):
        if len(listed := genes(table)) > receptors.TRANSCRIPTOME:
            transcriptomes.append((source, listed))
            listed = {gene for gene in listed if receptors.ligands(gene) is not None}
            listed |= (
                genes(table, "namedReceptor") if "namedReceptor" in tidy.columns(table) else set()
            )
        named |= listed
    for source, listed in transcriptomes:
        if source in fresh:
            tidy.notes.append(
                f"{source.name} is a transcriptome: {len(listed & named):,} of its {len(listed):,} "
                "expressed genes are receptors, by a rule or by their family. The others stay out "
                "of the graph. To name more, load it with --receptors."
            )
    if not (rules or tidy.having("signs")) and any("receptors" in each.tables for each in fresh):
        tidy.notes.append(
            "Receptors give signs only with rules (a table of transmitter, receptor and sign) or "
            "measured signs, and neither is loaded yet."
        )
    names = sorted(named)
    columns = {
        "name": pa.array(names, "str"),
        "ligand": pa.array([", ".join(receptors.ligands(n) or ()) or None for n in names], "str"),
    }
    if transcriptomes:
        profiled = set().union(*(listed for _, listed in transcriptomes))
        columns["fromTranscriptome"] = pa.array([name in profiled for name in names], "bool")
    tidy.db.register("receptors", pa.table(columns))
    return tidy.save("FROM receptors", 1)


def _absent(tidy: Tidy, matched: str) -> dict[ElementType, str]:
    """The transmitters that cells were tested for in vain, unless another row finds them."""
    if not tidy.one(f"FROM {matched} WHERE transmitter <> {_TESTED}"):
        return {}
    absent = (
        f"SELECT _cell, {_TESTED} AS transmitter FROM {matched} "
        f"EXCEPT SELECT _cell, transmitter FROM {matched}"
    )
    return {ElementType("DoesNotRelease", "Segment", "Transmitter"): tidy.save(absent, 2)}


def names_and_types(tidy: Tidy, cells: str) -> pd.DataFrame:
    """The `name` and `type` of each cell in the file `cells`."""
    typed = "type::VARCHAR" if "type" in tidy.columns(tidy.scan(cells)) else "NULL::VARCHAR"
    return tidy.db.sql(f"SELECT name, {typed} AS type FROM {tidy.scan(cells)}").df()


def _on_one_scale(tidy: Tidy, what: str, rows: str) -> str:
    """Beside levels in the hundreds, a table that says only present or absent would not count."""
    givers = [source.name for source, _ in tidy.having(f"{what}s")]
    joined = f"A cell has each {what} that {' or '.join(givers)} gives it"
    levelled = f"SELECT DISTINCT bool_or(level <> 1) FROM {rows} GROUP BY _source"
    if len(tidy.db.sql(levelled).fetchall()) < 2:
        tidy.notes.append(f"{joined}, at the level in the first of these that does.")
        return rows
    tidy.notes.append(f"{joined}. Not all have levels, so each is 1, beside its `sourceLevel`.")
    return f"(SELECT * REPLACE (1::DOUBLE AS level), level AS sourceLevel FROM {rows})"


def _best(rows: str, keys: str, order: str) -> str:
    """One row for each value of `keys`, with those first."""
    return (
        f"SELECT DISTINCT ON ({keys}) {keys}, * EXCLUDE ({keys}, _rank, _source, _adds) "
        f"FROM (FROM {rows}) t ORDER BY _rank, {order}, t"
    )


def _match_labels(tidy: Tidy, kind: str, segments: str, fresh: list[Source]) -> None:
    """Fill the table `members` with the cells that each source's labels stand for."""
    cells = names_and_types(tidy, segments)
    tidy.db.execute("CREATE OR REPLACE TEMP TABLE members (cell TEXT, _cell TEXT, _source TEXT)")
    for source, table in tidy.having(kind):
        labels = [row[0] for row in tidy.db.sql(f"SELECT DISTINCT cell FROM {table}").fetchall()]
        found = members(labels, cells)
        unmatched = sorted(set(labels) - set(found["label"]))
        examples = ", ".join(unmatched[:5])
        if unmatched and found.empty and source in fresh:
            raise InputError(
                f"{source.name}: none of its {len(labels):,} names ({examples}) is a loaded "
                "neuron, type or class. Load the neuron table that has them first. "
                "Nothing was loaded."
            )
        if unmatched:
            tidy.notes.append(
                f"{source.name}: {len(unmatched):,} names among its {kind} match no loaded cell "
                f"({examples}). They are kept for later loads."
            )
        tidy.db.register("found", pa.Table.from_pandas(found))
        tidy.db.execute("INSERT INTO members SELECT label, name, ? FROM found", [source.name])
