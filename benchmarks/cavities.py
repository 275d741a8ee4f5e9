"""The cavity map of real networks, from arrays of arcs, and the demo's gallery.

Betti-number libraries give no shortest basis, so each map stands beside its target alone. Barcodes
stand beside GUDHI's. `python -m benchmarks.cavities fly barcodes` runs only those parts, and the
part `check`, which is not run unless named, has GUDHI confirm the fly's basis.
"""

import sys
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import vl_convert

from benchmarks.measure import DATA, report, seconds
from benchmarks.topology import apart, gudhi
from bouton import demo
from bouton.analytics.topology import betti_numbers, directed, undirected
from bouton.analytics.topology.cavities import barcode, cavities_through, cavity_map
from bouton.jobs import cavities as job
from bouton.report.cavities import figures
from bouton.subgraph import Subgraph

WORM, DEMO = DATA / "topology/celegansneural.csv", demo.DATA / "connections.csv"
LARVA = DATA / "topology/larva2023.csv.gz"
FLY = DATA / "fly/flywire783_same_side_edges.parquet"


def subgraph(file: Path) -> Subgraph:
    table = pd.read_csv(file)
    names, ends = np.unique(table.iloc[:, :2].to_numpy(), return_inverse=True)
    cells = pd.DataFrame({"name": names.astype(str), "type": None, "kind": None})
    weights = table.iloc[:, 2].groupby(list(ends.reshape(-1, 2).T)).sum()
    return Subgraph(cells, *weights.index.to_frame().to_numpy().T, weights.to_numpy())


def case(name: str, file: Path, min_weight: int, target: str = "", repeats: int = 1, **options):
    part, results = subgraph(file), []

    def work() -> None:
        network = undirected(len(part.cells), part.pre, part.post, part.weight, min_weight)
        results.append(cavity_map(network, **options))

    taken, found = seconds(work, repeats), results[0]
    lengths = "; ".join(
        f"{length:,}" if length == bound else f"{length:,}, bound {bound:,}"
        for length, bound in zip(found.lengths, found.lower_bounds, strict=True)
        if length
    )
    report(f"{name}: {sum(found.betti[1:]):,} cavities (lengths {lengths})", taken, target=target)


def maps() -> None:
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


def arcs_of(file: Path) -> tuple:
    table = (pd.read_parquet if file.suffix == ".parquet" else pd.read_csv)(file)
    ends, names = pd.factorize(table.iloc[:, :2].to_numpy().ravel(), sort=True)
    return len(names), *ends.reshape(-1, 2).T, table.iloc[:, 2].to_numpy()


def ring_totals(arcs: tuple, order: int) -> str:
    found = cavity_map(undirected(*arcs), order)
    return f"{found.betti[1]:,} rings, length {found.lengths[1]:,}, bound {found.lower_bounds[1]:,}"


def through_100(arcs: tuple, order: int) -> str:
    cells = np.random.default_rng(0).integers(arcs[0], size=100)
    rows = cavities_through(undirected(*arcs), cells, order).nodes[-100:]
    unknown = sum(row.order == 1 and row.none_up_to is not None for row in rows)
    return f"{sum(row.holes > 0 for row in rows)} have a hole, {unknown} unknown"


def directed_betti(arcs: tuple, order: int) -> list[int]:
    return betti_numbers(directed(*arcs), order)


def fly() -> None:
    """Each case has a process of its own, for its peak memory."""
    arcs = arcs_of(FLY)
    for name, tool, order, target in [
        ("order 1", ring_totals, 1, "60 s, 4 GB"),
        ("through 100 random cells, order 1", through_100, 1, "10 s"),
        ("through 100 random cells, to order 2", through_100, 2, ""),
        ("directed Betti numbers to order 2", directed_betti, 2, "13 s, 1.8 GB"),
    ]:
        answer, taken, memory = apart(tool, arcs, order, 600)
        report(f"FlyWire, {name}: {answer}, {memory} MB", taken, target=target)


def check() -> None:
    """β₁ chordless rings are a basis if joining a new cell to each one's cells leaves no hole."""
    network = undirected(*arcs_of(FLY))
    rings = cavity_map(network, 1).cavities[1]
    spokes = np.column_stack([network.size + rings.nodes.owners, rings.nodes.items])
    present = set(map(tuple, network.edges.tolist()))
    for ring in rings:
        inner = {pair for pair in combinations(ring.nodes.tolist(), 2) if pair in present}
        assert inner == set(map(tuple, ring.faces.tolist())), "a ring has a chord or a false edge"
        assert (np.unique(ring.faces, return_counts=True)[1] == 2).all(), "not a cycle"
    coned = network.size + len(rings), *np.concatenate([network.edges, spokes]).T
    print(f"With {len(rings):,} rings filled, GUDHI's β₁ is {gudhi(coned, 1, betti=True)[1]}")


def our_bars(arcs: tuple, order: int) -> list[np.ndarray]:
    bars = barcode(undirected(*arcs), order).bars[1:]
    return [np.array([each.born, np.fmax(each.filled, -np.inf)]).T for each in bars]


def gudhi_bars(arcs: tuple, order: int, collapse: bool) -> list[np.ndarray]:
    from gudhi import SimplexTree
    from scipy.sparse import coo_matrix, triu

    size, pre, post, weight = arcs
    matrix = coo_matrix((weight, (pre, post)), (size, size)).tocsr()
    edges, tree = triu(matrix.maximum(matrix.T), 1), SimplexTree()
    tree.insert_batch(np.arange(size)[None], np.full(size, -edges.data.max(), float))
    tree.insert_batch(np.array([edges.row, edges.col]), -edges.data.astype(float))
    if collapse:
        tree.collapse_edges()
    tree.expansion(order + 1)
    tree.compute_persistence(2, persistence_dim_max=tree.dimension() <= order)
    return [-tree.persistence_intervals_in_dimension(each) for each in range(1, order + 1)]


def barcode_case(name: str, file: Path, order: int, repeats: int, collapses=(False, True)) -> None:
    arcs, times, answers = arcs_of(file), {}, []
    tools = {
        "GUDHI" + " with collapse" * each: partial(gudhi_bars, collapse=each) for each in collapses
    }
    for tool_name, tool in {"ours": our_bars, **tools}.items():
        times[tool_name] = seconds(lambda tool=tool: answers.append(tool(arcs, order)), repeats)
    bars = [[sorted(each.tolist()) for each in answer] for answer in answers[::repeats]]
    assert all(each == bars[0] for each in bars), f"the barcodes of {name} differ"
    ours, peer = times.pop("ours"), min(times, key=times.__getitem__)
    count = sum(map(len, bars[0]))
    report(f"Barcode of {name} to order {order}: {count:,} bars", ours, peer, times[peer], "3×")


def barcodes() -> None:
    our_bars(arcs_of(WORM), 1)
    barcode_case("the paper's worm", WORM, 3, 30)
    barcode_case("Cook's worm", DATA / "topology/cook2019_chem.csv", 3, 30)
    barcode_case("the mushroom body", DATA / "topology/flywire_MB.csv", 2, 15)
    barcode_case("the larva", LARVA, 1, 2)
    barcode_case("the larva", LARVA, 2, 1)


def fly_barcode() -> None:
    our_bars(arcs_of(WORM), 1)
    barcode_case("FlyWire", FLY, 1, 1)


def main(*parts: str) -> None:
    for part in parts or ("maps", "fly", "barcodes", "fly_barcode"):
        globals()[part]()


if __name__ == "__main__":
    main(*sys.argv[1:])
