"""Every command and every Python method, with its results written, on each connectome.

python -m benchmarks.interfaces [--commands] [NAME...]

A command is timed from the start of its process, and a method in a process that has made its
imports. Each of the two begins with an empty folder. `--commands` leaves the methods out.
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from benchmarks import codex
from benchmarks.commands import Memory, command, workspace
from benchmarks.measure import DATA, FLYWIRE, seconds
from bouton import demo
from bouton.connectome import Connectome

REAL = {
    "worm": [demo.DATA / f"{table}.csv" for table in demo.TABLES],
    "larva": [DATA / f"fly/larva_{part}.parquet" for part in ("edges", "neurons")],
    "flywire": FLYWIRE,
}
SYNTHETIC = {"1.5M": 1_500_000, "15M": 15_000_000}
SEED, SPREAD = 11, 0.6
CAVITIES_FROM = {"flywire": 20, "1.5M": 20, "15M": 300}
"""The least weight, by default 5. All of FlyWire's cavities are timed in `benchmarks.cavities`."""
WITHOUT = {"larva": ["polarity", "stimulate"]}
"""It has no transmitters."""
THREE_STEPS_APART = """
MATCH (a:Neuron) WHERE COUNT { (a)-[:ConnectsTo]->() } >= 10
WITH a ORDER BY a.name SKIP 37 LIMIT 1
MATCH (a)-[:ConnectsTo]->{3}(b) WHERE a <> b
RETURN a.name, b.name LIMIT 1
"""


@dataclass
class Step:
    words: str
    """The command. Its last word is the method."""
    arguments: list[object] = field(default_factory=list)
    options: dict[str, object] = field(default_factory=dict)


def files(name: str) -> list[Path]:
    if name in REAL:
        return REAL[name]
    folder = codex.files(SYNTHETIC[name], SEED, SPREAD)
    return [folder / f"{table}.csv.gz" for table in ("connections", *codex.NEURON_FILES)]


def steps(name: str, connectome: Connectome) -> Iterator[Step]:
    yield Step("load", list(files(name)))
    [[source, target]] = connectome.workspace.graph.rows(THREE_STEPS_APART)
    root = connectome.workspace.root
    strong: dict[str, object] = {} if name == "worm" else {"min_weight": 5}
    loops = strong and {"min_weight": CAVITIES_FROM.get(name, 5), "max_order": 1}
    every = [
        Step("polarity"),
        Step("strengths"),
        Step("topology"),
        Step("cliques", options=strong),
        Step("cavities", options=loops),
        Step("persistence", options=loops),
        Step("compare", options={"sides": True, "write": False}),
        Step("paths", options={"source": source, "target": target}),
        Step("influence", options={"source": source}),
        Step("stimulate", options={"source": source}),
        Step("similar", options={"source": source}),
        Step("query", ["MATCH ()-[c:ConnectsTo]->() RETURN sum(c.weight)"]),
        Step("export", [root / "export.parquet"]),
        Step("report"),
        Step("status"),
        Step("refresh"),
        Step("db backup", [root / "kept.bouton"]),
        Step("db restore", [root / "kept.bouton"]),
        Step("db stop"),
        Step("db info"),
    ]
    yield from (step for step in every if step.words not in WITHOUT.get(name, []))


def by_command(connectome: Connectome, step: Step) -> float:
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in step.options.items()]
    return command(connectome, *step.words.split(), *step.arguments, *flags)


def by_method(connectome: Connectome, step: Step) -> float:
    method = getattr(connectome, step.words.split()[-1])
    return seconds(partial(method, *step.arguments, **step.options))


def main(names: list[str], methods: bool) -> None:
    times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    peaks: dict[tuple[str, str], float] = {}
    for name in names:
        for interface in (by_command, by_method) if methods else (by_command,):
            with workspace(name) as connectome:
                for step in steps(name, connectome):
                    with Memory(connectome.workspace.root) as memory:
                        times[step.words][name].append(interface(connectome, step))
                    peak = peaks.setdefault((step.words, name), memory.gigabytes)
                    taken = times[step.words][name][-1]
                    print(f"{name} {step.words}: {taken:.3g} s, {peak:.1f} GB", file=sys.stderr)
    scaled = SYNTHETIC.keys() <= set(names)
    columns = [*names, *["Growth in time, memory"] * scaled]
    print(f"| Seconds: command / method | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for words, row in times.items():
        cells = [" / ".join(f"{float(f'{t:.2g}'):g}" for t in row[name]) for name in names]
        if scaled:
            memory_growth = peaks[words, "15M"] / peaks[words, "1.5M"]
            cells.append(f"{row['15M'][0] / row['1.5M'][0]:.1f}×, {memory_growth:.1f}×")
        print(f"| `{words}` | {' | '.join(cells)} |")
    (words, name), peak = max(peaks.items(), key=lambda item: item[1])
    print(f"\nThe peak of bouton and Neo4j together is {peak:.1f} GB, in `{words}` of {name}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*", default=[*REAL, *SYNTHETIC])
    parser.add_argument("--commands", action="store_true")
    given = parser.parse_args()
    main(given.names, methods=not given.commands)
