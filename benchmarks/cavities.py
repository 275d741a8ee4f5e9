"""The cavity map of real networks, from arrays of arcs, and the demo's gallery.

Betti-number libraries give no shortest basis, so each case stands beside its target alone.
"""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import vl_convert

from benchmarks.measure import DATA, report, seconds
from bouton import demo
from bouton.analytics.topology import undirected
from bouton.analytics.topology.cavities import cavity_map
from bouton.jobs import cavities as job
from bouton.report.cavities import figures
from bouton.subgraph import Subgraph

WORM, DEMO = DATA / "topology/celegansneural.csv", demo.DATA / "connections.csv"
LARVA = DATA / "topology/larva2023.csv.gz"


def subgraph(file: Path) -> Subgraph:
    table = pd.read_csv(file)
    names, ends = np.unique(table.iloc[:, :2].to_numpy(), return_inverse=True)
    cells = pd.DataFrame({"name": names.astype(str), "type": None, "kind": None})
    return Subgraph(cells, *ends.reshape(-1, 2).T, table.iloc[:, 2].to_numpy())


def case(name: str, file: Path, min_weight: int, target: str = "", repeats: int = 1, **options):
    part, maps = subgraph(file), []

    def work() -> None:
        network = undirected(len(part.cells), part.pre, part.post, part.weight, min_weight)
        maps.append(cavity_map(network, **options))

    taken, found = seconds(work, repeats), maps[0]
    lengths = "; ".join(
        f"{length:,}" if length == bound else f"{length:,}, bound {bound:,}"
        for length, bound in zip(found.lengths, found.lower_bounds, strict=True)
        if length
    )
    report(f"{name}: {sum(found.betti[1:]):,} cavities (lengths {lengths})", taken, target=target)


def main() -> None:
    result = job.compute(job.Inputs(subgraph(DEMO)), job.Parameters())
    for method in ("shortest", "spanning-tree"):  # every kernel is compiled before the timing
        job.compute(job.Inputs(subgraph(WORM)), job.Parameters(method=method, effort=0))

    for name, file in (("Paper's worm", WORM), ("Demo's worm", DEMO)):
        case(name, file, 0, "10 s", 2)
        case(f"{name}, order 1", file, 0, "0.1 s", 5, max_order=1)
        case(f"{name}, spanning tree", file, 0, "10 s", 2, method="spanning-tree")
    case("Cook's worm", DATA / "topology/cook2019_chem.csv", 0, repeats=2)
    case("Mushroom body", DATA / "topology/flywire_MB.csv", 0, repeats=2)
    case("Larva at weight 5, order 1", LARVA, 5, "30 s", 2, max_order=1)
    case("Larva at weight 5", LARVA, 5)
    case("Larva, order 1", LARVA, 0, max_order=1)
    case("Larva, to order 2", LARVA, 0, max_order=2)

    def build() -> list[dict]:
        return [chart.to_dict() for chart in figures(result).values()]

    report("Demo's gallery, built", seconds(build, 2), target="1 s")
    draws = [partial(vl_convert.vegalite_to_svg, chart) for chart in build()]
    report("Demo's gallery, drawn as SVG", sum(seconds(draw, 2) for draw in draws))


if __name__ == "__main__":
    main()
