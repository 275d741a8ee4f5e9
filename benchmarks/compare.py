"""The figures of docs/compare.md: `accuracy`, `nearest` and `commands`, or all three.

`commands` loads a worm and FlyWire's two hemispheres into workspaces under benchmarks/work.
"""

import resource
import subprocess
import sys

import numpy as np
import pandas as pd

from benchmarks.measure import DATA, FLYWIRE, WORK, report, seconds
from bouton.analytics.compare import Options, compare, compare_sides
from bouton.analytics.compare.similarity import nearest, profiles
from tests.analytics.compare import support

QUICK = Options(topology=False)


def accuracy() -> None:
    """Synthetic pairs: each real synapse goes to one of two halves, unevenly where planted."""
    random = np.random.default_rng(21)
    worm = pd.read_csv(DATA / "worm/connections.csv")
    fly = support.flywire(DATA)
    types = fly.text("type").to_numpy(object, na_value=None)
    pairs = pd.DataFrame({"pre": types[fly.chemical.pre], "post": types[fly.chemical.post]})
    summed = pairs.assign(synapses=fly.chemical.weight).groupby(["pre", "post"]).sum().reset_index()
    print("| Halves of | Planted | False discovery rate | Found at 20–49 synapses | from 50 |")
    for name, edges, repeats in (("the worm", worm, 50), ("FlyWire's type pairs", summed, 2)):
        counts = edges["synapses"].to_numpy()
        for fold in (1, 4):
            rows = []
            for _ in range(repeats):
                planted = (counts >= 20) & (random.random(len(counts)) < 0.1) & (fold > 1)
                odds = np.where(planted, float(fold) ** random.choice([-1, 1], len(counts)), 1)
                first = random.binomial(counts, odds / (1 + odds))
                halves = [
                    support.made(label, edges.assign(synapses=half))
                    for label, half in (("a", first), ("b", counts - first))
                ]
                table = compare(halves, QUICK).table
                found = edges.merge(table, "left", ["pre", "post"])["differs"].eq(True).to_numpy()
                bands = [planted & (counts < 50), planted & (counts >= 50)]
                false = (found & ~planted).sum() / max(found.sum(), 1)
                rows.append(
                    [false, *(n for band in bands for n in (found[band].sum(), band.sum()))]
                )
            false, *hits = np.mean(rows, axis=0)
            power = [f"{hits[i] / hits[i + 1]:.0%}" if hits[i + 1] else "" for i in (0, 2)]
            print(f"| {name} | {fold}-fold | {false:.1%} | {' | '.join(power)} |", flush=True)


def nearest_cells() -> None:
    """The peer's time is that of a random tenth of the left cells, times ten."""
    fly = support.flywire(DATA)
    report("FlyWire's two sides, on arrays", seconds(lambda: compare_sides(fly)))
    kind, names = pd.factorize(fly.cells["type"])
    rows = profiles(fly.chemical, kind, len(names))
    wired = np.diff(rows.indptr) > 0
    left, right = (np.flatnonzero((fly.sides == side) & wired) for side in (0, 1))
    sources, targets = rows[left], rows[right]
    found, cosines = nearest(sources, targets, 1)
    ours = seconds(lambda: nearest(sources, targets, 1))
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")
    same, typed = kind[right[found[:, 0]]] == kind[left], kind[left] >= 0
    for what, among in (
        ("typed", typed),
        ("on both sides", typed & np.isin(kind[left], kind[right])),
    ):
        print(f"Same type: {same[among].mean():.1%} of {among.sum():,} left cells ({what})")

    from sklearn.neighbors import NearestNeighbors

    some = np.random.default_rng(0).permutation(len(left))[: len(left) // 10]
    peer, answers = NearestNeighbors(n_neighbors=1, metric="cosine", n_jobs=-1).fit(targets), []
    theirs = 10 * seconds(lambda: answers.append(peer.kneighbors(sources[some])))
    assert np.allclose(1 - answers[0][0], cosines[some], atol=1e-5)
    report(f"The nearest of {len(left):,} left cells", ours, "scikit-learn", theirs, "3×")


def commands() -> None:
    def run(workspace: str, *words: object) -> float:
        (WORK / workspace).mkdir(parents=True, exist_ok=True)
        line = [sys.executable, "-m", "bouton", "-C", str(WORK / workspace), *map(str, words)]
        return seconds(lambda: subprocess.run(line, check=True, capture_output=True))

    own, *others = (DATA / f"worm/witvliet/witvliet_{number}.xlsx" for number in support.WORMS)
    series = ["compare", *others, "--ages", *support.AGES]
    sides = ["compare", "--sides", "--no-write"]
    similar = ["similar", "--source", "720575940596125868"]
    try:
        run("compare-worm", "load", own)
        run("compare-worm", *series, "--no-write")
        report("Eight worms, not written", run("compare-worm", *series, "--no-write"), target="5 s")
        report("Eight worms, written", run("compare-worm", *series), target="5 s")
        report("An idle refresh after that", run("compare-worm", "refresh"), target="0.5 s")
        run("compare-fly", "load", *FLYWIRE)
        for when in ("first", "again"):
            report(f"FlyWire's two sides, {when}", run("compare-fly", *sides), target="8 s")
        report("The like of one cell", run("compare-fly", *similar), target="2 s")
    finally:
        for workspace in ("compare-worm", "compare-fly"):
            run(workspace, "db", "stop")


if __name__ == "__main__":
    parts = {"accuracy": accuracy, "nearest": nearest_cells, "commands": commands}
    for part in sys.argv[1:] or parts:
        parts[part]()
