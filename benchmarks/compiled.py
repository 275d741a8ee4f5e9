"""What analytics/compiled.py gains from numba's private options, in CPU seconds."""

import os
import subprocess
import sys
import tempfile
from time import process_time

import pandas as pd

from benchmarks.measure import DATA
from bouton.analytics import compiled


def arcs(name):
    table = pd.read_csv(DATA / "topology" / name)
    cells, names = pd.factorize(pd.concat([table.iloc[:, 0], table.iloc[:, 1]]))
    return len(names), cells[: len(table)], cells[len(table) :]


def measure(options):
    if options == "public":
        compiled._OUTER.pop("no_cfunc_wrapper")
        compiled.step = compiled._jit
        compiled.inlined = lambda function: compiled._jit(function, forceinline=True)
    from bouton.analytics import topology
    from bouton.analytics.topology.cavities import cavity_map

    larva, worm = arcs("larva2023.csv.gz"), arcs("cook2019_chem.csv")
    for case, work in {
        "Betti numbers": lambda: topology.survey(topology.undirected(*larva), 3),
        "Directed counts": lambda: topology.clique_counts(topology.directed(*larva), 4),
        "Maximal cliques": lambda: topology.maximal_cliques(topology.undirected(*larva), 4),
        "Cavities": lambda: cavity_map(topology.undirected(*worm)),
    }.items():
        times = []
        for _ in range(3):
            start = process_time()
            work()
            times.append(process_time() - start)
        print(
            f"| {case} | {options} | compile {times[0] - min(times):.1f} s | {min(times):.3f} s |"
        )


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(sys.argv[1])
    else:
        for options in ("private", "public"):
            with tempfile.TemporaryDirectory() as cache:
                command = [sys.executable, "-m", "benchmarks.compiled", options]
                subprocess.run(command, env=os.environ | {"NUMBA_CACHE_DIR": cache}, check=True)
