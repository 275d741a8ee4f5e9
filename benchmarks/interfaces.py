"""Every command and every Python method, with its results written, on each real connectome.

python -m benchmarks.interfaces [NAME...]

A command is timed from the start of its process, and a method in a process that has made its
imports. Each has a new workspace, whose server has just been started.
"""

import sys
from functools import partial
from pathlib import Path

from benchmarks.commands import command, workspace
from benchmarks.measure import DATA, seconds
from bouton import demo
from bouton.connectome import Connectome

Step = tuple[str, list[object], dict[str, object]]

FILES = {
    "worm": [demo.DATA / f"{table}.csv" for table in demo.TABLES],
    "larva": [DATA / f"fly/larva_{part}.parquet" for part in ("edges", "neurons")],
    "hemibrain": [DATA / f"fly/hemibrain_{part}.parquet" for part in ("lc_outputs", "neurons")],
    "mouse": [DATA / "mammal/microns_minnie_edges.parquet"],
    "human": [DATA / "mammal/h01_edges.parquet"],
}
WITHOUT = {
    "larva": ["polarity"],
    "hemibrain": ["polarity"],
    "mouse": ["polarity", "strengths"],
    "human": ["polarity", "strengths"],
}
"""These have no transmitters, or no types either."""


def steps(name: str, root: Path) -> list[Step]:
    strong: dict[str, object] = {} if name == "worm" else {"min_weight": 5}
    every: list[Step] = [
        ("load", list(FILES[name]), {}),
        ("polarity", [], {}),
        ("strengths", [], {}),
        ("topology", [], {}),
        ("cliques", [], strong),
        ("cavities", [], strong and strong | {"max_order": 1}),
        ("query", ["MATCH ()-[c:ConnectsTo]->() RETURN sum(c.weight)"], {}),
        ("export", [root / "export.parquet"], {}),
        ("report", [], {}),
        ("status", [], {}),
        ("refresh", [], {}),
        ("backup", [], {}),
    ]
    return [step for step in every if step[0] not in WITHOUT.get(name, [])]


def by_command(connectome: Connectome, step: Step) -> float:
    name, arguments, options = step
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
    return command(connectome, *["db"] * (name == "backup"), name, *arguments, *flags)


def by_method(connectome: Connectome, step: Step) -> float:
    name, arguments, options = step
    return seconds(partial(getattr(connectome, name), *arguments, **options))


def main(names: list[str]) -> None:
    cells: dict[str, dict[str, list[str]]] = {}
    for name in names:
        for interface in (by_command, by_method):
            with workspace(name) as connectome:
                command(connectome, "db", "start")
                for step in steps(name, connectome.workspace.root):
                    taken = interface(connectome, step)
                    cells.setdefault(step[0], {}).setdefault(name, []).append(f"{taken:.2g}")
    print(f"| Seconds: command / method | {' | '.join(names)} |\n|---|{'---|' * len(names)}")
    for step, row in cells.items():
        print(f"| `{step}` | {' | '.join(' / '.join(row.get(name, [])) for name in names)} |")


if __name__ == "__main__":
    main(sys.argv[1:] or list(FILES))
