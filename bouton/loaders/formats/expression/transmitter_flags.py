"""Types by transmitters, as 1 (found), -1 (looked for in vain) or 0 (not tested).

The fly's transmitters from the literature come so, with a row a study and a confidence of 0 to 5.
"""

import numpy as np
import pandas as pd

from bouton.loaders import expression
from bouton.loaders.columns import values
from bouton.loaders.containers.table import Batch, Table
from bouton.loaders.output import Output
from bouton.loaders.tidy import Options
from bouton.loaders.vocabulary import transmitters

READS = Table
RANK = 2

LEAST_CONFIDENCE = 3
"""Below this, that table's evidence is indirect, such as the transmitter of a whole lineage."""


def _cell(table: Table, options: Options) -> str | None:
    return table.find(options.id) if options.id else table.find(*expression.CELL)


def _flags(table: Table) -> list[str]:
    return [column for column in table.header if transmitters.known(column)]


def _confidence(table: Table) -> str | None:
    return table.find("neurotransmitter_verified_confidence", "confidence")


def claims(table: Table, options: Options) -> bool:
    if options.kind not in (None, "transmitters") or len(_flags(table)) < 2:
        return False
    seen = {values.word(cell).removesuffix(".0") for c in _flags(table) for cell in table.sample(c)}
    has_flags = seen <= {"1", "0", "-1"} and ("-1" in seen or _confidence(table))
    return bool(has_flags and _cell(table, options))


def read(table: Table, options: Options, out: Output) -> None:
    species = table.find("species")
    is_fly = species and all("drosophila" in cell.lower() for cell in table.sample(species))
    out.identify("transmitters by type", "fly" if is_fly else None)
    batch, cell = table.whole(), table.need(_cell(table, options) or "type")
    labels, confidence = values.text(batch, cell).to_pylist(), _confidences(batch, out)
    findings = pd.concat(
        pd.DataFrame({"cell": labels, "row": batch.rows, "confidence": confidence}).assign(
            transmitter=transmitters.canonical(column), flag=values.signs(batch, column)
        )
        for column in _flags(table)
    ).query("flag != 0 and confidence >= 0")
    # Where studies disagree, the most confident ones decide.
    findings["cell"], keys = findings["cell"].fillna(""), ["cell", "transmitter"]
    best = findings["confidence"] == findings.groupby(keys)["confidence"].transform("max")
    verdicts = findings[best].groupby(keys, as_index=False).agg({"flag": "mean", "row": "min"})
    if contested := np.count_nonzero(verdicts["flag"].abs() < 1):
        out.notes.append(f"Left out {contested:,} findings that equally confident rows dispute.")
    if len(verdicts := verdicts[verdicts["flag"].abs() == 1]):
        found = verdicts["transmitter"] + np.where(verdicts["flag"] < 0, transmitters.NEGATIVE, "")
        columns = {cell: verdicts["cell"].tolist(), "(transmitter)": found.tolist()}
        long = Table.of(table.where, columns, verdicts["row"].to_numpy()).whole()
        expression.read(long, "transmitters", out, cell=cell, expressed="(transmitter)")


def _confidences(batch: Batch, out: Output) -> np.ndarray:
    """Each row's confidence, or -1 if it is too low to use."""
    if not (column := _confidence(batch.table)):
        return np.zeros(len(batch))
    given = values.numbers(batch, column)
    confidence = np.nan_to_num(given)
    graded = 1 < confidence.max() <= 5  # and not a probability or a percentage
    if graded and (low := np.count_nonzero(given < LEAST_CONFIDENCE)):
        out.notes.append(f"Left out {low:,} rows with a confidence below {LEAST_CONFIDENCE} of 5.")
        return np.where(given < LEAST_CONFIDENCE, -1, confidence)
    return confidence
