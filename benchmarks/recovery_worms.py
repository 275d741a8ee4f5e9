"""Coupling and directed weights from seven real worms, scored against two anatomies.

python -m benchmarks.recovery_worms
"""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.measure import DATA
from bouton.analytics.recovery import Anatomy, Method, Recording, recover
from bouton.analytics.recovery.agreement import auroc, precision_at

TOP_PAIRS = 325
"""Ordered pairs: each pair of neurons counts twice."""
RATE = 1 / 0.6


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


def _anatomy(chemical: pd.DataFrame, gap: pd.DataFrame) -> Anatomy:
    """From two tables with a row for each presynaptic cell."""
    names = sorted({name for each in (chemical, gap) for axis in each.axes for name in axis})
    chemical, gap = (each.reindex(index=names, columns=names).fillna(0) for each in (chemical, gap))
    return Anatomy(names, chemical.to_numpy(float).T, gap.to_numpy(float))


def scores(names: list[str], estimates: dict[str, np.ndarray], anatomy: Anatomy) -> pd.DataFrame:
    """Each estimate's AUROC and precision on the pairs seen together."""
    either = anatomy.undirected_among(names)
    gap = Anatomy(anatomy.names, anatomy.gap_junctions).undirected_among(names)
    judged = ~np.isnan(either + estimates["Coupling"])
    chemical, gap, either = (each[judged] > 0 for each in (anatomy.among(names), gap, either))
    twins = np.array([re.sub("[LR]$", "", name) for name in names])
    apart = (twins[:, None] != twins)[judged]
    print(f"{judged.sum():,} ordered pairs, of which {either.mean():.1%} are connected in any way")
    rows = {
        name: {
            "AUROC, any": auroc(score, either),
            "Chemical": auroc(score, chemical),
            "Gap": auroc(score, gap),
            f"Precision, top {TOP_PAIRS}": precision_at(TOP_PAIRS, score, either),
            f"Top {2 * TOP_PAIRS}": precision_at(2 * TOP_PAIRS, score, either),
            "AUROC, no twins": auroc(score[apart], either[apart]),
            f"Top {TOP_PAIRS}, no twins": precision_at(TOP_PAIRS, score[apart], either[apart]),
        }
        for name, matrix in estimates.items()
        for score in [matrix[judged]]
    }
    return pd.DataFrame(rows).T.round(3)


def main() -> None:
    worms, anatomies = recordings(), {"Cook": cook(), "Witvliet": witvliet()}
    result = recover(worms, anatomy=anatomies["Cook"])
    print(result)
    estimates = {
        "Coupling": result.undirected.strength,
        "Coupling, no mirror": recover(worms, Method(mirror=False)).undirected.strength,
        "Absolute correlation": np.abs(result.correlation),
        "Directed weights, withheld": result.weights,
    }
    for name, anatomy in anatomies.items():
        print(f"\n{name}\n{scores(result.names, estimates, anatomy).to_string()}")
    backwards = [replace(each, traces=each.traces[::-1]) for each in worms]
    print("\nReversed in time:", recover(backwards).identifiability.reason)


if __name__ == "__main__":
    main()
