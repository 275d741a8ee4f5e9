"""Betti numbers and clique counts beside GUDHI, giotto-ph and pyflagser, one thread each.

Every tool starts from arrays of arcs. On the small cases the peers are told the last order that has
a hole, while bouton covers every order and counts the cliques too. On the large cases each tool has
a process of its own, for its peak memory, and a peer is stopped once it is slower than another, or
after five seconds and five times bouton's time.
`python -m benchmarks.topology 120` waits two minutes instead.
"""

import multiprocessing
import sys
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from time import perf_counter

import numpy as np

from benchmarks.measure import DATA, report, seconds

Arcs = tuple[int, np.ndarray, np.ndarray]
Tool = Callable[[Arcs, int | None], list[int]]


def ours(arcs: Arcs, order: int | None, *, directed: bool, betti: bool) -> list[int]:
    from bouton.analytics import topology

    network = (topology.directed if directed else topology.undirected)(*arcs)
    return (
        topology.survey(network, order).betti if betti else topology.clique_counts(network, order)
    )


def upper(arcs: Arcs):
    from scipy.sparse import coo_matrix

    size, pre, post = arcs
    matrix = coo_matrix(
        (np.ones(len(pre), bool), (np.minimum(pre, post), np.maximum(pre, post))), (size, size)
    )
    return matrix.tocsr().tocoo()


def gudhi(arcs: Arcs, order: int | None, *, betti: bool, collapse: bool = False) -> list[int]:
    from gudhi import SimplexTree

    tree, edges = SimplexTree(), upper(arcs)
    tree.insert_batch(np.arange(arcs[0])[None], np.zeros(arcs[0]))
    tree.insert_batch(np.array([edges.row, edges.col]), np.zeros(edges.nnz))
    if collapse:
        tree.collapse_edges()
    order = 100 if order is None else order
    tree.expansion(order + betti)
    if not betti:
        return tree.num_simplices_by_dimension().tolist()
    tree.compute_persistence(2, persistence_dim_max=tree.dimension() <= order)
    return tree.betti_numbers()


def giotto(arcs: Arcs, order: int | None, *, collapse: bool) -> list[int]:
    from gph import ripser_parallel

    distances = upper(arcs).astype(np.float32)
    found = ripser_parallel(distances, order, 2, metric="precomputed", collapse_edges=collapse)
    return [int(np.isinf(bars[:, 1]).sum()) for bars in found["dgms"]]


def flagser(arcs: Arcs, order: int | None, *, directed: bool, betti: bool) -> list[int]:
    from pyflagser import flagser_count_unweighted, flagser_unweighted
    from scipy.sparse import coo_matrix

    size, pre, post = arcs
    matrix = coo_matrix((np.ones(len(pre), bool), (pre, post)), (size, size))
    matrix = matrix if directed else upper(arcs)
    if not betti:
        return flagser_count_unweighted(matrix, directed=directed)
    return flagser_unweighted(matrix, max_dimension=order, directed=directed)["betti"]


TASKS: dict[str, tuple[str, Tool, dict[str, Tool]]] = {
    "Betti numbers": (
        "3×",
        partial(ours, directed=False, betti=True),
        {
            "giotto-ph with collapse": partial(giotto, collapse=True),
            "giotto-ph": partial(giotto, collapse=False),
            "GUDHI": partial(gudhi, betti=True),
            "GUDHI with collapse": partial(gudhi, betti=True, collapse=True),
            "pyflagser": partial(flagser, directed=False, betti=True),
        },
    ),
    "Directed Betti numbers": (
        "2×",
        partial(ours, directed=True, betti=True),
        {"pyflagser": partial(flagser, directed=True, betti=True)},
    ),
    "Clique counts": (
        "5×",
        partial(ours, directed=False, betti=False),
        {
            "GUDHI": partial(gudhi, betti=False),
            "pyflagser": partial(flagser, directed=False, betti=False),
        },
    ),
    "Directed clique counts": (
        "5×",
        partial(ours, directed=True, betti=False),
        {"pyflagser": partial(flagser, directed=True, betti=False)},
    ),
}


def real(name: str, min_weight: int) -> Arcs:
    import pandas as pd

    table = pd.read_csv(next((DATA / "topology").glob(f"{name}.csv*")))
    names = pd.Index(sorted({*table["pre"], *table["post"]}))
    table = table[table["pre"] != table["post"]].groupby(["pre", "post"], as_index=False).sum()
    table = table[table["weight"] >= min_weight]
    return len(names), names.get_indexer(table["pre"]), names.get_indexer(table["post"])


def agree(one: list[int], other: list[int], peer: str) -> None:
    if list(np.trim_zeros(one, "b")) != list(np.trim_zeros(other, "b")):
        raise SystemExit(f"bouton gives {one}, but {peer} gives {other}")


def small(case: str, arcs: Arcs) -> None:
    for task, (target, tool, peers) in TASKS.items():
        answer = tool(arcs, None)
        order, times = len(np.trim_zeros(answer, "b")) - 1, {}
        for name, peer in peers.items():
            start = perf_counter()
            agree(answer, peer(arcs, order), name)
            times[name] = seconds(partial(peer, arcs, order), repeats(perf_counter() - start))
        name = min(times, key=times.__getitem__)
        mine = seconds(partial(tool, arcs, None), repeats(times[name]))
        report(f"{task}, {case}", mine, name, times[name], target)


def repeats(duration: float) -> int:
    return 7 if duration < 0.3 else 2


def large(case: str, arcs: Arcs, task: str, order: int, patience: float) -> None:
    target, tool, peers = TASKS[task]
    answer, mine, memory = apart(tool, arcs, order, 600)
    best = "a lower bound, as no peer had finished", max(patience, 5 * mine), ""
    for name, peer in peers.items():
        theirs, duration, peak = apart(peer, arcs, order, best[1])
        if theirs is not None:
            agree(answer, theirs[: order + 1], name)
            best = min(best, (name, duration, f", {peak} MB"), key=lambda each: each[1])
    report(f"{task}, {case}, {memory} MB", mine, best[0] + best[2], best[1], target)


def apart(tool: Tool, arcs: Arcs, order: int, patience: float) -> tuple:
    """The answer, seconds and peak megabytes in a new process, or no answer if it took too long."""
    context = multiprocessing.get_context("spawn")
    near, far = context.Pipe()
    process = context.Process(target=child, args=(tool, arcs, order, far))
    process.start()
    far.close()
    try:
        near.recv()
        return near.recv() if near.poll(patience) else (None, patience, 0)
    finally:
        process.kill()
        process.join()


def child(tool: Tool, arcs: Arcs, order: int, pipe: Connection) -> None:
    octahedron = np.nonzero(np.arange(6)[:, None] // 2 < np.arange(6) // 2)
    tool((6, *octahedron), 2)  # imports, and loads compiled code
    pipe.send("ready")
    start = perf_counter()
    try:
        answer = tool(arcs, order)
    except OverflowError:  # giotto-ph cannot number the simplices of a whole fly
        answer = None
    duration = perf_counter() - start
    peak = Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]
    pipe.send((answer, duration, int(peak) // 1024))


def main(patience: float = 5) -> None:
    from benchmarks.synthetic import connectome

    small("the paper's worm", real("celegansneural", 1))
    small("Cook's worm", real("cook2019_chem", 1))
    small("mushroom body", real("flywire_MB", 5))
    small("larva at weight 5", real("larva2023", 5))

    larva = real("larva2023", 1)
    large("larva, orders 0 to 3", larva, "Betti numbers", 3, patience)
    large("larva, orders 0 to 1", larva, "Directed Betti numbers", 1, patience)
    every = seconds(partial(TASKS["Betti numbers"][1], larva, None), 2)
    report("Betti numbers and clique counts, larva, all 33 orders", every)

    neurons, pre, post, _ = connectome(2_700_000)
    fly = len(neurons), pre[pre != post], post[pre != post]
    for task in TASKS:
        order = 2 if "Betti" in task else 9
        large("synthetic fly, 2.7 million arcs", fly, task, order, patience)


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
