"""`polarity` on published data, each in a new workspace: python -m benchmarks.signs"""

import tempfile
from functools import partial
from pathlib import Path

import pandas as pd

import bouton
from benchmarks.measure import DATA, WORK, report, seconds

PUBLISHED = DATA / "worm/published"
MEASURED = pd.DataFrame(
    {
        "pre": ["AWCL", "AWCR", "AWCL", "ASHL", "AFDL"],
        "post": ["AIYL", "AIYR", "AIBL", "AVAL", "AIYL"],
        "sign": [-1, -1, 1, 1, -1],
    }
)


def cook(worm: bouton.Connectome) -> None:
    matrices = PUBLISHED / "SI 5 Connectome adjacency matrices, corrected July 2020.xlsx"
    worm.load(matrices, sheet="hermaphrodite")
    wang = PUBLISHED / "elife-95402-supp2-v1.xlsx"
    cengen = PUBLISHED / "cengen_021821_medium_threshold2.csv.gz"
    load = partial(worm.load, wang, cengen, DATA / "worm/rules.csv", MEASURED)
    report("Cook: loading Wang, CeNGEN, rules and five signs", seconds(load))
    report("Cook: `polarity`", seconds(worm.polarity), target="10 s")


def flywire(fly: bouton.Connectome) -> None:
    fly.load(*(DATA / f"fly/flywire783_{name}.parquet" for name in ("same_side_edges", "neurons")))
    report("FlyWire's two hemispheres: `polarity`", seconds(fly.polarity))


if __name__ == "__main__":
    WORK.mkdir(exist_ok=True)
    for case in cook, flywire:
        with tempfile.TemporaryDirectory(dir=WORK) as folder, bouton.open(Path(folder)) as opened:
            try:
                case(opened)
            finally:
                opened.stop()
