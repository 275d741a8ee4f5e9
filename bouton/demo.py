"""The C. elegans connectome that comes with bouton. Its credit is in data/worm/README.md."""

import shutil
from pathlib import Path
from typing import Any

from bouton.connectome import Connectome
from bouton.pipeline.summary import Summary

DATA = Path(__file__).parent / "data/worm"
TABLES = ("neurons", "connections", "nt_expression", "receptor_expression", "rules")
ANALYSES: dict[str, dict[str, Any]] = {
    "polarity": {"method": "scm"},
    "strengths": {},
    "topology": {},
    "cavities": {},
}


def load(connectome: Connectome) -> Summary:
    """Copy the worm's tables into the workspace, keeping any that are there, and load them."""
    workspace = connectome.workspace
    workspace.create()
    folder = workspace.root / "data"
    folder.mkdir(exist_ok=True)
    for file in DATA.iterdir():
        if not (folder / file.name).exists():
            shutil.copyfile(file, folder / file.name)
    with workspace.starting():
        import bouton.jobs.polarity
        import bouton.pipeline.adding  # noqa: F401
    return connectome.load(*(folder / f"{table}.csv" for table in TABLES), species="worm")
