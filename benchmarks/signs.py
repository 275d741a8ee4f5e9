"""`polarity` on published worm data: python -m benchmarks.signs"""

from functools import partial

import pandas as pd

import bouton
from benchmarks.commands import workspace
from benchmarks.measure import DATA, report, seconds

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


if __name__ == "__main__":
    with workspace("signs") as worm:
        cook(worm)
