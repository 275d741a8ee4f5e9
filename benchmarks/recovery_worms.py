"""Coupling and directed weights from seven real worms, scored against two anatomies.

python -m benchmarks.recovery_worms
"""

import re

import numpy as np
import pandas as pd

from benchmarks.measure import DATA
from bouton.analytics.recovery import Method, Recording, recover
from bouton.analytics.recovery.agreement import auroc, precision_at, undirected_wiring, wiring_among
from bouton.subgraph import Subgraph

TOP_PAIRS = 325
RATE = 1 / 0.6

Anatomy = tuple[Subgraph, Subgraph]
"""Chemical connections and gap junctions."""


def recordings() -> list[Recording]:
    """The freely moving worms of Dag et al. 2023."""
    files = sorted((DATA / "recordings/dag2023").glob("*.csv"))
    tables = {file.stem: pd.read_csv(file, index_col="time") for file in files}
    return [Recording(name, list(each), each.to_numpy(), RATE) for name, each in tables.items()]


def cook() -> Anatomy:
    """The hermaphrodite of Cook et al. 2019, as corrected in July 2020."""
    [book] = (DATA / "worm/published").glob("SI 5*")
    sheets = ["hermaphrodite chemical", "hermaphrodite gap jn symmetric"]
    tables = pd.read_excel(book, sheets, header=2, index_col=2, engine="calamine").values()
    chemical, gap = (
        each.loc[each.index.notna(), ~each.columns.str.startswith("Unnamed")] for each in tables
    )
    return _anatomy(chemical, gap)


def witvliet() -> Anatomy:
    """The two adults of Witvliet et al. 2021, added up. They cover the nerve ring alone."""
    rows = pd.concat(
        pd.read_excel(DATA / f"worm/witvliet/witvliet_{n}.xlsx", engine="calamine") for n in (7, 8)
    )
    chemical, gap = (
        rows[rows["type"] == kind].pivot_table("synapses", "pre", "post", "sum")
        for kind in ("chemical", "electrical")
    )
    return _anatomy(chemical, gap)


def _anatomy(*tables: pd.DataFrame) -> Anatomy:
    """From two tables with a row for each presynaptic cell."""
    names = sorted({name for each in tables for axis in each.axes for name in axis})
    square = (each.reindex(index=names, columns=names).astype(float).fillna(0) for each in tables)
    chemical, gap = (Subgraph.from_matrix(each.to_numpy(), names) for each in square)
    return chemical, gap


def scores(names: list[str], estimates: dict[str, np.ndarray], anatomy: Anatomy) -> pd.DataFrame:
    """Each estimate's AUROC and precision on the ordered pairs seen together."""
    chemical, gap = (wiring_among(each, names) for each in anatomy)
    either = undirected_wiring(chemical, gap)
    judged = ~np.isnan(either + estimates["Coupling"])
    chemical, gap, either = (each[judged] > 0 for each in (chemical, gap + gap.T, either))
    sideless = np.array([re.sub("[LR]$", "", name) for name in names])
    not_twins = (sideless[:, None] != sideless)[judged]
    print(f"{judged.sum() // 2:,} pairs, of which {either.mean():.1%} are connected in any way")
    rows = {
        name: {
            "AUROC, any": auroc(score, either),
            "Chemical": auroc(score, chemical),
            "Gap": auroc(score, gap),
            # Each pair is there twice, once in each order.
            f"Precision, top {TOP_PAIRS}": precision_at(2 * TOP_PAIRS, score, either),
            "AUROC, no twins": auroc(score[not_twins], either[not_twins]),
            "Precision, no twins": precision_at(2 * TOP_PAIRS, score[not_twins], either[not_twins]),
        }
        for name, matrix in estimates.items()
        for score in [matrix[judged]]
    }
    return pd.DataFrame(rows).T.round(3)


def main() -> None:
    worms, anatomies = recordings(), {"Cook": cook(), "Witvliet": witvliet()}
    result = recover(worms, None, *anatomies["Cook"])
    print(result)
    estimates = {
        "Coupling": result.undirected.strength,
        "Coupling, no mirror": recover(worms, Method(mirror=False)).undirected.strength,
        "Absolute correlation": np.abs(result.correlation),
        "Directed weights, withheld": result.weights,
    }
    for name, anatomy in anatomies.items():
        print(f"\n{name}")
        print(scores(result.names, estimates, anatomy).to_string())


if __name__ == "__main__":
    main()
