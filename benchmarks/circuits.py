"""Paths, influence and spiking, beside NetworkX, SciPy and Brian2, and from process start.

python -m benchmarks.circuits [paths] [steady] [spiking] [commands] [synthetic] [--seed N]

The seed draws the sources and targets. Brian2 needs an older NumPy, so give it an environment of
its own, and name that one's Python in BRIAN2_PYTHON.
"""

import argparse
import os
import subprocess
import time
import tracemalloc
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import islice, pairwise, product
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from scipy.sparse import csr_array, identity
from scipy.sparse.linalg import bicgstab, eigs, gmres
from threadpoolctl import threadpool_limits

import bouton
from benchmarks import synthetic
from benchmarks.commands import command
from benchmarks.measure import DATA, FLYWIRE, WORK, report, seconds
from bouton.analytics.circuits.circuit import Circuit
from bouton.analytics.circuits.neuron import Neuron
from bouton.analytics.circuits.paths import strongest_paths
from bouton.analytics.circuits.spiking import Network, given_events, poisson_events
from bouton.analytics.circuits.steady_state import steady_influence

EDGES, NEURONS = FLYWIRE


@cache
def flywire() -> tuple[pd.DataFrame, Circuit]:
    """FlyWire's two hemispheres, signed by each neuron's transmitter."""
    neurons = pd.read_parquet(NEURONS).sort_values("root_id", ignore_index=True)
    edges = pd.read_parquet(EDGES).sort_values(["pre_root_id", "post_root_id"])
    pre, post = (
        neurons["root_id"].searchsorted(edges[f"{end}_root_id"]) for end in ("pre", "post")
    )
    sign = neurons["nt_type"].map({"ACH": 1, "GABA": -1, "GLUT": -1}).to_numpy(float)
    return neurons, Circuit.of(pre, post, edges["syn_count"], sign[pre], np.zeros(len(neurons)))


def questions(seed: int, count: int) -> Iterator[tuple[str, str]]:
    """Pairs of a sensory or visual projection type and a descending type, all with connections."""
    (neurons, circuit), random = flywire(), np.random.default_rng(seed)
    sends = neurons["super_class"].isin(["sensory", "visual_projection"])
    sends &= np.diff(circuit.starts) > 0
    receives = (neurons["super_class"] == "descending") & (circuit.total > 0)
    types = [sorted(neurons["primary_type"][rows].dropna().unique()) for rows in (sends, receives)]
    return zip(*(random.choice(each, count, replace=False).tolist() for each in types), strict=True)


def cells_of(cell_type: str) -> list[int]:
    return np.flatnonzero(flywire()[0]["primary_type"] == cell_type).tolist()


def paths(seed: int) -> None:
    """Both sides start from their own finished graph."""
    circuit = flywire()[1]
    shares, graph = circuit.shares.tocoo(), nx.DiGraph()
    ends, costs = (shares.row.tolist(), shares.col.tolist()), (-np.log(shares.data)).tolist()
    graph.add_weighted_edges_from(zip(*ends, costs, strict=True))
    for source, target in questions(seed, 5):
        sources, targets = cells_of(source), cells_of(target)
        search = partial(strongest_paths, circuit, sources, targets, 20)
        ours = seconds(search, 3)
        barred = [*graph.in_edges(sources, "weight"), *graph.out_edges(targets, "weight")]
        graph.remove_edges_from(barred)
        graph.add_weighted_edges_from(("start", cell, 0) for cell in sources)
        graph.add_weighted_edges_from((cell, "end", 0) for cell in targets)
        began = time.perf_counter()
        expected = list(islice(nx.shortest_simple_paths(graph, "start", "end", "weight"), 20))
        theirs = time.perf_counter() - began
        np.testing.assert_allclose(
            *(
                [sum(graph.edges[step]["weight"] for step in pairwise(path)) for path in found]
                for found in (search(), expected)
            )
        )
        graph.remove_nodes_from(["start", "end"])
        graph.add_weighted_edges_from(barred)
        report(f"top 20 paths, {source} to {target}", ours, "NetworkX", theirs, "50×")


def steady(seed: int) -> None:
    """SciPy solves for the unsigned total alone, and bouton for its three parts."""
    circuit = flywire()[1]
    counts, one = circuit.matrix.T.tocsr(), identity(circuit.size, format="csr")

    def system() -> csr_array:
        return one - counts * (0.99 / abs(eigs(counts, 1)[0][0]))

    def scipy(start: np.ndarray, **tolerance: float) -> np.ndarray:
        return bicgstab(system(), start, **tolerance)[0] - start

    def ours(start: np.ndarray, first: bool) -> np.ndarray:
        wiring = replace(circuit) if first else circuit  # which remembers its spectral radius
        return steady_influence(wiring, start, wiring.stable_scale).sum(0)

    for source, _ in questions(seed, 3):
        start = np.isin(np.arange(circuit.size), cells_of(source)) * 1.0
        exact = gmres(system(), start, rtol=1e-13, restart=60)[0] - start
        solvers = {
            "first question": partial(ours, start, True),
            "later question": partial(ours, start, False),
            "SciPy's defaults": partial(scipy, start),
            "SciPy, rtol=1e-10": partial(scipy, start, rtol=1e-10),
        }
        rows = [
            (f"{name} (error {abs(solve() - exact).max() / exact.max():.0e})", seconds(solve, 2))
            for name, solve in solvers.items()
        ]
        for (case, taken), peer in product(rows[:2], rows[2:]):
            report(f"steady state from {source}, {case}", taken, *peer, "2×")


def spiking(seed: int) -> None:
    """One trial of 1 s, with the same events on both sides."""
    neurons, circuit = flywire()
    reference = np.load(DATA / "fly/expected_spikes.npz")
    cases = {
        "sugar": (neurons["root_id"].isin(reference["sugar_driven"]), "50×"),
        "LC4": (neurons["root_id"].isin(reference["lc4_driven"]), "20×"),
        "olfactory": (neurons["class"] == "olfactory", "5×"),
    }
    signed = circuit.sign != 0
    for name, (rows, target) in cases.items():
        network = Network.of(circuit, Neuron(), np.flatnonzero(rows))
        events = poisson_events(network.stimulated, 0.015, np.random.default_rng(seed))(0, 10_000)
        trial = partial(network.trial, 10_000, given_events(*events))
        counts, ours = trial().counts, seconds(trial, 3)
        tracemalloc.start()
        list(network.trials(4, 10_000, 150, seed))
        megabytes = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        case = f"{rows.sum():,} {name} neurons, {counts.sum():,} spikes, {megabytes:.0f} MB"
        if not (python := os.environ.get("BRIAN2_PYTHON")):
            report(case, ours)
            continue
        (folder := WORK / "brian2").mkdir(parents=True, exist_ok=True)
        np.savez(
            folder / "case.npz",
            size=circuit.size,
            pre=circuit.pre[signed],
            post=circuit.post[signed],
            effect=network.effect[signed],
            stimulated=network.stimulated,
            event_steps=events[0],
            event_cells=events[1],
        )
        for kind in ("cython", "cpp_standalone"):
            script = Path(__file__).with_name("circuits_brian2.py")
            subprocess.run([python, script, folder, kind], check=True)
            theirs = np.load(folder / f"{kind}.npz")
            peer = f"Brian2, {kind} ({(theirs['counts'] != counts).sum()} cells differ)"
            report(case, ours, peer, float(theirs["seconds"]), target)


def commands(seed: int, connections: int = 0) -> None:
    """In a loaded and signed workspace, which is kept for the next run."""
    name = f"{connections:,} synthetic connections" if connections else "two hemispheres"
    with bouton.open(WORK / f"circuits-{connections}") as brain:
        if not brain.workspace.config.exists():
            brain.load(_synthetic(connections) if connections else EDGES, NEURONS)
            brain.polarity()
        brain.stop()  # after a start, the arrays are pulled again
        command(brain, "db", "start")
        asked = list(questions(seed, 5))
        report(f"{name}: first question", command(brain, "influence", "--source", asked[0][0]))
        target = "3 s" if connections else "1.5 s"
        for words in (
            "paths --source {} --target {}",
            "paths --source {} --target {} --by type",
            "influence --source {}",
            "influence --source {} --by type",
            "influence --source {} --steady-state",
        ):
            times = []
            for source, goal in asked:
                given = iter((source, goal))
                times.append(
                    command(brain, *(next(given) if w == "{}" else w for w in words.split()))
                )
            case = f"{name}: `{words.format('X', 'Y')}`, median (slowest {max(times):.2f} s)"
            report(case, float(np.median(times)), target=target)
        brain.influence(source=asked[0][1])
        times = [seconds(lambda s=source: brain.influence(source=s).table) for source, _ in asked]
        case = f"{name}: five steps in a Python session, median (slowest {max(times):.3f} s)"
        report(case, float(np.median(times)), target="" if connections else "0.1 s")
        brain.stop()


def _synthetic(connections: int) -> Path:
    neurons, pre, post, weight = synthetic.connectome(connections)
    ids, file = neurons["root_id"].to_numpy(), WORK / f"circuits-{connections}.parquet"
    pd.DataFrame({"pre": ids[pre], "post": ids[post], "weight": weight}).to_parquet(file)
    return file


if __name__ == "__main__":
    parts = {each.__name__: each for each in (paths, steady, spiking, commands)}
    parts["synthetic"] = partial(commands, connections=15_000_000)
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    WORK.mkdir(exist_ok=True)
    for part in given.parts:
        with threadpool_limits(1, "blas"):
            parts[part](given.seed)
